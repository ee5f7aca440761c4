//! The policy that determines which files a program may read.
//!
//! A policy allows or denies canonical paths, and the rule for a file's nearest ancestor applies.
//! The kernel accepts only an allowlist, so a deny rule is expanded into the siblings of the denied
//! path and of each of its ancestors.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub struct ReadPolicy {
    /// Shared by all solutions of a problem, because expanding the rules is slow.
    shared_rules: Arc<Rules>,
    /// Additional readable paths for one program.
    exceptions: Vec<PathBuf>,
    /// A denied directory cannot be listed, and a denied file has no visible metadata.
    pub hides_names: bool,
}

struct Rules {
    allowed_by_path: HashMap<PathBuf, bool>,
    readable_paths: OnceLock<Vec<PathBuf>>,
}

impl ReadPolicy {
    /// The directories that contain system programs, libraries and configuration.
    pub const SYSTEM_DIRECTORIES: [&str; 13] = [
        "/usr", "/lib", "/lib32", "/lib64", "/bin", "/sbin", "/etc", "/opt", "/proc", "/sys",
        "/nix", "/snap", "/gnu",
    ];

    pub fn allow_all() -> Self {
        Self::new([PathBuf::from("/")], [])
    }

    /// Paths that no rule covers are denied. A path in both lists is denied.
    pub fn new(
        allowed_paths: impl IntoIterator<Item = PathBuf>,
        denied_paths: impl IntoIterator<Item = PathBuf>,
    ) -> Self {
        let mut allowed_by_path: HashMap<_, _> =
            allowed_paths.into_iter().map(|path| (path, true)).collect();
        allowed_by_path.extend(denied_paths.into_iter().map(|path| (path, false)));
        Self {
            shared_rules: Arc::new(Rules { allowed_by_path, readable_paths: OnceLock::new() }),
            exceptions: vec![],
            hides_names: false,
        }
    }

    /// Allows `path` recursively. Each rule slows down program startup, so one is added only if
    /// `path` is currently denied.
    pub fn with_allowed_path(mut self, path: &Path) -> Self {
        self.exceptions.extend(
            path.canonicalize().ok().filter(|canonical_path| !self.is_allowed(canonical_path)),
        );
        self
    }

    /// Returns this policy with `denied_paths` and everything outside `allowed_paths` also denied.
    pub fn restrict_paths(
        &self,
        allowed_paths: impl Iterator<Item = PathBuf>,
        denied_paths: impl Iterator<Item = PathBuf>,
    ) -> Self {
        let inherited_denied_paths = self
            .shared_rules
            .allowed_by_path
            .iter()
            .filter(|(_, is_allowed)| !**is_allowed)
            .map(|(path, _)| path.clone());
        Self::new(
            allowed_paths.filter(|path| self.is_allowed(path)),
            inherited_denied_paths.chain(denied_paths),
        )
    }

    pub fn is_allowed(&self, canonical_path: &Path) -> bool {
        self.exceptions.iter().any(|exception| canonical_path.starts_with(exception))
            || self.shared_rules.is_allowed(canonical_path)
    }

    /// Whether a deny rule names `canonical_path` itself rather than an ancestor.
    pub fn is_explicitly_denied(&self, canonical_path: &Path) -> bool {
        self.shared_rules.allowed_by_path.get(canonical_path) == Some(&false)
    }

    /// Whether `directory` is denied, and a deny rule names it, an ancestor or a descendant.
    pub fn has_overlapping_deny_rule(&self, directory: &Path) -> bool {
        !self.is_allowed(directory)
            && self.shared_rules.allowed_by_path.iter().any(|(path, is_allowed)| {
                !is_allowed && (path.starts_with(directory) || directory.starts_with(path))
            })
    }

    /// The files and the whole directories that the policy allows.
    pub(super) fn list_readable_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.shared_rules
            .readable_paths
            .get_or_init(|| self.shared_rules.compute_readable_paths())
            .iter()
            .chain(&self.exceptions)
    }
}

impl Rules {
    fn is_allowed(&self, path: &Path) -> bool {
        path.ancestors().find_map(|ancestor| self.allowed_by_path.get(ancestor)) == Some(&true)
    }

    fn compute_readable_paths(&self) -> Vec<PathBuf> {
        let filter_rules = |expected: bool| {
            self.allowed_by_path.iter().filter(move |(_, is_allowed)| **is_allowed == expected)
        };
        let mut partially_denied = HashSet::new();
        for (denied_path, _) in filter_rules(false) {
            for ancestor in denied_path.ancestors().skip(1) {
                if !partially_denied.insert(ancestor) {
                    break;
                }
            }
        }
        let mut readable_paths: Vec<_> = filter_rules(true).map(|(path, _)| path.clone()).collect();
        readable_paths.retain(|path| !path.parent().is_some_and(|parent| self.is_allowed(parent)));
        for directory in partially_denied.iter().filter(|directory| self.is_allowed(directory)) {
            let entries = fs::read_dir(directory).into_iter().flatten().flatten();
            // The kernel checks a symlink's target, and `.git` contains old answers.
            let candidates = entries.filter(|entry| {
                entry.file_type().is_ok_and(|file_type| !file_type.is_symlink())
                    && entry.file_name() != ".git"
            });
            readable_paths
                .extend(candidates.map(|entry| entry.path()).filter(|path| self.is_allowed(path)));
        }
        readable_paths.retain(|path| !partially_denied.contains(path.as_path()));
        readable_paths
    }
}
