//! The arguments and the output of `judge verify`.

use anyhow::Result;
use clap::Args;

use super::{report, verify_problem};
use crate::commands::completions::create_problem_id_completer;
use crate::commands::judging_flags::JudgingFlags;
use crate::commands::status::Status;
use crate::console::{self, ReportPrinter};
use crate::model::Verification;
use crate::report::Format;

#[derive(Args)]
#[command(after_help = "Examples:\n  judge verify\n  judge verify ./package --time-limit 2")]
pub struct Arguments {
    /// An id in the workspace, or a directory's path [default: every problem]
    #[arg(add = create_problem_id_completer())]
    problem: Option<String>,
    /// Run everything, even where an earlier result still holds
    #[arg(long = "fresh")]
    fresh: bool,
    /// The format of the report
    #[arg(long = "format", value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    judging: JudgingFlags,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let session = arguments.judging.start_session()?;
    let (format, mut status) = (arguments.format, Status::Accepted);
    let mut printer =
        ReportPrinter::new(format, |out, verifications| report::write(format, out, verifications));
    for name in session.list_problem_names(arguments.problem.as_ref())? {
        let outcome = verify_problem(&session, &name, arguments.fresh);
        let should_print = outcome.is_ok() || format != Format::Text;
        let verification = outcome.unwrap_or_else(|error| Verification {
            problem: name,
            errors: vec![format!("{error:#}")],
            ..Verification::default()
        });
        status = status.max(match (verification.errors.is_empty(), verification.is_successful()) {
            (true, true) => Status::Accepted,
            (true, false) => Status::Failed,
            (false, _) => Status::JudgeError,
        });
        let errors = verification.errors.clone();
        if should_print {
            printer.add(verification)?;
        }
        console::print_errors(&errors);
    }
    printer.finish().map(|()| status)
}
