//! The setup that a child process performs before `execve`.

use std::ffi::{CString, c_char, c_int};
use std::io;
use std::os::fd::RawFd;

use rustix::process::{Resource, Rlimit, setrlimit};

/// Prepared by the parent, because the child may share its address space and must not allocate.
pub struct ExecPlan {
    pub args: Vec<*const c_char>,
    pub environment: Vec<*const c_char>,
    pub working_directory: CString,
    pub stdio: [RawFd; 3],
    pub ruleset: Option<RawFd>,
    pub limits: [(Resource, Rlimit); 4],
    /// Whether the launcher traces the program's signals to detect a stack overflow.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub is_traced: bool,
}

impl ExecPlan {
    /// Replaces the calling process with the program, or returns the `errno` of the failed step.
    /// `enter_sandbox` is the platform-specific last step before `execve`.
    pub fn execute(&self, enter_sandbox: fn(&Self) -> bool) -> c_int {
        // SAFETY: the pointers refer to null-terminated arrays of NUL-terminated strings, which
        // `Spawner::spawn` keeps alive. Every call is async-signal-safe.
        unsafe {
            for (resource, limit) in self.limits {
                let _ = setrlimit(resource, limit);
            }
            // Rust's runtime ignores SIGPIPE, and that would be inherited.
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            let is_ready = libc::setpgid(0, 0) == 0
                && self
                    .stdio
                    .iter()
                    .zip(0..)
                    .all(|(&source, target)| libc::dup2(source, target) == target)
                && libc::chdir(self.working_directory.as_ptr()) == 0
                && enter_sandbox(self);
            if is_ready {
                libc::execve(self.args[0], self.args.as_ptr(), self.environment.as_ptr());
            }
        }
        io::Error::last_os_error().raw_os_error().unwrap_or(libc::EINVAL)
    }
}
