//! Derives verdicts from a solution's termination and resource usage, regardless of its output.

use std::path::{Path, PathBuf};

use crate::model::{FailureReason, Limits, Signal, Termination, TestResult, Verdict};
use crate::process::{Execution, StopReason};

/// Returns `None` for a successful exit within `limits`. `out_of_memory_message` is the text that
/// the language's runtime prints when its heap is exhausted.
pub fn classify_termination(
    execution: &Execution,
    output_size: u64,
    limits: &Limits,
    out_of_memory_message: Option<&str>,
) -> Option<TestResult> {
    let stderr = String::from_utf8_lossy(&execution.stderr);
    let exit = execution.exit;
    let has_crashed = !execution.is_success() && execution.stop_reason.is_none();
    let exceeds_memory_limit = execution.usage.memory > limits.memory;
    let is_stack_overflow = has_crashed
        && (stderr.contains("has overflowed its stack")
            || stderr.contains("java.lang.StackOverflowError")
            || (exceeds_memory_limit && exit == Termination::Signal(Signal::SegmentationFault)));
    // Some runtimes ignore the signal, and then fail to write.
    let exceeds_write_limit = execution.stop_reason == Some(StopReason::WriteLimit)
        || exit == Termination::Signal(Signal::FileSizeLimit)
        || (has_crashed && stderr.contains("File too large"));
    let (verdict, reason) = if is_stack_overflow {
        (Verdict::RuntimeError, FailureReason::StackOverflow(exit))
    } else if exceeds_memory_limit {
        (Verdict::MemoryLimit, FailureReason::MemoryLimitExceeded(limits.memory))
    } else if has_crashed && out_of_memory_message.is_some_and(|message| stderr.contains(message)) {
        (Verdict::MemoryLimit, FailureReason::HeapExhausted)
    } else if output_size > limits.output || exceeds_write_limit {
        (Verdict::OutputLimit, FailureReason::OutputLimitExceeded(limits.output))
    } else if execution.usage.cpu > limits.time || exit == Termination::Signal(Signal::CpuLimit) {
        (Verdict::TimeLimit, FailureReason::TimeLimitExceeded(limits.time))
    } else if execution.stop_reason == Some(StopReason::WallLimit) {
        (Verdict::TimeLimit, FailureReason::IdleTimeout(execution.usage.wall))
    } else if exit == Termination::Signal(Signal::Kill) {
        (Verdict::RuntimeError, FailureReason::Killed)
    } else if !execution.is_success() {
        (
            Verdict::RuntimeError,
            FailureReason::Crash {
                termination: exit,
                error_line: find_error_line(&stderr),
                location: None,
            },
        )
    } else {
        return None;
    };
    Some(TestResult::with_reason(verdict, reason))
}

/// Whether concurrently running tests could have caused `result`.
pub fn is_load_sensitive(result: &TestResult) -> bool {
    use crate::model::SystemError::{DiskFull, OutOfMemory};
    result.verdict == Verdict::TimeLimit
        || matches!(
            result.reason,
            Some(FailureReason::Killed | FailureReason::SystemError(OutOfMemory | DiskFull(_)))
        )
}

/// Returns the module name if `result` is a Python `ModuleNotFoundError`.
pub fn find_missing_module(result: &TestResult) -> Option<String> {
    let Some(FailureReason::Crash { error_line: Some(error_line), .. }) = &result.reason else {
        return None;
    };
    Some(
        error_line
            .strip_prefix("ModuleNotFoundError: No module named ")?
            .trim_matches('\'')
            .to_owned(),
    )
}

/// Returns the line of `stderr` in which a runtime or a sanitizer describes the error.
fn find_error_line(stderr: &str) -> Option<String> {
    const ERROR_PATTERNS: [&str; 8] = [
        "SUMMARY: ",
        "runtime error: ",
        "Exception in thread",
        "what():",
        "Assertion",
        "panic: ",
        "Error: ",
        "terminate called",
    ];
    if let Some((_, panic)) = stderr.split_once("panicked at ") {
        let (location, rest) = panic.split_once('\n').unwrap_or((panic, ""));
        let file = location.rsplit('/').next().unwrap_or(location);
        return Some(format!("panicked at {file} {}", rest.lines().next().unwrap_or_default()));
    }
    let line = if stderr.contains("Traceback (most recent call last)") {
        stderr.lines().next_back()
    } else {
        // A sanitizer's abort summary is less informative than the message that precedes the abort.
        let lines = stderr.lines().filter(|line| !line.contains("AddressSanitizer: ABRT"));
        ERROR_PATTERNS.iter().find_map(|pattern| lines.clone().rfind(|line| line.contains(pattern)))
    };
    // Strip directories from absolute paths, so that truncation does not remove the error text.
    let tokens = line?.split(' ').map(|token| {
        if token.starts_with('/') { token.rsplit('/').next().unwrap_or(token) } else { token }
    });
    Some(tokens.collect::<Vec<_>>().join(" "))
}

/// Returns the file and line number of the innermost stack frame in the user's code.
pub fn find_crash_location(stderr: &str, source: &Path) -> Option<(PathBuf, u32)> {
    let parse_line_number =
        |text: &str| text.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok();
    let is_user_file = |file: &Path| {
        let is_toolchain_directory = |component: &std::ffi::OsStr| {
            [".rustup", ".cargo", ".pyenv", "site-packages"].iter().any(|name| component == *name)
        };
        file == source
            || (file.is_file()
                && !file.starts_with("/usr")
                && !file.iter().any(is_toolchain_directory))
    };
    let parse_python_frame = |line: &str| {
        let (file, rest) = line.trim_start().strip_prefix("File \"")?.split_once("\", line ")?;
        Some((PathBuf::from(file), parse_line_number(rest)?))
    };
    let parse_other_frame = |line: &str| {
        // JVM frames have only the source's file name, and standard library frames have a prefix.
        if let Some((frame, rest)) = line.split_once(".java:").or(line.split_once(".kt:")) {
            if frame.contains('/') || frame.contains("at kotlin.") {
                return None;
            }
            return Some((source.to_owned(), parse_line_number(rest)?));
        }
        let path_starts = line
            .match_indices('/')
            .filter(|(offset, _)| *offset == 0 || line[..*offset].ends_with([' ', '(']));
        let mut locations = path_starts.filter_map(|(offset, _)| line[offset..].split_once(':'));
        locations.find_map(|(file, rest)| Some((PathBuf::from(file), parse_line_number(rest)?)))
    };
    // Python lists the innermost frame last, and all others list it first.
    let python_frames = stderr.lines().rev().filter_map(parse_python_frame);
    python_frames
        .chain(stderr.lines().filter_map(parse_other_frame))
        .find(|(file, _)| is_user_file(file))
}
