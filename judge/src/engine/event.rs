//! The events that feed the progress display and `--format events`.

use std::path::PathBuf;
use std::sync::Arc;

use crate::cache::Dependencies;
use crate::model::{Test, TestResult};

/// A notification from the engine to its `Observer`. Any worker thread may emit one.
pub enum Event {
    /// A phase has started: its name and its step count, which is 0 if unknown.
    Started(&'static str, usize),
    StepCompleted,
    /// The current phase has ended.
    Idle,
    Diagnostic(String),
    /// The dependencies of a traced program.
    DependenciesFound(Dependencies),
    BuildFinished(FinishedBuild),
    /// Emitted only with `JudgeOptions::emits_test_events`, once per test and solution.
    TestFinished(FinishedTest),
}

pub struct FinishedBuild {
    pub source: PathBuf,
    pub is_success: bool,
    /// The compiler's warnings, or the reason for the failure.
    pub log: String,
}

/// A result that no rerun will replace.
pub struct FinishedTest {
    pub problem_id: String,
    pub solution: PathBuf,
    pub test: Arc<Test>,
    pub result: Arc<TestResult>,
}

pub type Observer = Box<dyn Fn(Event) + Send + Sync>;
