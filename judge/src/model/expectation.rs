//! A problem's example solutions, and their expected results.

use serde::Serialize;

use super::{Source, Verdict};

/// A solution that is included in a problem, with its expected results.
#[derive(Clone, Debug, PartialEq)]
pub struct ExampleSolution {
    pub source: Source,
    /// `Err` contains the message if the expectations cannot be parsed.
    pub expectations: Result<Vec<Expectation>, String>,
}

/// An assertion about an example solution's results. A `scope` is a glob over group names and test
/// labels, and `None` selects the whole run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Expectation {
    /// The run, or one group, gets exactly this verdict.
    Verdict {
        group: Option<String>,
        verdict: Verdict,
    },
    Score {
        scope: Option<String>,
        low: f64,
        high: f64,
    },
    /// Every test's coarse verdict is one of these.
    Permitted {
        scope: Option<String>,
        verdicts: Vec<Verdict>,
    },
    /// Some test's coarse verdict is one of these.
    Required {
        scope: Option<String>,
        verdicts: Vec<Verdict>,
    },
    /// Every test is AC or, if `is_expected` is false, at least one test is not.
    AllAccepted {
        scope: Option<String>,
        is_expected: bool,
    },
    /// Some test's `judge_message` contains this text.
    JudgeMessage {
        scope: Option<String>,
        text: String,
    },
    /// The problem's scorer gives this coarse verdict.
    ScorerVerdict(Verdict),
    /// The solution gets the maximum score, if the problem has one.
    FullScore,
    /// The solution runs, and is not fully accepted.
    NotFullyAccepted,
    /// The solution is within the time limit by `TimeMargins::fast`. A derived limit is based on
    /// it.
    Fast {
        scope: Option<String>,
    },
    /// The solution exceeds the time limit by `TimeMargins::slow` on at least one test.
    Slow {
        scope: Option<String>,
    },
}

impl Expectation {
    /// The expectation's scope, or `None` for the whole run.
    pub fn get_scope(&self) -> Option<&str> {
        match self {
            Self::Verdict { group: scope, .. }
            | Self::Score { scope, .. }
            | Self::Permitted { scope, .. }
            | Self::Required { scope, .. }
            | Self::AllAccepted { scope, .. }
            | Self::JudgeMessage { scope, .. }
            | Self::Fast { scope }
            | Self::Slow { scope } => scope.as_deref(),
            Self::ScorerVerdict(_) | Self::FullScore | Self::NotFullyAccepted => None,
        }
    }
}

impl ExampleSolution {
    pub fn get_expectations(&self) -> &[Expectation] {
        self.expectations.as_deref().unwrap_or_default()
    }
}
