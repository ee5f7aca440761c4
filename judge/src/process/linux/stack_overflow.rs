//! Distinguishes a stack overflow from other invalid memory accesses.
//!
//! A solution is traced, to obtain its fault address, only if the hard stack limit is lower than
//! its required stack size.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use super::procfs;

pub const CAN_TRACE: bool = true;

/// In the child, before `execve`.
pub fn enable_tracing() {
    // SAFETY: this request ignores its other arguments.
    unsafe { libc::ptrace(libc::PTRACE_TRACEME, 0, null_mut::<c_void>(), null_mut::<c_void>()) };
}

/// Resumes the tracee `pid` after `signal`. Returns whether the signal was a fault at an address
/// that a stack of `stack_size` bytes would have covered.
pub fn resume_tracee(pid: libc::pid_t, signal: c_int, stack_size: u64) -> bool {
    // SAFETY: `siginfo_t` is plain data, and the kernel fills it in or leaves it zero.
    let (code, address) = unsafe {
        let mut signal_info: libc::siginfo_t = std::mem::zeroed();
        libc::ptrace(libc::PTRACE_GETSIGINFO, pid, null_mut::<c_void>(), &raw mut signal_info);
        (signal_info.si_code, signal_info.si_addr() as u64)
    };
    let stack_start = procfs::read_stack_start(pid);
    // Tracing itself sends a SIGTRAP after each `execve`, which the program must not get.
    let forwarded_signal = if signal == libc::SIGTRAP && code <= 0 { 0 } else { signal as usize };
    // SAFETY: the last argument is a signal's number, not a pointer.
    unsafe { libc::ptrace(libc::PTRACE_CONT, pid, null_mut::<c_void>(), forwarded_signal) };
    signal == libc::SIGSEGV
        && (stack_start.saturating_sub(stack_size)..stack_start).contains(&address)
}
