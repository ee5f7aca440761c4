//! Detects failures that are caused by the system rather than by the program.

use std::path::Path;

use rustix::process::{Resource, getrlimit};

use super::{Execution, os};
use crate::model::{Signal, SystemError, Termination};

/// With fewer free bytes than this, a program's writes to its directory may have failed.
const MIN_FREE_SPACE: u64 = 64 << 10;

/// Call this for a failed run, before the program's `directory` is emptied.
pub fn detect_system_error(execution: &Execution, directory: &Path) -> Option<SystemError> {
    let is_allocation_failure = || {
        let stderr = String::from_utf8_lossy(&execution.stderr).to_lowercase();
        let patterns = ["alloc", "memory", "reserve"];
        execution.exit == Termination::Signal(Signal::SegmentationFault)
            || patterns.iter().any(|pattern| stderr.contains(pattern))
    };
    let has_crashed = !execution.is_success() && execution.stop_reason.is_none();
    if let Some(size) = execution.insufficient_stack_size {
        Some(SystemError::StackLimitTooLow(size))
    } else if get_free_space(directory) < MIN_FREE_SPACE {
        Some(SystemError::DiskFull(std::env::temp_dir()))
    } else if has_crashed && execution.exit == Termination::Signal(Signal::Kill) {
        os::has_new_oom_kills().then_some(SystemError::OutOfMemory)
    } else {
        let hard_limits =
            [Resource::As, Resource::Data].map(|resource| getrlimit(resource).maximum);
        let lowest_limit = hard_limits.into_iter().flatten().min();
        lowest_limit
            .filter(|_| has_crashed && is_allocation_failure())
            .map(SystemError::AddressSpaceLimitTooLow)
    }
}

/// Returns the available bytes on the file system that contains `directory`.
pub fn get_free_space(directory: &Path) -> u64 {
    match rustix::fs::statvfs(directory) {
        // Some file systems do not track blocks or inodes, and report zero as both total and
        // available.
        Ok(stats) if stats.f_files > 0 && stats.f_favail == 0 => 0,
        Ok(stats) if stats.f_blocks > 0 => stats.f_bavail.saturating_mul(stats.f_frsize),
        _ => u64::MAX,
    }
}
