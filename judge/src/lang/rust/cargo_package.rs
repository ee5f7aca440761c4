//! Finds the Cargo package that contains a Rust source, and the dependencies the source references.
//!
//! The manifest is parsed without Cargo. That is fast for a source that uses no crate, and supports
//! packages that are inside a workspace directory without being members, which Cargo rejects.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use toml::{Table, Value};

use super::modules;
use crate::config::TomlFile;
use crate::lang::lexer::{self, Dialect};
use crate::lang::source_files::SourceFiles;

pub const MANIFEST: &str = "Cargo.toml";

pub struct Package {
    pub directory: PathBuf,
    pub edition: String,
    /// The `[dependencies]` entries, with absolute paths and workspace inheritance resolved.
    pub dependencies: Table,
    pub patches: Table,
    /// The name and the root file of the package's own library.
    pub library: Option<(String, PathBuf)>,
    pub lock_file: Option<PathBuf>,
}

impl Package {
    /// The nearest package, from the source's directory upward.
    pub fn find_enclosing(source: &Path) -> Result<Option<Self>> {
        let mut manifests = Vec::new();
        for directory in source.ancestors().skip(1) {
            if let Some(file) = TomlFile::read(&directory.join(MANIFEST))? {
                manifests.push((directory, file.parse::<Table>()?));
            }
        }
        let Some((directory, manifest)) =
            manifests.first().filter(|(_, manifest)| manifest.contains_key("package"))
        else {
            return Ok(None);
        };
        let (root, root_manifest) = manifests
            .iter()
            .find(|(_, manifest)| manifest.contains_key("workspace"))
            .unwrap_or(&manifests[0]);
        let get_string = |manifest: &Table, keys: &[&str]| {
            get_nested_value(manifest, keys)?.as_str().map(str::to_owned)
        };
        let edition = match get_nested_value(manifest, &["package", "edition"]) {
            Some(Value::Table(_)) => {
                get_string(root_manifest, &["workspace", "package", "edition"])
            }
            _ => get_string(manifest, &["package", "edition"]),
        };

        // Examples and tests, which some testers use for solutions, get the dev-dependencies too.
        let targets = manifest.get("target").and_then(Value::as_table).into_iter().flatten();
        let unix_dependencies = targets
            .filter(|(target, _)| !target.contains("windows") || target.contains("not("))
            .filter_map(|(_, keys)| keys.get("dependencies"));
        let dependency_tables = ["dev-dependencies", "dependencies"]
            .iter()
            .filter_map(|key| manifest.get(*key))
            .chain(unix_dependencies);
        let resolve_dependency = |(name, declaration): (&String, &Value)| {
            let inherited = declaration
                .get("workspace")
                .and(get_nested_value(root_manifest, &["workspace", "dependencies", name]));
            let mut entry = inherited.map_or_else(
                || normalize_dependency(declaration, directory),
                |workspace_entry| normalize_dependency(workspace_entry, root),
            );
            let extra_features = declaration
                .get("features")
                .and_then(Value::as_array)
                .filter(|_| inherited.is_some());
            if let (Some(extra_features), Value::Array(features)) =
                (extra_features, entry.entry("features").or_insert(Value::Array(Vec::new())))
            {
                features.extend(extra_features.iter().cloned());
            }
            entry.remove("optional");
            (name.clone(), Value::Table(entry))
        };
        let patches = get_nested_value(root_manifest, &["patch", "crates-io"])
            .and_then(Value::as_table)
            .into_iter()
            .flatten();
        let library_root =
            directory.join(get_string(manifest, &["lib", "path"]).unwrap_or("src/lib.rs".into()));
        Ok(Some(Self {
            directory: directory.to_path_buf(),
            edition: edition.unwrap_or("2015".into()),
            dependencies: dependency_tables
                .filter_map(Value::as_table)
                .flatten()
                .map(resolve_dependency)
                .collect(),
            patches: patches
                .map(|(name, entry)| (name.clone(), normalize_dependency(entry, root).into()))
                .collect(),
            library: get_library_name(manifest)
                .filter(|_| library_root.is_file() && library_root != source)
                .map(|name| (name, library_root)),
            lock_file: [directory, root]
                .map(|directory| directory.join("Cargo.lock"))
                .into_iter()
                .find(|file| file.is_file()),
        }))
    }
}

