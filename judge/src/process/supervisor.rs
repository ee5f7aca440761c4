//! The launcher process: spawns a program, enforces its limits, and kills its process tree.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use super::command::{FilterPolicy, Handshake, Reply, Request};
use super::spawner::{Spawner, find_insufficient_stack_size};
use super::wait_status::decode_wait_status;
use super::wall_clock::WallClock;
use super::{
    AsHandle, Command, Execution, ResourceLimits, StopReason, Stopwatch, TrustLevel, messages, os,
    signals, wait_until_readable,
};
use crate::model::{Signal, Termination, Usage};
use crate::util::MIB;
use crate::util::text::HeadTail;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(4);
/// Infinite recursion fills a stack as large as the memory limit. This margin ensures that it
/// always ends in a stack overflow, instead of racing with the next memory sample.
const MEMORY_MARGIN: u64 = 8 * MIB;

/// An untrusted program may write this many bytes in addition to twice its `file_size` limit.
const WRITE_MARGIN: u64 = 256 * MIB;

/// Runs the judge's commands sequentially until the judge exits.
pub fn serve_requests(
    socket: &UnixStream,
    shutdown: &PipeReader,
    policy: FilterPolicy,
) -> io::Result<()> {
    os::set_child_subreaper();
    let child_exits = signals::create_child_exit_pipe()?;
    let spawner = Spawner::new();
    let filter = os::SystemCallFilter::install(policy);
    let trust = policy.trust;
    let handshake = Handshake {
        pid: std::process::id() as libc::pid_t,
        sandbox_limitations: filter.describe_limitations(trust),
    };
    messages::send(socket, &handshake, &[])?;
    let mut supervisor = Supervisor { socket, shutdown, child_exits, spawner, filter, trust };
    os::reset_peak_memory();
    while let Some((request, descriptors)) = receive_next_message(socket, shutdown)? {
        // Any other request is for a program that has already ended.
        if let Request::Run { command, paths } = request {
            supervisor.filter.start_program(paths);
            let execution = supervisor.run_command(&command, descriptors);
            let reply = Reply::Finished(execution.map_err(|error| error.to_string()));
            messages::send(socket, &reply, &[])?;
        }
    }
    Ok(())
}

/// Waits for the judge's next message. Returns `None` once `shutdown` is closed.
pub fn receive_next_message<T: DeserializeOwned>(
    socket: &UnixStream,
    shutdown: &PipeReader,
) -> io::Result<Option<(T, Vec<OwnedFd>)>> {
    let handles = [Some(socket.as_handle()), Some(shutdown.as_handle())];
    let [_, is_shut_down] = wait_until_readable(handles, None)?;
    if is_shut_down { Ok(None) } else { messages::receive(socket).map(Some) }
}

/// Creates the buffer that retains the head and tail of stderr for `Execution::stderr`.
pub fn create_stderr_buffer() -> HeadTail {
    HeadTail::new(4 << 10, 8 << 10)
}

struct Supervisor<'a> {
    socket: &'a UnixStream,
    shutdown: &'a PipeReader,
    child_exits: PipeReader,
    spawner: Spawner,
    filter: os::SystemCallFilter,
    trust: TrustLevel,
}

impl Supervisor<'_> {
    fn run_command(
        &mut self,
        command: &Command,
        descriptors: Vec<OwnedFd>,
    ) -> io::Result<Execution> {
        let (stderr, stderr_writer) = io::pipe()?;
        let initial_bytes_written =
            if self.trust == TrustLevel::Untrusted { os::count_bytes_written() } else { 0 };
        let stopwatch = Stopwatch::start();
        let pid = self.spawner.spawn(command, &descriptors, stderr_writer.as_fd())?;
        drop((descriptors, stderr_writer));
        let mut process = SupervisedProcess {
            pid,
            stopwatch,
            wall_clock: WallClock::default(),
            initial_bytes_written,
            stack_size: command.limits.stack,
            may_have_overflowed: !os::CAN_TRACE,
            exit: None,
            reaped_cpu: Duration::ZERO,
            usage: Usage::default(),
            stderr: Some(stderr),
            stderr_buffer: create_stderr_buffer(),
        };
        let stop_reason = self.monitor_process(&mut process, &command.limits);
        process.usage.wall = process.stopwatch.elapsed();
        process.kill_process_tree();
        while process.has_unread_stderr() {
            process.read_stderr();
        }
        let exit = process.exit.unwrap_or(Termination::Signal(Signal::Kill));
        let is_memory_fault = matches!(
            exit,
            Termination::Signal(Signal::SegmentationFault | Signal::BusError | Signal::Abort)
        );
        Ok(Execution {
            exit,
            insufficient_stack_size: find_insufficient_stack_size(&command.limits)
                .filter(|_| is_memory_fault && process.may_have_overflowed),
            was_suspended: process.stopwatch.was_suspended,
            file_accesses: self.filter.take_accesses(),
            stop_reason: stop_reason?,
            usage: Usage { cpu: process.usage.cpu.max(process.reaped_cpu), ..process.usage },
            stderr_size: process.stderr_buffer.total(),
            stderr: process.stderr_buffer.into_bytes(),
        })
    }

    /// Returns `None` when the program terminates, or the reason for which it must be stopped.
    fn monitor_process(
        &mut self,
        process: &mut SupervisedProcess,
        limits: &ResourceLimits,
    ) -> io::Result<Option<StopReason>> {
        // Commands with a high CPU limit, such as compilers, are sampled less often than solutions.
        let interval = (limits.cpu / 10_000).clamp(SAMPLE_INTERVAL, Stopwatch::MAX_POLL_INTERVAL);
        let mut next_sample = Instant::now() + interval;
        loop {
            let handles = [
                Some(self.child_exits.as_handle()),
                process.stderr.as_ref().map(AsHandle::as_handle),
                Some(self.socket.as_handle()),
                Some(self.shutdown.as_handle()),
            ];
            let timeout = next_sample.saturating_duration_since(Instant::now());
            let [has_child_exited, has_stderr, has_request, is_shut_down] =
                wait_until_readable(handles, Some(timeout))?;
            if has_stderr {
                process.read_stderr();
            }
            if has_child_exited {
                let _bytes = self.child_exits.read(&mut [0; 256])?;
                while process.reap_child(libc::WNOHANG) == ReapStatus::Reaped {}
                if process.exit.is_some() {
                    return Ok(None);
                }
            }
            if is_shut_down {
                return Ok(Some(StopReason::Requested));
            }
            if has_request {
                let Ok((Request::TakeAccesses, _)) = messages::receive(self.socket) else {
                    return Ok(Some(StopReason::Requested));
                };
                messages::send(self.socket, &Reply::Accesses(self.filter.take_accesses()), &[])?;
            }
            if Instant::now() >= next_sample {
                if let Some(reason) = process.find_exceeded_limit(limits) {
                    return Ok(Some(reason));
                }
                if self.trust == TrustLevel::Untrusted
                    && os::count_bytes_written().saturating_sub(process.initial_bytes_written)
                        > 2 * limits.file_size + WRITE_MARGIN
                {
                    return Ok(Some(StopReason::WriteLimit));
                }
                let remaining_cpu = limits.cpu.saturating_sub(process.usage.cpu);
                next_sample = Instant::now() + remaining_cpu.clamp(SAMPLE_INTERVAL / 4, interval);
            }
        }
    }
}

