//! The file in which a child run reports its programs' dependencies to the watcher.

use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::cache::Dependencies;

/// The environment variable that holds the report's path. It is set only in a child run.
pub(super) const PATH_VARIABLE: &str = "JUDGE_WATCH_REPORT";

static REPORTED_DEPENDENCIES: Mutex<Option<Dependencies>> = Mutex::new(None);

/// In a child run, this adds `dependencies` to the report.
pub fn report_dependencies(dependencies: &Dependencies) {
    let Some(path) = std::env::var_os(PATH_VARIABLE) else { return };
    let mut reported = REPORTED_DEPENDENCIES.lock().unwrap_or_else(PoisonError::into_inner);
    let reported = reported.get_or_insert_default();
    reported.merge(dependencies);
    if let Ok(bytes) = postcard::to_vec(reported) {
        // If the write fails, the watcher still monitors the files that the problem references.
        let _ = crate::atomic_write::replace(path.as_ref(), &bytes);
    }
}

pub fn read_report(path: &Path) -> Dependencies {
    postcard::from_bytes(&fs::read(path).unwrap_or_default()).unwrap_or_default()
}
