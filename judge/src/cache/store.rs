//! The cache directory, which contains entries (directories) and records (small serialized values).
//!
//! Both are staged and then renamed atomically, so neither a concurrent process nor an interrupt
//! leaves a partial one. Later corruption counts as a cache miss.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::manifest::{self, Manifest};
use super::{CacheKey, Fingerprint};
use crate::config::Config;
use crate::util::MIB;
use crate::util::platform;
use crate::util::text::format_path;

pub struct Cache {
    pub(super) root: PathBuf,
    pub(super) entries: PathBuf,
    pub(super) staging_area: PathBuf,
    /// This process's directory in the staging area, which is removed when it exits.
    pub(super) staging: PathBuf,
    pub(super) size_limit: u64,
    /// Under `--no-optimizations`, this makes the keys differ from those of any other process.
    salt: Option<Fingerprint>,
    open_entries: Mutex<Vec<Weak<LockedEntry>>>,
}

pub type CacheEntry = Arc<LockedEntry>;

/// An immutable directory in the cache, locked against eviction.
pub struct LockedEntry {
    pub path: PathBuf,
    manifest: Manifest,
    _lock: File,
}

/// A directory in the cache that a compiler updates, and that one process at a time may use.
pub struct MutableEntry {
    pub path: PathBuf,
    _locks: [File; 2],
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum FileMode {
    Regular,
    Executable,
}

/// The key of a content-addressed set of files.
#[derive(Serialize)]
struct FilesKey<'a> {
    files: Vec<(&'a OsStr, Fingerprint)>,
    mode: FileMode,
}

impl CacheKey for FilesKey<'_> {
    const KIND: &'static str = "files";
}

impl Cache {
    pub fn get_staging_area(config: &Config) -> PathBuf {
        config.cache_directory.join("staging")
    }

