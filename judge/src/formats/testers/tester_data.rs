//! The data that a tester stores for one source, and functions to read its files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

use crate::formats::pairing::TestFiles;
use crate::model::{Comparison, JuryProgram, Limits, TestData};
use crate::util::MIB;
use crate::util::paths::path_exists;
use crate::util::test_file::open_raw_file;
use crate::util::text::{clean, format_path};

const MAX_FILE_SIZE: u64 = 256 * MIB;

#[derive(Default)]
pub struct TesterData {
    pub title: Option<String>,
    pub url: Option<String>,
    pub time_limit: Option<Duration>,
    /// The limit and the samples came from the browser extension, which may have changed them.
    pub is_from_browser: bool,
    /// In MiB.
    pub memory_limit: Option<f64>,
    pub comparison: Option<Comparison>,
    pub checker: Option<JuryProgram>,
    pub checker_arguments: Vec<String>,
    pub is_interactive: bool,
    pub interactor: Option<JuryProgram>,
    /// The source's directory is dedicated to this problem, so it may contain `problem.toml` and
    /// jury programs.
    pub has_dedicated_directory: bool,
    pub embedded_tests: Vec<StoredTest>,
    pub files: Vec<TestFiles>,
    pub files_with_overrides: Vec<(TestFiles, TestOverrides)>,
    pub diagnostics: Vec<String>,
}

pub struct StoredTest {
    pub name: String,
    pub input: TestData,
    pub answer: Option<TestData>,
    pub overrides: TestOverrides,
}

/// Settings of one test that replace the problem's.
#[derive(Clone, Copy, Default)]
pub struct TestOverrides {
    pub time_limit: Option<Duration>,
    pub comparison: Option<Comparison>,
}

/// A test as CPH and CompetiTest serialize it.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct StoredCase {
    input: String,
    output: String,
}

impl TesterData {
    pub fn add_stored_case(
        &mut self,
        number: impl ToString,
        file: &Path,
        case: &StoredCase,
    ) -> Result<()> {
        self.add_embedded_test(
            number,
            TestData::from_embedded_text(file, &case.input)?,
            TestData::from_embedded_text(file, &case.output)?,
        );
        Ok(())
    }

    /// Adds a test from an editor's text fields. A whitespace-only `answer` means no answer; the
    /// test is skipped if `input` is whitespace-only too.
    pub fn add_embedded_test(&mut self, name: impl ToString, input: TestData, answer: TestData) {
        let is_whitespace = |data: &TestData| matches!(data, TestData::Text(embedded) if embedded.text.trim_ascii().is_empty());
        if !is_whitespace(&input) || !is_whitespace(&answer) {
            let answer = (!is_whitespace(&answer)).then_some(answer);
            self.embedded_tests.push(StoredTest {
                name: name.to_string(),
                input,
                answer,
                overrides: TestOverrides::default(),
            });
        }
    }
}

/// Returns `None` if `limit` is outside `Limits::TIME_RANGE_SECONDS`.
pub fn convert_time_limit_ms(limit: Option<f64>) -> Option<Duration> {
    limit
        .map(|limit| limit / 1000.0)
        .filter(|seconds| Limits::TIME_RANGE_SECONDS.contains(seconds))
        .map(Duration::from_secs_f64)
}

/// Returns the first of `paths` that exists. Fails if an ancestor directory is not searchable.
pub fn find_existing_path(paths: impl IntoIterator<Item = PathBuf>) -> Result<Option<PathBuf>> {
    for path in paths {
        if path_exists(&path)? {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// Reads `path` through the reader that `create_reader` returns, and passes the bytes to `parse`.
pub fn parse_file<T, R: Read>(
    path: &Path,
    create_reader: impl FnOnce(File) -> R,
    parse: impl FnOnce(&[u8]) -> Result<T>,
) -> Result<T> {
    ensure!(path.is_file(), "{} is not a regular file", format_path(path));
    let file = open_raw_file(path)?;
    let read_and_parse = || {
        let mut bytes = Vec::new();
        create_reader(file).take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_FILE_SIZE, "the content exceeds the limit of 256 MiB");
        parse(&bytes)
    };
    read_and_parse().with_context(|| format!("cannot read {}", format_path(path)))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    parse_file(
        path,
        |file| clean::create_reader(file, false),
        |bytes| Ok(serde_json::from_slice(bytes)?),
    )
}

/// Maps `stored_path`, recorded when the source was at `stored_source`, to its current location.
/// Testers store absolute paths, which become stale when a directory is moved or cloned.
pub fn resolve_relocated_path(stored_path: &str, stored_source: &str, source: &Path) -> PathBuf {
    let [stored_path, stored_source] =
        [stored_path, stored_source].map(|path| PathBuf::from(path.replace('\\', "/")));
    let mut directories = stored_source.ancestors().zip(source.ancestors()).skip(1);
    let relocated_path = directories.find_map(|(old_directory, new_directory)| {
        Some(new_directory.join(stored_path.strip_prefix(old_directory).ok()?))
    });
    relocated_path
        .filter(|path| path.exists())
        .unwrap_or_else(|| source.with_file_name("").join(stored_path))
}
