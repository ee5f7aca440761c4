//! Reads and decodes the source files of a program, with limits on total size and include depth.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::util::MIB;
use crate::util::text::format_path;

const MAX_BYTES_READ: usize = 64 * MIB as usize;
const MAX_DEPTH: usize = 64;

/// The files that were read for one program.
#[derive(Default)]
pub struct SourceFiles {
    pub paths: Vec<PathBuf>,
    bytes_read: usize,
}

impl SourceFiles {
    /// `depth` is the number of files through which this one was reached.
    pub fn read(&mut self, path: &Path, depth: usize) -> Result<Vec<u8>> {
        let name = format_path(path);
        self.paths.push(path.to_owned());
        ensure!(
            depth <= MAX_DEPTH,
            "{name} is included more than {MAX_DEPTH} levels deep; does it include itself?"
        );
        let metadata = path.metadata().with_context(|| format!("cannot read {name}"))?;
        ensure!(metadata.is_file(), "{name} is not a file");
        self.bytes_read += metadata.len() as usize;
        ensure!(self.bytes_read <= MAX_BYTES_READ, "the program is over the limit of 64 MiB");
        fs::read(path).with_context(|| format!("cannot read {name}"))
    }
}

/// Converts a source with a byte-order mark to UTF-8 without one. Any other source is unchanged.
pub fn decode_source(bytes: &[u8]) -> Vec<u8> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned().into_bytes(),
        None => bytes.to_vec(),
    }
}

/// Removes a UTF-8 byte-order mark, which compilers skip. Unlike `decode_source`, this cannot make
/// a source compile that the site would reject.
pub fn strip_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
