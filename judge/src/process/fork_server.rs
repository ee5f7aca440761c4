//! The process that forks launchers and removes the scratch files when the judge exits or is
//! killed.
//!
//! The judge holds the only write end of a shutdown pipe. The fork server and all launchers exit
//! when they see EOF on it.

use std::fs::{self, File};
use std::io::{self, PipeReader};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use rustix::process::{Resource, Rlimit, WaitOptions, getrlimit, setrlimit, wait};

use super::command::FilterPolicy;
use super::scratch::remove_directory_in_use;
use super::{Launcher, TrustLevel, messages, os, signals, supervisor};

pub struct ForkServer {
    socket: Mutex<UnixStream>,
    scratch_directory: PathBuf,
    staging_directory: PathBuf,
}

impl ForkServer {
    /// Call this once, before any thread starts and before much memory is in use.
    pub fn start(staging_root: &Path, trust: TrustLevel) -> Result<Self> {
        // A SIGINT before both processes install their handlers would leak the directories.
        let deferred_signals = signals::DeferredSignals::new();
        let temp_directory = std::env::temp_dir();
        let permissions = fs::Permissions::from_mode(0o700);
        let scratch_directory = temp_directory
            .canonicalize()
            .and_then(|canonical_path| {
                tempfile::Builder::new()
                    .prefix("judge-")
                    .permissions(permissions)
                    .tempdir_in(canonical_path)
            })
            .with_context(|| {
                format!("cannot create a scratch directory in {}", temp_directory.display())
            })?
            .keep();
        let staging_directory =
            staging_root.join(scratch_directory.file_name().unwrap_or_default());
        // On failure, the first build fails too and reports the error.
        let _ = fs::create_dir_all(&staging_directory);
        let (client_socket, server_socket) = UnixStream::pair()?;
        let (shutdown_reader, shutdown_writer) = io::pipe()?;
        let Some(server_pid) = fork()? else {
            drop((client_socket, shutdown_writer));
            signals::ignore_termination_signals();
            drop(deferred_signals);
            let _ = serve_requests(server_socket, &shutdown_reader, trust);
            while !matches!(wait(WaitOptions::empty()), Err(rustix::io::Errno::CHILD)) {}
            remove_directory_in_use(&scratch_directory);
            remove_directory_in_use(&staging_directory);
            exit_immediately()
        };
        signals::shut_down_on_signals(shutdown_writer, server_pid);
        // The judge holds a ruleset open for each program and worker.
        let maximum = getrlimit(Resource::Nofile).maximum;
        let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
        os::record_oom_kill_count();
        Ok(Self { socket: Mutex::new(client_socket), scratch_directory, staging_directory })
    }

    /// A private directory that is removed when the judge exits.
    pub fn scratch_directory(&self) -> &Path {
        &self.scratch_directory
    }

    /// A directory on the cache's file system that is removed when the judge exits.
    pub fn staging_directory(&self) -> &Path {
        &self.staging_directory
    }

    /// Returns without waiting, so that the launcher initializes concurrently with the judge.
    pub fn start_launcher(&self, traces_accesses: bool) -> io::Result<Launcher> {
        let (client_socket, server_socket) = UnixStream::pair()?;
        let socket = self.socket.lock().unwrap_or_else(PoisonError::into_inner);
        messages::send(&socket, &traces_accesses, &[server_socket.as_fd()])?;
        Ok(Launcher::new(client_socket))
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        signals::shut_down();
    }
}

/// Forks a launcher for each socket that the judge sends, until the shutdown pipe closes.
fn serve_requests(
    socket: UnixStream,
    shutdown_reader: &PipeReader,
    trust: TrustLevel,
) -> io::Result<()> {
    // With no controlling terminal, programs cannot reach the user's.
    rustix::process::setsid()?;
    let null_device = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&null_device)?;
    rustix::stdio::dup2_stdout(&null_device)?;
    rustix::stdio::dup2_stderr(&null_device)?;
    os::split_file_mappings();
    os::set_inherited_fds_cloexec();
    while let Some((traces_accesses, mut descriptors)) =
        supervisor::receive_next_message(&socket, shutdown_reader)?
    {
        let launcher_socket = descriptors.pop().ok_or(io::ErrorKind::InvalidInput)?;
        if fork()?.is_none() {
            drop(socket);
            let policy = FilterPolicy { trust, traces_accesses };
            let _ = supervisor::serve_requests(&launcher_socket.into(), shutdown_reader, policy);
            exit_immediately()
        }
    }
    Ok(())
}

/// Returns the child's PID in the parent, and `None` in the child.
fn fork() -> io::Result<Option<libc::pid_t>> {
    // SAFETY: both callers have a single thread, so the child inherits no lock in use.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => Ok(None),
        child_pid => Ok(Some(child_pid)),
    }
}

fn exit_immediately() -> ! {
    // SAFETY: ends the process without running the judge's destructors or flushing its buffers.
    unsafe { libc::_exit(0) }
}
