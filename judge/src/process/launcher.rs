//! The client side of a launcher process. The server side is in `supervisor`.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;

use super::command::{Handshake, Reply, Request};
use super::{
    AsHandle, Command, Execution, FileAccesses, Handle, Sandbox, Stderr, messages, os,
    wait_until_readable,
};
use crate::util::text::{HeadTail, format_command_line};

/// The pipe buffer is enlarged once a program has written this many bytes.
const PIPE_RESIZE_THRESHOLD: u64 = 64 << 10;

/// Runs one program at a time. Its [`Handle`] becomes readable when that program has terminated.
pub struct Launcher {
    socket: UnixStream,
    /// Received lazily. The value is `None` if the launcher exited before sending it.
    handshake: OnceLock<Option<Handshake>>,
}

impl Launcher {
    pub(super) fn new(socket: UnixStream) -> Self {
        Self { socket, handshake: OnceLock::new() }
    }

    /// Describes the operations that the sandbox cannot block on this system, if any.
    pub fn get_sandbox_limitations(&self) -> Option<&str> {
        self.get_handshake()?.sandbox_limitations.as_deref()
    }

    fn get_handshake(&self) -> Option<&Handshake> {
        self.handshake
            .get_or_init(|| messages::receive(&self.socket).ok().map(|(message, _)| message))
            .as_ref()
    }

    /// Starts a program and returns its stdout. Call `finish` before the next `start`.
    pub fn start(
        &self,
        command: Command,
        stdin: Handle,
        sandbox: &Sandbox,
    ) -> io::Result<PipeReader> {
        let (reader, writer) = io::pipe()?;
        self.send_run_request(command, vec![stdin.0, writer.as_fd()], sandbox).map(|()| reader)
    }

    /// Starts a program with `streams` as its stdin and stdout. Call `finish` before the next
    /// start.
    pub fn start_with_stdio(
        &self,
        command: Command,
        streams: [Handle; 2],
        sandbox: &Sandbox,
    ) -> io::Result<()> {
        self.send_run_request(command, streams.map(|stream| stream.0).to_vec(), sandbox)
    }

    /// Runs a program to completion with `streams` as its stdin, stdout and stderr.
    pub fn run_attached(
        &self,
        command: Command,
        streams: [Handle; 3],
        sandbox: &Sandbox,
    ) -> io::Result<Execution> {
        for (index, stream) in streams.iter().enumerate() {
            sandbox.ruleset.allow_reopening(stream.0, index > 0);
        }
        self.send_run_request(
            Command { stderr: Stderr::Attached, ..command },
            streams.map(|stream| stream.0).to_vec(),
            sandbox,
        )?;
        self.finish()
    }

    fn send_run_request<'a>(
        &self,
        command: Command,
        mut streams: Vec<BorrowedFd<'a>>,
        sandbox: &'a Sandbox,
    ) -> io::Result<()> {
        tracing::debug!("run: {}", format_command_line(&command.args));
        streams.extend(sandbox.ruleset.descriptor());
        let request = Request::Run { command, paths: sandbox.paths.clone() };
        messages::send(&self.socket, &request, &streams)?;
        // The handshake precedes the first reply on the socket, so consume it now.
        self.get_handshake();
        Ok(())
    }

    /// Kills the program, if it is still running.
    pub fn stop(&self) -> io::Result<()> {
        messages::send(&self.socket, &Request::Stop, &[])
    }

    /// Waits until the program and all of its descendants have terminated.
    pub fn finish(&self) -> io::Result<Execution> {
        match self.receive_reply()? {
            Reply::Finished(execution) => execution.map_err(io::Error::other),
            Reply::Accesses(_) => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    /// The running program's file accesses since the last call. Fails if the program has ended.
    pub(super) fn take_accesses(&self) -> io::Result<Option<FileAccesses>> {
        messages::send(&self.socket, &Request::TakeAccesses, &[])?;
        match self.receive_reply()? {
            Reply::Accesses(accesses) => Ok(accesses),
            Reply::Finished(_) => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }

    fn receive_reply(&self) -> io::Result<Reply> {
        match messages::receive(&self.socket) {
            Ok((reply, _)) => Ok(reply),
            Err(error) => Err(io::Error::other(format!("lost the launcher process: {error}"))),
        }
    }

    /// Whether all of the program's threads are blocked, or `None` if that is unknown.
    pub fn is_sleeping(&self) -> Option<bool> {
        os::are_descendants_sleeping(self.get_handshake()?.pid)
    }

    /// Runs `command` to completion while `consume` reads its stdout, and then drains the
    /// remainder. The program is stopped if it writes more than `output_limit` bytes.
    pub fn run<T>(
        &self,
        command: Command,
        stdin: Handle,
        sandbox: &Sandbox,
        output_limit: u64,
        consume: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> io::Result<(Execution, HeadTail, T)> {
        let mut output = StdoutReader {
            pipe: Some(self.start(command, stdin, sandbox)?),
            launcher: self,
            captured: HeadTail::with_output_capacity(),
            output_limit,
        };
        let consume_result = consume(&mut output).and_then(|value| output.drain().map(|()| value));
        if consume_result.is_err() {
            self.stop()?;
        }
        Ok((self.finish()?, output.captured, consume_result?))
    }
}

impl AsHandle for Launcher {
    fn as_handle(&self) -> Handle<'_> {
        self.socket.as_handle()
    }
}

/// A running program's stdout.
struct StdoutReader<'a> {
    pipe: Option<PipeReader>,
    launcher: &'a Launcher,
    captured: HeadTail,
    output_limit: u64,
}

impl StdoutReader<'_> {
    fn drain(&mut self) -> io::Result<()> {
        if self.pipe.is_some() {
            let mut buffer = vec![0; 1 << 16];
            while self.read(&mut buffer)? > 0 {}
        }
        Ok(())
    }
}

impl Read for StdoutReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(pipe) = &mut self.pipe else {
            return Ok(0);
        };
        // The launcher's reply counts as EOF even if an orphan process still holds the pipe open.
        let handles = [Some(pipe.as_handle()), Some(self.launcher.as_handle())];
        let [mut is_readable, _] = wait_until_readable(handles, None)?;
        if !is_readable {
            // The pipe may have filled just after it was polled.
            is_readable = pipe.as_handle().count_unread_bytes()? > 0;
        }
        let length = if is_readable { pipe.read(buffer)? } else { 0 };
        let was_under_threshold = self.captured.total() < PIPE_RESIZE_THRESHOLD;
        self.captured.push(&buffer[..length]);
        if was_under_threshold && self.captured.total() >= PIPE_RESIZE_THRESHOLD {
            os::grow_pipe_buffer(pipe.as_fd());
        }
        if self.captured.total() > self.output_limit {
            self.launcher.stop()?;
            self.pipe = None;
        } else if length == 0 && !buffer.is_empty() {
            self.pipe = None;
        }
        Ok(length)
    }
}
