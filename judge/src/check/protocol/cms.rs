//! CMS's protocol: `checker INPUT ANSWER OUTPUT`, which always exits with 0 and prints the score
//! fraction on stdout. A manager uses the same output format.

use std::ffi::OsString;

use super::interface::{CheckerFiles, CheckerOutput, CheckerProtocol};
use crate::model::{FailureReason, JuryError, Termination, TestResult, Verdict};

/// IOI checkers also print 0 for a jury error, which only this stderr message distinguishes.
const JURY_FAILURE_MESSAGE: &str = "Judge Failure; Contact staff!";

pub struct Cms;

impl CheckerProtocol for Cms {
    fn get_file_args(&self, files: &CheckerFiles) -> Vec<OsString> {
        vec![files.input.into(), files.answer.into(), files.output.into()]
    }

    fn parse_verdict(
        &self,
        exit_code: i32,
        output: &CheckerOutput,
    ) -> Result<TestResult, JuryError> {
        let stderr = String::from_utf8_lossy(&output.execution.stderr);
        if exit_code != 0 {
            return Err(JuryError::Terminated(Termination::Exited(exit_code)));
        }
        if stderr.starts_with(JURY_FAILURE_MESSAGE) {
            return Err(JuryError::ReportedFailure);
        }
        let stdout = String::from_utf8_lossy(output.stdout);
        let result = match stdout.lines().next().and_then(|line| line.trim().parse::<f64>().ok()) {
            Some(0.0) => TestResult::new(Verdict::WrongAnswer),
            Some(1.0) => TestResult::new(Verdict::Accepted),
            Some(fraction @ 0.0..=1.0) => TestResult::with_fraction(fraction),
            Some(other) => return Err(JuryError::FractionOutOfRange(other)),
            None => return Err(JuryError::NoOutcome),
        };
        let standard_message = match stderr.lines().next().map(str::trim) {
            Some("translate:wrong") => Some("the output is not correct"),
            Some("translate:partial") => Some("the output is partly correct"),
            _ => None,
        };
        Ok(TestResult {
            reason: standard_message.map(|text| FailureReason::JuryMessage(text.to_owned())),
            ..result
        })
    }
}
