//! Cache lookup and storage for builds whose dependencies are known only after they have run.
//!
//! A lookup has two steps. The key maps to a record with the dependency list, and the key plus the
//! current fingerprint of those dependencies maps to the entry.

use std::time::SystemTime;

use anyhow::Result;
use serde::Serialize;
use tempfile::TempDir;

use crate::cache::{Cache, CacheEntry, CacheKey, Dependencies, Fingerprint, is_system_path};
use crate::process::ReadPolicy;

pub struct StoredBuild {
    pub entry: CacheEntry,
    pub dependencies: Dependencies,
}

#[derive(Serialize)]
struct BuildOutputKey {
    build: Fingerprint,
    dependencies: Fingerprint,
}

impl CacheKey for BuildOutputKey {
    const KIND: &'static str = "build output";
}

impl BuildOutputKey {
    fn new<K: CacheKey>(key: &K, dependencies: &Dependencies) -> Self {
        let build = Fingerprint::from_value(&(K::KIND, key));
        Self { build, dependencies: dependencies.compute_fingerprint() }
    }
}

impl StoredBuild {
    /// Returns `None` on a cache miss, or if the build read a file that `read_policy` denies.
    pub fn find(cache: &Cache, key: &impl CacheKey, read_policy: &ReadPolicy) -> Option<Self> {
        let dependencies = cache.read_record::<_, Dependencies>(key)?.refresh();
        let is_allowed = dependencies
            .iter_paths()
            .filter(|path| !is_system_path(path) && path.is_file())
            .flat_map(|path| path.canonicalize())
            .all(|real_path| read_policy.is_allowed(&real_path));
        if !is_allowed {
            return None;
        }
        let entry = cache.open(&BuildOutputKey::new(key, &dependencies))?;
        Some(Self { entry, dependencies })
    }

    /// Publishes a build that began at `start_time`.
    pub fn store(
        cache: &Cache,
        key: &impl CacheKey,
        staging_directory: TempDir,
        mut dependencies: Dependencies,
        start_time: SystemTime,
    ) -> Result<Self> {
        // The path of a cache entry, which `key` includes, already identifies its contents.
        dependencies.retain_paths(|path| !cache.contains(path));
        dependencies.is_incomplete |= dependencies.is_changed_since(start_time);
        if !dependencies.is_incomplete {
            cache.write_record(key, &dependencies)?;
        }
        let entry = cache.publish(&BuildOutputKey::new(key, &dependencies), staging_directory)?;
        Ok(Self { entry, dependencies })
    }
}
