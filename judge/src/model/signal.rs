//! The signals that can terminate a process, independent of the platform's signal numbers.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Displays as its POSIX name. Only `process` constructs one from a wait status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Signal {
    Abort,
    Alarm,
    BusError,
    ArithmeticError,
    Hangup,
    IllegalInstruction,
    Interrupt,
    Kill,
    BrokenPipe,
    Quit,
    SegmentationFault,
    BadSystemCall,
    Terminate,
    Trap,
    User1,
    User2,
    CpuLimit,
    FileSizeLimit,
    /// Any other signal. The platform-specific code is for display only.
    Other(i32),
}

impl fmt::Display for Signal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Abort => "SIGABRT",
            Self::Alarm => "SIGALRM",
            Self::BusError => "SIGBUS",
            Self::ArithmeticError => "SIGFPE",
            Self::Hangup => "SIGHUP",
            Self::IllegalInstruction => "SIGILL",
            Self::Interrupt => "SIGINT",
            Self::Kill => "SIGKILL",
            Self::BrokenPipe => "SIGPIPE",
            Self::Quit => "SIGQUIT",
            Self::SegmentationFault => "SIGSEGV",
            Self::BadSystemCall => "SIGSYS",
            Self::Terminate => "SIGTERM",
            Self::Trap => "SIGTRAP",
            Self::User1 => "SIGUSR1",
            Self::User2 => "SIGUSR2",
            Self::CpuLimit => "SIGXCPU",
            Self::FileSizeLimit => "SIGXFSZ",
            Self::Other(code) => return write!(formatter, "signal {code}"),
        })
    }
}
