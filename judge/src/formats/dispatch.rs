//! Detects the format of a directory and dispatches to its loader.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::native::{single_directory, workspace_problem};
use super::sources::find_conventional_solutions;
use super::testers::find_sources_with_tests;
use super::{Workspace, cms, icpc, jutge, polygon, tps, unsupported};
use crate::config::Config;
use crate::config::problem_file::PROBLEM_FILE;
use crate::model::Problem;
use crate::util::paths::{check_readable, get_file_name, is_test_directory_name, is_user_entry};
use crate::util::text::format_path;

const CONTEST_DEPTH: usize = 3;
/// The number of ancestor directories that are searched for an enclosing package.
pub(super) const PACKAGE_DEPTH: usize = 4;
/// The maximum number of directories that `find_packages` visits.
const MAX_DIRECTORIES: usize = 5000;

struct PackageFormat {
    /// Must be cheap, because the argument may be a large tree such as a home directory.
    detect: fn(&Path) -> bool,
    load: fn(&Path, &Config) -> Result<Problem>,
    /// The subdirectories that tests come from. `None` for an unsupported system.
    test_directories: Option<&'static [&'static str]>,
}

/// In priority order: the first format whose `detect` returns true is used.
#[rustfmt::skip]
const PACKAGE_FORMATS: &[PackageFormat] = &[
    PackageFormat { detect: polygon::detect, load: polygon::load, test_directories: Some(&["tests", "pretests"]) },
    PackageFormat { detect: tps::detect, load: tps::load, test_directories: Some(&["tests", "gen", "subtasks"]) },
    PackageFormat { detect: cms::detect, load: cms::load, test_directories: Some(&["input", "output", "gen"]) },
    PackageFormat { detect: is_icpc_package, load: icpc::load, test_directories: Some(&["data", "generators"]) },
    PackageFormat { detect: workspace_problem::detect, load: workspace_problem::load, test_directories: Some(&[]) },
    PackageFormat { detect: jutge::detect, load: jutge::load, test_directories: Some(&[]) },
    PackageFormat { detect: unsupported::detect, load: unsupported::load, test_directories: None },
];

/// Hydro's export has a `problem.yaml` too.
fn is_icpc_package(directory: &Path) -> bool {
    icpc::detect(directory) && !unsupported::is_hydro_export(directory)
}

fn detect_format(directory: &Path) -> Option<&'static PackageFormat> {
    PACKAGE_FORMATS.iter().find(|format| (format.detect)(directory))
}

/// Loads `directory` in its detected format, or as a plain directory if none matches.
pub fn from_directory(directory: &Path, config: &Config) -> Result<Problem> {
    let directory = &directory
        .canonicalize()
        .with_context(|| format!("cannot open {}", format_path(directory)))?;
    check_readable(directory)?;
    match detect_format(directory) {
        Some(format) => {
            // A loader would treat the files in an unreadable directory as missing.
            for name in format.test_directories.unwrap_or_default() {
                check_readable(&directory.join(name))?;
            }
            (format.load)(directory, config)
        }
        None => {
            reject_part_of_package(directory, config)?;
            let names: Vec<_> = find_packages(directory)
                .iter()
                .map(|package| format_path(package.strip_prefix(directory).unwrap_or(package)))
                .collect();
            ensure!(
                names.is_empty(),
                "{} contains several problems, which only --plain or a problem.toml would merge; name one of its directories: {}",
                get_file_name(directory),
                names.join(", ")
            );
            single_directory::load_checked(directory, None, config)
        }
    }
}

/// Fails if `directory` contains tests of an enclosing package, whose checker and limits would be
/// lost if it were judged alone.
fn reject_part_of_package(directory: &Path, config: &Config) -> Result<()> {
    if directory.join(PROBLEM_FILE).exists() || single_directory::is_coci_task(directory) {
        return Ok(());
    }
    for package in directory.ancestors().skip(1).take(PACKAGE_DEPTH) {
        let test_directories = match detect_format(package) {
            Some(PackageFormat { test_directories: Some(names), .. }) => *names,
            Some(unsupported) => return (unsupported.load)(package, config).map(drop),
            None => &[],
        };
        if test_directories.iter().any(|name| directory.starts_with(package.join(name)))
            || package.join(PROBLEM_FILE).exists()
            || Workspace::find_by_problem_directory(package)
                .is_some_and(|(workspace, id)| workspace.defines_problem(&id))
        {
            bail!(
                "{} is part of the problem {}; pass that, with --group to select tests, or pass --plain to judge without its checker and limits",
                format_path(directory),
                format_path(package)
            );
        }
    }
    Ok(())
}

