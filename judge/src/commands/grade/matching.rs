//! Matches a student's files to problems, by file and directory name only.

use std::path::{Path, PathBuf};

use super::multi_file::has_main_function;
use super::submitted_files::{SubmissionFiles, SubmittedFile};
use crate::config::{Config, Syntax};
use crate::formats::{has_source_extension, is_build_artifact};
use crate::util::paths::{get_file_name, get_file_stem, has_extension};
use crate::util::text::{escape_control_chars, truncate_list};

pub enum Match {
    NotFound,
    /// The paths are relative to the student's directory.
    Source {
        file: PathBuf,
        /// The problem's other sources in the same language, which may belong to the same program.
        related_sources: Vec<PathBuf>,
        /// The sources in the same language that match no problem, and may also belong to the
        /// program.
        unmatched_sources: Vec<PathBuf>,
    },
    /// A directory that has the problem's name but no source. Valid for an output-only task.
    Directory(PathBuf),
    Rejected(String),
}

/// Returns a `Match` for each of the lowercase `ids`, and the names of the files that match no id.
pub fn match_files(
    submission: &SubmissionFiles,
    ids: &[String],
    config: &Config,
) -> (Vec<Match>, Vec<String>) {
    let file_matches: Vec<_> = submission
        .files
        .iter()
        .map(|file| (file, find_matching_problem(&file.name, ids)))
        .collect();
    let unmatched_sources: Vec<_> = file_matches
        .iter()
        .filter(|(file, matched)| matched.is_none() && has_source_extension(&file.name, config))
        .map(|(file, _)| *file)
        .collect();
    // If there are sources but no file matches a problem, the work is rejected rather than reported
    // as not submitted.
    let naming_error = unmatched_sources
        .first()
        .filter(|_| file_matches.iter().all(|(_, matched)| matched.is_none()));
    let naming_error = naming_error
        .map(|file| format!("{} is named after no problem", format_file_name(&file.name)));
    let submission_error = submission.errors.first().or(naming_error.as_ref());
    let match_problem = |id: &String| {
        let problem_files = file_matches.iter().filter_map(|(file, matched)| {
            Some((*file, matched.filter(|(matched_id, _)| *matched_id == id)?.1))
        });
        select_match(
            &problem_files.collect::<Vec<_>>(),
            &unmatched_sources,
            submission_error,
            &submission.directory.path,
            config,
        )
    };
    let is_auxiliary_file =
        |name: &Path| has_extension(name, &["h", "hpp"]) || is_build_artifact(name);
    let unmatched = file_matches
        .iter()
        .filter(|(file, matched)| matched.is_none() && !is_auxiliary_file(&file.name));
    (
        ids.iter().map(match_problem).collect(),
        unmatched.map(|(file, _)| file.name.to_string_lossy().into_owned()).collect(),
    )
}

/// Returns the id that matches the name of `file` or of its nearest matching ancestor, and the path
/// that matched.
fn find_matching_problem<'a>(file: &'a Path, ids: &'a [String]) -> Option<(&'a String, &'a Path)> {
    file.ancestors().find_map(|matched_path| {
        let name = get_file_name(matched_path).to_lowercase();
        // `a.cpp.txt` matches too, so that it is rejected rather than ignored.
        let matches_id = |id: &&String| {
            name.strip_prefix(*id).is_some_and(|suffix| {
                suffix.is_empty() || suffix.starts_with('.') || is_copy_suffix(suffix)
            })
        };
        Some((ids.iter().filter(matches_id).max_by_key(|id| id.len())?, matched_path))
    })
}

/// Whether `suffix` starts with a counter such as ` (1)`, which browsers append to a repeated
/// download.
fn is_copy_suffix(suffix: &str) -> bool {
    let number = suffix.trim_start().strip_prefix('(').and_then(|suffix| suffix.split_once(')'));
    number.is_some_and(|(number, suffix)| {
        number.parse::<u8>().is_ok() && (suffix.is_empty() || suffix.starts_with('.'))
    })
}

