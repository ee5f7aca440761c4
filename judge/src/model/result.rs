//! The result of one solution on one test.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Difference, FailureReason, Hint, Verdict};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestResult {
    pub verdict: Verdict,
    pub reason: Option<FailureReason>,
    pub hint: Option<Box<Hint>>,
    pub checker_score: Option<CheckerScore>,
    /// The start of the `judgemessage.txt` that an ICPC output validator wrote.
    pub judge_message: Option<Box<str>>,
    pub usage: Usage,
    /// To save memory, this is kept only for the failures that a report may show.
    pub details: Option<Box<FailureDetails>>,
}

/// A score that a checker returned in addition to its verdict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CheckerScore {
    /// A fraction of the test's maximum score.
    Fraction(f64),
    Points(f64),
}

/// The resource usage of a process.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    /// The peak resident memory, in bytes.
    pub memory: u64,
}

/// The captured data that a report displays for a failure.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FailureDetails {
    pub difference: Option<Difference>,
    /// The head and the tail of the output.
    pub output: Vec<u8>,
    pub is_output_complete: bool,
    pub stderr: Vec<u8>,
    /// The test passed, and these details exist because the user requested its stderr.
    pub is_passing_test: bool,
    /// The end of an interaction, with `>` before the solution's lines and `<` before replies.
    pub transcript: Vec<u8>,
}

impl Usage {
    /// The field-wise maximum.
    pub fn max(self, other: Self) -> Self {
        Self {
            cpu: self.cpu.max(other.cpu),
            wall: self.wall.max(other.wall),
            memory: self.memory.max(other.memory),
        }
    }
}

impl TestResult {
    pub fn new(verdict: Verdict) -> Self {
        Self {
            verdict,
            reason: None,
            hint: None,
            checker_score: None,
            judge_message: None,
            usage: Usage::default(),
            details: None,
        }
    }

    pub fn with_reason(verdict: Verdict, reason: FailureReason) -> Self {
        Self { reason: Some(reason), ..Self::new(verdict) }
    }

    pub fn from_judge_error(reason: FailureReason) -> Self {
        Self::with_reason(Verdict::JudgeError, reason)
    }

    /// A passing result that scores `fraction` of the test's points.
    pub fn with_fraction(fraction: f64) -> Self {
        let verdict = if fraction == 1.0 { Verdict::Accepted } else { Verdict::Partial };
        Self { checker_score: Some(CheckerScore::Fraction(fraction)), ..Self::new(verdict) }
    }

    /// The wall time if the solution was idle or deadlocked, and otherwise the CPU time.
    pub fn get_effective_time(&self) -> Duration {
        let was_idle = matches!(
            self.reason,
            Some(
                FailureReason::IdleTimeout(_)
                    | FailureReason::Deadlock
                    | FailureReason::InteractorOverload
                    | FailureReason::NoExit
            )
        );
        if was_idle { self.usage.wall } else { self.usage.cpu }
    }

    /// Whether the score may be below the maximum, which for `CheckerScore::Points` is not known
    /// yet.
    pub fn can_lose_points(&self) -> bool {
        self.verdict != Verdict::Accepted
            || matches!(self.checker_score, Some(CheckerScore::Points(_)))
    }
}
