//! CPH's protocol: `checker INPUT OUTPUT`, which exits with 0 to accept and with any other code
//! to reject.

use std::ffi::OsString;

use super::interface::{CheckerFiles, CheckerOutput, CheckerProtocol};
use crate::model::{JuryError, TestResult, Verdict};

pub struct Cph;

impl CheckerProtocol for Cph {
    fn get_file_args(&self, files: &CheckerFiles) -> Vec<OsString> {
        vec![files.input.into(), files.output.into()]
    }

    fn parse_verdict(&self, exit_code: i32, _: &CheckerOutput) -> Result<TestResult, JuryError> {
        Ok(TestResult::new(if exit_code == 0 { Verdict::Accepted } else { Verdict::WrongAnswer }))
    }
}
