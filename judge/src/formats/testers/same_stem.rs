//! Tests that are named after their source, as CP Editor's `STEM_1.in` and `STEM_1.ans` are.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::listings::{LabeledFile, ListingCache, pair_labeled_files};
use super::tester_data::TesterData;
use crate::config::Config;
use crate::config::problem_file::PROBLEM_FILE;
use crate::formats::pairing::TestFiles;
use crate::formats::sources::has_jury_program_name;
use crate::util::paths::{
    get_file_name, get_file_stem, is_ignored_file, list_files_recursively, path_exists,
};
use crate::util::test_file::strip_gzip_extension;

const TEST_DIRECTORIES: [&str; 3] = ["", "tests", "test"];
const SEPARATORS: [char; 4] = ['_', '-', '.', ' '];
/// A test label with one of these prefixes does not refer to a source.
const GENERIC_TEST_PREFIXES: [&str; 5] = ["sample", "test", "example", "case", "in"];

pub fn read(source: &Path, listings: &ListingCache, config: &Config) -> Result<Option<TesterData>> {
    let directory = source.with_file_name("");
    let get_lowercase_stem = |path: &Path| get_file_stem(path).to_lowercase();
    let (lowercase_stem, source_stem) = (get_lowercase_stem(source), get_file_stem(source));
    let find_files_by_prefix = |prefix: &str| {
        let mut files = Vec::new();
        for directory in TEST_DIRECTORIES.map(|name| directory.join(name)) {
            let paths = listings.find_by_prefix(&directory, prefix)?;
            files.extend(
                paths.into_iter().filter_map(|path| classify_file(get_file_name(&path), path)),
            );
        }
        anyhow::Ok(files)
    };
    let mut candidates = find_files_by_prefix(&source_stem)?;
    let mut subdirectory = None;
    for name in ["test", "tests"] {
        let path = directory.join(name).join(source.file_stem().unwrap_or_default());
        if path_exists(&path)? && !path.is_file() {
            subdirectory = Some(path);
        }
    }
    let is_named_after = |test: &str, stem: &str| {
        let rest = test
            .get(..stem.len())
            .filter(|prefix| prefix.to_lowercase() == stem)
            .map(|_| &test[stem.len()..]);
        let is_numbered = |rest: &str| {
            rest.parse::<u32>().is_ok() && !stem.ends_with(|last: char| last.is_ascii_digit())
        };
        rest.is_some_and(|rest| {
            rest.is_empty() || rest.starts_with(SEPARATORS) || is_numbered(rest)
        })
    };
    let has_matching_input =
        candidates.iter().any(|file| file.is_input && is_named_after(&file.label, &lowercase_stem));
    if !has_matching_input && subdirectory.is_none() {
        return Ok(None);
    }
    // A directory with a `problem.toml`, a checker or an interactor is a single problem.
    let mut is_single_problem = directory.join(PROBLEM_FILE).exists();
    for prefix in ["checker.", "interactor."] {
        let paths = listings.find_by_prefix(&directory, prefix)?;
        is_single_problem |= paths.iter().any(|path| get_file_name(path).starts_with(prefix));
    }
    // So is a directory with only this source's tests and with unread files, which the directory
    // loader must reject.
    let is_unrelated_input = |name: &Path| {
        classify_file(get_file_name(name), PathBuf::new())
            .is_some_and(|file| file.is_input && !is_named_after(&file.label, &lowercase_stem))
    };
    if is_single_problem
        || listings.is_in_unsupported_package(source)
        || (subdirectory.is_none()
            && has_unread_files(source, listings, config)
            && !has_match_in_test_directories(&directory, listings, is_unrelated_input)?)
    {
        return Ok(None);
    }

    let get_other_source_stem = |name: &Path| {
        Some(get_lowercase_stem(name)).filter(|stem| {
            *stem != lowercase_stem && config.is_source(name) && !has_jury_program_name(name)
        })
    };
    let longer_stems: Vec<_> = listings
        .find_by_prefix(&directory, &source_stem)?
        .iter()
        .filter_map(|name| get_other_source_stem(name))
        .filter(|other_stem| other_stem.len() > lowercase_stem.len())
        .collect();
    let is_only_source =
        !listings.has_matching_name(&directory, |name| get_other_source_stem(name).is_some())?;
    let is_generic = |test: &str| {
        test.starts_with(|first: char| first.is_ascii_digit())
            || GENERIC_TEST_PREFIXES.iter().any(|name| test.starts_with(name))
    };
    // `a_hard_1.in` belongs to `a_hard.cpp`, if there is one, and not to `a.cpp`.
    let matches_other_source =
        |test: &str| longer_stems.iter().any(|other_stem| is_named_after(test, other_stem));
    if is_only_source {
        candidates = find_files_by_prefix("")?;
    }
    candidates.retain(|LabeledFile { label: test, .. }| {
        (is_named_after(test, &lowercase_stem) && !matches_other_source(test))
            || (is_only_source && is_generic(test) && !is_generic(&lowercase_stem))
    });
    let mut diagnostics = Vec::new();
    if let Some(directory) = &subdirectory {
        let files = list_files_recursively(directory, &[], &mut diagnostics)?;
        candidates.extend(
            files.into_iter().filter_map(|file| classify_file(file.relative_path, file.path)),
        );
    }
    let mut files = pair_labeled_files(candidates, ["in", "ans"], false)?;
    // An unpaired `STEM.in` or `STEM.out` is the program's I/O file or its executable, not a test.
    files.retain(|test| test.error.is_none() || test.label.to_lowercase() != lowercase_stem);
    // Shortens the label `a_1` to `1`, if every label has that prefix.
    let strip_stem = |test: &TestFiles| {
        let suffix = test.label.get(lowercase_stem.len()..)?.strip_prefix('_')?;
        is_named_after(&test.label, &lowercase_stem).then(|| suffix.to_owned())
    };
    if let Some(labels) = files.iter().map(strip_stem).collect::<Option<Vec<_>>>() {
        for (test, label) in files.iter_mut().zip(labels) {
            test.label = label;
        }
    }
    Ok((!files.is_empty()).then(|| TesterData { files, diagnostics, ..TesterData::default() }))
}

/// Labels `path` by `name`. Returns `None` if `name` is not a test file name.
fn classify_file(name: String, path: PathBuf) -> Option<LabeledFile> {
    let (label, extension) = strip_gzip_extension(&name).rsplit_once('.')?;
    let is_input = extension.eq_ignore_ascii_case("in");
    let is_answer = ["out", "ans"]
        .iter()
        .any(|answer_extension| extension.eq_ignore_ascii_case(answer_extension));
    ((is_input || is_answer) && !is_ignored_file(&name)).then(|| LabeledFile {
        path,
        is_input,
        label: label.to_owned(),
    })
}

fn has_unread_files(source: &Path, listings: &ListingCache, config: &Config) -> bool {
    TEST_DIRECTORIES.iter().any(|name| {
        let files = listings.find_unread_files(&source.with_file_name(name), config);
        files.iter().any(|file| file.path != source)
    })
}

fn has_match_in_test_directories(
    directory: &Path,
    listings: &ListingCache,
    predicate: impl Fn(&Path) -> bool + Copy,
) -> Result<bool> {
    for name in TEST_DIRECTORIES {
        if listings.has_matching_name(&directory.join(name), predicate)? {
            return Ok(true);
        }
    }
    Ok(false)
}
