//! The files that a program has accessed at run time, over all commands that traced it.
//!
//! Those files are known only after a run, so a key cannot list them. It contains the log's random
//! `generation` instead, which is replaced as soon as one of them changes.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{AccessKind, Cache, CacheKey, Dependencies, Fingerprint};

pub struct AccessLog {
    key: AccessLogKey,
    generation: Fingerprint,
    open_time: SystemTime,
    dependencies: Mutex<Dependencies>,
}

#[derive(Serialize)]
struct AccessLogKey {
    build: Fingerprint,
}

impl CacheKey for AccessLogKey {
    const KIND: &'static str = "access log";
}

#[derive(Serialize, Deserialize)]
struct StoredLog {
    generation: Fingerprint,
    dependencies: Dependencies,
}

impl AccessLog {
    /// The log of the program whose build has the fingerprint `build`.
    pub fn open(cache: &Cache, build: Fingerprint) -> Result<Self> {
        let key = AccessLogKey { build };
        let open_time = SystemTime::now();
        let stored = match cache.read_record::<_, StoredLog>(&key) {
            Some(stored) if stored.dependencies.is_up_to_date() => stored,
            _ => {
                let generation = Fingerprint::create_unique();
                let empty = StoredLog { generation, dependencies: Dependencies::default() };
                let _lock = cache.lock(&key)?;
                cache.write_record(&key, &empty)?;
                empty
            }
        };
        let StoredLog { generation, dependencies } = stored;
        Ok(Self { key, generation, open_time, dependencies: Mutex::new(dependencies) })
    }

    pub fn generation(&self) -> Fingerprint {
        self.generation
    }

    pub fn add_access(&self, path: &Path, kind: AccessKind) {
        self.lock_dependencies().add_access(path, kind);
    }

    /// Call this for a run whose accesses are not known.
    pub fn mark_incomplete(&self) {
        self.lock_dependencies().is_incomplete = true;
    }

    pub fn get_dependencies(&self) -> Dependencies {
        self.lock_dependencies().clone()
    }

    /// Call this before storing anything under a key that includes `generation`.
    pub fn save(&self, cache: &Cache) -> Result<()> {
        let _lock = cache.lock(&self.key)?;
        // Do not restore a replaced or evicted generation, because its dependency list is lost.
        let stored = cache.read_record::<_, StoredLog>(&self.key);
        let Some(stored) = stored.filter(|stored| stored.generation == self.generation) else {
            return Ok(());
        };
        let mut dependencies = self.get_dependencies();
        if dependencies.is_incomplete || dependencies.is_changed_since(self.open_time) {
            return cache.remove_record(&self.key);
        }
        dependencies.merge(&stored.dependencies);
        if dependencies == stored.dependencies {
            return Ok(());
        }
        cache.write_record(&self.key, &StoredLog { generation: self.generation, dependencies })
    }

    fn lock_dependencies(&self) -> MutexGuard<'_, Dependencies> {
        self.dependencies.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
