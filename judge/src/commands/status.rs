//! The exit status, and its conversion from errors and verdicts.

use anyhow::Result;

use crate::console;
use crate::model::Verdict;

/// The variants are ordered so that the worst of several is their maximum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Accepted = 0,
    Failed = 1,
    JudgeError = 2,
}

impl Status {
    /// Returns the status in `outcome`, or prints its error and returns `JudgeError`.
    pub fn report_error(outcome: Result<Self>) -> Self {
        outcome.unwrap_or_else(|error| {
            console::print_error(format!("{error:#}"));
            Self::JudgeError
        })
    }

    /// Calls `process_problem` for each of `names`, with a blank line between the outputs, and
    /// returns the worst status. An error does not stop the remaining problems.
    pub fn run_for_each_problem(
        names: &[String],
        process_problem: impl Fn(&str) -> Result<Self>,
    ) -> Self {
        let mut status = Self::Accepted;
        for (index, name) in names.iter().enumerate() {
            let separator = if index > 0 { "\n" } else { "" };
            let outcome = console::print_text(separator).and_then(|()| process_problem(name));
            status = status.max(Self::report_error(outcome));
        }
        status
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Accepted => Self::Accepted,
            Verdict::JudgeError => Self::JudgeError,
            _ => Self::Failed,
        }
    }
}
