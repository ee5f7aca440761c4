//! The arguments and the output of `judge export`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueHint};

use super::destination::Destination;
use super::submission::{Export, export_solution};
use crate::commands::completions::create_problem_id_completer;
use crate::commands::judging_flags::JudgingFlags;
use crate::commands::status::Status;
use crate::console;
use crate::model::{Report, Verdict};
use crate::report::judge_errors::collect_judge_errors;
use crate::report::text;
use crate::util::text::{format_path, pluralize};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  judge export a.rs | wl-copy\n  judge export p44731 mine.cpp -o submit.cpp"
)]
pub struct Arguments {
    /// A source file, a problem id or id prefix, or a directory
    #[arg(value_name = "TARGET", add = create_problem_id_completer())]
    problem: String,
    /// [default: solutions/PROBLEM.*]
    #[arg(value_hint = ValueHint::FilePath)]
    solution: Option<PathBuf>,
    /// Write to FILE instead of stdout
    #[arg(short = 'o', long = "output", value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Export even if a check fails, as for a partial score; the exit status is unchanged
    #[arg(long = "force")]
    force: bool,
    #[command(flatten)]
    judging: JudgingFlags,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let session = arguments.judging.start_session()?;
    let problem = session.open_problem(&arguments.problem)?;
    let solution = session.resolve_single_solution(&problem, arguments.solution.as_ref())?;
    let destination = arguments
        .output
        .as_ref()
        .map(|path| Destination::new(&session, &problem, &solution, path))
        .transpose()?;
    let Export { text, validation_errors, report } =
        export_solution(&session, &problem, &solution)?;
    console::print_errors(&validation_errors);
    let status = Status::report_error(report.map(|report| print_verdict(&report, text.len())));
    let status = if validation_errors.is_empty() { status } else { status.max(Status::Failed) };
    if status != Status::Accepted && !arguments.force {
        console::print_note("nothing was exported; --force exports it anyway");
    } else if let Some(destination) = destination {
        destination.write(&text)?;
        console::print_note(format!("wrote {}", format_path(&destination.path)));
    } else {
        console::print_raw(|writer| writer.write_all(&text))?;
    }
    Ok(status)
}

fn print_verdict(report: &Report, size: usize) -> Status {
    if report.verdict == Verdict::Accepted {
        console::print_note(format!(
            "AC on {}; {size} bytes",
            pluralize(report.iter_tests().count(), "test")
        ));
    } else {
        console::print_to_stderr(&text::format_report(report, false));
        console::print_errors(&collect_judge_errors([report], true));
        console::print_error(format!("the file to submit gets {}", report.verdict));
    }
    report.verdict.into()
}
