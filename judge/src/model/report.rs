//! The results of one solution on a whole problem. `report/` renders them.

use std::path::PathBuf;
use std::sync::Arc;

use super::{
    FailureReason, GroupId, Limits, NamedFiles, Problem, Test, TestResult, Usage, Verdict,
    round_score, strip_directory_prefix,
};

#[derive(Clone, Debug)]
pub struct Report {
    pub problem: String,
    pub solution: PathBuf,
    pub limits: Limits,
    pub named_files: NamedFiles,
    pub verdict: Verdict,
    /// The verdict of the problem's scorer, which may be AC for a partial score.
    pub scorer_verdict: Option<Verdict>,
    pub score: f64,
    pub max_score: Option<f64>,
    pub groups: Vec<GroupReport>,
    /// The first failure of each group, and the first test of each that could not be judged.
    pub failures: Vec<Failure>,
    /// The reason for a CE, or for a JE that is not specific to one test.
    pub reason: Option<FailureReason>,
    /// The compiler's output from a successful build.
    pub warnings: String,
}

/// The outcome for one of the problems that a command judges.
#[derive(Clone, Debug)]
pub enum ProblemOutcome {
    Judged(Vec<Report>),
    Failed { problem: String, error: String },
}

#[derive(Clone, Debug)]
pub struct GroupReport {
    pub name: String,
    /// `name` without the parent group's prefix.
    pub short_name: String,
    pub verdict: Verdict,
    pub score: f64,
    pub max_score: Option<f64>,
    pub tests: Vec<TestReport>,
}

#[derive(Clone, Debug)]
pub struct TestReport {
    pub test: Arc<Test>,
    pub result: Arc<TestResult>,
}

/// A failed test, with the data that a report displays for it.
#[derive(Clone, Debug)]
pub struct Failure {
    pub label: String,
    pub input_file: PathBuf,
    pub input_size: u64,
    pub input_preview: Vec<u8>,
    pub answer_preview: Vec<u8>,
    pub result: Arc<TestResult>,
    /// The output of the problem's visualizer.
    pub visualization: Option<Vec<u8>>,
    /// The command that runs this test alone.
    pub rerun_command: Option<String>,
}

impl Report {
    pub fn iter_tests(&self) -> impl Iterator<Item = &TestReport> + Clone {
        self.groups.iter().flat_map(|group| &group.tests)
    }

    /// The index of the failure to show in detail: a JE if there is one, and the smallest input
    /// first.
    pub fn find_main_failure(&self) -> Option<usize> {
        let get_sort_key = |index: &usize| {
            let failure = &self.failures[*index];
            (failure.result.verdict != Verdict::JudgeError, failure.input_size)
        };
        (0..self.failures.len()).min_by_key(get_sort_key)
    }
}

impl ProblemOutcome {
    pub fn get_reports(&self) -> &[Report] {
        match self {
            Self::Judged(reports) => reports,
            Self::Failed { .. } => &[],
        }
    }
}

impl GroupReport {
    pub fn new(
        problem: &Problem,
        id: GroupId,
        verdict: Verdict,
        score: f64,
        tests: Vec<TestReport>,
    ) -> Self {
        let group = &problem.groups[id];
        let short_name = group
            .parent
            .and_then(|parent| strip_directory_prefix(&group.name, &problem.groups[parent].name));
        let short_name = short_name.unwrap_or(&group.name).to_owned();
        Self {
            name: group.name.clone(),
            short_name,
            verdict,
            score,
            max_score: group.points.map(round_score),
            tests,
        }
    }
}

impl TestReport {
    /// Whether the test was judged, and did not earn all of its points.
    pub fn has_failed(&self) -> bool {
        !matches!(self.result.verdict, Verdict::Accepted | Verdict::Skipped)
    }

    /// The maximum of each `Usage` field over `tests`.
    pub fn compute_peak_usage<'a>(tests: impl IntoIterator<Item = &'a Self>) -> Usage {
        tests.into_iter().map(|test| test.result.usage).fold(Usage::default(), Usage::max)
    }
}
