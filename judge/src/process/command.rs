//! The commands that a launcher runs, and the results that it returns.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::cache::AccessKind;
use crate::model::{Termination, Usage};
use crate::util::MIB;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Command {
    /// The program's path, then its arguments.
    pub args: Vec<OsString>,
    pub environment: Environment,
    /// The program's current directory, which is also its `TMPDIR`.
    pub working_directory: PathBuf,
    pub limits: ResourceLimits,
    pub stderr: Stderr,
}

/// The trust level of the programs that the launchers run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrustLevel {
    /// The user's programs. The sandbox only prevents accidental damage.
    Trusted,
    /// Third-party programs. Also limits process count, open files and bytes written.
    Untrusted,
}

/// The configuration of a launcher's seccomp filter, which all of its programs inherit.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(super) struct FilterPolicy {
    pub trust: TrustLevel,
    /// Every path that a program opens or inspects is reported in its `Execution`.
    pub traces_accesses: bool,
}

/// The paths that a program has accessed. They are absolute, but not resolved.
pub type FileAccesses = BTreeMap<OsString, AccessKind>;

/// The destination of a program's stderr.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stderr {
    /// Its head and tail are returned in `Execution::stderr`.
    Captured,
    ToStdout,
    /// The third stream passed to `Launcher::run_attached`.
    Attached,
}

/// A program's environment variables.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Environment {
    /// If `false`, the program inherits only `INHERITED_ENV_VARS`, so that it cannot read secrets
    /// from the environment.
    pub inherit_all: bool,
    /// Overrides of the inherited variables. A `None` value removes the variable.
    pub changes: Vec<(OsString, Option<OsString>)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ResourceLimits {
    pub cpu: Duration,
    /// Excludes time during which a thread waits for a core or the machine is suspended.
    pub wall: Duration,
    pub memory: u64,
    pub stack: u64,
    /// Whether a stack overflow under a hard limit lower than `stack` is a system error.
    pub is_stack_required: bool,
    pub file_size: u64,
}

/// The result of one execution of a program.
#[derive(Debug, Serialize, Deserialize)]
pub struct Execution {
    /// This is `Exited` or `Signal`, as the kernel reported it.
    pub exit: Termination,
    /// Why the launcher killed the program, if it did.
    pub stop_reason: Option<StopReason>,
    pub usage: Usage,
    /// Long output is truncated in the middle.
    pub stderr: Vec<u8>,
    /// The number of bytes written to stderr, including those left out of `stderr`.
    pub stderr_size: u64,
    /// The system's hard stack limit, if it is lower than `ResourceLimits::stack` and the program
    /// overflowed it.
    pub insufficient_stack_size: Option<u64>,
    /// The launcher was suspended during the execution, so the measured times are unreliable.
    pub was_suspended: bool,
    /// `None` if tracing was disabled or incomplete.
    pub file_accesses: Option<FileAccesses>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StopReason {
    CpuLimit,
    WallLimit,
    MemoryLimit,
    /// The total number of bytes written to all files exceeded the limit.
    WriteLimit,
    Requested,
}

/// A message from the judge to a launcher.
#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Carries the descriptors of stdin, stdout, optionally stderr, and the ruleset.
    Run {
        command: Command,
        paths: SandboxPaths,
    },
    Stop,
    /// Asks for the running program's file accesses since the last such request.
    TakeAccesses,
}

/// The canonical paths against which the seccomp broker checks a program's system calls.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SandboxPaths {
    /// The program's writable directories. Temporary files are redirected to the first.
    pub writable: Vec<OsString>,
    /// If set, the program gets no metadata of regular files outside these and `writable`.
    pub inspectable: Option<Vec<OsString>>,
}

/// The first message from a launcher to the judge.
#[derive(Serialize, Deserialize)]
pub(super) struct Handshake {
    pub pid: libc::pid_t,
    /// The operations that the sandbox cannot block on this system.
    pub sandbox_limitations: Option<String>,
}

/// A message from a launcher to the judge.
#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    /// An error says why the program could not be started.
    Finished(Result<Execution, String>),
    Accesses(Option<FileAccesses>),
}

impl ResourceLimits {
    /// Generous limits for compilers and jury programs, which only stop a runaway process.
    pub fn from_timeout(timeout: Duration, stack: u64) -> Self {
        let (memory, file_size) = (4096 * MIB, 4096 * MIB);
        Self { cpu: timeout, wall: timeout, memory, stack, is_stack_required: false, file_size }
    }
}

impl Execution {
    pub fn is_success(&self) -> bool {
        self.get_termination() == Termination::Exited(0)
    }

    pub fn get_termination(&self) -> Termination {
        match self.stop_reason {
            None => self.exit,
            Some(StopReason::CpuLimit | StopReason::WallLimit) => {
                Termination::TimedOut(self.usage.wall)
            }
            Some(StopReason::MemoryLimit) => Termination::OutOfMemory,
            Some(StopReason::WriteLimit | StopReason::Requested) => Termination::Stopped,
        }
    }
}
