//! Dispatches a test to the module for its `TaskKind`.

pub mod batch;
mod communication;
mod interactive;
mod multi_pass;
mod output_only;
mod relay;
mod two_steps;

use anyhow::Result;

use super::test_run::TestRun;
use crate::model::{TaskKind, TestResult};

pub fn run_task(test_run: &TestRun) -> Result<TestResult> {
    match &test_run.compiled_problem.problem.task {
        TaskKind::Batch => batch::run_test(test_run),
        TaskKind::Interactive { interactor } => interactive::run_test(test_run, interactor),
        TaskKind::Communication(task) => communication::run_test(test_run, task),
        TaskKind::MultiPass { max_passes, interactor } => {
            multi_pass::run_test(test_run, *max_passes, interactor.as_ref())
        }
        TaskKind::TwoSteps => two_steps::run_test(test_run),
        TaskKind::OutputOnly => output_only::run_test(test_run),
    }
}
