//! The only processes that run outside a sandbox: another judge, which sandboxes its own children;
//! Cargo while it downloads crates; and the interactive debugger.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Output, Stdio};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Creates a command that runs the judge's executable with `args`.
pub fn create_judge_command(
    args: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(args);
    Ok(command)
}

/// Spawns a detached judge with `args`, in a new process group so that Ctrl-C does not reach it.
pub fn spawn_background_judge(args: impl IntoIterator<Item = impl AsRef<OsStr>>) {
    if let Ok(mut command) = create_judge_command(args) {
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let _ = command.current_dir("/").process_group(0).spawn();
    }
}

/// Has Cargo resolve and download the dependencies of the package in `directory`. That needs the
/// network, but runs none of the crates' code.
pub fn run_cargo_metadata(
    cargo: &Path,
    rustc: &Path,
    directory: &Path,
    host: &OsStr,
    is_offline: bool,
) -> io::Result<Output> {
    let mut command = Command::new(cargo);
    command
        .args(["metadata", "--format-version=1", "--filter-platform"])
        .arg(host)
        .args(is_offline.then_some("--offline"));
    // Makes Cargo skip crate versions that require a newer compiler.
    command.env("CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS", "fallback").env("RUSTC", rustc);
    command.current_dir(directory).stdin(Stdio::null()).output()
}

/// Runs `gdb` with `args` on the user's terminal, which a sandboxed process cannot access.
pub fn run_debugger(
    args: &[OsString],
    directory: &Path,
    stack_size: u64,
) -> io::Result<ExitStatus> {
    let maximum = getrlimit(Resource::Stack).maximum;
    let _ = setrlimit(
        Resource::Stack,
        Rlimit { current: Some(stack_size.min(maximum.unwrap_or(stack_size))), maximum },
    );
    let mut command = Command::new("gdb");
    // A sanitizer's report should stop in the debugger, and not end the program.
    command
        .env("ASAN_OPTIONS", "detect_leaks=0:abort_on_error=1")
        .env("UBSAN_OPTIONS", "abort_on_error=1");
    let mut debugger = command.args(args).current_dir(directory).spawn()?;
    // SAFETY: takes no pointers. From now on, Ctrl-C is meant for the program being debugged.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_IGN) };
    debugger.wait()
}