/// Returns the entries of `dependencies` whose crate name is in `names`.
pub fn filter_referenced_dependencies(dependencies: &Table, names: &BTreeSet<String>) -> Table {
    let is_referenced = |(key, entry): &(&String, &Value)| {
        // A library name may differ from its package name, most often by an `-rs` suffix.
        let read_library_name = || {
            let manifest =
                TomlFile::read(&Path::new(entry.get("path")?.as_str()?).join(MANIFEST)).ok()??;
            get_library_name(&manifest.parse().ok()?)
        };
        let key = key.replace('-', "_");
        [&*key, key.trim_end_matches("_rs"), key.trim_start_matches("rust_")]
            .iter()
            .any(|name| names.contains(*name))
            || read_library_name().is_some_and(|name| names.contains(&name))
    };
    dependencies
        .iter()
        .filter(is_referenced)
        .map(|(key, entry)| (key.clone(), entry.clone()))
        .collect()
}

/// Returns the first segment of each path in the crate at `root`, as only those can name other
/// crates. Adds the crate's files to `files`.
pub fn collect_path_roots(root: &Path, files: &mut SourceFiles) -> BTreeSet<String> {
    let text = files.read(root, 0).unwrap_or_default();
    let text = modules::inline_crate(root, &text, files).unwrap_or(text);
    let tokens = lexer::tokenize(&text, Dialect::Rust);
    let (mut path_roots, mut local_modules) = (BTreeSet::new(), BTreeSet::new());
    let mut is_in_use_group = false;
    for (index, token) in tokens.iter().enumerate() {
        let get_previous_text = |distance: usize| {
            index.checked_sub(distance).map_or(&b""[..], |index| tokens[index].text)
        };
        let has_next_segment = lexer::starts_with(&tokens[index + 1..], &[":", ":"]);
        let is_path_continuation = get_previous_text(1) == b":"
            && get_previous_text(2) == b":"
            && tokens[index.saturating_sub(3)].span.end == tokens[index - 2].span.start;
        is_in_use_group = !token.has_text(";")
            && (is_in_use_group || (token.has_text("{") && is_path_continuation));
        let get_name = || String::from_utf8_lossy(token.text).into_owned();
        match get_previous_text(1) {
            b"mod" => _ = local_modules.insert(get_name()),
            b"use" | b"crate" => _ = path_roots.insert(get_name()),
            _ if has_next_segment && !is_path_continuation && !is_in_use_group => {
                _ = path_roots.insert(get_name())
            }
            _ => {}
        }
    }
    &path_roots - &local_modules
}

fn get_library_name(manifest: &Table) -> Option<String> {
    Some(
        get_nested_value(manifest, &["lib", "name"])
            .or(get_nested_value(manifest, &["package", "name"]))?
            .as_str()?
            .replace('-', "_"),
    )
}

/// The value at the end of a path of keys.
pub fn get_nested_value<'a>(table: &'a Table, keys: &[&str]) -> Option<&'a Value> {
    keys[1..].iter().try_fold(table.get(keys[0])?, |value, key| value.get(key))
}

/// A dependency as a table, even if it was written as a bare version.
fn normalize_dependency(entry: &Value, directory: &Path) -> Table {
    let mut table = entry
        .as_table()
        .cloned()
        .unwrap_or_else(|| Table::from_iter([("version".to_owned(), entry.clone())]));
    if let Some(Value::String(path)) = table.get_mut("path") {
        let joined = directory.join(&*path);
        *path = joined.canonicalize().unwrap_or(joined).to_string_lossy().into_owned();
    }
    table
}
