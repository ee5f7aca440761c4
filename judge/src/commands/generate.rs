//! The arguments and the output of `judge generate`.

use anyhow::{Result, ensure};
use clap::Args;

use super::completions::create_problem_id_completer;
use super::judging_flags::JudgingFlags;
use super::status::Status;
use crate::console;
use crate::testgen::stored::{GenerationSummary, update_generated_tests};
use crate::util::text::pluralize;

const EXAMPLES: &str = "\
Example, in problems/ID/problem.toml:
  [[group]]
  name = \"large\"
  generate = [\"gen {1..10} 100000\", \"tree 7\"]

That calls problems/ID/gen.* ten times and tree.* once, and saves what they print in testdata/ID/large/.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// An id in the workspace, or a directory's path [default: every problem]
    #[arg(add = create_problem_id_completer())]
    problem: Option<String>,
    #[command(flatten)]
    judging: JudgingFlags,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let session = arguments.judging.start_session()?;
    let names = session.list_problem_names(arguments.problem.as_ref())?;
    let mut statuses = Vec::new();
    for name in &names {
        let result = session
            .load_problem_metadata(name)
            .and_then(|problem| update_generated_tests(&session.engine, &problem));
        let Some(result) = result.transpose() else { continue };
        let printed = result.and_then(|summary| console::print_line(format_summary(&summary)));
        statuses.push(Status::report_error(printed.map(|()| Status::Accepted)));
    }
    ensure!(
        !statuses.is_empty(),
        "there is nothing to generate: no [[group]] here has a `generate` list; see --help"
    );
    Ok(statuses.into_iter().fold(Status::Accepted, Status::max))
}

fn format_summary(summary: &GenerationSummary) -> String {
    let counts = [
        (summary.generated, "test", "made"),
        (summary.answers_updated, "answer", "changed"),
        (summary.removed, "test", "removed"),
        (summary.unchanged, "test", "up to date"),
        (summary.confirmed, "answer", "confirmed by brute"),
        (summary.unconfirmed, "input", "too large for brute"),
    ];
    let phrases = counts
        .iter()
        .filter(|(count, ..)| *count > 0)
        .map(|(count, noun, description)| format!("{} {description}", pluralize(*count, noun)));
    let text = phrases.collect::<Vec<_>>().join(", ");
    format!("{}: {}", summary.problem, if text.is_empty() { "nothing to do" } else { &text })
}
