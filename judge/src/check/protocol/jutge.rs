//! Jutge's external checker: `checker INPUT OUTPUT ANSWER`, which prints the verdict. Its exit code
//! is ignored.

use std::ffi::OsString;

use super::interface::{CheckerFiles, CheckerOutput, CheckerProtocol};
use crate::model::{JuryError, JutgeChecker, Termination, TestResult, Verdict};

impl CheckerProtocol for JutgeChecker {
    fn get_file_args(&self, files: &CheckerFiles) -> Vec<OsString> {
        vec![files.input.into(), files.output.into(), files.answer.into()]
    }

    fn parse_verdict(&self, _: i32, output: &CheckerOutput) -> Result<TestResult, JuryError> {
        // Jutge limits wall time on an idle machine. CPU time approximates that independently of
        // load.
        if output.execution.usage.cpu > self.timeout {
            return Err(JuryError::Terminated(Termination::TimedOut(self.timeout)));
        }
        match output.stdout.trim_ascii() {
            b"AC" => Ok(TestResult::new(Verdict::Accepted)),
            b"WA" | b"IC" => Ok(TestResult::new(Verdict::WrongAnswer)),
            b"PE" => Ok(TestResult::new(Verdict::Presentation)),
            b"IE" => Err(JuryError::ReportedFailure),
            _ => Err(JuryError::NoVerdict),
        }
    }
}
