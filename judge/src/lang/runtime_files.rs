//! Finds the user files that a script may read at run time.
//!
//! The search is a heuristic over the names in the script, and prefers false positives. The result
//! is used to detect changes to those files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::python::imports;
use crate::config::Syntax;
use crate::util::MIB;
use crate::util::text::clean;

const MAX_FILES: usize = 2000;

/// Returns the files that `script` imports, transitively.
pub fn find_imported_files(script: &Path, syntax: Syntax) -> Vec<PathBuf> {
    let script = script.canonicalize().unwrap_or_else(|_| script.to_owned());
    let mut files = BTreeSet::from([script.clone()]);
    let mut pending = vec![script.clone()];
    let mut directories = None;
    while let Some(file) = pending.pop().filter(|_| files.len() < MAX_FILES) {
        let text = clean::read_prefix(&file, MIB).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        let candidates = match syntax {
            Syntax::Python => find_python_modules(
                &text,
                &file,
                directories.get_or_insert_with(|| imports::list_module_directories(&script, &text)),
            ),
            _ => find_referenced_paths(&text, &file),
        };
        let existing = candidates
            .into_iter()
            .flat_map(|path| path.canonicalize())
            .filter(|path| path.is_file());
        let new_files: Vec<_> = existing.filter(|path| files.insert(path.clone())).collect();
        pending.extend(new_files.into_iter().filter(|path| path.extension() == script.extension()));
    }
    if syntax == Syntax::JavaScript {
        // These decide how Node reads the script, and where it finds packages.
        let package_files = script.ancestors().skip(1).flat_map(|directory| {
            ["package.json", "node_modules"].map(|name| directory.join(name))
        });
        files.extend(package_files.filter(|path| path.exists()));
    }
    files.remove(&script);
    files.into_iter().collect()
}

/// Returns the files that the `import` statements in `text` may resolve to.
fn find_python_modules(text: &str, file: &Path, directories: &[PathBuf]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for import in imports::parse_imports(text) {
        let name = import.name.trim_start_matches('.');
        let base_directory =
            file.ancestors().nth(import.name.len() - name.len()).map(Path::to_owned);
        for mut path in if name == import.name { directories } else { base_directory.as_slice() }
            .iter()
            .cloned()
        {
            for component in name.split('.') {
                path.push(component);
                files.extend(imports::find_module_file(&path));
            }
        }
    }
    files
}

/// Returns the paths relative to `file` that a token in `text` names, with or without the
/// extension.
fn find_referenced_paths(text: &str, file: &Path) -> Vec<PathBuf> {
    let directory = file.parent().unwrap_or(file);
    let sibling_names: BTreeSet<_> = fs::read_dir(directory)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name())
        .collect();
    let tokens =
        text.split(|character: char| !character.is_alphanumeric() && !"_-./".contains(character));
    let tokens: BTreeSet<_> = tokens.map(|token| token.trim_start_matches('/')).collect();
    let extension = file.extension().unwrap_or_default();
    let list_candidates = |token: &str| {
        let path = Path::new(token);
        [
            path.to_owned(),
            path.with_added_extension(extension),
            path.join("index").with_extension(extension),
        ]
    };
    let is_relative_reference = |path: &PathBuf| {
        path.iter()
            .next()
            .is_some_and(|first| first == "." || first == ".." || sibling_names.contains(first))
    };
    tokens
        .into_iter()
        .flat_map(list_candidates)
        .filter(is_relative_reference)
        .map(|path| directory.join(path))
        .collect()
}
