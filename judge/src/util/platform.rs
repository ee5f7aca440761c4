//! The file system calls that differ between Unix and Windows.

use std::ffi::OsStr;
use std::fs::{Metadata, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::time::Duration;

pub use std::os::unix::fs::symlink;

/// Identifies a file, whichever of its paths is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct FileId {
    device: u64,
    inode: u64,
}

pub fn get_file_id(metadata: &Metadata) -> FileId {
    FileId { device: metadata.dev(), inode: metadata.ino() }
}

/// The ctime, since the Unix epoch. Unlike the mtime, no program can set it.
pub fn get_change_time(metadata: &Metadata) -> Duration {
    Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32)
}

pub fn is_executable(metadata: &Metadata) -> bool {
    metadata.mode() & 0o111 != 0
}

pub fn get_mode(metadata: &Metadata) -> u32 {
    metadata.mode()
}

pub fn create_permissions(mode: u32) -> Permissions {
    Permissions::from_mode(mode)
}

pub fn decode_path(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}
