//! `judge verify`: checks a problem's inputs, answers, checker and example solutions.

mod checker_probes;
mod command;
mod duplicates;
mod expectations;
mod report;
mod solutions;
mod test_data;
mod timing;
mod validator_tests;

pub use command::{Arguments, run};

use std::collections::HashSet;

use anyhow::Result;

use crate::build::BuildRequest;
use crate::engine::{BUILD_BATCH_SIZE, CompiledProblem, ResultCache};
use crate::formats::{self, Filter};
use crate::model::{SkippedCheck, Verification};
use crate::report::judge_errors::collect_judge_errors;
use crate::session::Session;
pub use timing::is_expected_to_pass;

/// If `is_fresh` is set, cached results are ignored and every check runs again.
pub fn verify_problem(session: &Session, name: &str, is_fresh: bool) -> Result<Verification> {
    session.engine.trace_accesses(|| run_checks(session, name, is_fresh))
}

fn run_checks(session: &Session, name: &str, is_fresh: bool) -> Result<Verification> {
    let (engine, mut problem) = (&session.engine, session.open_problem(name)?);
    formats::apply_filter(&problem, Filter::default())?;
    let mut verification = Verification { problem: problem.id.clone(), ..Verification::default() };
    verification.errors.extend(problem.tests.iter().filter_map(|test| test.error.clone()));
    let examples_without_expectations =
        problem.examples.extract_if(.., |example| example.expectations == Ok(Vec::new()));
    verification.skipped_checks.extend(
        examples_without_expectations.map(|example| SkippedCheck::Solution(example.source.path)),
    );

    let programs = &problem.programs;
    let jury_sources =
        programs.validators.iter().map(|validator| &validator.source).chain(&programs.brute);
    let mut requests: Vec<_> = jury_sources.map(BuildRequest::from_jury_program).collect();
    let sources: Vec<_> = problem.examples.iter().map(|example| example.source.clone()).collect();
    // The builds of all checks form one batch, because a single check has too few to occupy every
    // worker.
    requests.extend(
        session.create_build_requests(&problem, &sources[..sources.len().min(BUILD_BATCH_SIZE)]),
    );
    let compiled_problem = CompiledProblem::new(engine, &problem, requests)?;

    let result_cache = ResultCache::open(engine, &problem, is_fresh);
    test_data::check_inputs(&compiled_problem, &result_cache, &mut verification)?;
    solutions::check_solutions(session, &problem, &result_cache, &mut verification)?;
    test_data::check_answers(&compiled_problem, &result_cache, &mut verification)?;
    verification.audit.checker_defects =
        checker_probes::find_checker_defects(&compiled_problem, &result_cache)?;
    verification.audit.duplicates = duplicates::find_duplicate_inputs(&problem)?;
    (verification.audit.slowest_accepted, verification.audit.fastest_too_slow) =
        timing::find_closest_to_limit(&verification, &problem.examples);
    verification.reused_count = result_cache.save(engine)?;

    let judge_errors = collect_judge_errors(verification.iter_reports(), false);
    let known_errors: HashSet<_> = verification.errors.iter().cloned().collect();
    verification
        .errors
        .extend(judge_errors.into_iter().filter(|error| !known_errors.contains(error)));
    if verification.solutions.is_empty() {
        verification.errors.push(format!(
            "{} has no solution that can run here, so its tests are not verified",
            problem.id
        ));
    }
    Ok(verification)
}
