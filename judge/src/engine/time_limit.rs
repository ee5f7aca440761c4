//! Resolves the time limit of a problem that derives it from its fast example solutions.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::compiled_problem::CompiledProblem;
use super::event::Event;
use super::judge_options::JudgeOptions;
use super::judging::judge_solutions;
use super::result_cache::ResultCache;
use super::solution_requests::create_solution_requests;
use super::worker_pool::Engine;
use crate::build::{BuildRequest, Profile, compute_request_fingerprint};
use crate::cache::{CacheKey, Fingerprint};
use crate::formats::filter_tests;
use crate::model::{
    ExampleSolution, Expectation, Limits, Problem, Report, Source, TestReport, TimeLimit, Verdict,
};
use crate::util::text::{Glob, format_path};

/// The time limit for the fast solutions during measurement.
pub(super) const MEASUREMENT_TIME_LIMIT: Duration = Duration::from_secs(60);
/// The time limit if no fast solution can be run.
const FALLBACK_TIME_LIMIT: Duration = Duration::from_secs(2);

#[derive(Serialize)]
struct TimeLimitKey<'a> {
    formula: TimeLimit,
    rules: Fingerprint,
    jury_programs: Vec<Fingerprint>,
    tests: Vec<Fingerprint>,
    /// Each fast example's expectations, and the fingerprint of its build request.
    examples: Vec<(&'a [Expectation], Fingerprint)>,
}

impl CacheKey for TimeLimitKey<'_> {
    const KIND: &'static str = "derived time limit";
}

#[derive(Serialize, Deserialize)]
struct MeasuredLimit {
    time: Duration,
    /// The fingerprint of each fast example that compiled, by its index. Only these are built for a
    /// lookup, as a failed build is not cached.
    programs: Vec<(usize, Fingerprint)>,
}

/// The problem's limits. A derived time limit is measured again only if something that it depends on
/// has changed.
pub fn resolve_limits(engine: &Engine, problem: &Problem) -> Result<Limits> {
    if let TimeLimit::Fixed(time) = problem.time_limit {
        return Ok(problem.get_limits(time));
    }
    engine.trace_accesses(|| match find_stored_limit(engine, problem) {
        Some(time) => Ok(problem.get_limits(time)),
        None => Ok(measure_limits(engine, problem, Profile::default(), None)?.0),
    })
}

/// Like `resolve_limits`, but always measures a derived time limit. Also returns the reports of the
/// solutions that ran on all tests, which remain valid under the new limit.
pub fn measure_limits(
    engine: &Engine,
    problem: &Problem,
    profile: Profile,
    result_cache: Option<&ResultCache>,
) -> Result<(Limits, Vec<Report>)> {
    let (multiplier, resolution) = match problem.time_limit {
        TimeLimit::Fixed(time) => return Ok((problem.get_limits(time), Vec::new())),
        TimeLimit::Derived { multiplier, resolution } => (multiplier, resolution),
    };
    // Compute the key first, so that a file saved during the measurement invalidates the record.
    let requests = create_requests(engine, problem);
    let key = create_key(engine, problem, &requests).ok().filter(|_| profile == Profile::default());
    let programs = match key {
        Some(_) => get_fingerprints(engine, problem, &requests, 0..requests.len())?,
        None => Vec::new(),
    };
    let options = JudgeOptions {
        result_cache,
        ..JudgeOptions::new(problem.get_limits(MEASUREMENT_TIME_LIMIT))
    };
    let judge_sources = |problem: &Problem, sources: &[Source]| {
        judge_solutions(
            engine,
            problem,
            &create_solution_requests(engine, problem, sources, profile),
            options,
        )
    };
    let (unscoped_examples, scoped_examples): (Vec<_>, Vec<_>) = list_fast_examples(problem)
        .partition(|example| list_fast_scopes(example).any(|scope| scope.is_none()));
    let mut reports = judge_sources(
        problem,
        &unscoped_examples.iter().map(|example| example.source.clone()).collect::<Vec<_>>(),
    )?;
    let mut partial_reports = Vec::new();
    for example in scoped_examples {
        // The example may not terminate on tests outside its scopes.
        let scopes: Vec<_> = list_fast_scopes(example).flatten().map(Glob::new).collect();
        let filtered_problem = filter_tests(problem, |test| {
            scopes.iter().any(|scope| scope.matches_path_or_ancestor(&test.label))
        });
        partial_reports
            .extend(judge_sources(&filtered_problem, std::slice::from_ref(&example.source))?);
    }
    let times = reports.iter().chain(&partial_reports).map(|report| {
        let completed_tests =
            report.iter_tests().filter(|test| test.result.verdict != Verdict::TimeLimit);
        (TestReport::compute_peak_usage(completed_tests).cpu, &report.solution)
    });
    let (time, explanation) = match times.filter(|(cpu, _)| !cpu.is_zero()).max() {
        Some((max_cpu_time, solution)) => {
            let step_count = (max_cpu_time.as_secs_f64() * multiplier / resolution).ceil().max(1.0);
            let time = Duration::from_secs_f64(step_count * resolution);
            if let Some(key) = &key {
                engine.commit_dependencies()?;
                engine.cache.write_record(key, &MeasuredLimit { time, programs })?;
            }
            (
                time,
                format!(
                    "{multiplier} x {:.2} s of {}, rounded up",
                    max_cpu_time.as_secs_f64(),
                    format_path(solution)
                ),
            )
        }
        None => (
            FALLBACK_TIME_LIMIT,
            "a fallback value, because no accepted solution could be run; set --time-limit"
                .to_owned(),
        ),
    };
    engine.emit_event(Event::Diagnostic(format!(
        "time limit {} s: {explanation}",
        time.as_secs_f64()
    )));
    for report in &mut reports {
        report.limits.time = time;
    }
    Ok((problem.get_limits(time), reports))
}

