//! The storage forms of a test file: plain, gzipped, or replaced by a Git LFS pointer.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;

use super::text::{clean, format_path};

/// Applies both to the stored size and to the decompressed size.
pub const MAX_TEST_SIZE: u64 = 2 << 30;
const LFS_HEADER: &str = "version https://git-lfs.github.com/spec/v1\n";
/// From the shortest valid pointer to the limit in the LFS specification.
const LFS_POINTER_SIZES: std::ops::Range<u64> = 125..1024;

/// Whether the file is the placeholder that a clone without Git LFS has instead of the content.
fn is_lfs_pointer(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| LFS_POINTER_SIZES.contains(&metadata.len()))
        && clean::read_prefix(path, LFS_HEADER.len() as u64)
            .is_ok_and(|prefix| prefix == LFS_HEADER.as_bytes())
}

/// Fails with the cause and the fix if `path` is a Git LFS pointer.
pub fn reject_lfs_pointer(path: &Path) -> Result<()> {
    ensure!(
        !is_lfs_pointer(path),
        "{} is a Git LFS pointer; run `git lfs pull` to download its content",
        format_path(path)
    );
    Ok(())
}

pub fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "gz")
}

/// A gzipped test file is paired by the name that it would have after decompression.
pub fn strip_gzip_extension(name: &str) -> &str {
    name.strip_suffix(".gz").unwrap_or(name)
}

/// The path of the same test's file with another extension: `1.yaml` for `1.in` or `1.in.gz`.
pub fn replace_extension(path: &Path, extension: &str) -> PathBuf {
    if is_gzipped(path) {
        path.with_extension("").with_extension(extension)
    } else {
        path.with_extension(extension)
    }
}

/// Opens the stored bytes, without decompressing them.
pub fn open_raw_file(path: &Path) -> Result<File> {
    reject_lfs_pointer(path)?;
    File::open(path).with_context(|| format!("cannot read {}", format_path(path)))
}

/// Opens the content: decompressed, but not normalized.
pub fn open_content(path: &Path) -> Result<Box<dyn Read + '_>> {
    let file = open_raw_file(path)?;
    if !is_gzipped(path) {
        return Ok(Box::new(file));
    }
    Ok(Box::new(GzipReader { decoder: MultiGzDecoder::new(file), path, byte_count: 0 }))
}

/// Enforces `MAX_TEST_SIZE`, and names the file in errors.
struct GzipReader<'a> {
    decoder: MultiGzDecoder<File>,
    path: &'a Path,
    byte_count: u64,
}

impl Read for GzipReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let create_error = |cause: &dyn std::fmt::Display| {
            io::Error::other(format!("cannot decompress {}: {cause}", format_path(self.path)))
        };
        let length = self.decoder.read(buffer).map_err(|error| create_error(&error))?;
        self.byte_count += length as u64;
        if self.byte_count > MAX_TEST_SIZE {
            return Err(create_error(&"it exceeds the limit of 2 GiB for a test file"));
        }
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn decompression_stops_at_the_size_limit() {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(b"12345").unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, encoder.finish().unwrap()).unwrap();
        let read_with_remaining = |remaining: u64| {
            let decoder = MultiGzDecoder::new(File::open(&file).unwrap());
            let byte_count = MAX_TEST_SIZE - remaining;
            io::read_to_string(GzipReader { decoder, path: file.path(), byte_count })
        };
        assert_eq!(read_with_remaining(5).unwrap(), "12345");
        assert!(read_with_remaining(4).unwrap_err().to_string().contains("limit of 2 GiB"));
    }
}
