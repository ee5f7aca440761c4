//! JSON Lines output with one object per report. `docs/reports.md` specifies the schema.

use std::borrow::Cow;
use std::io::{self, Write};
use std::time::Duration;

use serde::Serialize;

use crate::model::{GroupReport, ProblemOutcome, Report, TestResult, messages};
use crate::util::text::{Number, shorten_path};

#[derive(Serialize)]
pub struct Run<'a> {
    #[serde(rename = "version")]
    version: u32,
    #[serde(rename = "problem")]
    problem: &'a str,
    #[serde(rename = "solution")]
    solution: Cow<'a, str>,
    #[serde(rename = "verdict")]
    verdict: &'static str,
    #[serde(rename = "score")]
    score: Number,
    #[serde(rename = "max_score")]
    max_score: Option<Number>,
    #[serde(rename = "grader_verdict", skip_serializing_if = "Option::is_none")]
    grader_verdict: Option<&'static str>,
    #[serde(rename = "message", skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(rename = "groups")]
    groups: Vec<Group<'a>>,
}

#[derive(Serialize)]
struct Group<'a> {
    #[serde(rename = "name")]
    name: &'a str,
    #[serde(rename = "verdict")]
    verdict: &'static str,
    #[serde(rename = "score")]
    score: Number,
    #[serde(rename = "max_score")]
    max_score: Option<Number>,
    #[serde(rename = "tests")]
    tests: Vec<Test<'a>>,
}

#[derive(Serialize)]
struct Test<'a> {
    #[serde(rename = "name")]
    name: &'a str,
    #[serde(flatten)]
    result: ResultRecord,
}

#[derive(Serialize)]
pub struct ResultRecord {
    #[serde(rename = "verdict")]
    verdict: &'static str,
    #[serde(rename = "cpu_ms")]
    cpu_ms: f64,
    #[serde(rename = "wall_ms")]
    wall_ms: f64,
    #[serde(rename = "memory_kib")]
    memory_kib: u64,
    #[serde(rename = "message")]
    message: Option<String>,
}

pub fn write(out: &mut dyn Write, outcomes: &[ProblemOutcome]) -> io::Result<()> {
    outcomes
        .iter()
        .flat_map(ProblemOutcome::get_reports)
        .try_for_each(|report| write_report(out, report))
}

fn write_report(mut out: &mut dyn Write, report: &Report) -> io::Result<()> {
    serde_json::to_writer(&mut out, &convert_report(report))?;
    writeln!(out)
}

pub fn to_milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

pub fn convert_report(report: &Report) -> Run<'_> {
    Run {
        version: 1,
        problem: &report.problem,
        solution: shorten_path(&report.solution).to_string_lossy(),
        verdict: report.verdict.as_code(),
        score: Number(report.score),
        max_score: report.max_score.map(Number),
        grader_verdict: report.scorer_verdict.map(|verdict| verdict.as_code()),
        message: report
            .reason
            .as_ref()
            .map(messages::format_reason)
            .or_else(|| messages::describe_unscored_failure(report)),
        groups: report.groups.iter().map(convert_group).collect(),
    }
}

pub fn convert_result(result: &TestResult) -> ResultRecord {
    ResultRecord {
        verdict: result.verdict.as_code(),
        cpu_ms: to_milliseconds(result.usage.cpu),
        wall_ms: to_milliseconds(result.usage.wall),
        memory_kib: result.usage.memory / 1024,
        message: messages::format_message(result),
    }
}

fn convert_group(group: &GroupReport) -> Group<'_> {
    let tests = group.tests.iter().map(|test| Test {
        name: test.test.get_relative_name(&group.name),
        result: convert_result(&test.result),
    });
    Group {
        name: &group.name,
        verdict: group.verdict.as_code(),
        score: Number(group.score),
        max_score: group.max_score.map(Number),
        tests: tests.collect(),
    }
}
