//! The POSIX fallback for `linux/`, with the same names. It has no sandbox, and measures resource
//! usage only after a program has terminated.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::PathBuf;

use super::command::{FilterPolicy, SandboxPaths};
use super::exec_plan::ExecPlan;
use super::{FileAccesses, TrustLevel};
use crate::model::Usage;

pub const MAXRSS_UNIT: u64 = if cfg!(target_vendor = "apple") { 1 } else { 1024 };

/// Without `ptrace`, any memory fault counts as a possible stack overflow.
pub const CAN_TRACE: bool = false;

pub struct Ruleset;

impl Ruleset {
    pub fn new<'a>(
        _: impl Iterator<Item = &'a PathBuf>,
        _writable: &[PathBuf],
        _hides_names: bool,
    ) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn allow_reopening(&self, _stream: BorrowedFd, _is_output: bool) {}

    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        None
    }
}

pub struct SystemCallFilter;

impl SystemCallFilter {
    pub fn install(_policy: FilterPolicy) -> Self {
        Self
    }

    pub fn describe_limitations(&self, _trust: TrustLevel) -> Option<String> {
        Some("read and write your files, and use the network".to_owned())
    }

    pub fn start_program(&self, _paths: SandboxPaths) {}

    pub fn take_accesses(&self) -> Option<FileAccesses> {
        None
    }
}

pub fn resume_tracee(_pid: libc::pid_t, _signal: libc::c_int, _stack_size: u64) -> bool {
    false
}

pub fn record_oom_kill_count() {}

pub fn has_new_oom_kills() -> bool {
    false
}

pub fn create_anonymous_file() -> io::Result<File> {
    tempfile::tempfile()
}

pub fn grow_pipe_buffer(_pipe: BorrowedFd) {}

pub fn split_file_mappings() {}

pub fn reset_peak_memory() {}

pub fn set_child_subreaper() {}

pub fn stop_spawning() {}

pub fn count_bytes_written() -> u64 {
    0
}

pub fn set_inherited_fds_cloexec() {}

pub fn measure_usage(_program_pid: libc::pid_t, _memory_limit: u64) -> Usage {
    Usage::default()
}

pub fn is_any_descendant_runnable() -> bool {
    false
}

pub fn are_descendants_sleeping(_ancestor: libc::pid_t) -> Option<bool> {
    None
}

pub fn list_child_processes() -> Vec<libc::pid_t> {
    Vec::new()
}

pub fn spawn(plan: &ExecPlan) -> io::Result<libc::pid_t> {
    // A successful `execve` closes the pipe with nothing written.
    let (mut errno_reader, errno_writer) = io::pipe()?;
    // SAFETY: a launcher has one thread, and the child makes only async-signal-safe calls.
    let pid = unsafe {
        let pid = libc::fork();
        if pid == 0 {
            let errno = plan.execute(|plan| plan.ruleset.is_none()).to_ne_bytes();
            libc::write(errno_writer.as_raw_fd(), errno.as_ptr().cast(), errno.len());
            libc::_exit(127);
        }
        pid
    };
    if pid < 0 {
        return Err(io::Error::last_os_error());
    }
    drop(errno_writer);
    let mut errno = [0; 4];
    if errno_reader.read_exact(&mut errno).is_err() {
        return Ok(pid);
    }
    let _ = rustix::process::wait(rustix::process::WaitOptions::empty());
    Err(io::Error::from_raw_os_error(i32::from_ne_bytes(errno)))
}
