//! The files in which `javac` may look for the classes that a source names.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::syntax::{get_package, parse_qualified_names};
use crate::cache::Dependencies;
use crate::lang::lexer::{self, Dialect};

/// Returns the root of the package hierarchy, or the directory of `source` if its path does not
/// match its package.
pub fn find_source_root(source: &Path, text: &[u8]) -> PathBuf {
    let directory = source.parent().unwrap_or(source);
    let package: PathBuf = get_package(&lexer::tokenize(text, Dialect::C)).into_iter().collect();
    let mut root = directory.to_owned();
    if directory.ends_with(&package) {
        for _ in &package {
            root.pop();
        }
    }
    root
}

/// Adds every file under `root` that a name in `source` could refer to, transitively.
pub fn add_class_candidates(dependencies: &mut Dependencies, source: &Path, root: &Path) {
    let mut pending = vec![source.to_owned()];
    let mut visited = BTreeSet::new();
    while let Some(file) = pending.pop() {
        let text = fs::read(&file).unwrap_or_default();
        let tokens = lexer::tokenize(&text, Dialect::C);
        let names = parse_qualified_names(&tokens);
        let mut packages = vec![root.join(get_package(&tokens).iter().collect::<PathBuf>())];
        for name in names.iter().filter(|name| name.is_wildcard) {
            packages.push(root.join(name.parts.iter().collect::<PathBuf>()));
        }
        for name in &names {
            let mut stems: Vec<_> =
                packages.iter().map(|package| package.join(name.parts[0])).collect();
            // Each longer prefix may be a package and a class, if the first part is a directory.
            stems.extend(
                (2..=name.parts.len()).map(|length| root.join(name.parts[..length].join("/"))),
            );
            for candidate in stems.into_iter().map(|stem| stem.with_added_extension("java")) {
                if visited.insert(candidate.clone()) {
                    dependencies.add_candidate(&candidate);
                    if candidate.is_file() {
                        pending.push(candidate);
                    }
                }
            }
        }
    }
}
