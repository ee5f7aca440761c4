//! Provides a test's input or answer to a program, normalized and with as few copies as possible.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::model::{Problem, TestData};
use crate::process::create_anonymous_file;
use crate::util::test_file::{is_gzipped, open_content, open_raw_file};
use crate::util::text::clean;

/// Up to this size, copying an input costs less than granting access to it.
const SMALL_INPUT_SIZE: u64 = 128 << 10;

/// The readable content of a test's input or answer file.
#[derive(Clone, Copy)]
pub enum TestBytes<'a> {
    /// A stored file, which is decompressed and normalized while it is read.
    File { path: &'a Path, add_final_newline: bool },
    /// Text that is already normalized.
    Memory(&'a [u8]),
}

impl<'a> TestBytes<'a> {
    pub fn from_test_data(data: &'a TestData, problem: &Problem) -> Self {
        match data {
            TestData::File(path) => Self::File { path, add_final_newline: !problem.is_official },
            TestData::Text(embedded) => Self::Memory(&embedded.text),
            // Reading the empty path fails, as required for a test that has not been generated.
            TestData::Generated(_) => Self::File { path: Path::new(""), add_final_newline: false },
        }
    }

    pub fn open_reader(self) -> Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::File { path, add_final_newline } => {
                let mut content = open_content(path)?;
                let mut prefix = Vec::with_capacity(clean::BINARY_DETECTION_SIZE);
                content
                    .by_ref()
                    .take(clean::BINARY_DETECTION_SIZE as u64)
                    .read_to_end(&mut prefix)?;
                let is_binary = clean::is_binary(&prefix);
                let content = io::Cursor::new(prefix).chain(content);
                if is_binary {
                    Box::new(content)
                } else {
                    Box::new(clean::create_reader(content, add_final_newline))
                }
            }
            Self::Memory(bytes) => Box::new(bytes),
        })
    }

    /// The size before normalization. A gzipped file is fully decompressed, because the size in its
    /// trailer is unreliable.
    pub fn compute_size(self) -> u64 {
        match self {
            Self::File { path, .. } if is_gzipped(path) => open_content(path)
                .and_then(|mut content| Ok(io::copy(&mut content, &mut io::sink())?))
                .unwrap_or(0),
            Self::File { path, .. } => path.metadata().map_or(0, |metadata| metadata.len()),
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// The first `limit` bytes, or as many as can be read.
    pub fn read_prefix(self, limit: u64) -> Vec<u8> {
        let mut prefix = Vec::new();
        if let Ok(reader) = self.open_reader() {
            let _ = reader.take(limit).read_to_end(&mut prefix);
        }
        prefix
    }

    /// Returns a regular file, as online judges provide, so that programs can seek or mmap it. The
    /// flag is true for the stored file and false for a copy.
    pub fn as_stdin(self) -> Result<(File, bool)> {
        if !self.is_gzipped()
            && self.compute_size() >= SMALL_INPUT_SIZE
            && let Some((_, file)) = self.open_if_normalized()?
        {
            return Ok((file, true));
        }
        Ok((copy_to_anonymous_file(&mut self.open_reader()?)?, false))
    }

    /// Returns the stored file's path if it is normalized, or else writes a normalized copy to
    /// `copy_path`.
    pub fn as_path(self, copy_path: PathBuf) -> Result<PathBuf> {
        match self.open_if_normalized()? {
            Some((path, _)) => Ok(path.to_owned()),
            None => self.write_to(&copy_path).map(|()| copy_path),
        }
    }

    pub fn write_to(self, path: &Path) -> Result<()> {
        Ok(copy_all(&mut self.open_reader()?, &mut File::create(path)?)?)
    }

    fn is_gzipped(self) -> bool {
        matches!(self, Self::File { path, .. } if is_gzipped(path))
    }

    fn open_if_normalized(self) -> Result<Option<(&'a Path, File)>> {
        let Self::File { path, add_final_newline } = self else {
            return Ok(None);
        };
        if self.is_gzipped() {
            return Ok(None);
        }
        let mut file = open_raw_file(path)?;
        let is_normalized = clean::is_normalized(&file, add_final_newline)?;
        file.rewind()?;
        Ok(is_normalized.then_some((path, file)))
    }
}

/// Like `io::copy`, with a 64 KiB buffer.
pub fn copy_all(source: &mut dyn Read, file: &mut File) -> io::Result<()> {
    let mut writer = io::BufWriter::with_capacity(64 << 10, file);
    io::copy(source, &mut writer)?;
    io::Write::flush(&mut writer)
}

fn copy_to_anonymous_file(source: &mut dyn Read) -> Result<File> {
    let mut copy = create_anonymous_file()?;
    copy_all(source, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

/// Opens a test file, decompressed but not normalized.
pub fn open_decompressed(path: &Path) -> Result<File> {
    if is_gzipped(path) {
        copy_to_anonymous_file(&mut open_content(path)?)
    } else {
        open_raw_file(path)
    }
}
