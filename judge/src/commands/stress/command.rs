//! The arguments and the output of `judge stress`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, ValueHint};

use super::search::{StressFailure, StressOptions, StressOutcome, run_stress_test};
use crate::commands::completions::create_problem_id_completer;
use crate::commands::judging_flags::{JudgingFlags, parse_seconds};
use crate::commands::rerun::RerunCommand;
use crate::commands::status::Status;
use crate::console;
use crate::formats::{BRUTE_NAMES, GENERATOR_NAMES, find_sibling_program};
use crate::model::Source;
use crate::report::text;
use crate::util::text::{format_path, pluralize};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  judge stress p44731 mine.cpp\n  judge stress a.cpp --brute slow.py --generator gen.py\n  judge stress p44731 --seed 7 --time 60"
)]
pub struct Arguments {
    /// A source file, a problem id or id prefix, or a directory
    #[arg(value_name = "TARGET", add = create_problem_id_completer())]
    problem: String,
    /// [default: solutions/PROBLEM.*]
    #[arg(value_hint = ValueHint::FilePath)]
    solution: Option<PathBuf>,
    /// The program whose answers are trusted [default: brute.*, slow.* or naive.*]
    #[arg(long = "brute", value_name = "B", value_hint = ValueHint::FilePath)]
    brute: Option<PathBuf>,
    /// The program that prints inputs [default: generator.* or gen.*]
    #[arg(long = "generator", value_name = "G", value_hint = ValueHint::FilePath)]
    generator: Option<PathBuf>,
    /// The generator's first seed; the same seed finds the same case [default: random]
    #[arg(long = "seed", value_name = "N")]
    seed: Option<u64>,
    /// Stop after this many cases
    #[arg(long = "count", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Stop after this many seconds [default: 10, or none with --count]
    #[arg(long = "time", value_name = "S", value_parser = parse_seconds)]
    time: Option<Duration>,
    #[command(flatten)]
    judging: JudgingFlags,
}

/// `directory` is the value of `-C`.
pub fn run(arguments: &Arguments, directory: Option<&Path>) -> Result<Status> {
    let session = arguments.judging.start_session()?;
    let mut problem = session.open_problem(&arguments.problem)?;
    let solution = session.resolve_single_solution(&problem, arguments.solution.as_ref())?;
    let programs = &mut problem.programs;
    for (flag_value, program, default_names) in [
        (&arguments.brute, &mut programs.brute, &BRUTE_NAMES[..]),
        (&arguments.generator, &mut programs.generator, &GENERATOR_NAMES),
    ] {
        if let Some(path) = flag_value {
            ensure!(path.exists(), "there is no program {}", format_path(path));
            *program = Some(Source::from(std::path::absolute(path)?));
        } else if program.is_none()
            && let Some(path) =
                find_sibling_program(&solution.path, default_names, &session.engine.config)
        {
            console::print_note(format!("the {} is {}", default_names[0], format_path(&path)));
            *program = Some(path.into());
        }
    }
    let default_timeout =
        Duration::from_secs(if arguments.count.is_some() { u32::MAX.into() } else { 10 });
    let options = StressOptions {
        // The seed is small enough for a generator that reads it as an `int`.
        seed: arguments.seed.unwrap_or_else(|| fastrand::u64(..1_000_000_000)),
        max_cases: arguments.count.unwrap_or(u64::MAX),
        timeout: arguments.time.unwrap_or(default_timeout),
    };
    let (case_count, distinct_count, seconds, stress_failure) =
        match run_stress_test(&session, &problem, &solution, &options)? {
            StressOutcome::Completed { case_count, distinct_count, elapsed, failure } => {
                (case_count, distinct_count, elapsed.as_secs_f64(), failure)
            }
            StressOutcome::CompileError(log) => {
                console::print_line(format!(
                    "CE {}\n{}",
                    format_path(&solution.path),
                    log.trim_end()
                ))?;
                return Ok(Status::Failed);
            }
        };
    let distinct_note = if (distinct_count as u64) < case_count {
        format!(", {distinct_count} of them distinct,")
    } else {
        String::new()
    };
    let statistics = format!(
        "{}{distinct_note} in {seconds:.2} s ({:.0} cases/s), from --seed {}",
        pluralize(case_count as usize, "case"),
        case_count as f64 / seconds,
        options.seed
    );
    let Some(stress_failure) = stress_failure else {
        console::print_line(format!("no failure: {statistics}"))?;
        return Ok(Status::Accepted);
    };
    let StressFailure { generator_command, generated_size, mut failure, saved } = *stress_failure;
    console::print_line(format!("a failure: {statistics}"))?;
    let hint = if problem.programs.validators.is_empty() {
        "; a validator would allow more shrinking"
    } else {
        ""
    };
    console::print_line(format!(
        "`{generator_command}` made {generated_size} bytes; shrunk to {}{hint}\n",
        failure.input_size
    ))?;
    let solution_path = arguments.solution.as_ref().map(|_| solution.path.as_path());
    let rerun = RerunCommand {
        directory,
        problem: &arguments.problem,
        solution: solution_path,
        flags: &arguments.judging,
    };
    failure.rerun_command =
        matches!(saved, Ok(Some(_))).then(|| rerun.format_for_test(&failure.label));
    console::print_text(&text::format_failure(&failure))?;
    match saved? {
        Some(true) => console::print_line(format!("\nsaved as the test {}", failure.label))?,
        Some(false) => {
            console::print_line(format!("\nthe test {} has this input already", failure.label))?
        }
        None => console::print_note(
            "this problem has no writable test directory, so the test was not saved",
        ),
    }
    Ok(Status::Failed)
}
