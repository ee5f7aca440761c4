//! Runs commands under resource limits and reports measurements, never verdicts. All `unsafe` code
//! is here, and the public interface exposes no file descriptor or signal number.
//!
//! There are three kinds of process. The judge forks one [`ForkServer`] while its memory use is
//! still low. The server forks a [`Launcher`] for each worker, and launchers spawn and supervise
//! the programs. A child inherits its parent's peak memory, so only a small parent can measure it.
//! Launchers also outlive a killed judge, so they can terminate its programs.
//!
//! Every launcher method that starts a program requires a [`Sandbox`], so none can be omitted by
//! accident. The few trusted commands that need no launcher are in [`unsandboxed`].

mod command;
mod exec_plan;
mod files;
mod fork_server;
mod handle;
mod launcher;
mod messages;
mod poll;
mod read_policy;
mod sandbox;
mod scratch;
mod signals;
mod spawner;
mod stopwatch;
mod supervisor;
mod system_errors;
pub mod unsandboxed;
mod wait_status;
mod wall_clock;
mod warm_interpreter;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod os;

pub use command::{
    Command, Environment, Execution, FileAccesses, ResourceLimits, Stderr, StopReason, TrustLevel,
};
pub use files::{create_fifo, open_fifo, open_null_device, open_without_following_symlink};
pub use fork_server::ForkServer;
pub use handle::{AsHandle, Handle, create_nonblocking_pipe};
pub use launcher::Launcher;
pub use os::create_anonymous_file;
pub use poll::{Interest, wait_until_readable, wait_until_ready};
pub use read_policy::ReadPolicy;
pub use sandbox::Sandbox;
pub use scratch::clear_directory;
pub use signals::{
    InterruptGuard, get_resume_count, park_if_interrupted, terminate_current_process,
};
pub use spawner::INHERITED_ENV_VARS;
pub use stopwatch::Stopwatch;
pub use system_errors::{detect_system_error, get_free_space};
pub use warm_interpreter::{WarmCall, WarmInterpreter};
