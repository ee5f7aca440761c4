//! The arguments and the output of `judge run`.

mod judging;
pub mod watch;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueHint};

use super::completions::create_problem_id_completer;
use super::judging_flags::JudgingFlags;
use super::rerun::RerunCommand;
use super::status::Status;
use crate::console::{self, ReportPrinter};
use crate::formats::Filter;
use crate::model::{ProblemOutcome, Report};
use crate::report::judge_errors::collect_judge_errors;
use crate::report::{Format, RunFormat};
use crate::score::SkipPolicy;
use crate::session::{Session, Target};
use judging::RunOptions;

const EXAMPLES: &str = "\
Examples:
  judge run a.cpp                      a source, on its own tests
  judge run                            every problem that is here
  judge run p44731 --group rooks       one group
  judge run --watch                    whatever was just saved
  judge run p44731 attempts/           a table of many solutions
  judge run ./package a.py --all       an ICPC package, skipping nothing";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A source file, an id or its start, or a directory [default: every problem here]
    #[arg(value_name = "TARGET", add = create_problem_id_completer())]
    pub problem: Option<String>,
    /// Source files, executables, or directories of sources [default: solutions/PROBLEM.*]
    #[arg(value_name = "SOLUTION", value_hint = ValueHint::AnyPath)]
    pub solutions: Vec<PathBuf>,
    /// Run only this group, and those that it requires; may be repeated
    #[arg(short = 'g', long = "group", value_name = "G")]
    groups: Vec<String>,
    /// Run only this test, as NAME or GROUP/NAME; may be repeated
    #[arg(short = 't', long = "test", value_name = "T")]
    tests: Vec<String>,
    /// Skip everything after the first failure
    #[arg(long = "fail-fast", conflicts_with = "all")]
    fail_fast: bool,
    /// Run the tests that can no longer change the score, too
    #[arg(long = "all")]
    all: bool,
    /// Show each group's first failure in full, and not just the smallest
    #[arg(short = 'v', long = "verbose")]
    verbose: bool,
    /// Show the stderr of the tests that pass, too
    #[arg(long = "stderr")]
    stderr: bool,
    /// Run again whenever a solution, a test or the configuration is saved
    #[arg(short = 'w', long = "watch")]
    pub watch: bool,
    /// The form of the report
    #[arg(long = "format", value_enum, default_value = "text")]
    pub format: RunFormat,
    #[command(flatten)]
    pub judging: JudgingFlags,
}

impl Arguments {
    /// Starts the session. The event stream is enabled first, so that it includes startup errors.
    fn start_session(&self) -> Result<Session> {
        if self.format == RunFormat::Events {
            console::enable_event_stream();
        }
        self.judging.start_session()
    }
}

/// `directory` is the value of `-C`.
pub fn run(arguments: &Arguments, directory: Option<&Path>) -> Result<Status> {
    let session = arguments.start_session()?;
    watch::exit_on_cancellation();
    let (format, mut status) = (arguments.format, Status::Accepted);
    let mut printer = ReportPrinter::new(format.get_report_format(), |out, outcomes| {
        format.write(out, outcomes, arguments.verbose)
    });
    let targets = match watch::get_saved_target() {
        Some(target) => vec![target],
        None => session.resolve_targets(arguments.problem.as_ref(), &arguments.solutions)?,
    };
    for Target { name, solutions } in targets {
        let judge_target = || judge_solutions(&session, arguments, &name, &solutions, directory);
        // Tracing reports the files that the watcher must monitor.
        let reports = if arguments.watch {
            session.engine.trace_accesses(judge_target)
        } else {
            judge_target()
        };
        let (outcome, errors) = match reports {
            Ok(reports) => {
                status =
                    reports.iter().map(|report| report.verdict.into()).fold(status, Status::max);
                let are_explained = format == RunFormat::Report(Format::Text)
                    && matches!(&reports[..], [only] if only.failures.len() <= 1);
                let errors = collect_judge_errors(&reports, are_explained);
                (ProblemOutcome::Judged(reports), errors)
            }
            Err(error) => {
                status = Status::JudgeError;
                (
                    ProblemOutcome::Failed { problem: name, error: format!("{error:#}") },
                    vec![format!("{error:#}")],
                )
            }
        };
        printer.add(outcome)?;
        console::print_errors(&errors);
        if arguments.fail_fast && status == Status::Failed {
            break;
        }
    }
    printer.finish().map(|()| status)
}

fn judge_solutions(
    session: &Session,
    arguments: &Arguments,
    name: &str,
    solutions: &[PathBuf],
    directory: Option<&Path>,
) -> Result<Vec<Report>> {
    let options = RunOptions {
        solutions,
        filter: Filter { groups: &arguments.groups, tests: &arguments.tests },
        skip_policy: SkipPolicy { run_all: arguments.all, fail_fast: arguments.fail_fast },
        keep_stderr: arguments.stderr,
        format: arguments.format,
    };
    let mut reports = judging::judge_problem(session, name, &options)?;
    let is_solution_implied = solutions.is_empty() && reports.len() == 1;
    for report in &mut reports {
        let solution = (!is_solution_implied).then_some(report.solution.as_path());
        let rerun = RerunCommand { directory, problem: name, solution, flags: &arguments.judging };
        for failure in &mut report.failures {
            failure.rerun_command = Some(rerun.format_for_test(&failure.label));
        }
    }
    Ok(reports)
}
