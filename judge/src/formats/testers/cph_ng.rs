//! CPH-NG for VS Code: gzipped JSON in `.cph-ng/DIRECTORIES/NAME.bin`, in an ancestor directory.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use serde::Deserialize;

use super::listings::ListingCache;
use super::tester_data::{
    TesterData, convert_time_limit_ms, find_existing_path, parse_file, resolve_relocated_path,
};
use crate::config::Config;
use crate::model::{JuryProgram, Protocol, TestData};
use crate::util::text::format_path;

/// The aliases are the names in the extension's older files.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ProblemFile {
    name: Option<String>,
    url: Option<String>,
    src: Stream,
    checker: Option<Stream>,
    interactor: Option<Stream>,
    overrides: Option<Overrides>,
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    #[serde(alias = "tcOrder")]
    testcase_order: Vec<String>,
    #[serde(alias = "tcs")]
    testcases: Option<TestCases>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum TestCases {
    ById(HashMap<String, TestCase>),
    Listed(Vec<TestCase>),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Overrides {
    time_limit_ms: Option<f64>,
    memory_limit_mb: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TestCase {
    stdin: Stream,
    answer: Stream,
    #[serde(default)]
    is_disabled: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Stream {
    data: String,
    path: Option<String>,
    use_file: bool,
}

pub fn read(source: &Path, _: &ListingCache, _: &Config) -> Result<Option<TesterData>> {
    let get_storage_path = |root: &Path| {
        Some(root.join(".cph-ng").join(source.strip_prefix(root).ok()?).with_added_extension("bin"))
    };
    let Some(path) = find_existing_path(source.ancestors().skip(1).filter_map(get_storage_path))?
    else {
        return Ok(None);
    };
    let problem_file: ProblemFile =
        parse_file(&path, GzDecoder::new, |bytes| Ok(serde_json::from_slice(bytes)?))?;
    let resolve_path = |stream: &Stream| {
        let stored_path = stream.path.as_ref().or(stream.use_file.then_some(&stream.data))?;
        Some(resolve_relocated_path(
            stored_path,
            problem_file.src.path.as_deref().unwrap_or_default(),
            source,
        ))
    };
    let create_jury_program = |stream: &Option<Stream>| {
        Some(JuryProgram {
            source: resolve_path(stream.as_ref()?)?.into(),
            protocol: Protocol::Testlib,
        })
    };
    let overrides = problem_file.overrides.as_ref();
    let mut data = TesterData {
        title: problem_file.name.clone(),
        url: problem_file.url.clone(),
        time_limit: convert_time_limit_ms(
            overrides.and_then(|overrides| overrides.time_limit_ms).or(problem_file.time_limit),
        ),
        memory_limit: overrides
            .and_then(|overrides| overrides.memory_limit_mb)
            .or(problem_file.memory_limit),
        is_from_browser: problem_file.url.is_some(),
        checker: create_jury_program(&problem_file.checker),
        interactor: create_jury_program(&problem_file.interactor),
        ..TesterData::default()
    };
    let cases: Vec<_> =
        match problem_file.testcases.as_ref().with_context(|| {
            format!("{} has no test list in a supported format", format_path(&path))
        })? {
            TestCases::ById(cases) => {
                problem_file.testcase_order.iter().filter_map(|id| cases.get(id)).collect()
            }
            TestCases::Listed(cases) => cases.iter().collect(),
        };
    let create_test_data = |stream: &Stream| {
        resolve_path(stream).map_or_else(
            || TestData::from_embedded_text(&path, &stream.data),
            |stream_path| Ok(TestData::File(stream_path)),
        )
    };
    for (index, case) in cases.iter().enumerate().filter(|(_, case)| !case.is_disabled) {
        data.add_embedded_test(
            index + 1,
            create_test_data(&case.stdin)?,
            create_test_data(&case.answer)?,
        );
    }
    Ok(Some(data))
}
