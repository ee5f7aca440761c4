//! A buffered cursor over a stream, with bounded lookbehind and lookahead.

use std::io::{self, Read};

use memchr::{memchr_iter, memmem, memrchr};

use crate::util::text::is_space;

/// The guaranteed lookbehind and lookahead, in bytes.
pub const LOOKAROUND_SIZE: usize = 4096;
const MAX_BUFFER_SIZE: usize = 256 << 10;

pub struct Cursor<'a> {
    source: &'a mut dyn Read,
    buffer: Vec<u8>,
    /// The index of the next byte in `get_window()`.
    pub offset: usize,
    filled_length: usize,
    is_eof: bool,
    error: Option<io::Error>,
    /// The stream position of `buffer[0]`.
    origin: TextPosition,
    /// `None` if detection is disabled, which saves a scan of every chunk.
    has_trailing_whitespace: Option<bool>,
}

/// A position in a text. Both fields are zero-based.
#[derive(Clone, Copy, Default)]
pub struct TextPosition {
    pub line: u64,
    /// The number of completed tokens on this line.
    pub token: u64,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a mut dyn Read, detect_trailing_whitespace: bool) -> Self {
        Self {
            source,
            buffer: vec![0; 4 * LOOKAROUND_SIZE],
            offset: 0,
            filled_length: 0,
            is_eof: false,
            error: None,
            origin: TextPosition::default(),
            has_trailing_whitespace: detect_trailing_whitespace.then_some(false),
        }
    }

    /// The buffered bytes, both before and after `offset`.
    pub fn get_window(&self) -> &[u8] {
        &self.buffer[..self.filled_length]
    }

    pub fn peek_behind(&self) -> &[u8] {
        &self.buffer[self.offset.saturating_sub(LOOKAROUND_SIZE)..self.offset]
    }

    /// The next `LOOKAROUND_SIZE` bytes, or fewer at the end of the stream.
    pub fn peek_ahead(&mut self) -> &[u8] {
        while self.filled_length - self.offset < LOOKAROUND_SIZE && !self.is_eof {
            self.fill_buffer();
        }
        &self.buffer[self.offset..self.filled_length.min(self.offset + LOOKAROUND_SIZE)]
    }

    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        while self.offset == self.filled_length && !self.is_eof {
            self.fill_buffer();
        }
        self.get_window().get(self.offset).copied()
    }

    pub fn skip_while(&mut self, predicate: impl Fn(u8) -> bool) {
        while self.peek().is_some_and(&predicate) {
            self.offset += 1;
        }
    }

    pub fn is_inside_token(&self) -> bool {
        self.peek_behind().last().is_some_and(|&byte| !is_space(byte))
    }

    /// Whether any line read so far ends in a space or a tab.
    pub fn has_trailing_whitespace(&self) -> bool {
        self.has_trailing_whitespace == Some(true)
    }

    pub fn get_position(&self) -> TextPosition {
        self.compute_position(self.offset)
    }

    /// Returns the read error, if any. The other methods treat one as EOF.
    pub fn finish(self) -> io::Result<()> {
        self.error.map_or(Ok(()), Err)
    }

    fn compute_position(&self, index: usize) -> TextPosition {
        let prefix = &self.buffer[..index];
        let line = self.origin.line + memchr_iter(b'\n', prefix).count() as u64;
        let (start, token_count) = memrchr(b'\n', prefix)
            .map_or((0, self.origin.token), |newline_offset| (newline_offset + 1, 0));
        TextPosition {
            line,
            token: token_count
                + count_token_ends(&self.buffer[start..self.filled_length.min(index + 1)]),
        }
    }

    fn fill_buffer(&mut self) {
        if self.filled_length == self.buffer.len() {
            self.compact_buffer();
        }
        let start = self.filled_length;
        match self.source.read(&mut self.buffer[start..]) {
            Ok(0) => self.is_eof = true,
            Ok(length) => self.filled_length += length,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => (self.error, self.is_eof) = (Some(error), true),
        }
        if self.has_trailing_whitespace == Some(false) {
            let new_bytes = &self.buffer[start.saturating_sub(1)..self.filled_length];
            let patterns = [b" \n", b"\t\n"];
            self.has_trailing_whitespace =
                Some(patterns.iter().any(|pattern| memmem::find(new_bytes, *pattern).is_some()));
        }
    }

    fn compact_buffer(&mut self) {
        let discarded_length = self.offset.saturating_sub(LOOKAROUND_SIZE);
        self.origin = self.compute_position(discarded_length);
        self.buffer.copy_within(discarded_length..self.filled_length, 0);
        self.offset -= discarded_length;
        self.filled_length -= discarded_length;
        // Most outputs are small, so the buffer grows on demand.
        self.buffer.resize(MAX_BUFFER_SIZE.min(4 * self.buffer.len()), 0);
    }
}

/// Sums each chunk in a `u8` so that the loop is vectorized, as a line may be megabytes long.
fn count_token_ends(text: &[u8]) -> u64 {
    let pairs = text.chunks(128).zip(text.get(1..).unwrap_or_default().chunks(128));
    let counts = pairs.map(|(chunk, shifted_chunk)| {
        chunk
            .iter()
            .zip(shifted_chunk)
            .map(|(&byte, &next_byte)| u8::from((byte > b' ') & (next_byte <= b' ')))
            .sum::<u8>()
    });
    counts.map(u64::from).sum()
}