/// `problem_files` pairs each file of one problem with the path that matched its id.
/// `unmatched_sources` match no problem. `submission_error` is the rejection reason if
/// `problem_files` is empty.
fn select_match(
    problem_files: &[(&SubmittedFile, &Path)],
    unmatched_sources: &[&SubmittedFile],
    submission_error: Option<&String>,
    root: &Path,
    config: &Config,
) -> Match {
    let mut sources: Vec<_> =
        problem_files.iter().filter(|(file, _)| has_source_extension(&file.name, config)).collect();
    // If a source has the problem's name, the other sources in its directory are its modules.
    let is_module = |(file, matched_path): &(&SubmittedFile, &Path),
                     others: &[&(&SubmittedFile, &Path)]| {
        file.name != **matched_path
            && others.iter().any(|(other, other_path)| {
                other.name == **other_path
                    && other.name.starts_with(matched_path)
                    && get_file_stem(other_path).to_lowercase()
                        == get_file_stem(matched_path).to_lowercase()
            })
    };
    let all_sources = sources.clone();
    sources.retain(|source| !is_module(source, &all_sources));
    if let Some(index) = find_entry_point(&sources, root, config) {
        sources = vec![sources[index]];
    }
    match (&sources[..], problem_files) {
        ([(SubmittedFile { name, skip_reason: None }, _)], _) => {
            let select_extra_sources = |files: Vec<&SubmittedFile>| {
                let is_extra_source = |file: &&SubmittedFile| {
                    file.name != *name
                        && file.skip_reason.is_none()
                        && config.detect_languages(&file.name) == config.detect_languages(name)
                };
                files.into_iter().filter(is_extra_source).map(|file| file.name.clone()).collect()
            };
            Match::Source {
                file: name.clone(),
                related_sources: select_extra_sources(
                    all_sources.iter().map(|(file, _)| *file).collect(),
                ),
                unmatched_sources: select_extra_sources(unmatched_sources.to_vec()),
            }
        }
        ([(SubmittedFile { name, skip_reason: Some(reason) }, _)], _) => {
            Match::Rejected(format!("{} {reason}", format_file_name(name)))
        }
        ([_, _, ..], _) => {
            let names =
                truncate_list(sources.iter().map(|(file, _)| format_file_name(&file.name)), 4);
            Match::Rejected(format!("{} files match it: {}", sources.len(), names.join(", ")))
        }
        ([], [(file, matched_path), ..]) if file.name != **matched_path => {
            Match::Directory(matched_path.to_path_buf())
        }
        ([], [(file, _), ..]) => Match::Rejected(format!(
            "{} is not a source in a known language",
            format_file_name(&file.name)
        )),
        ([], []) => submission_error.cloned().map_or(Match::NotFound, Match::Rejected),
    }
}

/// The index of the only source with an entry point, if all `sources` share one language and one
/// matched directory.
fn find_entry_point(
    sources: &[&(&SubmittedFile, &Path)],
    root: &Path,
    config: &Config,
) -> Option<usize> {
    let (first, directory) = sources.first()?;
    let languages = config.detect_languages(&first.name);
    if !sources.iter().all(|(file, matched_path)| {
        matched_path == directory && config.detect_languages(&file.name) == languages
    }) {
        return None;
    }
    let is_entry_point = |file: &SubmittedFile| match config.detect_syntax(&file.name) {
        Syntax::Python | Syntax::JavaScript => {
            get_file_stem(&file.name).trim_matches('_').eq_ignore_ascii_case("main")
        }
        _ => has_main_function(&root.join(&file.name)),
    };
    let indices: Vec<_> =
        (0..sources.len()).filter(|&index| is_entry_point(sources[index].0)).collect();
    if let [index] = indices[..] { Some(index) } else { None }
}

pub fn format_file_name(name: &Path) -> String {
    escape_control_chars(name.as_os_str().as_encoded_bytes())
}
