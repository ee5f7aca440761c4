//! Judges several solutions on one problem, from build requests to reports.

use std::sync::Arc;

use anyhow::Result;

use super::compiled_problem::{BUILD_BATCH_SIZE, CompiledProblem};
use super::event::Event;
use super::judge_options::JudgeOptions;
use super::reference_limits::judge_with_reference_limits;
use super::schedule::{Job, SolutionProgress, run_round};
use super::test_run::TestInput;
use super::worker_pool::Engine;
use super::{jury_calls, probe, test_events};
use crate::build::{BuildFailure, BuildRequest, Role};
use crate::model::{
    Failure, FailureReason, GroupReport, Problem, ROOT, Report, Source, TestReport, TestResult,
    Verdict, round_score,
};
use crate::score::{self, ScoreSummary};

/// The number of bytes of a failed test's input and answer that a report keeps.
const PREVIEW_SIZE: u64 = 4096;

/// Returns a report for each request, in the same order.
pub fn judge_solutions(
    engine: &Engine,
    problem: &Problem,
    requests: &[BuildRequest],
    options: JudgeOptions,
) -> Result<Vec<Report>> {
    if problem.reference_time_limits.is_empty() {
        return judge_with_fixed_limits(engine, problem, requests, options);
    }
    judge_with_reference_limits(engine, problem, requests, options)
}

pub(super) fn judge_with_fixed_limits(
    engine: &Engine,
    problem: &Problem,
    requests: &[BuildRequest],
    options: JudgeOptions,
) -> Result<Vec<Report>> {
    let mut reports = Vec::new();
    for requests in requests.chunks(BUILD_BATCH_SIZE) {
        match CompiledProblem::new(engine, problem, requests.to_vec()) {
            Ok(compiled_problem) => {
                reports.extend(judge_compiled_solutions(&compiled_problem, requests, options)?)
            }
            Err(error) => {
                let failure = BuildFailure::from(error);
                reports.extend(requests.iter().map(|request| {
                    create_build_failure_report(problem, &request.source, options, &failure)
                }));
            }
        }
    }
    Ok(reports)
}

fn judge_compiled_solutions(
    compiled_problem: &CompiledProblem,
    requests: &[BuildRequest],
    options: JudgeOptions,
) -> Result<Vec<Report>> {
    let problem = compiled_problem.problem;
    let builds = requests
        .iter()
        .map(|request| compiled_problem.get_build_result(&request.source, request.role));
    let builds = builds.collect::<Result<Vec<_>>>()?;
    let mut solutions = Vec::new();
    for (request, build_result) in requests.iter().zip(&builds) {
        if let Ok(program) = build_result {
            solutions.push(SolutionProgress::new(problem, &request.source.path, program));
        }
    }
    // With several solutions, an exclusive run would block all the others.
    let can_probe = solutions.len() == 1
        && compiled_problem.engine.config.uses_optimizations
        && compiled_problem.engine.get_worker_count() > 1
        && options.result_cache.is_none();
    if can_probe {
        solutions[0].uses_probe_runs =
            !probe::is_known_slow(compiled_problem, solutions[0].program);
    }
    let summaries = run_until_scored(compiled_problem, &mut solutions, options)?;
    compiled_problem.engine.cache.check_open_entries()?;
    if can_probe {
        let solution = &solutions[0];
        probe::record_slowness(
            compiled_problem,
            solution.program,
            &solution.results,
            options.limits.time,
        );
    }
    if options.emits_test_events {
        for (solution, summary) in solutions.iter().zip(&summaries) {
            test_events::emit_after_scoring(compiled_problem, solution, summary);
        }
    }
    let mut summaries = summaries.into_iter();
    let reports =
        requests.iter().zip(builds).filter_map(|(request, build_result)| match build_result {
            Ok(program) => Some(Report {
                warnings: program.warnings.clone(),
                ..create_report(problem, &request.source, options, summaries.next()?)
            }),
            Err(failure) => {
                Some(create_build_failure_report(problem, &request.source, options, failure))
            }
        });
    Ok(reports.collect())
}

/// Runs rounds of the tests that scoring requires, until every solution has a score.
fn run_until_scored(
    compiled_problem: &CompiledProblem,
    solutions: &mut [SolutionProgress],
    options: JudgeOptions,
) -> Result<Vec<ScoreSummary>> {
    let run_scorer = |args: &[String], items: &[_]| {
        jury_calls::score_group(compiled_problem, args, items).map_err(|error| format!("{error:#}"))
    };
    loop {
        let mut summaries = Vec::new();
        let mut jobs = Vec::new();
        for (solution_index, SolutionProgress { results, .. }) in solutions.iter().enumerate() {
            match score::compute_score_summary(
                compiled_problem.problem,
                results,
                options.skip_policy,
                &run_scorer,
            ) {
                Ok(summary) => summaries.push(summary),
                Err(missing_tests) => {
                    jobs.extend(missing_tests.into_iter().map(|test| Job { test, solution_index }))
                }
            }
        }
        if jobs.is_empty() {
            return Ok(summaries);
        }
        run_round(compiled_problem, solutions, jobs, options)?;
    }
}

