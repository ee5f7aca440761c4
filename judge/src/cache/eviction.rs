//! LRU eviction, which enforces the cache's size limit.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use walkdir::WalkDir;

use super::Cache;

/// An older staging directory is assumed to belong to a process that was killed before cleanup.
const MAX_STAGING_AGE: Duration = Duration::from_hours(24);
const BLOCK_SIZE: u64 = 4096;
/// Measuring the whole cache is slow, so a trim frees `size_limit / HEADROOM_DIVISOR` bytes, and is
/// not repeated until that many have been added.
const HEADROOM_DIVISOR: u64 = 16;

impl Cache {
    /// Accounts for a new entry. A failure only leaves the cache larger.
    pub(super) fn trim_after_adding(&self, entry: &Path) {
        if self.record_addition(measure_size(entry)).is_ok_and(|is_trim_due| is_trim_due) {
            self.trim();
        }
    }

    /// Appends one byte for each block to a counter file, and returns whether a trim is due.
    fn record_addition(&self, size: u64) -> io::Result<bool> {
        let mut counter =
            File::options().create(true).append(true).open(self.root.join("added"))?;
        counter.write_all(&vec![b'.'; (size / BLOCK_SIZE) as usize])?;
        let is_trim_due =
            counter.metadata()?.len() * BLOCK_SIZE >= self.size_limit / HEADROOM_DIVISOR;
        if is_trim_due {
            counter.set_len(0)?;
        }
        Ok(is_trim_due)
    }

    fn trim(&self) {
        for (last_use, path) in list_with_last_use(&self.staging_area) {
            if last_use.elapsed().is_ok_and(|age| age > MAX_STAGING_AGE) && path != self.staging {
                let _ = fs::remove_dir_all(path);
            }
        }
        let mut entries = list_with_last_use(&self.entries);
        entries.sort_by(|a, b| b.cmp(a));
        let mut total_size = 0;
        for (_, path) in entries {
            total_size += measure_size(&path);
            if total_size > self.size_limit - self.size_limit / HEADROOM_DIVISOR {
                let _ = self.evict_if_unused(&path);
            }
        }
    }

    fn evict_if_unused(&self, path: &Path) -> Result<()> {
        let lock = File::open(path)?;
        lock.try_lock()?;
        self.evict(path)
    }

    /// Removes `path` atomically, by renaming it into a staging directory that is then deleted.
    pub(super) fn evict(&self, path: &Path) -> Result<()> {
        let staging_directory = self.create_staging_directory()?;
        Ok(fs::rename(path, staging_directory.path().join("evicted"))?)
    }
}

fn measure_size(entry: &Path) -> u64 {
    let files = WalkDir::new(entry).into_iter().filter_map(|file| file.ok()?.metadata().ok());
    files.map(|file| file.len().next_multiple_of(BLOCK_SIZE)).sum()
}

fn list_with_last_use(directory: &Path) -> Vec<(SystemTime, PathBuf)> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect()
}
