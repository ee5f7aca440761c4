//! Converts the platform's wait statuses and signal numbers to model types.

use std::ffi::c_int;

use crate::model::{Signal, Termination};

pub fn decode_wait_status(status: c_int) -> Termination {
    if libc::WIFEXITED(status) {
        Termination::Exited(libc::WEXITSTATUS(status))
    } else {
        Termination::Signal(decode_signal(libc::WTERMSIG(status)))
    }
}

fn decode_signal(number: c_int) -> Signal {
    match number {
        libc::SIGABRT => Signal::Abort,
        libc::SIGALRM => Signal::Alarm,
        libc::SIGBUS => Signal::BusError,
        libc::SIGFPE => Signal::ArithmeticError,
        libc::SIGHUP => Signal::Hangup,
        libc::SIGILL => Signal::IllegalInstruction,
        libc::SIGINT => Signal::Interrupt,
        libc::SIGKILL => Signal::Kill,
        libc::SIGPIPE => Signal::BrokenPipe,
        libc::SIGQUIT => Signal::Quit,
        libc::SIGSEGV => Signal::SegmentationFault,
        libc::SIGSYS => Signal::BadSystemCall,
        libc::SIGTERM => Signal::Terminate,
        libc::SIGTRAP => Signal::Trap,
        libc::SIGUSR1 => Signal::User1,
        libc::SIGUSR2 => Signal::User2,
        libc::SIGXCPU => Signal::CpuLimit,
        libc::SIGXFSZ => Signal::FileSizeLimit,
        _ => Signal::Other(number),
    }
}
