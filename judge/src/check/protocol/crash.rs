//! Detects a crashed jury program whose exit code is also a valid verdict.
//!
//! On an uncaught exception, many runtimes exit with testlib's code for WA or PE, and an exception
//! in a secondary thread does not change the exit code at all.

use super::interface::CheckerOutput;
use crate::model::{JuryError, Termination, TestResult};
use crate::process::Execution;

/// The stderr output of Python, Java and Rust when a thread crashes and the process continues.
const THREAD_CRASH_PATTERNS: [&str; 3] =
    ["Exception in thread", "Exception ignored in thread", " panicked at "];
/// The stderr output of Python, Node, Go, Rust and shells on a fatal error.
const FATAL_ERROR_PATTERNS: [&str; 6] = [
    "Traceback (most recent call last)",
    "\nNode.js v",
    "\ngoroutine 1 [",
    "Error: Os {",
    ": Syntax error: ",
    ": syntax error near ",
];

/// Whether stderr reports a thread crash, in which case a successful exit is unreliable.
pub fn has_crashed(execution: &Execution) -> bool {
    let stderr = String::from_utf8_lossy(&execution.stderr);
    THREAD_CRASH_PATTERNS.iter().any(|pattern| stderr.contains(pattern))
}

pub fn check_for_crash(
    result: TestResult,
    output: &CheckerOutput,
) -> Result<TestResult, JuryError> {
    let stderr = String::from_utf8_lossy(&output.execution.stderr);
    let may_be_fatal = matches!(output.execution.exit, Termination::Exited(1 | 2));
    let fatal_patterns = FATAL_ERROR_PATTERNS.iter().filter(|_| may_be_fatal);
    // A jury program may quote the solution's output on stderr. A match counts as a crash only if
    // the pattern, or the stack frame on the next line, does not occur in that output.
    let has_unquoted_frame = |offset: usize| {
        let next_line = stderr[offset..].lines().nth(1).map(str::trim).unwrap_or_default();
        ["File \"", "at ", "Traceback"].iter().any(|prefix| next_line.starts_with(prefix))
            && !(output.is_in_output)(next_line)
    };
    let indicates_crash = |pattern: &&str| {
        stderr
            .match_indices(pattern)
            .any(|(offset, _)| has_unquoted_frame(offset) || !(output.is_in_output)(pattern.trim()))
    };
    if THREAD_CRASH_PATTERNS.iter().chain(fatal_patterns).any(indicates_crash) {
        Err(JuryError::Crashed)
    } else {
        Ok(result)
    }
}