fn find_stored_limit(engine: &Engine, problem: &Problem) -> Option<Duration> {
    let requests = create_requests(engine, problem);
    let stored: MeasuredLimit =
        engine.cache.read_record(&create_key(engine, problem, &requests).ok()?)?;
    let indices = stored.programs.iter().map(|(index, _)| *index);
    let programs = get_fingerprints(engine, problem, &requests, indices).ok()?;
    (programs == stored.programs).then_some(stored.time)
}

fn create_requests(engine: &Engine, problem: &Problem) -> Vec<BuildRequest> {
    let sources: Vec<_> =
        list_fast_examples(problem).map(|example| example.source.clone()).collect();
    create_solution_requests(engine, problem, &sources, Profile::default())
}

fn create_key<'a>(
    engine: &Engine,
    problem: &'a Problem,
    requests: &[BuildRequest],
) -> Result<TimeLimitKey<'a>> {
    let compiled_problem = CompiledProblem::new(engine, problem, Vec::new())?;
    let request_fingerprints =
        requests.iter().map(|request| compute_request_fingerprint(&engine.config, request));
    Ok(TimeLimitKey {
        formula: problem.time_limit,
        rules: compiled_problem.get_rules_fingerprint(),
        jury_programs: compiled_problem
            .get_jury_fingerprints(problem.iter_required_jury_programs()),
        tests: problem
            .tests
            .iter()
            .map(|test| compiled_problem.compute_test_fingerprint(test))
            .collect(),
        examples: list_fast_examples(problem)
            .map(ExampleSolution::get_expectations)
            .zip(request_fingerprints)
            .collect(),
    })
}

/// Builds the requests at `indices`, and returns the fingerprints of those that compile.
fn get_fingerprints(
    engine: &Engine,
    problem: &Problem,
    requests: &[BuildRequest],
    indices: impl Iterator<Item = usize> + Clone,
) -> Result<Vec<(usize, Fingerprint)>> {
    let compiled_problem = CompiledProblem::new(
        engine,
        problem,
        indices.clone().map(|index| requests[index].clone()).collect(),
    )?;
    let get_fingerprint = |index: usize| {
        let program =
            compiled_problem.get_program(&requests[index].source, requests[index].role).ok()?;
        Some((index, program.get_fingerprint()))
    };
    Ok(indices.filter_map(get_fingerprint).collect())
}

fn list_fast_examples(problem: &Problem) -> impl Iterator<Item = &ExampleSolution> {
    problem.examples.iter().filter(|example| list_fast_scopes(example).next().is_some())
}

fn list_fast_scopes(example: &ExampleSolution) -> impl Iterator<Item = Option<&str>> {
    let expectations = example.get_expectations().iter();
    expectations
        .filter(|expectation| matches!(expectation, Expectation::Fast { .. }))
        .map(Expectation::get_scope)
}