/// Adds visualizations to the failures in `reports`, which must refer to tests of `problem`.
pub fn visualize_reports(engine: &Engine, problem: &Problem, reports: &mut [Report]) -> Result<()> {
    let failures =
        reports.iter_mut().flat_map(|report| &mut report.failures).filter_map(|failure| {
            let test = problem.tests.iter().find(|test| test.label == failure.label)?;
            Some((failure, TestInput::from_test(test, problem)))
        });
    visualize_failures(engine, problem, failures.collect())
}

/// Runs the problem's visualizer on `failures`. It is built only if some failure is visualizable,
/// and its errors do not affect verdicts.
pub fn visualize_failures(
    engine: &Engine,
    problem: &Problem,
    mut failures: Vec<(&mut Failure, TestInput)>,
) -> Result<()> {
    failures.retain(|(failure, _)| jury_calls::is_visualizable(&failure.result));
    let Some(source) = problem.programs.visualizer.as_ref().filter(|_| !failures.is_empty()) else {
        return Ok(());
    };
    let compiled_problem =
        CompiledProblem::new(engine, problem, vec![BuildRequest::from_jury_program(source)])?;
    let visualizer = match compiled_problem.get_program(source, Role::JuryProgram) {
        Ok(visualizer) => visualizer,
        Err(error) => {
            engine.emit_event(Event::Diagnostic(format!("cannot build the visualizer: {error:#}")));
            return Ok(());
        }
    };
    let visualizations =
        engine.map_parallel("drawing", &failures, |worker, (failure, test_input)| {
            Ok(jury_calls::run_visualizer(
                &compiled_problem,
                worker,
                visualizer,
                *test_input,
                &failure.result,
            ))
        })?;
    for ((failure, _), visualization) in failures.into_iter().zip(visualizations) {
        failure.visualization = visualization;
    }
    Ok(())
}

/// Creates a report's entry for a failed test, with previews of its input and answer.
pub fn create_failure(
    label: String,
    input_file: &std::path::Path,
    test_input: TestInput,
    result: Arc<TestResult>,
) -> Failure {
    Failure {
        label,
        input_file: input_file.to_owned(),
        input_size: test_input.input.compute_size(),
        input_preview: test_input.input.read_prefix(PREVIEW_SIZE),
        answer_preview: test_input
            .answer
            .map(|answer| answer.read_prefix(PREVIEW_SIZE))
            .unwrap_or_default(),
        result,
        visualization: None,
        rerun_command: None,
    }
}

fn create_report(
    problem: &Problem,
    source: &Source,
    options: JudgeOptions,
    summary: ScoreSummary,
) -> Report {
    let mut failed_tests: Vec<&TestReport> = Vec::new();
    for group in summary.groups.iter().filter(|group| group.verdict != Verdict::Accepted) {
        let iter_judged_tests = || group.tests.iter().filter(|test| test.test.error.is_none());
        let first_failure = iter_judged_tests().find(|test| test.has_failed());
        let first_error =
            iter_judged_tests().find(|test| test.result.verdict == Verdict::JudgeError);
        for test in first_failure.into_iter().chain(first_error) {
            if failed_tests.iter().all(|other| other.test.original != test.test.original) {
                failed_tests.push(test);
            }
        }
    }
    let failures = failed_tests.into_iter().map(|TestReport { test, result }| {
        create_failure(
            test.label.clone(),
            test.input.get_file(),
            TestInput::from_test(test, problem),
            result.clone(),
        )
    });
    Report {
        problem: problem.id.clone(),
        solution: source.path.clone(),
        limits: options.limits,
        named_files: problem.named_files.clone(),
        verdict: summary.verdict,
        scorer_verdict: summary.scorer_verdict,
        score: summary.score,
        max_score: problem.groups[ROOT].points.map(round_score),
        failures: failures.collect(),
        groups: summary.groups,
        warnings: String::new(),
        reason: summary.error.map(FailureReason::ScoreError),
    }
}

/// Creates the report for a solution that could not be run. Every test is SKIP, and every group has
/// the verdict of `failure`.
pub fn create_build_failure_report(
    problem: &Problem,
    source: &Source,
    options: JudgeOptions,
    failure: &BuildFailure,
) -> Report {
    let (verdict, skipped_result) =
        (failure.get_verdict(), Arc::new(TestResult::new(Verdict::Skipped)));
    let groups = problem.iter_test_groups().map(|(id, group)| {
        let tests = group.iter_tests().map(|test| TestReport {
            test: problem.tests[test].clone(),
            result: skipped_result.clone(),
        });
        GroupReport::new(problem, id, verdict, 0.0, tests.collect())
    });
    let summary = ScoreSummary {
        verdict,
        scorer_verdict: None,
        score: 0.0,
        groups: groups.collect(),
        error: None,
    };
    Report { reason: Some(failure.0.clone()), ..create_report(problem, source, options, summary) }
}
