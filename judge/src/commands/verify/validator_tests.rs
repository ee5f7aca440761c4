//! Tests a problem's validators on data that the problem declares valid or invalid.

use std::collections::HashSet;

use anyhow::Result;

use crate::engine::{CompiledProblem, TestInput, Worker, jury_calls, validation};
use crate::model::{Source, ValidatorTest, Verdict, messages};

/// Returns an error message for each failed test. `usable_validators` contains the input validators
/// that can run on this machine.
pub fn check_validators(
    compiled_problem: &CompiledProblem,
    usable_validators: &HashSet<&Source>,
) -> Result<Vec<String>> {
    let tests = &compiled_problem.problem.validator_tests;
    let errors =
        compiled_problem.engine.map_parallel("testing the validators", tests, |worker, test| {
            let error = find_error(compiled_problem, worker, test, usable_validators)?;
            Ok(error.map(|error| format!("{}: {error}", test.test.label)))
        })?;
    Ok(errors.into_iter().flatten().collect())
}

fn find_error(
    compiled_problem: &CompiledProblem,
    worker: &Worker,
    ValidatorTest { test, output, is_valid }: &ValidatorTest,
    usable_validators: &HashSet<&Source>,
) -> Result<Option<String>> {
    if test.error.is_some() {
        return Ok(test.error.clone());
    }
    let (problem, input) =
        (compiled_problem.problem, TestInput::from_test(test, compiled_problem.problem));
    let calls = validation::list_validator_calls(problem, &test.options, "");
    let mut input_error = None;
    for call in calls.iter().filter(|call| usable_validators.contains(&call.source)) {
        input_error =
            input_error.or(validation::run_validator(compiled_problem, worker, call, input)?);
    }
    let Some(output) = output else {
        // An unusable validator, which `verify` reports as skipped, might reject the input.
        let is_accepted = input_error.is_none() && usable_validators.len() == calls.len();
        return Ok(is_accepted.then(|| "no input validator rejects it".to_owned()));
    };
    if let Some(reason) = input_error {
        return Ok(Some(format!("its input is invalid: {}", messages::format_reason(&reason))));
    }
    if problem.task.get_interactor_or_manager().is_some() {
        return Ok(Some("the outputs of an interactive problem cannot be tested".to_owned()));
    }
    let result = worker.jury_directory.with_empty_directory(|directory| {
        jury_calls::judge_file(compiled_problem, worker, input, output, directory)
    })?;
    let is_expected =
        result.verdict != Verdict::JudgeError && result.verdict.is_passing() == *is_valid;
    let message =
        messages::format_message(&result).map(|text| format!(": {text}")).unwrap_or_default();
    Ok((!is_expected).then(|| format!("the output gets {}{message}", result.verdict)))
}
