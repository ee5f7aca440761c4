//! Reads `include/`, whose files are built together with each submission.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::submission_rules::translate_language;
use crate::config::Config;
use crate::model::Grader;
use crate::util::paths::{self, get_file_name, get_file_stem, list_directory};

/// A grader for each `include/LANGUAGE`, and one with `include/default` for the other languages.
pub fn read_graders(package_directory: &Path, config: &Config) -> Result<Vec<Grader>> {
    let mut directories = list_directory(&package_directory.join("include"));
    directories.retain(|directory| directory.is_dir());
    if directories.is_empty() {
        return Ok(Vec::new());
    }
    let default_directory = package_directory.join("include/default");
    let mut graders = Vec::new();
    for directory in directories.iter().filter(|directory| **directory != default_directory) {
        let language = translate_language(&get_file_name(directory));
        graders.push(Grader {
            entry_point: find_driver(directory, Some(&language), config)?,
            language: Some(language),
            // If two files have the same relative path, the later one takes precedence.
            files: [list_directory(&default_directory), list_directory(directory)].concat(),
            ..Grader::default()
        });
    }
    graders.push(Grader {
        entry_point: find_driver(&default_directory, None, config)?,
        files: list_directory(&default_directory),
        ..Grader::default()
    });
    Ok(graders)
}

/// The relative path of the main file in `directory`, at any depth.
fn find_driver(
    directory: &Path,
    language: Option<&str>,
    config: &Config,
) -> Result<Option<String>> {
    let is_driver = |path: &PathBuf| {
        let languages = config.detect_languages(path);
        get_file_stem(path).trim_matches('_').eq_ignore_ascii_case("main")
            && language.map_or(!languages.is_empty(), |language| languages.contains(&language))
    };
    let files = paths::list_files_recursively(directory, &[], &mut Vec::new())?;
    Ok(files.into_iter().filter(|file| is_driver(&file.path)).map(|file| file.relative_path).min())
}
