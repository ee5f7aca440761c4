//! Time limits that are computed for each test from a reference solution's time, as Jutge's are.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::event::Event;
use super::judge_options::JudgeOptions;
use super::judging::judge_with_fixed_limits;
use super::solution_requests::create_solution_requests;
use super::template_run::run_template;
use super::time_limit::MEASUREMENT_TIME_LIMIT;
use super::worker_pool::Engine;
use crate::build::{BuildRequest, Profile, resolve_language};
use crate::model::{Limits, Problem, ReferenceTimeLimit, Report, Verdict};
use crate::util::text::format_path;

/// Judges each request under the limits for its language. The reports keep the requests' order.
pub fn judge_with_reference_limits(
    engine: &Engine,
    problem: &Problem,
    requests: &[BuildRequest],
    options: JudgeOptions,
) -> Result<Vec<Report>> {
    let get_rule = |request: &BuildRequest| {
        let languages = engine.config.detect_languages(&request.source.path);
        problem.reference_time_limits.get(*languages.first()?)
    };
    let mut pending_requests: Vec<_> = requests.iter().cloned().enumerate().collect();
    let mut reports = Vec::new();
    while let Some(rule) = pending_requests.first().map(|(_, request)| get_rule(request)) {
        let (indices, batch): (Vec<_>, Vec<_>) =
            pending_requests.extract_if(.., |(_, request)| get_rule(request) == rule).unzip();
        let mut limited_problem = problem.clone();
        let time = match rule {
            Some(rule) => {
                let constant = rule.constant + measure_startup(engine, problem, rule, &batch[0]);
                set_test_limits(
                    engine,
                    &mut limited_problem,
                    &ReferenceTimeLimit { constant, ..rule.clone() },
                    options,
                )?
            }
            None => None,
        };
        let limits = Limits { time: time.unwrap_or(options.limits.time), ..options.limits };
        let batch_options = JudgeOptions { limits, ..options };
        let batch_reports =
            judge_with_fixed_limits(engine, &limited_problem, &batch, batch_options)?;
        reports.extend(indices.into_iter().zip(batch_reports));
    }
    reports.sort_by_key(|(index, _)| *index);
    Ok(reports.into_iter().map(|(_, report)| report).collect())
}

/// Returns the startup time of the solution's runtime, scaled by `rule.factor`. A reference
/// solution in another language does not include it, and it can exceed the whole limit.
fn measure_startup(
    engine: &Engine,
    problem: &Problem,
    rule: &ReferenceTimeLimit,
    request: &BuildRequest,
) -> Duration {
    let config = &engine.config;
    let has_runtime =
        resolve_language(config, request).is_some_and(|language| language.run != ["{binary}"]);
    if !has_runtime
        || config.detect_languages(&request.source.path)
            == config.detect_languages(&rule.reference.path)
    {
        return Duration::ZERO;
    }
    run_template(engine, problem, request).unwrap_or_default().mul_f64(rule.factor)
}

/// Measures the reference solution. Returns the largest limit, or `None` if that solution fails.
fn set_test_limits(
    engine: &Engine,
    problem: &mut Problem,
    rule: &ReferenceTimeLimit,
    options: JudgeOptions,
) -> Result<Option<Duration>> {
    let sources = std::slice::from_ref(&rule.reference);
    let requests = create_solution_requests(engine, problem, sources, Profile::default());
    let limits = Limits { time: MEASUREMENT_TIME_LIMIT, ..options.limits };
    let measurement_options =
        JudgeOptions { result_cache: options.result_cache, ..JudgeOptions::new(limits) };
    let reports = judge_with_fixed_limits(engine, problem, &requests, measurement_options)?;
    if let Some(failed_report) = reports.iter().find(|report| report.verdict != Verdict::Accepted) {
        engine.emit_event(Event::Diagnostic(format!(
            "{} gets {} here, so the time limit cannot be derived from it; set --time-limit",
            format_path(&rule.reference.path),
            failed_report.verdict
        )));
        return Ok(None);
    }
    let results = reports.iter().flat_map(Report::iter_tests);
    let times: HashMap<_, _> =
        results.map(|test| (test.test.original, test.result.usage.cpu)).collect();
    for test in &mut problem.tests {
        let limit = times.get(&test.original).map(|time| rule.compute_limit(*time));
        let limit = limit.map(|limit| Duration::from_millis(limit.as_millis() as u64 + 1));
        Arc::make_mut(&mut Arc::make_mut(test).options).time_limit = limit;
    }
    Ok(problem.tests.iter().filter_map(|test| test.options.time_limit).max())
}
