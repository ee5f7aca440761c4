//! Normalizes text files to UTF-8 with LF line endings.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::format_path;
use crate::util::MIB;

const MAX_CONFIG_SIZE: u64 = MIB;
pub const BINARY_DETECTION_SIZE: usize = 8000;

/// Decodes `source` according to its byte-order mark, and converts CR and CRLF to LF. Invalid UTF-8
/// passes through unchanged.
pub fn create_reader(source: impl Read, add_final_newline: bool) -> impl Read {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    normalize_line_endings(decoded, add_final_newline)
}

/// Reads `source` to the end and normalizes it, adding a final newline if one is missing.
pub fn read_all(mut source: impl Read) -> io::Result<Vec<u8>> {
    // The decoder reads again after EOF, which on a terminal would require a second Ctrl-D.
    let mut raw = Vec::new();
    source.read_to_end(&mut raw)?;
    if is_normalized(&raw[..], true)? {
        return Ok(raw);
    }
    let mut text = Vec::new();
    create_reader(&raw[..], true).read_to_end(&mut text)?;
    Ok(text)
}

/// Converts CR and CRLF to LF, without decoding `source`.
pub fn normalize_line_endings(source: impl Read, add_final_newline: bool) -> impl Read {
    LineEndingNormalizer { source, add_final_newline, last_byte: b'\n' }
}

/// Whether a file that begins with `prefix` is binary and must not be normalized, like some
/// olympiads' inputs. This uses Git's heuristic: a NUL byte in the first `BINARY_DETECTION_SIZE`.
pub fn is_binary(prefix: &[u8]) -> bool {
    Encoding::for_bom(prefix).is_none()
        && prefix[..prefix.len().min(BINARY_DETECTION_SIZE)].contains(&0)
}

/// Whether `source` is binary or already normalized. This may read to EOF.
pub fn is_normalized(mut source: impl Read, add_final_newline: bool) -> io::Result<bool> {
    let mut buffer = vec![0; 1 << 16];
    let mut last_byte = None;
    loop {
        let length = source.read(&mut buffer)?;
        let chunk = &buffer[..length];
        if chunk.is_empty() {
            return Ok(!add_final_newline || last_byte.is_none_or(|last_byte| last_byte == b'\n'));
        }
        if last_byte.is_none() && is_binary(chunk) {
            return Ok(true);
        }
        let has_bom = last_byte.is_none() && Encoding::for_bom(chunk).is_some();
        if has_bom || memchr::memchr(b'\r', chunk).is_some() {
            return Ok(false);
        }
        last_byte = chunk.last().copied();
    }
}

/// Reads at most `limit` bytes of the normalized content of `path`.
pub fn read_prefix(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut prefix = Vec::new();
    create_reader(File::open(path)?, false).take(limit).read_to_end(&mut prefix)?;
    Ok(prefix)
}

/// Reads a configuration file as normalized text. Returns `None` if `path` does not exist.
pub fn read_config_text(path: &Path) -> Result<Option<String>> {
    if path.symlink_metadata().is_err() {
        return Ok(None);
    }
    let name = format_path(path);
    ensure!(path.is_file(), "{name} is not a regular file");
    let bytes =
        read_prefix(path, MAX_CONFIG_SIZE + 1).with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() as u64 <= MAX_CONFIG_SIZE,
        "{name} is over the limit of 1 MiB for a configuration file"
    );
    Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
}

struct LineEndingNormalizer<R> {
    source: R,
    add_final_newline: bool,
    /// The last byte read from `source`, to detect a CRLF that spans two reads.
    last_byte: u8,
}

impl<R> LineEndingNormalizer<R> {
    /// Rewrites `chunk` in place and returns its new length.
    fn convert_chunk(&mut self, chunk: &mut [u8]) -> usize {
        let mut read_offset = usize::from(self.last_byte == b'\r' && chunk[0] == b'\n');
        let mut write_offset = 0;
        self.last_byte = chunk[chunk.len() - 1];
        while let Some(length) = memchr::memchr(b'\r', &chunk[read_offset..]) {
            chunk.copy_within(read_offset..read_offset + length, write_offset);
            chunk[write_offset + length] = b'\n';
            write_offset += length + 1;
            read_offset += length + 1;
            read_offset += usize::from(chunk.get(read_offset) == Some(&b'\n'));
        }
        if read_offset != write_offset {
            chunk.copy_within(read_offset.., write_offset);
        }
        write_offset + chunk.len() - read_offset
    }
}

impl<R: Read> Read for LineEndingNormalizer<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() {
            let length = self.source.read(buffer)?;
            if length == 0 {
                if !self.add_final_newline || matches!(self.last_byte, b'\n' | b'\r') {
                    break;
                }
                self.last_byte = b'\n';
                buffer[0] = b'\n';
                return Ok(1);
            }
            let converted_length = self.convert_chunk(&mut buffer[..length]);
            if converted_length > 0 {
                return Ok(converted_length);
            }
        }
        Ok(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_normalized(source: impl Read) -> Vec<u8> {
        let mut text = Vec::new();
        create_reader(source, true).read_to_end(&mut text).unwrap();
        text
    }

    #[test]
    fn matches_string_replacement_at_any_chunk_boundary() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let length = random.usize(..12);
            let text: String = (0..length).map(|_| ['a', '\r', '\n'][random.usize(..3)]).collect();
            let mut expected = text.replace("\r\n", "\n").replace('\r', "\n");
            if !expected.is_empty() && !expected.ends_with('\n') {
                expected.push('\n');
            }
            let (head, tail) = text.as_bytes().split_at(random.usize(..=length));
            assert_eq!(read_normalized(head.chain(tail)), expected.as_bytes(), "{text:?}");
            assert_eq!(is_normalized(text.as_bytes(), true).unwrap(), text == expected);
        }
    }

    #[test]
    fn invalid_utf8_is_preserved() {
        assert_eq!(read_normalized(&b"\xef\xbb\xbfcaf\xe9"[..]), b"caf\xe9\n");
    }
}
