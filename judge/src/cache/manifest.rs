//! The manifest of an entry's files, which detects truncation and deletion, and the checksummed
//! encoding of manifests and records.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::util::platform;

const FILE_NAME: &str = ".manifest";

#[derive(Default, Serialize, Deserialize)]
pub struct Manifest(Vec<(OsString, FileSummary)>);

/// Excludes the inode and the ctime, which some file systems do not preserve.
#[derive(PartialEq, Serialize, Deserialize)]
enum FileSummary {
    Directory,
    File { size: u64, mode: u32, modification_time: Option<SystemTime> },
}

impl Manifest {
    /// Lists the contents of `directory`, and stores that list in it.
    pub fn write(directory: &Path) -> Result<Self> {
        let mut manifest = Self::default();
        for entry in WalkDir::new(directory).min_depth(1) {
            let entry = entry?;
            let relative_path = entry.path().strip_prefix(directory)?;
            if relative_path != FILE_NAME {
                manifest.0.push((
                    relative_path.into(),
                    FileSummary::from(entry.path().symlink_metadata()?),
                ));
            }
        }
        fs::write(directory.join(FILE_NAME), encode(&manifest)?)?;
        Ok(manifest)
    }

    /// The manifest stored in `directory`, if every file that it lists is intact.
    pub fn read_if_intact(directory: &Path) -> Option<Self> {
        let manifest: Self = decode(&fs::read(directory.join(FILE_NAME)).ok()?)?;
        manifest.is_intact(directory).then_some(manifest)
    }

    pub fn is_intact(&self, directory: &Path) -> bool {
        self.0.iter().all(|(path, summary)| {
            let metadata = directory.join(path).symlink_metadata();
            metadata.is_ok_and(|metadata| FileSummary::from(metadata) == *summary)
        })
    }
}

impl From<Metadata> for FileSummary {
    fn from(metadata: Metadata) -> Self {
        if metadata.is_dir() {
            return Self::Directory;
        }
        let modification_time = metadata.modified().ok();
        Self::File { size: metadata.len(), mode: platform::get_mode(&metadata), modification_time }
    }
}

/// Serializes `value`, followed by a checksum.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = postcard::to_vec(value)?;
    bytes.extend(*blake3::hash(&bytes).as_bytes());
    Ok(bytes)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (payload, checksum) = bytes.split_last_chunk::<32>()?;
    if blake3::hash(payload) != *checksum {
        return None;
    }
    postcard::from_bytes(payload).ok()
}
