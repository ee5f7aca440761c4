//! `data/invalid_input`, `data/invalid_output` and `data/valid_output`, which test the validators.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::metadata::Metadata;
use super::modern_groups::INHERITED_KEYS;
use super::test_options::read_test_options;
use crate::formats::yaml::Yaml;
use crate::model::{ROOT, Test, TestData, TestId, TestOptions, ValidatorTest};
use crate::util::paths;
use crate::util::text::format_path;

pub const DIRECTORIES: [&str; 4] =
    ["invalid_input", "invalid_inputs", "invalid_output", "valid_output"];

/// An error in one test is stored in its `error` field, so that it does not prevent judging
/// solutions.
pub fn read_tests(
    data_directory: &Path,
    group_file: &str,
    metadata: &Metadata,
) -> Result<Vec<ValidatorTest>> {
    let mut tests = Vec::new();
    for name in DIRECTORIES {
        let mut files =
            paths::list_files_recursively(&data_directory.join(name), &[], &mut Vec::new())?;
        files.retain(|file| metadata.version.allows_path(&file.relative_path));
        files.retain(|file| {
            file.relative_path.ends_with(".in") && !file.relative_path.contains(".files/")
        });
        files.sort_by(|left, right| left.relative_path.cmp(&right.relative_path));
        for file in files {
            let has_output = name.ends_with("output");
            let [answer, output] = ["ans", "out"]
                .map(|extension| has_output.then(|| file.path.with_extension(extension)));
            let options = read_options(&file.path, data_directory, group_file, metadata).and_then(
                |options| {
                    for path in answer.iter().chain(&output) {
                        ensure!(path.is_file(), "{} is missing", format_path(path));
                    }
                    Ok(options)
                },
            );
            let test = Test {
                label: format!("{name}/{}", file.relative_path.trim_end_matches(".in")),
                group: ROOT,
                input: TestData::File(file.path),
                answer: answer.map(TestData::File),
                error: options.as_ref().err().map(|error| format!("{error:#}")),
                options: Arc::new(options.unwrap_or_default()),
                original: TestId::from(tests.len()),
            };
            tests.push(ValidatorTest { test, output, is_valid: name == "valid_output" });
        }
    }
    Ok(tests)
}

/// The options of the test at `input`, with settings inherited from each ancestor up to
/// `data_directory`.
fn read_options(
    input: &Path,
    data_directory: &Path,
    group_file: &str,
    metadata: &Metadata,
) -> Result<TestOptions> {
    let inherited_keys =
        [&INHERITED_KEYS[..], &["input_validator_flags", "output_validator_flags"]].concat();
    let mut settings = Yaml::read(&input.with_extension("yaml"))?;
    for directory in input.ancestors().skip(1).take_while(|path| path.starts_with(data_directory)) {
        let parent_settings = Yaml::read_preprocessed(&directory.join(group_file), |text| {
            metadata.constants.substitute(text)
        })?;
        settings = settings.inherit_keys(&parent_settings, &inherited_keys);
    }
    read_test_options(metadata, &settings)
}
