//! The results of `judge verify` for one problem.

use std::path::PathBuf;
use std::time::Duration;

use super::{Expectation, FailureReason, Report, TestReport, TestResult, Verdict};

#[derive(Debug, Default)]
pub struct Verification {
    pub problem: String,
    /// The number of validated inputs, or `None` if there are no validators.
    pub validated_count: Option<usize>,
    /// The path and the validation error of each invalid input.
    pub invalid_inputs: Vec<(PathBuf, FailureReason)>,
    /// The number of answers that the brute confirmed, or `None` if there is no brute.
    pub confirmed_count: Option<usize>,
    /// The tests on which the brute is not accepted.
    pub brute_mismatches: Vec<TestReport>,
    /// Each solution's report, and its first failed expectation.
    pub solutions: Vec<(Report, Option<ExpectationFailure>)>,
    pub skipped_checks: Vec<SkippedCheck>,
    /// Errors in the problem's files and jury programs.
    pub errors: Vec<String>,
    pub audit: Audit,
    /// The number of results that were cached by an earlier `verify`.
    pub reused_count: usize,
}

/// Quality findings for the problem setter. Only a checker that accepts garbage fails `verify`.
#[derive(Debug, Default)]
pub struct Audit {
    pub slowest_accepted: Option<TimedTest>,
    pub fastest_too_slow: Option<TimedTest>,
    /// The labels of each set of tests that have the same input.
    pub duplicates: Vec<Vec<String>>,
    /// Each wrong solution that fails only one test, and that test's label.
    pub single_test_failures: Vec<(PathBuf, String)>,
    pub checker_defects: Vec<CheckerDefect>,
}

/// The test whose running time determines whether a solution is within the time limit.
#[derive(Debug)]
pub struct TimedTest {
    pub solution: PathBuf,
    pub test: String,
    pub time: Duration,
    pub limit: Duration,
    /// The run was killed, so `time` is a lower bound.
    pub was_stopped: bool,
}

/// An incorrect verdict from a checker on a probe output.
#[derive(Debug)]
pub struct CheckerDefect {
    pub test: String,
    pub output: ProbeOutput,
    pub result: TestResult,
}

/// The synthetic output with which a checker is probed.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum ProbeOutput {
    #[serde(rename = "answer")]
    Answer,
    #[serde(rename = "empty")]
    Empty,
    #[serde(rename = "rubbish")]
    Garbage,
}

/// A check that `verify` skipped.
#[derive(Debug)]
pub enum SkippedCheck {
    /// A program cannot run on this machine, for the given reason.
    Program(FailureReason),
    /// This solution has no expectations.
    Solution(PathBuf),
    /// The brute ran out of time or memory on this test.
    Answer(TestReport),
}

#[derive(Debug)]
pub struct ExpectationFailure {
    /// `None` is the implicit expectation that every example solution can be built and judged.
    pub expectation: Option<Expectation>,
    pub actual: ActualResult,
}

/// The result that contradicts an expectation.
#[derive(Debug)]
pub enum ActualResult {
    Verdict(Verdict),
    TestVerdict {
        verdict: Verdict,
        test: String,
    },
    Score {
        score: f64,
        max_score: Option<f64>,
    },
    /// The slowest test took `time`, which violates the expected upper or lower `bound`.
    Time {
        time: Duration,
        bound: Duration,
    },
    /// The expectation's scope matches no group or test. `groups` lists the existing groups.
    NoSuchScope {
        groups: Vec<String>,
    },
}

impl Verification {
    pub fn count_mismatches(&self) -> usize {
        self.solutions.iter().filter(|(_, failure)| failure.is_some()).count()
    }

    pub fn iter_reports(&self) -> impl Iterator<Item = &Report> {
        self.solutions.iter().map(|(report, _)| report)
    }

    pub fn is_successful(&self) -> bool {
        self.invalid_inputs.is_empty()
            && self.brute_mismatches.is_empty()
            && self.count_mismatches() == 0
            && self.find_accepted_garbage().is_none()
    }

    /// A checker that accepts garbage would accept wrong solutions, so this fails `verify`.
    pub fn find_accepted_garbage(&self) -> Option<&CheckerDefect> {
        let mut defects = self.audit.checker_defects.iter();
        defects.find(|defect| {
            defect.output == ProbeOutput::Garbage && defect.result.verdict.is_passing()
        })
    }
}
