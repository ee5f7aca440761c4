//! Matches paths against the glob patterns in a problem's configuration.

use std::path::Path;

/// A glob in which `*` does not match a path separator. An invalid pattern matches nothing.
pub struct Glob(Option<globset::GlobMatcher>);

impl Glob {
    pub fn new(pattern: &str) -> Self {
        let glob = globset::GlobBuilder::new(pattern).literal_separator(true).build();
        Self(glob.ok().map(|glob| glob.compile_matcher()))
    }

    pub fn matches(&self, path: impl AsRef<Path>) -> bool {
        self.0.as_ref().is_some_and(|glob| glob.is_match(path))
    }

    /// Whether the glob matches `path` or one of its ancestors.
    pub fn matches_path_or_ancestor(&self, path: &str) -> bool {
        Path::new(path).ancestors().any(|ancestor| self.matches(ancestor))
    }
}
