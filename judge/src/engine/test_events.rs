//! Emits `Event::TestFinished` exactly once per test and solution, as soon as the verdict is final.

use std::path::Path;
use std::sync::Arc;

use super::compiled_problem::CompiledProblem;
use super::event::{Event, FinishedTest};
use super::schedule::SolutionProgress;
use crate::model::{CheckerScoreMode, Problem, Rule, Test, TestReport, TestResult};
use crate::score::ScoreSummary;

/// Emits a `result` that the scheduler has finalized, unless scoring may still change its verdict.
pub fn emit_after_run(
    compiled_problem: &CompiledProblem,
    source: &Path,
    test: &Arc<Test>,
    result: &Arc<TestResult>,
) {
    if !depends_on_scoring(compiled_problem.problem, test, result) {
        emit_result(compiled_problem, source, test, result);
    }
}

/// Emits the results that `emit_after_run` has not: deferred ones, and those of tests that never ran.
pub fn emit_after_scoring(
    compiled_problem: &CompiledProblem,
    solution: &SolutionProgress,
    summary: &ScoreSummary,
) {
    for TestReport { test, result } in summary.groups.iter().flat_map(|group| &group.tests) {
        let was_emitted = test.error.is_none()
            && solution.results[test.original]
                .as_ref()
                .is_some_and(|result| !depends_on_scoring(compiled_problem.problem, test, result));
        if !was_emitted {
            emit_result(compiled_problem, solution.source, test, result);
        }
    }
}

/// Whether the group's rule may change the verdict, because of a present or missing checker score.
fn depends_on_scoring(problem: &Problem, test: &Test, result: &TestResult) -> bool {
    let group = &problem.groups[test.group];
    let is_unbounded = group.points.is_none()
        && test.options.points.is_none()
        && !matches!(group.rule, Rule::Scored(_));
    let requires_score = is_unbounded
        || matches!(
            group.checker_score_mode,
            Some(CheckerScoreMode::Points | CheckerScoreMode::Fraction)
        );
    result.checker_score.is_some() || (requires_score && result.verdict.is_passing())
}

fn emit_result(
    compiled_problem: &CompiledProblem,
    source: &Path,
    test: &Arc<Test>,
    result: &Arc<TestResult>,
) {
    compiled_problem.engine.emit_event(Event::TestFinished(FinishedTest {
        problem_id: compiled_problem.problem.id.clone(),
        solution: source.to_owned(),
        test: test.clone(),
        result: result.clone(),
    }));
}
