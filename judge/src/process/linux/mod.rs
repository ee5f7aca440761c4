//! The Linux-specific implementation. `portable.rs` exports the same names.

mod broker;
mod intercepted_call;
mod landlock;
mod procfs;
mod seccomp;
mod small_launchers;
mod spawn_limit;
mod stack_overflow;
mod system_calls;

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;

pub use landlock::Ruleset;
pub use procfs::{
    are_descendants_sleeping, count_bytes_written, has_new_oom_kills, is_any_descendant_runnable,
    list_child_processes, measure_usage, record_oom_kill_count,
};
pub use seccomp::SystemCallFilter;
pub use small_launchers::{reset_peak_memory, split_file_mappings};
pub use spawn_limit::stop_spawning;
pub use stack_overflow::{CAN_TRACE, resume_tracee};

use super::exec_plan::ExecPlan;

pub const MAXRSS_UNIT: u64 = 1024;

/// Creates an anonymous file, which a sandboxed program can still reopen as `/dev/stdin`.
pub fn create_anonymous_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("input", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

pub fn grow_pipe_buffer(pipe: BorrowedFd) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
}

pub fn set_child_subreaper() {
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

pub fn set_inherited_fds_cloexec() {
    // SAFETY: takes no pointers, and only sets flags.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

/// In the child: sets the parent-death signal, and enforces the Landlock ruleset.
fn enter_sandbox(plan: &ExecPlan) -> bool {
    use rustix::process::{Signal, set_parent_process_death_signal};
    if plan.is_traced {
        stack_overflow::enable_tracing();
    }
    set_parent_process_death_signal(Some(Signal::KILL)).is_ok()
        // SAFETY: the call takes no pointer.
        && plan.ruleset.is_none_or(|ruleset| unsafe {
            libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0) == 0
        })
}

/// Starts the child without copying the launcher, as `vfork` does.
pub fn spawn(plan: &ExecPlan) -> io::Result<libc::pid_t> {
    struct SpawnContext<'a> {
        plan: &'a ExecPlan,
        errno: c_int,
    }
    extern "C" fn run_child(context: *mut c_void) -> c_int {
        // SAFETY: `context` points to the parent's `SpawnContext`, and the parent is suspended.
        let context = unsafe { &mut *context.cast::<SpawnContext>() };
        context.errno = context.plan.execute(enter_sandbox);
        127
    }
    let mut context = SpawnContext { plan, errno: 0 };
    let mut stack = [MaybeUninit::<u128>::uninit(); 2048];
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the child runs on a separate stack, and `CLONE_VFORK` suspends this frame until the
    // child has called `execve` or exited.
    let pid = unsafe {
        libc::clone(
            run_child,
            stack.as_mut_ptr_range().end.cast(),
            flags,
            (&raw mut context).cast(),
        )
    };
    if pid < 0 {
        return Err(io::Error::last_os_error());
    }
    if context.errno != 0 {
        let _ = rustix::process::wait(rustix::process::WaitOptions::empty());
        return Err(io::Error::from_raw_os_error(context.errno));
    }
    Ok(pid)
}
