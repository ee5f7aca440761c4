//! The schema of `problem.toml`, used for both reading and writing.
//!
//! A `Spanned` value records its byte range, so that a validation error can cite the line.

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::ComparisonName;
use crate::util::text::Number;

pub const PROBLEM_FILE: &str = "problem.toml";

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProblemFile {
    #[serde(rename = "title")]
    pub title: Option<String>,
    #[serde(rename = "url")]
    pub url: Option<String>,
    #[serde(rename = "site")]
    pub site: Option<Spanned<String>>,
    #[serde(rename = "time_limit")]
    pub time_limit: Option<Spanned<Number>>,
    #[serde(rename = "memory_limit")]
    pub memory_limit: Option<Spanned<Number>>,
    #[serde(rename = "output_limit")]
    pub output_limit: Option<Spanned<Number>>,
    #[serde(rename = "compare")]
    pub compare: Option<ComparisonName>,
    #[serde(rename = "ignore_case")]
    pub ignore_case: Option<bool>,
    #[serde(rename = "tolerance")]
    pub tolerance: Option<Spanned<Number>>,
    #[serde(rename = "trimmed_samples")]
    pub trimmed_samples: Option<bool>,
    #[serde(rename = "input_file")]
    pub input_file: Option<Spanned<String>>,
    #[serde(rename = "output_file")]
    pub output_file: Option<Spanned<String>>,
    #[serde(rename = "files_optional")]
    pub files_optional: Option<bool>,
    #[serde(rename = "interactive")]
    pub interactive: Option<bool>,
    #[serde(rename = "checker_protocol")]
    pub checker_protocol: Option<CheckerProtocolName>,
    #[serde(rename = "task")]
    pub task: Option<Task>,
    #[serde(rename = "copies")]
    pub copies: Option<Spanned<Number>>,
    #[serde(rename = "passes")]
    pub passes: Option<Spanned<Number>>,
    #[serde(rename = "group", skip_serializing_if = "Vec::is_empty")]
    pub group: Vec<GroupTable>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum CheckerProtocolName {
    #[serde(rename = "testlib")]
    Testlib,
    #[serde(rename = "cms")]
    Cms,
    #[serde(rename = "icpc")]
    Icpc,
}

/// The task kinds that cannot be inferred from the problem's jury programs.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub enum Task {
    #[serde(rename = "communication")]
    Communication,
    #[serde(rename = "communication-stdio")]
    CommunicationStdio,
    #[serde(rename = "multi-pass")]
    MultiPass,
    #[serde(rename = "two-steps")]
    TwoSteps,
    #[serde(rename = "output-only")]
    OutputOnly,
}

/// One `[[group]]`.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct GroupTable {
    #[serde(rename = "name")]
    pub name: Spanned<String>,
    #[serde(rename = "points")]
    pub points: Option<Spanned<Number>>,
    #[serde(rename = "scoring")]
    pub scoring: Option<GroupScoring>,
    #[serde(rename = "requires", default, skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<Spanned<String>>,
    #[serde(rename = "generate", default, skip_serializing_if = "Vec::is_empty")]
    pub generate: Vec<Spanned<String>>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum GroupScoring {
    #[serde(rename = "min")]
    Min,
    #[serde(rename = "sum")]
    Sum,
}

/// Wraps `value` with an empty span, for serialization.
pub fn create_spanned<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}
