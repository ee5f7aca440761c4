//! Preserves include resolution when a copy of a C source is compiled in another directory.
//!
//! Adding the source's directory to the search path would be wrong, as every header's own includes
//! would then be searched for there too.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::include_parser::{HeaderName, HeaderReference, parse_header_references};
use crate::lang::Edits;
use crate::util::platform;

/// Returns `text` with an absolute path for each quoted header that exists in `directory`.
/// `staged_headers` will be siblings of the copy, so their names are unchanged.
///
/// Returns `None` if a macro gives a header's name, or the path cannot be quoted.
pub fn absolutize_includes(
    text: &[u8],
    directory: &Path,
    staged_headers: &[&Path],
) -> Option<Vec<u8>> {
    let prefix = directory.join("");
    if prefix.to_string_lossy().contains(['"', '\n', '\r', '\\']) {
        return None;
    }
    let mut edits = Edits::default();
    for reference in parse_header_references(text) {
        let HeaderReference::Literal(HeaderName { name, is_quoted, span }) = reference else {
            return None;
        };
        let header = Path::new(name);
        if is_quoted
            && header.is_relative()
            && !staged_headers.contains(&header.strip_prefix(".").unwrap_or(header))
            && directory.join(header).is_file()
        {
            edits.replace(span.start + 1..span.start + 1, prefix.as_os_str().as_encoded_bytes());
        }
    }
    Some(edits.apply(text))
}

/// Returns the directory under `root` for the copy of a source whose includes cannot be rewritten.
/// It has one ancestor for each `../` in `text`.
pub fn get_mirror_directory(root: &Path, text: &[u8], directory: &Path) -> PathBuf {
    let depth = memchr::memmem::find_iter(text, "../").count();
    let real_directory = directory.canonicalize().unwrap_or_default();
    let top_directory =
        real_directory.ancestors().take(depth + 1).last().unwrap_or(&real_directory);
    root.join(real_directory.strip_prefix(top_directory).unwrap_or(Path::new("")))
}

/// Symlinks each entry of `directory` into `mirror` unless the name exists, and repeats that for
/// their ancestors up to `root`.
pub fn fill_mirror_directory(root: &Path, mirror: &Path, directory: &Path) -> io::Result<()> {
    let real_directory = directory.canonicalize()?;
    let levels = mirror.ancestors().take_while(|level| level.starts_with(root));
    for (level, original) in levels.zip(real_directory.ancestors()) {
        for entry in fs::read_dir(original)? {
            let entry = entry?;
            let link = level.join(entry.file_name());
            if link.symlink_metadata().is_err() {
                platform::symlink(entry.path(), link)?;
            }
        }
    }
    Ok(())
}
