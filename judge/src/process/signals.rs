//! The signal handlers of the judge, the fork server and the launchers.

use std::ffi::c_int;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::IntoRawFd;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};

use super::create_nonblocking_pipe;

const TERMINATION_SIGNALS: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];

static SHUTDOWN_PIPE: AtomicI32 = AtomicI32::new(-1);
static FORK_SERVER_PID: AtomicI32 = AtomicI32::new(0);
static CHILD_EXIT_PIPE: AtomicI32 = AtomicI32::new(-1);
/// The low byte is the termination signal that was received, or 0. The rest counts `InterruptGuard`s.
static INTERRUPT_STATE: AtomicI32 = AtomicI32::new(0);
const GUARD_INCREMENT: i32 = 0x100;
static RESUME_COUNT: AtomicUsize = AtomicUsize::new(0);

/// Blocks `TERMINATION_SIGNALS` until it is dropped.
pub struct DeferredSignals(libc::sigset_t);

impl DeferredSignals {
    pub fn new() -> Self {
        // SAFETY: both sets are initialised before they are read.
        unsafe {
            let (mut blocked_mask, mut previous_mask) = (std::mem::zeroed(), std::mem::zeroed());
            libc::sigemptyset(&mut blocked_mask);
            for signal in TERMINATION_SIGNALS {
                libc::sigaddset(&mut blocked_mask, signal);
            }
            libc::sigprocmask(libc::SIG_BLOCK, &blocked_mask, &mut previous_mask);
            Self(previous_mask)
        }
    }
}

impl Drop for DeferredSignals {
    fn drop(&mut self) {
        // SAFETY: the set is the one that `new` saved.
        unsafe { libc::sigprocmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
    }
}

/// Returns the number of SIGCONT signals received, as after Ctrl-Z and `fg`.
pub fn get_resume_count() -> usize {
    RESUME_COUNT.load(SeqCst)
}

/// Parks the thread forever if a termination signal has been received. The judge's programs are
/// then being killed, so any further output would report false results.
pub fn park_if_interrupted() {
    while (1..GUARD_INCREMENT).contains(&INTERRUPT_STATE.load(SeqCst)) {
        std::thread::park();
    }
}

/// Sends SIGTERM to this process, which cleans up and exits as for an external termination request.
pub fn terminate_current_process() {
    let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::TERM);
}

fn install_handler(signal: c_int, handler: extern "C" fn(c_int)) {
    // SAFETY: every handler in this file calls only async-signal-safe functions.
    unsafe { libc::signal(signal, handler as libc::sighandler_t) };
}

/// In the judge: installs handlers that delay termination until the fork server has cleaned up.
pub fn shut_down_on_signals(shutdown_pipe: PipeWriter, fork_server_pid: c_int) {
    extern "C" fn count_resumption(_: c_int) {
        RESUME_COUNT.fetch_add(1, SeqCst);
    }
    install_handler(libc::SIGCONT, count_resumption);
    FORK_SERVER_PID.store(fork_server_pid, SeqCst);
    SHUTDOWN_PIPE.store(shutdown_pipe.into_raw_fd(), SeqCst);
    install_termination_handlers();
}

fn install_termination_handlers() {
    extern "C" fn record_signal(signal: c_int) {
        let add_signal = |state: i32| (state % GUARD_INCREMENT == 0).then_some(state + signal);
        if INTERRUPT_STATE.try_update(SeqCst, SeqCst, add_signal) == Ok(0) {
            terminate_with_signal(signal);
        }
    }
    for signal in TERMINATION_SIGNALS {
        // SAFETY: takes no pointers. Under `nohup`, SIGHUP has to stay ignored.
        if signal != libc::SIGHUP || unsafe { libc::signal(signal, libc::SIG_IGN) } != libc::SIG_IGN
        {
            install_handler(signal, record_signal);
        }
    }
}

fn terminate_with_signal(signal: c_int) {
    shut_down();
    // SAFETY: both calls are async-signal-safe and take no pointers.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

/// While one of these exists, a termination signal is deferred, whichever thread receives it.
pub struct InterruptGuard(());

impl Default for InterruptGuard {
    fn default() -> Self {
        install_termination_handlers();
        let add_guard = |state: i32| {
            (!(1..GUARD_INCREMENT).contains(&state)).then_some(state + GUARD_INCREMENT)
        };
        if INTERRUPT_STATE.try_update(SeqCst, SeqCst, add_guard).is_err() {
            park_if_interrupted();
        }
        Self(())
    }
}

impl Drop for InterruptGuard {
    fn drop(&mut self) {
        let state = INTERRUPT_STATE.fetch_sub(GUARD_INCREMENT, SeqCst) - GUARD_INCREMENT;
        if (1..GUARD_INCREMENT).contains(&state) {
            terminate_with_signal(state);
        }
    }
}

/// Closes the shutdown pipe, and waits for the fork server and the launchers to exit.
pub fn shut_down() {
    let shutdown_pipe = SHUTDOWN_PIPE.swap(-1, SeqCst);
    // SAFETY: the swap transferred ownership of the descriptor, and a null status pointer is
    // allowed.
    unsafe {
        if shutdown_pipe >= 0 {
            libc::close(shutdown_pipe);
        }
        if let fork_server_pid @ 1.. = FORK_SERVER_PID.load(SeqCst) {
            libc::waitpid(fork_server_pid, std::ptr::null_mut(), 0);
        }
    }
}

/// In the fork server: lets it and the launchers survive `pkill judge` in order to clean up. It
/// installs a no-op handler, because programs would inherit `SIG_IGN`.
pub fn ignore_termination_signals() {
    extern "C" fn ignore_signal(_: c_int) {}
    for signal in TERMINATION_SIGNALS {
        install_handler(signal, ignore_signal);
    }
}

/// In a launcher: returns a pipe that receives one byte for each SIGCHLD.
pub fn create_child_exit_pipe() -> io::Result<PipeReader> {
    extern "C" fn notify_child_exit(_: c_int) {
        // SAFETY: async-signal-safe; the buffer is one byte long.
        unsafe { libc::write(CHILD_EXIT_PIPE.load(SeqCst), b"!".as_ptr().cast(), 1) };
    }
    let (reader, writer) = create_nonblocking_pipe()?;
    CHILD_EXIT_PIPE.store(writer.into_raw_fd(), SeqCst);
    install_handler(libc::SIGCHLD, notify_child_exit);
    // SAFETY: the set is initialised before use. The judge may have inherited a signal mask.
    unsafe {
        let mut empty_mask = std::mem::zeroed();
        libc::sigemptyset(&mut empty_mask);
        libc::sigprocmask(libc::SIG_SETMASK, &empty_mask, std::ptr::null_mut());
    }
    Ok(reader)
}