    pub fn new(config: &Config, staging: &Path) -> Self {
        Self {
            root: config.cache_directory.clone(),
            entries: config.cache_directory.join("entries"),
            staging_area: Self::get_staging_area(config),
            staging: staging.to_owned(),
            size_limit: config.cache_limit_mib.saturating_mul(MIB),
            salt: (!config.uses_optimizations).then(Fingerprint::create_unique),
            open_entries: Mutex::default(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A directory for a cache that `tool` verifies and trims itself.
    pub fn get_tool_directory(&self, tool: &str) -> PathBuf {
        let parent = if self.salt.is_some() { &self.staging } else { &self.root };
        parent.join("tools").join(Fingerprint::from_value(tool).to_string())
    }

    pub fn contains(&self, path: &Path) -> bool {
        path.starts_with(&self.root)
    }

    pub fn open<K: CacheKey>(&self, key: &K) -> Option<CacheEntry> {
        let path = self.get_path(key);
        let entry = self.open_path(&path);
        log_lookup(K::KIND, &path, entry.is_some());
        entry
    }

    fn open_path(&self, path: &Path) -> Option<CacheEntry> {
        let lock = lock_against_eviction(path).ok()?;
        let manifest = Manifest::read_if_intact(path)?;
        Some(self.register_entry(LockedEntry { path: path.to_owned(), manifest, _lock: lock }))
    }

    fn register_entry(&self, entry: LockedEntry) -> CacheEntry {
        let entry = Arc::new(entry);
        let mut open_entries = self.open_entries.lock().unwrap_or_else(PoisonError::into_inner);
        open_entries.retain(|entry| entry.strong_count() > 0);
        open_entries.push(Arc::downgrade(&entry));
        entry
    }

    /// Fails if an open entry has been modified since it was opened, which invalidates any result.
    pub fn check_open_entries(&self) -> Result<()> {
        let open_entries = self.open_entries.lock().unwrap_or_else(PoisonError::into_inner).clone();
        for entry in open_entries.iter().filter_map(Weak::upgrade) {
            ensure!(entry.manifest.is_intact(&entry.path), self.format_corruption_error());
        }
        ensure!(self.staging.is_dir(), self.format_corruption_error());
        Ok(())
    }

    pub fn format_corruption_error(&self) -> String {
        let root = format_path(&self.root);
        format!("files in the cache at {root} were changed or removed during the run; run it again")
    }

    /// An empty directory in which to create an entry.
    pub fn create_staging_directory(&self) -> Result<TempDir> {
        let result =
            fs::create_dir_all(&self.entries).and_then(|()| TempDir::new_in(&self.staging));
        result.with_context(|| {
            format!("cannot write to the cache in {}; set XDG_CACHE_HOME", self.entries.display())
        })
    }

    /// Atomically renames `staging_directory` to the entry for `key`.
    pub fn publish(&self, key: &impl CacheKey, staging_directory: TempDir) -> Result<CacheEntry> {
        let path = self.get_path(key);
        let manifest = Manifest::write(staging_directory.path())?;
        let lock = lock_against_eviction(staging_directory.path())?;
        // `rename` fails on a non-empty destination, such as an entry that another process
        // published.
        if fs::rename(staging_directory.path(), &path).is_err() {
            let _repair_lock = self.lock(key)?;
            if let Some(entry) = self.open_path(&path) {
                return Ok(entry);
            }
            let _ = self.evict(&path);
            if let Err(error) = fs::rename(staging_directory.path(), &path) {
                return self.open_path(&path).ok_or(error).context("cannot store a cache entry");
            }
        }
        self.trim_after_adding(&path);
        Ok(self.register_entry(LockedEntry { path, manifest, _lock: lock }))
    }

    /// Opens the entry for `key`. On a miss, calls `populate` on an empty directory and publishes
    /// it.
    pub fn open_or_create(
        &self,
        key: &impl CacheKey,
        populate: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<CacheEntry> {
        if let Some(entry) = self.open(key) {
            return Ok(entry);
        }
        let staging_directory = self.create_staging_directory()?;
        populate(staging_directory.path())?;
        self.publish(key, staging_directory)
    }

    /// An entry with these relative paths and contents. A later file replaces one of the same path.
    pub fn store_files(
        &self,
        files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
        mode: FileMode,
    ) -> Result<CacheEntry> {
        let hashes = files.iter().map(|(path, content)| {
            (path.as_ref().as_os_str(), Fingerprint::from_bytes(content.as_ref()))
        });
        self.open_or_create(&FilesKey { files: hashes.collect(), mode }, |directory| {
            for (relative_path, content) in files {
                let path = directory.join(relative_path);
                fs::create_dir_all(path.with_file_name(""))?;
                fs::write(&path, content)?;
                if mode == FileMode::Executable {
                    fs::set_permissions(&path, platform::create_permissions(0o755))?;
                }
            }
            Ok(())
        })
    }

    /// Blocks until it has an exclusive lock on the entry. Clears the entry if its contents differ
    /// from those that `seal` recorded.
    pub fn open_mutable<K: CacheKey>(&self, key: &K) -> Result<MutableEntry> {
        let path = self.get_path(key);
        let exclusive_lock = self.lock(key)?;
        let eviction_lock = lock_against_eviction(&path).ok();
        let intact_lock = eviction_lock.filter(|_| Manifest::read_if_intact(&path).is_some());
        log_lookup(K::KIND, &path, intact_lock.is_some());
        let eviction_lock = match intact_lock {
            Some(lock) => lock,
            None => {
                let _ = self.evict(&path);
                fs::create_dir_all(&path)?;
                lock_against_eviction(&path)?
            }
        };
        Ok(MutableEntry { path, _locks: [exclusive_lock, eviction_lock] })
    }

    pub fn read_record<K: CacheKey, T: DeserializeOwned>(&self, key: &K) -> Option<T> {
        let path = self.get_path(key);
        let value = fs::read(&path).ok().and_then(|bytes| manifest::decode(&bytes));
        log_lookup(K::KIND, &path, value.is_some());
        value
    }

    pub fn write_record(&self, key: &impl CacheKey, value: &impl Serialize) -> Result<()> {
        let staging_directory = self.create_staging_directory()?;
        let path = staging_directory.path().join("record");
        fs::write(&path, manifest::encode(value)?)?;
        Ok(fs::rename(path, self.get_path(key))?)
    }

    pub fn remove_record(&self, key: &impl CacheKey) -> Result<()> {
        Ok(fs::remove_file(self.get_path(key))?)
    }

    /// Waits for a lock on `key` that excludes other threads and processes.
    pub fn lock(&self, key: &impl CacheKey) -> Result<File> {
        let file = self.create_lock_file(key)?;
        // On a file system without locks, the cache still works for one process at a time.
        let _ = file.lock();
        Ok(file)
    }

    /// Like `lock`, but returns `None` if the lock is held.
    pub fn try_lock(&self, key: &impl CacheKey) -> Result<Option<File>> {
        let file = self.create_lock_file(key)?;
        Ok(file.try_lock().is_ok().then_some(file))
    }

    fn create_lock_file(&self, key: &impl CacheKey) -> Result<File> {
        fs::create_dir_all(&self.entries)?;
        Ok(File::create(self.get_path(key).with_extension("lock"))?)
    }

    fn get_path<K: CacheKey>(&self, key: &K) -> PathBuf {
        let scope = K::IS_DERIVED.then_some((env!("CARGO_PKG_VERSION"), self.salt));
        self.entries.join(Fingerprint::from_value(&(K::KIND, scope, key)).to_string())
    }
}

impl MutableEntry {
    /// Records the current contents as intact.
    pub fn seal(self) -> Result<()> {
        Manifest::write(&self.path).map(drop)
    }
}

/// Takes a shared lock on `path`, and updates its mtime for LRU eviction.
fn lock_against_eviction(path: &Path) -> std::io::Result<File> {
    let lock = File::open(path)?;
    let _ = lock.lock_shared();
    let _ = lock.set_modified(SystemTime::now());
    Ok(lock)
}

fn log_lookup(kind: &str, path: &Path, is_hit: bool) {
    tracing::debug!("cache {}: {kind}: {}", if is_hit { "hit" } else { "miss" }, format_path(path));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Serialize)]
    struct TestKey(u32);

    impl CacheKey for TestKey {
        const KIND: &'static str = "test";
    }

    #[derive(Serialize)]
    struct OtherKindKey(u32);

    impl CacheKey for OtherKindKey {
        const KIND: &'static str = "other kind";
    }

    #[test]
    fn the_entry_path_depends_on_the_kind_and_the_fields_of_the_key() {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path();
        let config = Config::read(root.join("config"), root.join("cache")).unwrap();
        let cache = Cache::new(&config, root);
        let path = cache.get_path(&TestKey(1));
        assert_eq!(path, cache.get_path(&TestKey(1)));
        assert_ne!(path, cache.get_path(&TestKey(2)));
        assert_ne!(path, cache.get_path(&OtherKindKey(1)));
    }
}
