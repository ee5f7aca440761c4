//! cargo-compete: a YAML test suite for each binary of a Cargo package.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use toml::{Table, Value};

use super::listings::{LabeledFile, ListingCache, pair_labeled_files};
use super::tester_data::{
    StoredTest, TestOverrides, TesterData, convert_time_limit_ms, find_existing_path, parse_file,
};
use crate::config::{Config, TomlFile};
use crate::formats::pairing::TestFiles;
use crate::formats::yaml::parse_yaml;
use crate::lang::rust::cargo_package::{MANIFEST, get_nested_value};
use crate::model::{Comparison, JuryProgram, Protocol, Spacing, TestData, Tolerance};
use crate::util::paths::{self, get_file_name, get_file_stem};
use crate::util::test_file::strip_gzip_extension;
use crate::util::text::{Glob, clean, format_path};

const DEFAULT_SUITE_TEMPLATE: &str = "{{ manifest_dir }}/testcases/{{ bin_alias }}.yml";

#[derive(Deserialize)]
struct Suite {
    r#type: String,
    timelimit: Option<String>,
    r#match: Option<Match>,
    cases: Option<Vec<TestCase>>,
    extend: Option<Vec<Extension>>,
}

#[derive(Deserialize)]
struct TestCase {
    name: Option<String>,
    r#in: String,
    out: Option<String>,
    timelimit: Option<String>,
    r#match: Option<Match>,
}

#[derive(Deserialize)]
struct Extension {
    r#type: String,
    path: Option<String>,
    r#in: Option<String>,
    out: Option<String>,
    timelimit: Option<String>,
    r#match: Option<Match>,
}

#[derive(Deserialize)]
enum Match {
    Exact,
    Lines,
    SplitWhitespace,
    Float { relative_error: Option<f64>, absolute_error: Option<f64> },
    Checker { cmd: String },
}