/// A supported format takes precedence: an ICPC package may contain DOMjudge's marker file.
pub(super) fn is_unsupported_package(directory: &Path) -> bool {
    unsupported::detect(directory)
        && detect_format(directory).is_some_and(|format| format.test_directories.is_none())
}

pub fn from_plain_directory(directory: &Path, config: &Config) -> Result<Problem> {
    single_directory::load(&directory.canonicalize()?, config)
}

/// Finds the problem packages up to `CONTEST_DEPTH` levels under `directory`.
pub fn find_packages(directory: &Path) -> Vec<PathBuf> {
    if is_problem_package(directory) {
        return Vec::new();
    }
    let walker = WalkDir::new(directory)
        .min_depth(1)
        .max_depth(CONTEST_DEPTH)
        .sort_by_file_name()
        .into_iter();
    let mut walker =
        walker.filter_entry(|entry| entry.file_type().is_dir() && is_user_entry(entry));
    let (mut packages, mut unreadable) = (Vec::new(), Vec::new());
    for _ in 0..MAX_DIRECTORIES {
        let Some(entry) = walker.next() else { break };
        let Ok(path) = entry.map(walkdir::DirEntry::into_path) else { continue };
        if check_readable(&path).is_err() {
            unreadable.push(path);
        } else if is_problem_package(&path) || single_directory::is_coci_task(&path) {
            packages.push(path);
            walker.skip_current_dir();
        }
    }
    // In a contest, an unreadable directory may be one more problem; loading it gives the error.
    if !packages.is_empty() {
        packages.append(&mut unreadable);
    }
    packages
}

/// Whether `directory` matches a package format or has a `problem.toml`. Test files alone do not
/// qualify.
pub fn is_problem_package(directory: &Path) -> bool {
    detect_format(directory).is_some() || directory.join(PROBLEM_FILE).exists()
}

/// Loads the problem whose directory contains `source`. Returns `None` if there is none, or if that
/// directory contains several problems.
pub fn load_enclosing_problem(source: &Path, config: &Config) -> Result<Option<Problem>> {
    let directories = source.ancestors().skip(1);
    if let Some(directory) =
        directories.clone().take(PACKAGE_DEPTH).find(|directory| is_problem_package(directory))
    {
        return from_directory(directory, config).map(Some);
    }
    let mut candidates =
        directories.take(if source.with_file_name("").ends_with("src") { 2 } else { 1 });
    // The source that `judge run DIRECTORY` would select gets tests from any subdirectory.
    let has_tests = |directory: &&Path| {
        single_directory::detect(directory)
            || (find_conventional_solutions(directory, &[], config)
                .iter()
                .any(|path| path == source)
                && single_directory::contains_tests(directory, |_| true)
                && find_packages(directory).is_empty())
    };
    let Some(directory) = candidates.find(has_tests) else { return Ok(None) };
    if !find_sources_with_tests(directory, 2, config)?.is_empty() {
        return Ok(None);
    }
    let problem = single_directory::load_checked(directory, Some(source), config)?;
    let mut subdirectories: Vec<_> = problem
        .tests
        .iter()
        .filter_map(|test| {
            test.input.get_file().strip_prefix(directory).ok()?.parent()?.iter().next()
        })
        .collect();
    subdirectories.dedup();
    let is_another_problem = |name: &&OsStr| {
        !find_conventional_solutions(&directory.join(name), &[], config).is_empty()
            && !name.to_string_lossy().starts_with("test")
            && !is_test_directory_name(&name.to_string_lossy())
    };
    Ok((!subdirectories.iter().any(is_another_problem)).then_some(problem))
}

pub fn is_problem_directory(directory: &Path) -> bool {
    is_problem_package(directory) || single_directory::detect(directory)
}
