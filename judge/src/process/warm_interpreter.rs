//! A persistent interpreter that forks once for each call of its program.
//!
//! Its launcher treats it as a single execution, so the forks inherit its sandbox and its memory
//! and file limits. `build/python/judge_fork_server.py` implements the server side.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use super::supervisor::create_stderr_buffer;
use super::wait_status::decode_wait_status;
use super::{
    AsHandle, Command, Execution, Launcher, ResourceLimits, Sandbox, StopReason, messages, os,
    wait_until_readable,
};
use crate::model::{Signal, Termination, Usage};
use crate::util::text::format_command_line;

const NO_TIME_LIMIT: Duration = Duration::from_hours(365 * 24);

pub struct WarmInterpreter {
    launcher: Launcher,
    socket: UnixStream,
    limits: ResourceLimits,
}

pub enum WarmCall {
    /// The call has ended, and this is its stdout.
    Finished(Execution, Vec<u8>),
    /// The call exceeded a limit that only a cold start measures exactly. Drop the interpreter.
    Aborted,
    /// The interpreter has exited, as it cannot run this program warm.
    Unavailable,
}

impl WarmInterpreter {
    /// The command's time limits apply to each call.
    pub fn start(launcher: Launcher, mut command: Command, sandbox: &Sandbox) -> io::Result<Self> {
        let limits = command.limits;
        let (socket, interpreter_socket) = UnixStream::pair()?;
        (command.limits.cpu, command.limits.wall) = (NO_TIME_LIMIT, NO_TIME_LIMIT);
        let stdout = os::create_anonymous_file()?;
        launcher.start_with_stdio(
            command,
            [interpreter_socket.as_handle(), stdout.as_handle()],
            sandbox,
        )?;
        Ok(Self { launcher, socket, limits })
    }

    pub fn call(&self, args: &[OsString], stdin: &File, output_limit: u64) -> io::Result<WarmCall> {
        let start_time = Instant::now();
        let Ok([mut stdout_pipe, mut stderr_pipe]) = self.send_request(args, stdin) else {
            return Ok(WarmCall::Unavailable);
        };
        let (mut stdout, mut stderr) = (Vec::new(), create_stderr_buffer());
        let reply = loop {
            let handles = [
                stdout_pipe.as_ref().map(AsHandle::as_handle),
                stderr_pipe.as_ref().map(AsHandle::as_handle),
                Some(self.socket.as_handle()),
            ];
            let timeout = self.limits.wall.saturating_sub(start_time.elapsed());
            let [has_stdout, has_stderr, has_reply] = wait_until_readable(handles, Some(timeout))?;
            if timeout.is_zero() || stdout.len() as u64 > output_limit {
                self.launcher.stop()?;
                self.launcher.finish()?;
                return Ok(WarmCall::Aborted);
            }
            if has_stdout {
                read_chunk(&mut stdout_pipe, &mut stdout)?;
            }
            if has_stderr {
                read_chunk(&mut stderr_pipe, &mut stderr)?;
            }
            if has_reply {
                break self.read_reply(start_time);
            }
        };
        let Some((exit, usage)) = reply else {
            let was_stopped = self.launcher.finish()?.stop_reason.is_some();
            return Ok(if was_stopped { WarmCall::Aborted } else { WarmCall::Unavailable });
        };
        drain_pipe(stdout_pipe, &mut stdout)?;
        drain_pipe(stderr_pipe, &mut stderr)?;
        let Ok(file_accesses) = self.launcher.take_accesses() else {
            return Ok(WarmCall::Aborted);
        };
        tracing::debug!("optimization: warm start, with arguments: {}", format_command_line(args));
        let execution = Execution {
            exit,
            stop_reason: (exit == Termination::Signal(Signal::CpuLimit))
                .then_some(StopReason::CpuLimit),
            usage,
            stderr_size: stderr.total(),
            stderr: stderr.into_bytes(),
            insufficient_stack_size: None,
            was_suspended: false,
            file_accesses,
        };
        Ok(WarmCall::Finished(execution, stdout))
    }

    /// Returns the pipes of the call's stdout and stderr.
    fn send_request(&self, args: &[OsString], stdin: &File) -> io::Result<[Option<PipeReader>; 2]> {
        let mut request = self.limits.cpu.as_secs_f64().ceil().to_string().into_bytes();
        for arg in args {
            request.push(0);
            request.extend(arg.as_encoded_bytes());
        }
        let request_file = os::create_anonymous_file()?;
        request_file.write_all_at(&request, 0)?;
        let (stdout_reader, stdout) = io::pipe()?;
        let (stderr_reader, stderr) = io::pipe()?;
        let descriptors = [stdin.as_fd(), stdout.as_fd(), stderr.as_fd(), request_file.as_fd()];
        messages::send(&self.socket, &(), &descriptors)?;
        Ok([Some(stdout_reader), Some(stderr_reader)])
    }

    /// The reply has the wait status, the CPU seconds and the peak memory.
    fn read_reply(&self, start_time: Instant) -> Option<(Termination, Usage)> {
        let mut buffer = [0; 128];
        let length = (&self.socket).read(&mut buffer).ok()?;
        let mut fields = str::from_utf8(&buffer[..length]).ok()?.split(' ');
        let exit = decode_wait_status(fields.next()?.parse().ok()?);
        let cpu = Duration::try_from_secs_f64(fields.next()?.parse().ok()?).ok()?;
        let memory = fields.next()?.parse::<u64>().ok()? * os::MAXRSS_UNIT;
        Some((exit, Usage { cpu, wall: start_time.elapsed(), memory }))
    }
}

/// Copies the result of one `read` to `output`, and closes `pipe` at EOF.
fn read_chunk(pipe: &mut Option<PipeReader>, output: &mut impl Write) -> io::Result<()> {
    let mut buffer = [0; 1 << 16];
    let length = pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut buffer))?;
    if length == 0 {
        *pipe = None;
    }
    output.write_all(&buffer[..length])
}

/// Copies the bytes buffered in `pipe` without waiting for EOF, as an orphan process may hold it
/// open.
fn drain_pipe(pipe: Option<PipeReader>, output: &mut impl Write) -> io::Result<()> {
    if let Some(pipe) = pipe {
        let length = pipe.as_handle().count_unread_bytes()?;
        io::copy(&mut pipe.take(length), output)?;
    }
    Ok(())
}
