//! The key of an extracted archive.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use serde::Serialize;

use super::{CacheKey, FileFingerprint};

#[derive(Serialize)]
pub struct ArchiveKey {
    real_path: OsString,
    fingerprint: Option<FileFingerprint>,
    file_limit: usize,
    size_limit: u64,
}

impl CacheKey for ArchiveKey {
    const KIND: &'static str = "extracted archive";
}

impl ArchiveKey {
    pub fn new(path: &Path, file_limit: usize, size_limit: u64) -> io::Result<Self> {
        let real_path = path.canonicalize()?.into();
        Ok(Self { real_path, fingerprint: FileFingerprint::read(path), file_limit, size_limit })
    }
}
