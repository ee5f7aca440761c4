//! Runs a problem's validators on an input.

use std::ffi::OsString;

use anyhow::{Context, Result};

use super::compiled_problem::CompiledProblem;
use super::jury_calls::JuryCall;
use super::test_bytes::{self, TestBytes};
use super::test_run::TestInput;
use super::worker::{Worker, link_files};
use crate::check::protocol::{self, CheckerOutput};
use crate::model::{FailureReason, JuryProgram, Problem, TestOptions, ValidatorCall};
use crate::util::paths::{get_file_stem, list_directory};

/// Validates `test_input` as a test of `group`, and returns the first validation error.
pub fn validate_input(
    compiled_problem: &CompiledProblem,
    worker: &Worker,
    test_input: TestInput,
    group: &str,
) -> Result<Option<FailureReason>> {
    let calls = list_validator_calls(compiled_problem.problem, test_input.options, group);
    for call in &calls {
        if let Some(reason) = run_validator(compiled_problem, worker, call, test_input)? {
            return Ok(Some(reason));
        }
    }
    Ok(None)
}

/// The calls that validate a test of `group` with these options.
pub fn list_validator_calls(
    problem: &Problem,
    options: &TestOptions,
    group: &str,
) -> Vec<ValidatorCall> {
    let validator_args = &options.validator_args;
    let create_default_call = |JuryProgram { source, protocol }: &JuryProgram| ValidatorCall {
        source: source.clone(),
        args: protocol::get_checker_protocol(protocol).get_validator_args(
            &get_file_stem(&source.path),
            group,
            validator_args,
        ),
        env: Vec::new(),
    };
    validator_args
        .calls
        .clone()
        .unwrap_or_else(|| problem.programs.validators.iter().map(create_default_call).collect())
}

/// Runs `validator_call` on `test_input`, and returns the validation error, if any.
pub fn run_validator(
    compiled_problem: &CompiledProblem,
    worker: &Worker,
    validator_call: &ValidatorCall,
    test_input: TestInput,
) -> Result<Option<FailureReason>> {
    let input = test_input.input;
    let mut validators = compiled_problem.problem.programs.validators.iter();
    let validator = validators
        .find(|validator| validator.source == validator_call.source)
        .context("no such validator")?;
    let program = compiled_problem.get_jury_program(&validator_call.source)?;
    let stdin = match input {
        // The site does not normalize its files, so the raw bytes must be valid.
        TestBytes::File { path, .. } if compiled_problem.problem.is_official => {
            test_bytes::open_decompressed(path)?
        }
        input => input.as_stdin()?.0,
    };
    let source_directory = validator_call.source.path.with_file_name("");
    worker.jury_directory.with_empty_directory(|directory| {
        let args = validator_call.args.iter().map(OsString::from).collect();
        test_input.copy_extra_files(directory)?;
        let mut call = JuryCall::new(compiled_problem, worker, program, args, directory);
        if validator_call.args.iter().any(|arg| arg == ValidatorCall::INPUT_FILE) {
            input.write_to(&directory.join(ValidatorCall::INPUT_FILE))?;
            // Such a validator reads its constraints from a sibling file.
            link_files(&list_directory(&source_directory), directory);
            call.access_context.linked_directory = Some((&source_directory, directory));
        }
        link_files(&program.runtime_files, directory);
        let mut command = call.create_command();
        command.environment.changes.extend(
            validator_call.env.iter().map(|(name, value)| (name.into(), Some(value.into()))),
        );
        let (execution, stdout) = call.run(command, &stdin)?;
        let validator_output = CheckerOutput {
            execution: &execution,
            stdout: &stdout,
            feedback_directory: directory,
            is_in_output: &|_| false,
        };
        Ok(protocol::parse_validation_error(&validator.protocol, &validator_output))
    })
}
