//! Traces the files that programs access at run time, so that cached results can be invalidated.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::{Arc, MutexGuard, PoisonError};

use anyhow::Result;

use super::event::Event;
use super::worker_pool::Engine;
use crate::build::Program;
use crate::cache::{AccessLog, Fingerprint, is_virtual_path};
use crate::process::Execution;

/// The access logs of the programs built while tracing was enabled, keyed by build fingerprint.
pub(super) type AccessLogs = HashMap<Fingerprint, Arc<AccessLog>>;

/// Per-run rules for mapping and filtering the accessed paths.
#[derive(Clone, Copy, Default)]
pub struct AccessContext<'a> {
    /// `(source_directory, working_directory)`: the entries of the first are symlinked into the
    /// second.
    pub linked_directory: Option<(&'a Path, &'a Path)>,
    /// Paths that are not recorded, because the result's cache key already covers them.
    pub test_files: &'a [&'a Path],
}

impl Engine {
    /// Runs `operation` with tracing enabled. Only programs built meanwhile have a reusable
    /// fingerprint.
    pub fn trace_accesses<T>(&self, operation: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.is_tracing() {
            return operation();
        }
        *self.lock_access_logs() = Some(AccessLogs::new());
        let result = operation();
        for log in self.lock_access_logs().take().unwrap_or_default().values() {
            self.emit_event(Event::DependenciesFound(log.get_dependencies()));
        }
        result
    }

    pub(super) fn is_tracing(&self) -> bool {
        self.lock_access_logs().is_some()
    }

    /// Saves the access logs. Call this before caching any output of a traced program.
    pub fn commit_dependencies(&self) -> Result<()> {
        self.cache.check_open_entries()?;
        for log in self.lock_access_logs().iter().flat_map(HashMap::values) {
            log.save(&self.cache)?;
        }
        Ok(())
    }

    pub(super) fn attach_access_log(&self, program: &mut Program) -> Result<()> {
        let build_fingerprint = program.compute_build_fingerprint();
        if let Some(logs) = self.lock_access_logs().as_mut() {
            let log = match logs.entry(build_fingerprint) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(Arc::new(AccessLog::open(&self.cache, build_fingerprint)?))
                }
            };
            program.access_log = Some(log.clone());
        }
        Ok(())
    }

    /// Call this after each run of `program`, before its working directory is emptied.
    pub(super) fn record_accesses(
        &self,
        program: &Program,
        execution: &Execution,
        context: AccessContext,
    ) {
        let Some(log) = &program.access_log else { return };
        let Some(accesses) = &execution.file_accesses else { return log.mark_incomplete() };
        for (path, &kind) in accesses {
            let mut path = PathBuf::from(path);
            if let Some((source_directory, working_directory)) = context.linked_directory
                && let Ok(relative_path) = path.strip_prefix(working_directory)
            {
                log.add_access(&source_directory.join(relative_path), kind);
            }
            if path.starts_with(self.get_scratch_directory()) {
                path = resolve_links(&path);
            }
            let is_ignored = path.starts_with(self.get_scratch_directory())
                || self.cache.contains(&path)
                || is_virtual_path(&path)
                || context.test_files.contains(&path.as_path());
            if !is_ignored {
                log.add_access(&path, kind);
            }
        }
    }

    fn lock_access_logs(&self) -> MutexGuard<'_, Option<AccessLogs>> {
        self.access_logs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Canonicalizes the longest prefix of `path` that exists.
fn resolve_links(path: &Path) -> PathBuf {
    for ancestor in path.ancestors() {
        if let (Ok(mut real_path), Ok(suffix)) =
            (ancestor.canonicalize(), path.strip_prefix(ancestor))
        {
            real_path.extend(suffix);
            return real_path;
        }
    }
    path.to_owned()
}
