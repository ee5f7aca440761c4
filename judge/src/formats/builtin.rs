//! The three problems that are embedded in the binary.

use std::path::{Path, PathBuf};

use anyhow::Result;
use include_dir::{Dir, DirEntry, include_dir};

use crate::cache::{Cache, CacheEntry, FileMode};

static EMBEDDED_DIRECTORIES: [(&str, Dir); 3] = [
    ("problems", include_dir!("$CARGO_MANIFEST_DIR/problems")),
    ("solutions", include_dir!("$CARGO_MANIFEST_DIR/solutions")),
    ("testdata", include_dir!("$CARGO_MANIFEST_DIR/testdata")),
];

pub fn list_ids() -> Vec<String> {
    EMBEDDED_DIRECTORIES[0]
        .1
        .dirs()
        .map(|directory| directory.path().to_string_lossy().into_owned())
        .collect()
}

/// Finds the id of the built-in problem `name`, ignoring case.
pub fn find_id(name: &str) -> Option<String> {
    list_ids().into_iter().find(|id| id.eq_ignore_ascii_case(name))
}

/// Returns the workspace-relative path and the content of each embedded file.
pub fn list_files() -> Vec<(PathBuf, &'static [u8])> {
    let mut pending: Vec<_> = EMBEDDED_DIRECTORIES
        .iter()
        .map(|(top_level_name, directory)| (*top_level_name, directory))
        .collect();
    let mut files = Vec::new();
    while let Some((top_level_name, directory)) = pending.pop() {
        for entry in directory.entries() {
            match entry {
                DirEntry::Dir(subdirectory) => pending.push((top_level_name, subdirectory)),
                DirEntry::File(file) => {
                    files.push((Path::new(top_level_name).join(file.path()), file.contents()))
                }
            }
        }
    }
    files
}

/// Extracts the built-in problems into a workspace in `cache`.
pub fn unpack(cache: &Cache) -> Result<CacheEntry> {
    cache.store_files(&list_files(), FileMode::Regular)
}
