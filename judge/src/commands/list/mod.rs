//! The arguments and the output of `judge list`.

mod report;

use anyhow::Result;
use clap::Args;

use super::completions::create_problem_id_completer;
use super::judging_flags::JudgingFlags;
use super::status::Status;
use crate::console;
use report::format_listing;

#[derive(Args)]
#[command(after_help = "Examples:\n  judge list\n  judge list ./package")]
pub struct Arguments {
    /// A source file, an id or its start, or a directory [default: every problem here]
    #[arg(value_name = "TARGET", add = create_problem_id_completer())]
    problem: Option<String>,
    /// Read the directory as plain tests, ignoring the rules of whichever system it comes from
    #[arg(long = "plain")]
    plain: bool,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let mut flags = JudgingFlags::default();
    flags.plain = arguments.plain;
    let session = flags.start_session()?;
    Ok(Status::run_for_each_problem(
        &session.list_problem_names(arguments.problem.as_ref())?,
        |name| {
            let problem = session.load_problem_metadata(name)?;
            console::print_text(&format_listing(&problem))?;
            let errors: Vec<_> =
                problem.tests.iter().filter_map(|test| test.error.as_ref()).collect();
            console::print_errors(&errors);
            if let Some(reason) = &problem.outdated_reason {
                console::print_note(reason);
            }
            Ok(if errors.is_empty() { Status::Accepted } else { Status::JudgeError })
        },
    ))
}
