//! Finds solutions and jury programs by file name.

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use crate::config::Config;
use crate::model::Source;
use crate::util::paths::{
    self, get_file_name, get_file_stem, has_extension, list_directory, list_directory_matching,
};
use crate::util::text::{compare_natural, format_path};

/// The file stems that identify jury programs.
const JURY_PROGRAM_NAMES: [&str; 8] =
    ["grader", "manager", "checker", "interactor", "validator", "generator", "brute", "visualizer"];
/// Conventional stems of the stress test programs in a solution's directory.
pub const GENERATOR_NAMES: [&str; 2] = ["generator", "gen"];
pub const BRUTE_NAMES: [&str; 3] = ["brute", "slow", "naive"];
/// Extensions of compiler output.
const BUILD_ARTIFACT_EXTENSIONS: [&str; 8] =
    ["o", "obj", "d", "exe", "out", "class", "pyc", "dsym"];
/// Extensions of files that may share a program's stem but are not programs.
const NON_PROGRAM_EXTENSIONS: [&str; 10] =
    ["h", "hpp", "md", "txt", "log", "pdf", "in", "ans", "yaml", "testcases"];
/// Sources with these extensions are still listed, so that reports show them as unsupported.
const UNSUPPORTED_LANGUAGE_EXTENSIONS: [&str; 12] =
    ["d", "hs", "lisp", "lua", "ml", "pas", "php", "pl", "rb", "scala", "swift", "ts"];

/// Returns the program files whose stem equals `stem`, ignoring case.
pub fn find_sources_by_stem(files: &[PathBuf], stem: &str) -> Vec<PathBuf> {
    let stem = stem.to_lowercase();
    let has_stem = |file: &Path| {
        file.file_stem().is_some_and(|file_stem| file_stem.to_string_lossy().to_lowercase() == stem)
    };
    let mut sources: Vec<_> =
        files.iter().filter(|file| has_stem(file) && is_program_file(file)).cloned().collect();
    // If a source exists, a file without an extension is its compiled executable.
    if sources.iter().any(|file| file.extension().is_some()) {
        sources.retain(|file| file.extension().is_some());
    }
    sources
}

pub fn has_jury_program_name(source: &Path) -> bool {
    let mut names = JURY_PROGRAM_NAMES.iter().chain(&GENERATOR_NAMES).chain(&BRUTE_NAMES);
    source.file_stem().is_some_and(|stem| names.any(|name| stem == *name))
}

/// Finds a sibling source of `solution` with one of `names`. A name that includes the solution's
/// stem, such as `a_gen`, takes precedence.
pub fn find_sibling_program(solution: &Path, names: &[&str], config: &Config) -> Option<PathBuf> {
    let mut siblings = list_directory(&solution.with_file_name(""));
    siblings.retain(|file| config.is_source(file) && file != solution);
    let stem = get_file_stem(solution);
    let qualified_names = names
        .iter()
        .flat_map(|name| {
            ["_", "-", "."].map(|separator| {
                [format!("{stem}{separator}{name}"), format!("{name}{separator}{stem}")]
            })
        })
        .flatten();
    qualified_names
        .chain(names.iter().map(ToString::to_string))
        .find_map(|name| find_sources_by_stem(&siblings, &name).into_iter().next())
}

pub fn is_program_file(path: &Path) -> bool {
    !is_build_artifact(path) && !has_extension(path, &NON_PROGRAM_EXTENSIONS) && !path.is_dir()
}

pub fn is_build_artifact(path: &Path) -> bool {
    has_extension(path, &BUILD_ARTIFACT_EXTENSIONS)
}

/// Returns the sources in `directory` with a conventional solution name, or else its only source.
pub fn find_conventional_solutions(
    directory: &Path,
    generators: &[&Source],
    config: &Config,
) -> Vec<PathBuf> {
    let mut sources = list_directory_matching(directory, |name| config.is_source(name.as_ref()));
    sources.retain(|file| {
        generators.iter().all(|generator| generator.path != *file)
            && !file
                .file_stem()
                .is_some_and(|stem| JURY_PROGRAM_NAMES.iter().any(|name| stem == *name))
    });
    let stems = ["solution", "main", "sol", &get_file_name(directory)];
    let matches = stems
        .iter()
        .map(|stem| find_sources_by_stem(&sources, stem))
        .find(|matches| !matches.is_empty());
    matches.unwrap_or(if sources.len() == 1 { sources } else { Vec::new() })
}

/// Lists the sources under `directory`, with limits on the depth and the entry count.
pub fn list_sources_recursively(
    directory: &Path,
    config: &Config,
) -> impl Iterator<Item = PathBuf> {
    let walker = WalkDir::new(directory).min_depth(1).max_depth(4).into_iter();
    let entries = walker.filter_entry(paths::is_user_entry).flatten().take(20_000);
    entries
        .map(walkdir::DirEntry::into_path)
        .filter(|path| config.is_source(path) && path.is_file())
}

/// Whether `path` is a source, including one in an unsupported language.
pub fn has_source_extension(path: &Path, config: &Config) -> bool {
    config.is_source(path) || has_extension(path, &UNSUPPORTED_LANGUAGE_EXTENSIONS)
}

/// Returns the sources under `directory`, including those in unsupported languages, and a
/// diagnostic for each subdirectory or zip file without a source.
pub fn find_solutions(directory: &Path, config: &Config) -> Result<(Vec<PathBuf>, Vec<String>)> {
    let mut diagnostics = Vec::new();
    let mut files = paths::list_files_recursively(directory, &[], &mut diagnostics)?;
    files.sort_by(|a, b| compare_natural(&a.relative_path, &b.relative_path));
    let sources: Vec<_> = files
        .into_iter()
        .map(|file| file.path)
        .filter(|path| has_source_extension(path, config))
        .collect();
    let is_container = |path: &PathBuf| path.is_dir() || has_extension(path, &["zip"]);
    let without_sources = list_directory(directory).into_iter().filter(|path| {
        is_container(path) && !sources.iter().any(|source| source.starts_with(path))
    });
    diagnostics.extend(
        without_sources.map(|path| format!("found no source file in {}", format_path(&path))),
    );
    Ok((sources, diagnostics))
}