pub fn read(source: &Path, listings: &ListingCache, _: &Config) -> Result<Option<TesterData>> {
    let Some((path, url)) = find_suite(source, listings)? else { return Ok(None) };
    let suite: Suite = parse_file(
        &path,
        |file| clean::create_reader(file, false),
        |bytes| parse_yaml(str::from_utf8(bytes)?),
    )?;
    let suite_name = format_path(&path);
    let parse_time_limit = |limit: &Option<String>| -> Result<Option<Duration>> {
        let limit = limit
            .as_deref()
            .map(humantime::parse_duration)
            .transpose()
            .with_context(|| format!("{suite_name}: `timelimit` is not a valid duration"))?;
        Ok(convert_time_limit_ms(limit.map(|limit| limit.as_secs_f64() * 1000.0)))
    };
    let mut data = TesterData {
        url,
        time_limit: parse_time_limit(&suite.timelimit)?,
        comparison: suite.r#match.as_ref().and_then(Match::to_comparison),
        is_interactive: suite.r#type == "Interactive",
        ..TesterData::default()
    };
    let directory = path.with_file_name("");
    if let Some(Match::Checker { cmd }) = suite.r#match {
        let bash = which::which("bash")
            .with_context(|| format!("the checker in {suite_name} needs `bash`"))?;
        data.checker = Some(JuryProgram { source: bash.into(), protocol: Protocol::CargoCompete });
        data.checker_arguments = vec![directory.to_string_lossy().into_owned(), cmd];
    }
    let has_checker = data.checker.is_some();
    let read_overrides = |time_limit: &Option<String>, rule: &Option<Match>| {
        let comparison = rule.as_ref().map(Match::to_comparison);
        if comparison.is_some_and(|comparison| comparison.is_none() || has_checker) {
            bail!("{suite_name}: a `Checker` for only some of the cases is not supported");
        }
        Ok(TestOverrides {
            time_limit: parse_time_limit(time_limit)?,
            comparison: comparison.flatten(),
        })
    };
    for (index, case) in suite.cases.iter().flatten().enumerate() {
        data.embedded_tests.push(StoredTest {
            name: case.name.clone().unwrap_or_else(|| (index + 1).to_string()),
            input: TestData::from_embedded_text(&path, &case.r#in)?,
            answer: case
                .out
                .as_ref()
                .map(|text| TestData::from_embedded_text(&path, text))
                .transpose()?,
            overrides: read_overrides(&case.timelimit, &case.r#match)?,
        });
    }
    for extension in suite.extend.iter().flatten() {
        let Extension { path: Some(base), r#in: Some(inputs), out: Some(answers), .. } = extension
        else {
            let kind = &extension.r#type;
            data.diagnostics
                .push(format!("{suite_name}: the tests of `type: {kind}` are not read"));
            continue;
        };
        let overrides = read_overrides(&extension.timelimit, &extension.r#match)?;
        let directory: PathBuf = directory.join(base).components().collect();
        let tests = find_tests(&directory, [inputs, answers], &mut data.diagnostics)?;
        data.files_with_overrides.extend(tests.into_iter().map(|test| (test, overrides)));
    }
    Ok(Some(data))
}

/// The patterns have `.gitignore`'s syntax, and files are paired by their stems.
fn find_tests(
    directory: &Path,
    patterns: [&str; 2],
    diagnostics: &mut Vec<String>,
) -> Result<Vec<TestFiles>> {
    let [inputs, answers] = patterns.map(|pattern| {
        if pattern.contains('/') {
            Glob::new(pattern.trim_start_matches('/'))
        } else {
            Glob::new(&format!("**/{pattern}"))
        }
    });
    let mut files = Vec::new();
    for file in paths::list_files_recursively(directory, &[], diagnostics)? {
        let relative_path = strip_gzip_extension(&file.relative_path);
        let is_input = inputs.matches(relative_path);
        if is_input || answers.matches(relative_path) {
            let label = get_file_stem(relative_path.as_ref());
            files.push(LabeledFile { path: file.path, is_input, label });
        }
    }
    pair_labeled_files(
        files,
        patterns.map(|pattern| pattern.rsplit('.').next().unwrap_or_default()),
        true,
    )
}

impl Match {
    fn to_comparison(&self) -> Option<Comparison> {
        let exact = Comparison { spacing: Spacing::Identical, ..Comparison::default() };
        Some(match *self {
            Self::Exact => exact,
            // Rust's `str::lines`, under which trailing whitespace is significant.
            Self::Lines => {
                Comparison { any_line_ending: true, optional_final_newline: true, ..exact }
            }
            Self::SplitWhitespace => Comparison::default(),
            // Compares by line, and by token within a line.
            Self::Float { relative_error, absolute_error } => Comparison {
                spacing: Spacing::Lines,
                collapse_whitespace: true,
                tolerance: Some(Tolerance {
                    absolute: absolute_error.unwrap_or(0.0),
                    relative: relative_error.unwrap_or(0.0),
                }),
                ..exact
            },
            Self::Checker { .. } => return None,
        })
    }
}

/// Returns the path of the test suite for `source`, and the problem URL.
fn find_suite(source: &Path, listings: &ListingCache) -> Result<Option<(PathBuf, Option<String>)>> {
    let is_rust = source.extension().is_some_and(|extension| extension == "rs");
    let Some(manifest_path) = listings.find_in_ancestors(source, MANIFEST).filter(|_| is_rust)
    else {
        return Ok(None);
    };
    let read_table = |path: &Path| {
        anyhow::Ok(
            TomlFile::read(path)?
                .map(|file| file.parse::<Table>())
                .transpose()?
                .unwrap_or_default(),
        )
    };
    let (manifest, package_directory) =
        (read_table(&manifest_path)?, manifest_path.with_file_name(""));
    let get_string = |value: &Value, key: &str| value.get(key)?.as_str().map(str::to_owned);
    let kinds = ["bin", "example"];
    let mut targets = kinds.iter().filter_map(|kind| manifest.get(*kind)?.as_array()).flatten();
    let target = targets.find(|target| {
        get_string(target, "path").is_some_and(|path| package_directory.join(path) == source)
    });
    let name =
        target.and_then(|target| get_string(target, "name")).unwrap_or(get_file_stem(source));

    // An entry's key is the binary's name or its alias; its value specifies the other.
    let mut entries = kinds
        .iter()
        .filter_map(|kind| {
            get_nested_value(&manifest, &["package", "metadata", "cargo-compete", kind])?.as_table()
        })
        .flatten();
    let entry =
        entries.find(|(key, entry)| get_string(entry, "name").as_ref().unwrap_or(key) == &name);
    let alias = entry
        .map_or(name.clone(), |(key, entry)| get_string(entry, "alias").unwrap_or(key.clone()));
    let url = entry.and_then(|(_, entry)| {
        get_string(entry, "problem").or_else(|| get_string(entry.get("problem")?, "url"))
    });

    let settings_path = listings.find_in_ancestors(source, "compete.toml");
    let configured_template = settings_path
        .as_deref()
        .map(read_table)
        .transpose()?
        .and_then(|table| table.get("test-suite")?.as_str().map(str::to_owned));
    let contest = url
        .as_deref()
        .and_then(|url| url.split("/contests/").nth(1)?.split('/').next().map(str::to_owned));
    let expand_variable = |segment: &str| {
        let Some((variable, rest)) = segment.split_once("}}") else { return segment.to_owned() };
        let value = match variable.split('|').next().unwrap_or(variable).trim() {
            "manifest_dir" => package_directory.to_string_lossy().into_owned(),
            "contest" => contest.clone().unwrap_or(get_file_name(&package_directory)),
            "bin_name" => name.clone(),
            _ => alias.clone(),
        };
        value + rest
    };
    let base_directory = settings_path.unwrap_or_default().with_file_name("");
    let suite_paths =
        configured_template.as_deref().into_iter().chain([DEFAULT_SUITE_TEMPLATE]).map(
            |template| {
                base_directory.join(template.split("{{").map(expand_variable).collect::<String>())
            },
        );
    Ok(find_existing_path(suite_paths)?.map(|path| (path.components().collect(), url.clone())))
}
