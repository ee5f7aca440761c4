//! The thread that handles the system calls that the seccomp filter intercepts.
//!
//! It changes modes, owners and times only for files in the program's own directories. It redirects
//! the temporary files that C libraries create in `/tmp` and `/dev/shm`, so that `tmpfile()` and
//! semaphores work. It hides the metadata of denied files from untrusted programs. And it records
//! the paths that a traced program accesses.

use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use rustix::io::{Errno, Result};

use super::intercepted_call::{CallResponse, InterceptedCall};
use super::system_calls::{self, SystemCall};
use crate::process::FileAccesses;
use crate::process::command::{FilterPolicy, SandboxPaths};

/// If a program accesses more paths than this, its trace is discarded as incomplete.
const MAX_TRACED_PATHS: usize = 20_000;

pub struct Broker {
    state: Arc<Mutex<ProgramState>>,
    traces_accesses: bool,
}

#[derive(Default)]
struct ProgramState {
    paths: SandboxPaths,
    accesses: Option<FileAccesses>,
}

impl Broker {
    /// Starts the thread before `install_filter` runs, so that the filter does not apply to it.
    pub fn start(
        policy: FilterPolicy,
        install_filter: impl FnOnce() -> Option<OwnedFd>,
    ) -> Option<Self> {
        let state = Arc::<Mutex<ProgramState>>::default();
        let (sender, receiver) = mpsc::sync_channel::<OwnedFd>(1);
        let shared_state = state.clone();
        let run_broker = move || {
            receiver.recv().map(|listener| serve_notifications(&listener, &shared_state, policy))
        };
        std::thread::Builder::new().stack_size(128 << 10).spawn(run_broker).ok()?;
        sender.send(install_filter()?).ok()?;
        Some(Self { state, traces_accesses: policy.traces_accesses })
    }

    pub fn start_program(&self, paths: SandboxPaths) {
        let accesses = self.traces_accesses.then(FileAccesses::new);
        *lock_state(&self.state) = ProgramState { paths, accesses };
    }

    pub fn take_accesses(&self) -> Option<FileAccesses> {
        lock_state(&self.state).accesses.as_mut().map(std::mem::take)
    }
}

fn lock_state(state: &Mutex<ProgramState>) -> MutexGuard<'_, ProgramState> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ProgramState {
    fn handle_call(
        &mut self,
        notification: &libc::seccomp_notif,
        calls: &[SystemCall],
    ) -> Result<CallResponse> {
        let number = libc::c_long::from(notification.data.nr);
        let call = InterceptedCall {
            thread_id: notification.pid,
            call: calls.iter().find(|call| call.number == number).ok_or(Errno::NOSYS)?,
            arguments: notification.data.args,
            paths: &self.paths,
        };
        // The launcher's own thread is filtered too.
        if call.thread_id != std::process::id()
            && let Some(accesses) = &mut self.accesses
        {
            match call.get_access() {
                Ok(None) => {}
                Ok(Some((path, kind))) if accesses.len() < MAX_TRACED_PATHS => {
                    let recorded_kind = accesses.entry(path.into()).or_insert(kind);
                    *recorded_kind = kind.max(*recorded_kind);
                }
                _ => self.accesses = None,
            }
        }
        call.compute_response()
    }
}

fn serve_notifications(listener: &OwnedFd, state: &Mutex<ProgramState>, policy: FilterPolicy) {
    /// Since Linux 6.6, this flag wakes the broker on the caller's core, which reduces latency.
    const SYNC_WAKE_UP: libc::c_ulong = 1;
    let listener = listener.as_raw_fd();
    // SAFETY: the request takes its flags by value.
    unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
    let mut calls = None;
    loop {
        // SAFETY: the notification is plain data, which the kernel requires zeroed and fills in.
        let (status, notification) = unsafe {
            let mut notification: libc::seccomp_notif = std::mem::zeroed();
            let request = libc::SECCOMP_IOCTL_NOTIF_RECV;
            (libc::ioctl(listener, request, &raw mut notification), notification)
        };
        if status != 0 {
            // A signal arrived, or the program died before its call was received.
            continue;
        }
        let calls = calls.get_or_insert_with(|| system_calls::list_intercepted_calls(policy));
        let response = lock_state(state).handle_call(&notification, calls);
        let mut reply =
            libc::seccomp_notif_resp { id: notification.id, val: 0, error: 0, flags: 0 };
        match response {
            Ok(CallResponse::Continue) => {
                reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32
            }
            Ok(CallResponse::Emulated) => {}
            Ok(CallResponse::Opened(file)) => {
                let add_fd_request = libc::seccomp_notif_addfd {
                    id: notification.id,
                    flags: 0,
                    srcfd: file.as_raw_fd() as u32,
                    newfd: 0,
                    newfd_flags: libc::O_CLOEXEC as u32,
                };
                // SAFETY: the kernel only reads the request, and returns the program's descriptor.
                match unsafe {
                    libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &add_fd_request)
                } {
                    -1 => reply.error = -libc::EMFILE,
                    descriptor => reply.val = descriptor.into(),
                }
            }
            Err(error) => reply.error = -error.raw_os_error(),
        }
        // SAFETY: the kernel only reads the reply. It fails harmlessly if the program has died.
        unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut reply) };
    }
}
