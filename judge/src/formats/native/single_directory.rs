//! Loads a plain directory of tests, with an optional `problem.toml`, jury programs and solution.

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::reader::{self, ProblemDirectories};
use super::unread_files;
use crate::config::Config;
use crate::config::problem_file::PROBLEM_FILE;
use crate::formats::archive_naming::parse_archive_test_name;
use crate::formats::pairing::{FileClassifier, Role, is_test_like_name};
use crate::formats::sources::find_conventional_solutions;
use crate::model::Problem;
use crate::util::paths::{
    ScannedFile, check_readable, escape_name, get_file_name, is_test_directory_name, is_user_entry,
    list_directory, list_directory_matching,
};
use crate::util::test_file::strip_gzip_extension;

/// The probe for tests may start in a home directory, so it stops at these limits.
const PROBE_DEPTH: usize = 3;
const MAX_PROBED_ENTRIES: usize = 5000;

pub fn detect(directory: &Path) -> bool {
    let is_problem_marker = |path: &PathBuf| {
        let name = get_file_name(path);
        if path.is_dir() {
            let has_test_file =
                || list_directory(path).iter().any(|file| is_test_like_name(&get_file_name(file)));
            ["in", "input"].contains(&&*name)
                || (["test", "tests", "testdata"].contains(&&*name) && has_test_file())
        } else {
            name == PROBLEM_FILE
                || parse_archive_test_name(&name).is_some()
                || [".in", ".inp", "in1.txt"].iter().any(|suffix| name.ends_with(suffix))
        }
    };
    list_directory(directory).iter().any(is_problem_marker)
        || contains_tests(directory, is_test_directory_name)
}

/// Whether there are inputs and answers, under any naming, in `directory` and in the subdirectories
/// whose names `is_searched` accepts. An unreadable test directory counts, so that it is reported.
pub fn contains_tests(directory: &Path, is_searched: fn(&str) -> bool) -> bool {
    let walker = WalkDir::new(directory).follow_links(true).min_depth(1).max_depth(PROBE_DEPTH);
    let walker = walker.into_iter().filter_entry(|entry| {
        let is_subdirectory = entry.depth() == 1 && entry.file_type().is_dir();
        (!is_subdirectory || is_searched(&get_file_name(entry.path()))) && is_user_entry(entry)
    });
    let mut files = Vec::new();
    for entry in walker.take(MAX_PROBED_ENTRIES).flatten() {
        let path = entry.path();
        if !entry.file_type().is_dir() {
            let relative_path =
                escape_name(path.strip_prefix(directory).unwrap_or(path).as_os_str());
            let relative_path = strip_gzip_extension(&relative_path).to_owned();
            files.push(ScannedFile {
                relative_path,
                ..ScannedFile::from_pending_path(path.to_owned())
            });
        } else if is_test_directory_name(&get_file_name(path)) && check_readable(path).is_err() {
            return true;
        }
    }
    let classifier = FileClassifier::new(&files);
    let roles: Vec<_> = files.iter().map(|file| classifier.classify_file(file).0).collect();
    roles.iter().any(|role| matches!(role, Role::Input))
        && roles.iter().any(|role| matches!(role, Role::Answer))
}

/// Whether `directory` contains tests like `task.in.1a`, where `task` is the directory's name.
pub fn is_coci_task(directory: &Path) -> bool {
    let prefix = format!("{}.in.", get_file_name(directory));
    !list_directory_matching(directory, |name| {
        name.starts_with(&prefix) && parse_archive_test_name(name).is_some()
    })
    .is_empty()
}

/// Like `load`, but without a `problem.toml` an unread checker or configuration prevents judging.
pub fn load_checked(directory: &Path, solution: Option<&Path>, config: &Config) -> Result<Problem> {
    let mut problem = load(directory, config)?;
    if !directory.join(PROBLEM_FILE).exists() {
        unread_files::mark_unsupported_if_present(&mut problem, &[directory], solution, config);
    }
    Ok(problem)
}

pub fn load(directory: &Path, config: &Config) -> Result<Problem> {
    let directories = ProblemDirectories {
        programs: directory,
        tests: directory,
        built_in_tests: None,
        denied_paths: vec![],
    };
    let find_solutions = |problem: &Problem| {
        find_conventional_solutions(directory, &problem.list_planned_generators(), config)
    };
    reader::load(&get_file_name(directory), directories, find_solutions, config)
}
