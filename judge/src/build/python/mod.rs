//! The hook that customizes Python's startup. The interpreter still loads and runs the script, so
//! errors, tracebacks and exit codes are unchanged.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::cache::{Cache, CacheEntry, FileMode};

const FILES: [(&str, &str); 2] = [
    ("sitecustomize.py", include_str!("sitecustomize.py")),
    ("judge_fork_server.py", include_str!("judge_fork_server.py")),
];

#[derive(Clone, Copy)]
pub enum HookMode {
    /// Parses the script, and exits before running it.
    Check,
    /// Prevents the script's siblings from shadowing the standard library.
    Solution,
    /// Serves a `WarmInterpreter`.
    Server,
}

pub struct StartupHook {
    pub entry: CacheEntry,
}

impl StartupHook {
    pub fn write_to_cache(cache: &Cache) -> Result<Self> {
        let entry = cache.store_files(&FILES, FileMode::Regular)?;
        ensure!(
            std::env::join_paths([&entry.path]).is_ok(),
            "the cache directory's path contains `:`, so it cannot be in PYTHONPATH; set XDG_CACHE_HOME to another directory"
        );
        Ok(Self { entry })
    }

    /// The changes to the environment that enable the hook for `source`.
    pub fn get_env(&self, mode: HookMode, source: &Path) -> [(OsString, Option<OsString>); 2] {
        let mode = match mode {
            HookMode::Check => "check",
            HookMode::Solution => "solution",
            HookMode::Server => "server",
        };
        let mut search_path = vec![self.entry.path.clone().into_os_string()];
        search_path.extend(std::env::var_os("PYTHONPATH").filter(|path| !path.is_empty()));
        let separator = OsStr::new(":");
        [
            ("PYTHONPATH".into(), Some(search_path.join(separator))),
            ("JUDGE_PYTHON".into(), Some([mode.as_ref(), source.as_os_str()].join(separator))),
        ]
    }
}
