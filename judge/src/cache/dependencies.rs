//! The files and environment variables that an artifact depends on, each with its state.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{FileFingerprint, Fingerprint};
use crate::util::MIB;
use crate::util::platform;

/// A larger file is identified by its `FileFingerprint`, as hashing it on every lookup is too slow.
const MAX_HASHED_SIZE: u64 = MIB;

/// How a path was accessed. The two differ only for a directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum AccessKind {
    /// Only the directory's existence matters.
    Inspect,
    /// The names in the directory matter too.
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum FileState {
    Missing,
    Directory,
    Listing(Fingerprint),
    Content {
        hash: Fingerprint,
        is_executable: bool,
    },
    Metadata(Option<FileFingerprint>),
    /// The hash of a symbolic link's target path and of the target's state.
    Link(Fingerprint),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dependencies {
    /// This includes the paths that were searched and do not exist.
    files: BTreeMap<OsString, (AccessKind, FileState)>,
    env: BTreeMap<String, Option<OsString>>,
    /// There may be dependencies that are not listed, so nothing may be reused.
    pub is_incomplete: bool,
}

impl Dependencies {
    pub fn add_file(&mut self, path: &Path) {
        self.add_access(path, AccessKind::Inspect);
    }

    /// Records the current state of `path`, unless an earlier one is recorded.
    pub fn add_access(&mut self, path: &Path, kind: AccessKind) {
        if self.files.get(path.as_os_str()).is_none_or(|(recorded, _)| *recorded < kind) {
            self.files.insert(path.into(), (kind, read_state(path, kind)));
        }
    }

    /// Adds a search candidate. If a parent is missing, records that instead, to cover all its
    /// children.
    pub fn add_candidate(&mut self, path: &Path) {
        let first_missing = path.ancestors().take_while(|ancestor| !ancestor.exists()).last();
        self.add_file(first_missing.unwrap_or(path));
    }

    pub fn add_env_var(&mut self, name: &str) {
        self.env.insert(name.to_owned(), std::env::var_os(name));
    }

    pub fn merge(&mut self, other: &Self) {
        for (path, entry) in &other.files {
            if self.files.get(path).is_none_or(|(kind, _)| *kind < entry.0) {
                self.files.insert(path.clone(), *entry);
            }
        }
        self.env.extend(other.env.clone());
        self.is_incomplete |= other.is_incomplete;
    }

    pub fn retain_paths(&mut self, predicate: impl Fn(&Path) -> bool) {
        self.files.retain(|path, _| predicate(path.as_ref()));
    }

    pub fn iter_paths(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(Path::new)
    }

    /// The same paths and variables, in their current state.
    pub fn refresh(&self) -> Self {
        let mut current = Self { is_incomplete: self.is_incomplete, ..Self::default() };
        for (path, (kind, _)) in &self.files {
            current.add_access(path.as_ref(), *kind);
        }
        for name in self.env.keys() {
            current.add_env_var(name);
        }
        current
    }

    pub fn is_up_to_date(&self) -> bool {
        self.refresh() == *self
    }

    /// Unlike `is_up_to_date`, this ignores the variables.
    pub fn has_changed_files(&self) -> bool {
        self.refresh().files != self.files
    }

    /// Whether a file was modified after `time`, so its recorded state may differ from what was
    /// read.
    pub fn is_changed_since(&self, time: SystemTime) -> bool {
        self.iter_paths().any(|path| {
            FileFingerprint::read(path)
                .is_some_and(|fingerprint| fingerprint.is_changed_since(time))
                && path.is_file()
        })
    }

    pub fn compute_fingerprint(&self) -> Fingerprint {
        if self.is_incomplete {
            Fingerprint::create_unique()
        } else {
            Fingerprint::from_value(self)
        }
    }
}

fn read_state(path: &Path, kind: AccessKind) -> FileState {
    // Hashing hundreds of system headers would cost more than running the tests.
    if is_system_path(path) {
        return FileState::Metadata(FileFingerprint::read(path));
    }
    let Ok(metadata) = path.symlink_metadata() else { return FileState::Missing };
    if metadata.is_symlink() {
        let target = fs::read_link(path).unwrap_or_default().into_os_string();
        let state = path.canonicalize().ok().map(|resolved| read_state(&resolved, kind));
        return FileState::Link(Fingerprint::from_value(&(target, state)));
    }
    if metadata.is_dir() {
        return match kind {
            AccessKind::Inspect => FileState::Directory,
            AccessKind::Open => FileState::Listing(hash_listing(path)),
        };
    }
    if metadata.is_file()
        && metadata.len() <= MAX_HASHED_SIZE
        && let Ok(content) = fs::read(path)
    {
        let is_executable = platform::is_executable(&metadata);
        return FileState::Content { hash: Fingerprint::from_bytes(&content), is_executable };
    }
    FileState::Metadata(FileFingerprint::read(path))
}

/// Excludes editors' swap and backup files, which are created and deleted during editing.
fn hash_listing(directory: &Path) -> Fingerprint {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.retain(|name| {
        !matches!(
            name.as_encoded_bytes(),
            [b'.', b'#', ..] | [b'#', .., b'#'] | [.., b'~'] | [b'.', .., b'.', b's', b'w', _]
        )
    });
    names.sort();
    Fingerprint::from_value(&names)
}

/// Whether only a package manager writes to `path`.
pub fn is_system_path(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    [&b"/usr/include"[..], b"/usr/lib", b"/lib/"].iter().any(|prefix| bytes.starts_with(prefix))
}

/// Whether `path` is on a pseudo file system, which no artifact is derived from.
pub fn is_virtual_path(path: &Path) -> bool {
    ["/proc", "/sys", "/dev"].iter().any(|root| path.starts_with(root))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_identified_by_its_content() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("a");
        fs::write(&path, "1").unwrap();
        let mut dependencies = Dependencies::default();
        dependencies.add_file(&path);
        fs::write(&path, "2").unwrap();
        assert!(!dependencies.is_up_to_date());
        fs::write(&path, "1").unwrap();
        assert!(dependencies.is_up_to_date());
    }

    #[test]
    fn a_new_file_invalidates_candidates_and_listings_but_not_inspections() {
        let directory = tempfile::tempdir().unwrap();
        let [mut candidate, mut listing, mut inspection] = <[Dependencies; 3]>::default();
        candidate.add_candidate(&directory.path().join("lib/a.h"));
        listing.add_access(directory.path(), AccessKind::Open);
        inspection.add_file(directory.path());
        fs::write(directory.path().join(".a.swp"), "").unwrap();
        assert!(listing.is_up_to_date());
        fs::create_dir(directory.path().join("lib")).unwrap();
        assert!(!candidate.is_up_to_date() && !listing.is_up_to_date());
        assert!(inspection.is_up_to_date());
    }

    #[test]
    fn a_new_dotfile_invalidates_a_listing() {
        let directory = tempfile::tempdir().unwrap();
        let mut dependencies = Dependencies::default();
        dependencies.add_access(directory.path(), AccessKind::Open);
        fs::write(directory.path().join(".limits"), "").unwrap();
        assert!(!dependencies.is_up_to_date());
    }

    #[test]
    fn a_link_is_identified_by_its_target() {
        let directory = tempfile::tempdir().unwrap();
        let link = directory.path().join("link");
        platform::symlink(".", &link).unwrap();
        let mut dependencies = Dependencies::default();
        dependencies.add_file(&link);
        assert!(dependencies.is_up_to_date());
        fs::remove_file(&link).unwrap();
        platform::symlink("..", &link).unwrap();
        assert!(!dependencies.is_up_to_date());
    }

    #[test]
    fn an_incomplete_list_never_has_the_same_fingerprint_twice() {
        let dependencies = Dependencies { is_incomplete: true, ..Dependencies::default() };
        assert_ne!(dependencies.compute_fingerprint(), dependencies.compute_fingerprint());
    }
}
