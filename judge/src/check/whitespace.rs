//! A reader that trims each line, and collapses whitespace between tokens to a single space.

use std::io::{self, Read};

use crate::util::text::is_space;

pub struct WhitespaceNormalizer<R> {
    source: R,
    is_inside_line: bool,
    has_pending_space: bool,
    output_buffer: std::collections::VecDeque<u8>,
}

impl<R> WhitespaceNormalizer<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            is_inside_line: false,
            has_pending_space: false,
            output_buffer: Default::default(),
        }
    }
}

impl<R: Read> Read for WhitespaceNormalizer<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.output_buffer.is_empty() {
            let length = self.source.read(buffer)?;
            if length == 0 {
                break;
            }
            for &byte in &buffer[..length] {
                if byte != b'\n' && is_space(byte) {
                    self.has_pending_space = self.is_inside_line;
                    continue;
                }
                self.is_inside_line = byte != b'\n';
                if std::mem::take(&mut self.has_pending_space) && self.is_inside_line {
                    self.output_buffer.push_back(b' ');
                }
                self.output_buffer.push_back(byte);
            }
        }
        self.output_buffer.read(buffer)
    }
}
