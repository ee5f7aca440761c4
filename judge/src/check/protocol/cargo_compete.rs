//! cargo-compete's protocol: a Bash command that reads the file paths from three environment
//! variables, and exits with 0 to accept. The checker is Bash itself, and the test's checker
//! arguments are the working directory and the command.

use std::ffi::OsString;

use super::interface::{CheckerFiles, CheckerOutput, CheckerProtocol, parse_exit_code};
use crate::model::{JuryError, TestResult};

const SCRIPT: &str =
    r#"export INPUT="$1" ACTUAL_OUTPUT="$2" EXPECTED_OUTPUT="$3"; cd "$4" || exit 127; eval "$5""#;

pub struct CargoCompete;

impl CheckerProtocol for CargoCompete {
    fn get_file_args(&self, files: &CheckerFiles) -> Vec<OsString> {
        let paths = [files.input, files.output, files.answer].map(OsString::from);
        ["-c", SCRIPT, "checker"].map(OsString::from).into_iter().chain(paths).collect()
    }

    fn parse_verdict(&self, exit_code: i32, _: &CheckerOutput) -> Result<TestResult, JuryError> {
        parse_exit_code(exit_code)
    }
}
