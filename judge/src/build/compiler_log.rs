//! Classifies compiler failures from their logs, and rewrites the paths in those logs.

use std::path::Path;

use crate::model::{FailureReason, SystemError, Termination};
use crate::process::{Execution, detect_system_error, get_free_space};
use crate::util::MIB;
use crate::util::text::format_path;

/// Log fragments which indicate that an optimization may have caused the failure.
const OPTIMIZATION_ERRORS: [&str; 10] = [
    "ld returned",
    "linker command",
    "linking with",
    "-fuse-ld",
    "linker-plugin",
    "statically linked",
    "precompiled header",
    "PCH",
    "incremental compilation",
    "internal compiler error",
];

const SANDBOX_HINT: &str = "note: a compiler cannot read a problem's answers or programs, and \
    writes only to its own directory and to its language's `writable` directories\n";

const ATCODER_HINT: &str = "note: the AtCoder Library was not found; get it with \
    `git clone https://github.com/atcoder/ac-library ~/ac-library`, or name its directory in CPLUS_INCLUDE_PATH\n";

/// Whether `log` has an error with a source location, in the format of GCC, Clang or rustc.
fn has_source_error(log: &str) -> bool {
    let has_line_number = |line: &str| {
        let location = line.split_once(": error").or(line.split_once(": fatal error"));
        let number = location.and_then(|(location, _)| location.rsplit_once(':'));
        number.is_some_and(|(_, number)| number.parse::<u32>().is_ok())
    };
    let mut pairs = log.lines().zip(log.lines().skip(1));
    log.lines().any(has_line_number)
        || pairs.any(|(line, next)| line.starts_with("error") && next.trim().starts_with("--> "))
}

/// Returns the element of `flags` that `log` reports as unknown, if that caused the failure.
pub fn find_unknown_flag<'a>(log: &str, flags: &'a [String]) -> Option<&'a String> {
    let patterns =
        ["nrecognized", "nknown ", "invalid value", "bad value", "unsupported", "must be one of"];
    let error_line = log
        .lines()
        .find(|line| patterns.iter().any(|pattern| line.contains(pattern)))
        .filter(|_| !has_source_error(log))?;
    // An invalid value is reported apart from its option, as in "bad value 'x' for '-march='".
    let is_in_log = |flag: &&String| {
        flag.len() > 2
            && error_line.contains(flag.split('=').next().unwrap_or(flag).trim_start_matches('-'))
    };
    flags
        .iter()
        .filter(|flag| flag.starts_with('-'))
        .find(|flag| error_line.contains(*flag))
        .or_else(|| flags.iter().filter(|flag| flag.starts_with('-')).find(is_in_log))
}

/// Whether an optimized build must be retried without optimizations.
pub fn should_retry_unoptimized(succeeded: bool, log: &str) -> bool {
    (!succeeded && !has_source_error(log))
        || OPTIMIZATION_ERRORS.iter().any(|pattern| log.contains(pattern))
}

/// Returns the failure reason if it is a system error. `directories` are the tool's writable ones.
pub fn detect_system_failure(
    execution: &Execution,
    log: &str,
    directories: &[&Path],
) -> Option<FailureReason> {
    // A compiler deletes its partial output, so the disk may no longer be completely full.
    let required_space = if log.contains("Disk quota exceeded") {
        u64::MAX
    } else if log.contains("No space left on device") {
        4096 * MIB
    } else if has_source_error(log) {
        return None;
    } else {
        16 * MIB
    };
    let min_free_space_directory =
        directories.iter().min_by_key(|directory| get_free_space(directory))?;
    if get_free_space(min_free_space_directory) < required_space {
        return Some(FailureReason::SystemError(SystemError::DiskFull(
            min_free_space_directory.to_path_buf(),
        )));
    }
    // These are a shell's codes, from a wrapper script that could not start the real compiler.
    if matches!(execution.get_termination(), Termination::Exited(126 | 127)) {
        return Some(FailureReason::Error(format!("the compiler did not start: {}", log.trim())));
    }
    let patterns =
        ["Killed signal terminated", "Resource temporarily unavailable", "Too many open files"];
    let line = log.lines().find(|line| patterns.iter().any(|pattern| line.contains(pattern)));
    let log_failure = line.map(|line| {
        FailureReason::Error(format!("the machine could not run the compiler: {line}"))
    });
    log_failure.or_else(|| {
        detect_system_error(execution, min_free_space_directory).map(FailureReason::SystemError)
    })
}

/// Adds hints to `log` and shortens its paths. `copy` is the file compiled instead of `source`.
pub fn format_log(mut log: String, source: &Path, copy: Option<&Path>) -> String {
    if log.contains("ermission denied") {
        log += SANDBOX_HINT;
    }
    if log.lines().any(|line| {
        line.contains("atcoder/") && (line.contains("No such file") || line.contains("not found"))
    }) {
        log += ATCODER_HINT;
    }
    if log.contains("Missing parentheses in call to 'print'") {
        log +=
            "note: this is Python 2; a first line of `#!/usr/bin/env python2` has it run as that\n";
    }
    let mut rewrites = Vec::new();
    if let Some(copy) = copy {
        let name = copy.file_name().unwrap_or_default().to_string_lossy();
        let directory =
            copy.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        // Go prints a relative path for the copy, so only the last two components are matched.
        rewrites.push(PathRewrite::LinePrefix {
            suffix: format!("{directory}/{name}"),
            to: source.display().to_string(),
        });
    }
    if let Some(directory) = source.parent().filter(|directory| directory.parent().is_some()) {
        let prefix = format!("{}/", format_path(directory));
        rewrites.push(PathRewrite::Substring {
            from: format!("{}/", directory.display()),
            to: prefix.strip_prefix("./").unwrap_or(&prefix).to_owned(),
        });
    }
    rewrite_paths(&log, &rewrites)
}

/// A rule that replaces an internal path in a log with the path that the user knows.
pub enum PathRewrite {
    /// Replaces every occurrence of `from`.
    Substring { from: String, to: String },
    /// In each line that contains `suffix`, replaces the text up to and including it.
    LinePrefix { suffix: String, to: String },
}

/// Applies `rewrites` to `log` in order.
pub fn rewrite_paths(log: &str, rewrites: &[PathRewrite]) -> String {
    let mut log = log.to_owned();
    for rewrite in rewrites {
        log = match rewrite {
            PathRewrite::Substring { from, to } => log.replace(from, to),
            PathRewrite::LinePrefix { suffix, to } => {
                let rewrite_line = |line: &str| match line.split_once(suffix) {
                    Some((_, rest)) => format!("{to}{rest}"),
                    None => line.to_owned(),
                };
                log.split_inclusive('\n').map(rewrite_line).collect()
            }
        };
    }
    log
}
