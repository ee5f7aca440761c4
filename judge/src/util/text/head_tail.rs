//! A bounded buffer that retains the head and the tail of a stream.

pub struct HeadTail {
    buffer: Vec<u8>,
    head_size: usize,
    tail_size: usize,
    total_size: u64,
}

impl HeadTail {
    pub fn new(head_size: usize, tail_size: usize) -> Self {
        Self { buffer: Vec::new(), head_size, tail_size, total_size: 0 }
    }

    /// A buffer that is large enough to preview a program's output and, in most cases, to visualize
    /// it.
    pub fn with_output_capacity() -> Self {
        Self::new(256 << 10, 4 << 10)
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.total_size += bytes.len() as u64;
        let head_capacity = self.head_size.saturating_sub(self.buffer.len());
        let (head, remainder) = bytes.split_at(head_capacity.min(bytes.len()));
        self.buffer.extend_from_slice(head);
        self.buffer.extend_from_slice(&remainder[remainder.len().saturating_sub(self.tail_size)..]);
        // Draining only after `tail_size` excess bytes makes a push amortized O(`bytes.len()`).
        if self.buffer.len() > self.head_size + 2 * self.tail_size {
            self.buffer.drain(self.head_size..self.buffer.len() - self.tail_size);
        }
    }

    pub fn kept(&self) -> &[u8] {
        &self.buffer
    }

    pub fn total(&self) -> u64 {
        self.total_size
    }

    pub fn is_complete(&self) -> bool {
        self.total_size <= (self.head_size + self.tail_size) as u64
    }

    /// The retained bytes, with an ellipsis line between head and tail if the stream was truncated.
    pub fn into_bytes(mut self) -> Vec<u8> {
        if !self.is_complete() {
            self.buffer.splice(self.head_size..self.buffer.len() - self.tail_size, "\n…\n".bytes());
        }
        self.buffer
    }
}

impl std::io::Write for HeadTail {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retains_head_and_tail_for_any_chunk_size() {
        for chunk_size in 1..=26 {
            let mut buffer = HeadTail::new(3, 4);
            for chunk in b"abcdefghijklmnopqrstuvwxyz".chunks(chunk_size) {
                buffer.push(chunk);
            }
            assert_eq!(buffer.into_bytes(), "abc\n…\nwxyz".as_bytes());
        }
    }
}
