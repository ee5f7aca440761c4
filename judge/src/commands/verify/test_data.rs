//! Checks a problem's inputs with its validators, and its answers with its brute.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;

use super::validator_tests::check_validators;
use crate::build::{BuildFailure, Role};
use crate::engine::{CompiledProblem, ResultCache, RunPurpose, TestInput, brute, validation};
use crate::model::{
    FailureReason, JuryProgram, SkippedCheck, Source, TestReport, TestResult, Verdict,
    Verification, messages,
};

/// Whether the jury program `source` can run. If its language is unsupported, records a skipped
/// check in `verification`.
fn is_usable(
    compiled_problem: &CompiledProblem,
    source: &Source,
    verification: &mut Verification,
) -> Result<bool> {
    if let Err(BuildFailure(reason @ FailureReason::Unsupported(_))) =
        compiled_problem.get_build_result(source, Role::JuryProgram)?
    {
        verification.skipped_checks.push(SkippedCheck::Program(reason.clone()));
        return Ok(false);
    }
    compiled_problem.get_jury_program(source).map(|_| true)
}

pub fn check_inputs(
    compiled_problem: &CompiledProblem,
    result_cache: &ResultCache,
    verification: &mut Verification,
) -> Result<()> {
    let problem = compiled_problem.problem;
    let mut usable_validators = HashSet::new();
    for JuryProgram { source, .. } in &problem.programs.validators {
        if is_usable(compiled_problem, source, verification)? {
            usable_validators.insert(source);
        }
    }
    verification.errors.extend(check_validators(compiled_problem, &usable_validators)?);
    // A test that several groups share is validated once per distinct validator call.
    let (mut seen_calls, mut jobs) = (HashSet::new(), Vec::new());
    for test in
        problem.tests.iter().filter(|test| test.error.is_none() && !usable_validators.is_empty())
    {
        let mut calls = validation::list_validator_calls(
            problem,
            &test.options,
            &problem.groups[test.group].name,
        );
        calls.retain(|call| {
            usable_validators.contains(&call.source)
                && seen_calls.insert((test.original, call.clone()))
        });
        jobs.extend(calls.into_iter().map(|call| (test, call)));
    }
    let invalid_inputs =
        compiled_problem.engine.map_parallel("validating", &jobs, |worker, (test, call)| {
            let input = TestInput::from_test(test, problem);
            let result = result_cache.get_or_run(
                compiled_problem,
                compiled_problem.get_jury_program(&call.source)?,
                input,
                RunPurpose::Validation(call),
                || {
                    // A validation error is a JE, which is never cached, because a system failure may
                    // have caused it.
                    let reason = validation::run_validator(compiled_problem, worker, call, input)?;
                    Ok(reason
                        .map_or(TestResult::new(Verdict::Accepted), TestResult::from_judge_error))
                },
            )?;
            Ok(result.reason.map(|reason| (test.input.get_file().to_owned(), reason)))
        })?;
    verification.invalid_inputs.extend(invalid_inputs.into_iter().flatten());
    verification.invalid_inputs.dedup_by(|a, b| a.0 == b.0);
    let validated: HashSet<_> = jobs.iter().map(|(test, _)| test.original).collect();
    verification.validated_count = Some(validated.len()).filter(|&count| count > 0);
    Ok(())
}

pub fn check_answers(
    compiled_problem: &CompiledProblem,
    result_cache: &ResultCache,
    verification: &mut Verification,
) -> Result<()> {
    let problem = compiled_problem.problem;
    let Some(source) = &problem.programs.brute else { return Ok(()) };
    if !is_usable(compiled_problem, source, verification)? {
        return Ok(());
    }
    let tests: Vec<_> = problem.iter_distinct_tests().collect();
    let inputs: Vec<_> = tests
        .iter()
        .map(|test| (&*problem.groups[test.group].name, TestInput::from_test(test, problem)))
        .collect();
    let results = brute::run_brute(
        compiled_problem,
        compiled_problem.get_jury_program(source)?,
        &inputs,
        compiled_problem.get_brute_limits(),
        Some(result_cache),
    )?;
    verification.confirmed_count =
        Some(results.iter().filter(|result| result.verdict == Verdict::Accepted).count());
    for (test, result) in tests.into_iter().zip(results) {
        let test = TestReport { test: test.clone(), result: Arc::new(result) };
        match test.result.verdict {
            Verdict::Accepted => {}
            _ if brute::is_inconclusive(&test.result) => {
                verification.skipped_checks.push(SkippedCheck::Answer(test))
            }
            Verdict::JudgeError => verification.errors.push(format!(
                "{}: {}",
                test.test.label,
                messages::format_message(&test.result).unwrap_or_default()
            )),
            _ => verification.brute_mismatches.push(test),
        }
    }
    Ok(())
}
