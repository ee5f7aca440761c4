//! `--format events`: one JSON object per line for each event. `docs/reports.md` is the contract.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::section::{Row, RowKind};
use super::{diff, json};
use crate::engine::{FinishedBuild, FinishedTest};
use crate::model::ProblemOutcome;
use crate::util::text::shorten_path;

#[derive(Serialize)]
#[serde(tag = "type")]
pub enum EventRecord<'a> {
    #[serde(rename = "build_finished")]
    BuildFinished(BuildRecord<'a>),
    #[serde(rename = "test_finished")]
    TestFinished(TestRecord<'a>),
    #[serde(rename = "diagnostic")]
    Diagnostic(DiagnosticRecord<'a>),
    #[serde(rename = "run_finished")]
    RunFinished(json::Run<'a>),
}

#[derive(Serialize)]
pub struct BuildRecord<'a> {
    #[serde(rename = "source")]
    source: Cow<'a, str>,
    #[serde(rename = "success")]
    success: bool,
    #[serde(rename = "log")]
    log: &'a str,
}

#[derive(Serialize)]
pub struct TestRecord<'a> {
    #[serde(rename = "problem")]
    problem: &'a str,
    #[serde(rename = "solution")]
    solution: Cow<'a, str>,
    #[serde(rename = "test")]
    test: &'a str,
    #[serde(flatten)]
    result: json::ResultRecord,
    #[serde(rename = "diff")]
    diff: Option<Vec<DiffLine>>,
}

#[derive(Serialize)]
struct DiffLine {
    #[serde(rename = "kind")]
    kind: &'static str,
    #[serde(rename = "line")]
    line: Option<u64>,
    #[serde(rename = "text")]
    text: String,
}

#[derive(Serialize)]
pub struct DiagnosticRecord<'a> {
    #[serde(rename = "level")]
    level: DiagnosticLevel,
    #[serde(rename = "message")]
    message: Cow<'a, str>,
}

#[derive(Clone, Copy, Serialize)]
pub enum DiagnosticLevel {
    #[serde(rename = "note")]
    Note,
    #[serde(rename = "error")]
    Error,
}

impl<'a> EventRecord<'a> {
    pub fn from_build(build: &'a FinishedBuild) -> Self {
        Self::BuildFinished(BuildRecord {
            source: shorten_path(&build.source).to_string_lossy(),
            success: build.is_success,
            log: &build.log,
        })
    }

    pub fn from_test(finished_test: &'a FinishedTest) -> Self {
        let FinishedTest { problem_id, solution, test, result } = finished_test;
        let difference = result.details.as_ref().and_then(|details| details.difference.as_ref());
        let diff_rows = difference.map(diff::compute_rows);
        Self::TestFinished(TestRecord {
            problem: problem_id,
            solution: shorten_path(solution).to_string_lossy(),
            test: &test.label,
            result: json::convert_result(result),
            diff: diff_rows.map(|rows| rows.iter().map(convert_diff_row).collect()),
        })
    }

    pub fn from_diagnostic(level: DiagnosticLevel, message: &'a [u8]) -> Self {
        Self::Diagnostic(DiagnosticRecord { level, message: String::from_utf8_lossy(message) })
    }
}

fn convert_diff_row(row: &Row) -> DiffLine {
    DiffLine {
        kind: match row.kind {
            RowKind::Unchanged => "unchanged",
            RowKind::Expected => "expected",
            RowKind::Actual => "actual",
        },
        line: row.line_number,
        text: row.segments.iter().map(|segment| segment.text.as_str()).collect(),
    }
}

/// Writes a `run_finished` record for each report in `outcomes`.
pub fn write(out: &mut dyn Write, outcomes: &[ProblemOutcome]) -> io::Result<()> {
    for report in outcomes.iter().flat_map(ProblemOutcome::get_reports) {
        write_record(out, &EventRecord::RunFinished(json::convert_report(report)))?;
    }
    Ok(())
}

pub fn write_record(out: &mut dyn Write, record: &EventRecord) -> io::Result<()> {
    serde_json::to_writer(&mut *out, record)?;
    writeln!(out)
}
