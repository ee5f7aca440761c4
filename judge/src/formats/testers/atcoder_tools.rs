//! atcoder-tools: `metadata.json`, `in_N.txt` and `out_N.txt` in the problem's directory.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::listings::ListingCache;
use super::tester_data::{TesterData, convert_time_limit_ms, read_json};
use crate::config::Config;
use crate::model::{Comparison, Tolerance};
use crate::util::text::clean;

#[derive(Deserialize)]
struct Metadata {
    sample_in_pattern: String,
    sample_out_pattern: String,
    timeout_ms: Option<f64>,
    judge: Option<Judge>,
}

#[derive(Deserialize)]
struct Judge {
    judge_type: String,
    diff: Option<f64>,
    error_type: Option<String>,
}

pub fn read(source: &Path, listings: &ListingCache, _: &Config) -> Result<Option<TesterData>> {
    let path = source.with_file_name("metadata.json");
    // The file name is not unique to atcoder-tools, so the content is checked too.
    let has_pattern_key = || {
        clean::read_prefix(&path, 1 << 16)
            .is_ok_and(|text| memchr::memmem::find(&text, b"sample_in_pattern").is_some())
    };
    if !path.is_file() || !has_pattern_key() {
        return Ok(None);
    }
    let metadata: Metadata = read_json(&path)?;
    let find_judge = |kind: &str| metadata.judge.as_ref().filter(|judge| judge.judge_type == kind);
    let tolerance = find_judge("decimal").map(|judge| {
        let get_bound = |kind| {
            judge
                .diff
                .filter(|_| {
                    judge.error_type.as_ref().is_none_or(|error_type| error_type.contains(kind))
                })
                .unwrap_or(0.0)
        };
        Tolerance { absolute: get_bound("absolute"), relative: get_bound("relative") }
    });
    let mut diagnostics = Vec::new();
    if find_judge("multisolution").is_some() {
        diagnostics.push(
            "this problem has several right answers; write checker.* next to the source".to_owned(),
        );
    }
    Ok(Some(TesterData {
        url: Some("https://atcoder.jp/".to_owned()),
        time_limit: convert_time_limit_ms(metadata.timeout_ms),
        comparison: tolerance
            .map(|tolerance| Comparison { tolerance: Some(tolerance), ..Comparison::default() }),
        is_interactive: find_judge("interactive").is_some(),
        has_dedicated_directory: true,
        files: listings.find_tests(
            &source.with_file_name(""),
            [&metadata.sample_in_pattern, &metadata.sample_out_pattern],
            false,
        )?,
        diagnostics,
        ..TesterData::default()
    }))
}