/// A program that is being supervised.
struct SupervisedProcess {
    pid: libc::pid_t,
    stopwatch: Stopwatch,
    wall_clock: WallClock,
    initial_bytes_written: u64,
    /// The requested stack size in bytes.
    stack_size: u64,
    /// The program faulted at an address that a stack of `stack_size` bytes would have covered.
    may_have_overflowed: bool,
    exit: Option<Termination>,
    reaped_cpu: Duration,
    usage: Usage,
    stderr: Option<PipeReader>,
    stderr_buffer: HeadTail,
}

#[derive(PartialEq)]
enum ReapStatus {
    Reaped,
    StillRunning,
    NoChildren,
}

impl SupervisedProcess {
    fn find_exceeded_limit(&mut self, limits: &ResourceLimits) -> Option<StopReason> {
        let live_usage = os::measure_usage(self.pid, limits.memory);
        self.usage.cpu = self.usage.cpu.max(self.reaped_cpu + live_usage.cpu);
        self.usage.memory = self.usage.memory.max(live_usage.memory);
        let wall_time = self.wall_clock.update(
            self.stopwatch.elapsed(),
            self.usage.cpu,
            os::is_any_descendant_runnable,
        );
        if live_usage.memory > limits.memory + MEMORY_MARGIN {
            Some(StopReason::MemoryLimit)
        } else if self.usage.cpu > limits.cpu {
            Some(StopReason::CpuLimit)
        } else if wall_time > limits.wall {
            Some(StopReason::WallLimit)
        } else {
            None
        }
    }

    fn reap_child(&mut self, flags: libc::c_int) -> ReapStatus {
        let mut status = 0;
        // SAFETY: `rusage` is plain integers, and both pointers are valid for the call.
        let (pid, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(-1, &mut status, flags, &mut usage), usage)
        };
        if pid <= 0 {
            return if pid == 0 { ReapStatus::StillRunning } else { ReapStatus::NoChildren };
        }
        if libc::WIFSTOPPED(status) {
            self.may_have_overflowed |=
                os::resume_tracee(pid, libc::WSTOPSIG(status), self.stack_size);
            return ReapStatus::Reaped;
        }
        for time in [usage.ru_utime, usage.ru_stime] {
            self.reaped_cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        }
        self.usage.memory = self.usage.memory.max(usage.ru_maxrss as u64 * os::MAXRSS_UNIT);
        if pid == self.pid {
            self.exit = Some(decode_wait_status(status));
        }
        ReapStatus::Reaped
    }

    /// Kills and reaps all descendants. The launcher is a subreaper, so repeatedly killing its
    /// children also reaches processes that left the process group.
    fn kill_process_tree(&mut self) {
        let kill_process = |target: libc::pid_t| {
            // SAFETY: takes no pointers; the targets are our own children and their group.
            unsafe { libc::kill(target, libc::SIGKILL) };
        };
        os::stop_spawning();
        kill_process(-self.pid);
        if self.exit.is_none() {
            kill_process(self.pid);
        }
        loop {
            match self.reap_child(libc::WNOHANG) {
                ReapStatus::Reaped => {}
                ReapStatus::NoChildren => return,
                ReapStatus::StillRunning => {
                    for child_pid in os::list_child_processes() {
                        kill_process(child_pid);
                    }
                    std::thread::sleep(Duration::from_micros(200));
                }
            }
        }
    }

    fn has_unread_stderr(&self) -> bool {
        let Some(pipe) = &self.stderr else { return false };
        pipe.as_handle().count_unread_bytes().is_ok_and(|byte_count| byte_count > 0)
    }

    fn read_stderr(&mut self) {
        let mut buffer = [0; 16 << 10];
        match self.stderr.as_mut().map(|pipe| pipe.read(&mut buffer)) {
            Some(Ok(length @ 1..)) => self.stderr_buffer.push(&buffer[..length]),
            _ => self.stderr = None,
        }
    }
}
