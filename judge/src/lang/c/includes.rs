//! The header dependencies of a C or C++ source, including every path that the compiler probes.

use std::collections::{BTreeSet, HashSet};
use std::fs;

use std::path::{Path, PathBuf};

use super::include_parser::{HeaderReference, parse_header_references};
use crate::cache::{AccessKind, Dependencies, FileFingerprint, is_system_path};
use crate::lang::search_paths;

/// The default include directories of GCC and Clang.
const SYSTEM_INCLUDE_DIRECTORIES: [&str; 2] = ["/usr/local/include", "/usr/include"];

/// Extends `dependencies`, which holds the sources and any headers that the compiler has listed. A
/// compiler lists only the headers that it found, and of several sources only the last one's.
pub fn add_header_candidates(
    dependencies: &mut Dependencies,
    flags: &[String],
    source_count: usize,
) {
    let include_directories = search_paths::list_include_directories(flags);
    let (system_headers, user_files): (Vec<PathBuf>, Vec<PathBuf>) =
        dependencies.iter_paths().map(Path::to_owned).partition(|path| is_system_path(path));
    let mut pending = user_files.clone();
    let mut scanned = HashSet::new();
    while let Some(file) = pending.pop() {
        if !file.is_file() || !scanned.insert(FileFingerprint::read(&file)) {
            continue;
        }
        let text = fs::read(&file).unwrap_or_default();
        // Files that the assembler reads are missing from the dependency file.
        dependencies.is_incomplete |= memchr::memmem::find(&text, b".incbin").is_some();
        let mut names = BTreeSet::new();
        for reference in parse_header_references(&text) {
            match reference {
                HeaderReference::Literal(header) => _ = names.insert(PathBuf::from(header.name)),
                HeaderReference::Computed { is_existence_test } => {
                    dependencies.is_incomplete |= is_existence_test || source_count > 1;
                    names.extend(user_files.iter().flat_map(|path| list_possible_names(path)));
                }
            }
        }
        let mut directories = include_directories.clone();
        directories.push(file.with_file_name(""));
        // A new file in a subdirectory does not change the fingerprint of a system directory.
        directories.extend(SYSTEM_INCLUDE_DIRECTORIES.map(PathBuf::from));
        for name in &names {
            for candidate in directories.iter().map(|directory| directory.join(name)) {
                dependencies.add_candidate(&candidate);
                if !is_system_path(&candidate) {
                    pending.push(candidate);
                }
            }
        }
    }
    // A new user file could shadow a header that only system headers include.
    let system_names: BTreeSet<_> =
        system_headers.iter().flat_map(|path| list_possible_names(path)).collect();
    for directory in &include_directories {
        for name in &system_names {
            dependencies.add_candidate(&directory.join(name));
        }
    }
    for directory in SYSTEM_INCLUDE_DIRECTORIES {
        dependencies.add_access(directory.as_ref(), AccessKind::Open);
    }
}

/// A header is included by some suffix of its path, such as `bits/stdc++.h`.
fn list_possible_names(path: &Path) -> Vec<PathBuf> {
    let components: Vec<_> = path.iter().skip(1).collect();
    let lengths = 1..=components.len().min(3);
    lengths.map(|length| components[components.len() - length..].iter().collect()).collect()
}
