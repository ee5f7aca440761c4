//! Relays bytes between a solution and its interactor, and records the tail of the transcript.

use std::io::{self, PipeReader, PipeWriter, Read, Write};

use crate::process::{AsHandle, Handle, Interest, create_nonblocking_pipe};
use crate::util::text::HeadTail;

/// When this many bytes are buffered, the source is not read until the receiver catches up.
const MAX_PENDING_BYTES: usize = 1 << 20;

/// One direction of an interaction. The sender never gets a broken pipe, and the receiver sees EOF
/// only after `close`.
pub struct RelayPipe {
    pub source: Option<PipeReader>,
    sink: Option<PipeWriter>,
    pending: Vec<u8>,
    buffer: Vec<u8>,
    prefix: &'static [u8],
    pub transferred: HeadTail,
}

impl RelayPipe {
    /// Returns the relay and the receiver's read end. `prefix` starts each of its transcript lines.
    pub fn new(prefix: &'static [u8]) -> io::Result<(Self, PipeReader)> {
        let (reader, sink) = create_nonblocking_pipe()?;
        let pipe = Self {
            source: None,
            sink: Some(sink),
            pending: Vec::new(),
            buffer: vec![0; 1 << 16],
            prefix,
            transferred: HeadTail::new(0, 0),
        };
        Ok((pipe, reader))
    }

    /// Returns the poll interests of the source and the sink, in that order.
    pub fn get_poll_interests(&self) -> [Option<(Handle<'_>, Interest)>; 2] {
        let source = self.source.as_ref().filter(|_| self.pending.len() < MAX_PENDING_BYTES);
        let sink = self.sink.as_ref().filter(|_| !self.pending.is_empty());
        [
            source.map(|source| (source.as_handle(), Interest::Readable)),
            sink.map(|sink| (sink.as_handle(), Interest::Writable)),
        ]
    }

    /// Call only when the source is ready.
    pub fn read_source(&mut self, transcript: &mut Transcript) -> io::Result<()> {
        let length = self.source.as_mut().map_or(Ok(0), |source| source.read(&mut self.buffer))?;
        if length == 0 {
            self.source = None;
        }
        let bytes = &self.buffer[..length];
        self.transferred.push(bytes);
        transcript.append_bytes(self.prefix, bytes);
        self.pending.extend_from_slice(bytes);
        Ok(())
    }

    pub fn write_pending(&mut self) {
        let Some(sink) = self.sink.as_mut().filter(|_| !self.pending.is_empty()) else {
            return self.pending.clear();
        };
        match sink.write(&self.pending) {
            Ok(length) => drop(self.pending.drain(..length)),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            Err(_) => self.close(),
        }
    }

    /// Whether both the source pipe and the `pending` buffer are empty.
    pub fn is_drained(&self) -> bool {
        self.pending.is_empty() && count_unread_bytes(self.source.as_ref()) == 0
    }

    /// Whether the sender is far ahead of the receiver.
    pub fn has_backlog(&self) -> bool {
        self.pending.len() >= MAX_PENDING_BYTES / 2
    }

    /// Whether the receiver has read all that was delivered.
    pub fn is_consumed(&self) -> bool {
        count_unread_bytes(self.sink.as_ref()) == 0
    }

    pub fn is_open(&self) -> bool {
        self.sink.is_some()
    }

    /// Sends EOF to the receiver, and discards pending and subsequent bytes.
    pub fn close(&mut self) {
        self.sink = None;
        self.pending.clear();
    }
}

fn count_unread_bytes(pipe: Option<&impl AsHandle>) -> u64 {
    pipe.and_then(|pipe| pipe.as_handle().count_unread_bytes().ok()).unwrap_or(0)
}

/// The last lines of an interaction, each prefixed with its direction.
pub struct Transcript {
    text: HeadTail,
    /// The prefix of the last line, if that line is unterminated.
    current_prefix: Option<&'static [u8]>,
}

impl Transcript {
    pub fn new() -> Self {
        Self { text: HeadTail::new(0, 4 << 10), current_prefix: None }
    }

    fn append_bytes(&mut self, prefix: &'static [u8], bytes: &[u8]) {
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.current_prefix != Some(prefix) {
                self.text.push(if self.current_prefix.is_some() { b"\n" } else { b"" });
                self.text.push(prefix);
            }
            self.text.push(line);
            self.current_prefix = (!line.ends_with(b"\n")).then_some(prefix);
        }
    }

    pub fn contains(&self, text: &str) -> bool {
        memchr::memmem::find(self.text.kept(), text.as_bytes()).is_some()
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.text.into_bytes()
    }
}
