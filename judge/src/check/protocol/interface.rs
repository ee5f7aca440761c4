//! The `CheckerProtocol` trait: the arguments of a jury program, and the parsing of its output.

use std::ffi::OsString;
use std::path::Path;

use crate::model::{JuryError, Termination, TestResult, ValidatorArguments, Verdict};
use crate::process::Execution;
use crate::util::text::{escape_control_chars, truncate};

pub trait CheckerProtocol {
    /// The file path arguments of a checker or an interactor.
    fn get_file_args(&self, files: &CheckerFiles) -> Vec<OsString>;

    /// Parses the verdict of a checker or an interactor that exited with `exit_code`.
    fn parse_verdict(
        &self,
        exit_code: i32,
        output: &CheckerOutput,
    ) -> Result<TestResult, JuryError>;

    /// Whether an interactor's failure after the solution has exited is a judge error. If not, the
    /// solution gets WA.
    fn is_error_after_early_exit(&self, _interactor: &Execution) -> bool {
        true
    }

    /// The arguments of the validator called `name`, for a test in `group`.
    fn get_validator_args(
        &self,
        _name: &str,
        _group: &str,
        args: &ValidatorArguments,
    ) -> Vec<String> {
        args.common.clone()
    }

    /// The exit code with which a validator accepts an input.
    fn get_valid_exit_code(&self) -> i32 {
        0
    }
}

pub struct CheckerFiles<'a> {
    pub input: &'a Path,
    pub output: &'a Path,
    pub answer: &'a Path,
    /// The directory in which the jury program may write feedback files.
    pub feedback_directory: &'a Path,
}

/// The termination status, output streams and feedback directory of a jury program.
pub struct CheckerOutput<'a> {
    pub execution: &'a Execution,
    pub stdout: &'a [u8],
    pub feedback_directory: &'a Path,
    /// Whether the solution's output contains the given text, which the jury program may be
    /// quoting.
    pub is_in_output: &'a dyn Fn(&str) -> bool,
}

/// Maps 0 to AC and 1 to 125 to WA. A shell reserves the codes from 126 for its own errors.
pub fn parse_exit_code(exit_code: i32) -> Result<TestResult, JuryError> {
    match exit_code {
        0 => Ok(TestResult::new(Verdict::Accepted)),
        1..126 => Ok(TestResult::new(Verdict::WrongAnswer)),
        _ => Err(JuryError::Terminated(Termination::Exited(exit_code))),
    }
}

/// Joins the last four non-empty lines of `text`, which usually contain the error message.
pub fn format_last_lines(text: &[u8]) -> Option<String> {
    let lines =
        text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let mut last_lines: Vec<_> =
        lines.rev().take(4).map(|line| truncate(&escape_control_chars(line), 200)).collect();
    last_lines.reverse();
    (!last_lines.is_empty()).then(|| last_lines.join(" / "))
}
