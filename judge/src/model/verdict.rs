//! The verdicts, and their codes.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Accepted,
    Partial,
    WrongAnswer,
    Presentation,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    RuntimeError,
    CompileError,
    Skipped,
    JudgeError,
}

const CODES: [(Verdict, &str); 11] = [
    (Verdict::Accepted, "AC"),
    (Verdict::Partial, "PARTIAL"),
    (Verdict::WrongAnswer, "WA"),
    (Verdict::Presentation, "PE"),
    (Verdict::TimeLimit, "TLE"),
    (Verdict::MemoryLimit, "MLE"),
    (Verdict::OutputLimit, "OLE"),
    (Verdict::RuntimeError, "RE"),
    (Verdict::CompileError, "CE"),
    (Verdict::Skipped, "SKIP"),
    (Verdict::JudgeError, "JE"),
];

impl Verdict {
    pub fn as_code(self) -> &'static str {
        CODES[self as usize].1
    }

    /// Parses a verdict code. Also accepts `RTE`, which many judges use for RE.
    pub fn from_code(code: &str) -> Option<Self> {
        let code = if code == "RTE" { "RE" } else { code };
        CODES.iter().find(|(_, candidate)| *candidate == code).map(|(verdict, _)| *verdict)
    }

    /// Whether the output was accepted, with a full or a partial score.
    pub fn is_passing(self) -> bool {
        matches!(self, Self::Accepted | Self::Partial)
    }

    /// Maps to AC, WA, TLE or RE, the only verdicts that some package formats distinguish.
    pub fn to_coarse(self) -> Self {
        match self {
            Self::Partial => Self::Accepted,
            Self::Presentation | Self::OutputLimit => Self::WrongAnswer,
            Self::MemoryLimit => Self::RuntimeError,
            other => other,
        }
    }

    /// The verdict of several results together: JE if any is JE, and otherwise the first failure.
    /// With no failure, it is SKIP if any was skipped.
    pub fn aggregate(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let get_priority = |verdict: &Self| match verdict {
            Self::JudgeError => 0,
            Self::Skipped => 2,
            Self::Accepted => 3,
            _ => 1,
        };
        verdicts.into_iter().min_by_key(get_priority).unwrap_or(Self::Accepted)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_code())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_listed_in_the_order_of_the_variants() {
        for (verdict, code) in CODES {
            assert_eq!(verdict.as_code(), code);
        }
    }
}
