//! Detects changes to a file from its metadata.

use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::util::platform;

/// Metadata that changes whenever its file does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileFingerprint {
    id: platform::FileId,
    size: u64,
    /// The ctime, since the Unix epoch. Unlike the mtime, no program can set it.
    change_time: Duration,
}

impl FileFingerprint {
    /// Returns `None` if `path` does not exist.
    pub fn read(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        let change_time = platform::get_change_time(&metadata);
        Some(Self { id: platform::get_file_id(&metadata), size: metadata.len(), change_time })
    }

    pub fn is_changed_since(self, time: SystemTime) -> bool {
        SystemTime::UNIX_EPOCH + self.change_time >= time
    }
}
