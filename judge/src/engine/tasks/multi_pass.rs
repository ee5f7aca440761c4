//! ICPC multi-pass tests: if the checker or interactor accepts and writes `nextpass.in`, the
//! solution runs again on that input. The limits apply to each pass.

use std::fs;

use anyhow::Result;

use super::{batch, interactive};
use crate::engine::test_bytes::TestBytes;
use crate::engine::test_run::{TestInput, TestRun};
use crate::model::{FailureReason, JuryError, JuryProgram, JuryRole, TestResult, Usage, Verdict};

pub fn run_test(
    test_run: &TestRun,
    max_passes: u32,
    interactor: Option<&JuryProgram>,
) -> Result<TestResult> {
    test_run.worker.jury_directory.with_empty_directory(|directory| {
        let (mut next_input, mut peak_usage) = (None::<Vec<u8>>, Usage::default());
        let create_error_result = |error| {
            TestResult::from_judge_error(FailureReason::JuryError {
                role: JuryRole::Checker,
                error,
                stderr_tail: None,
            })
        };
        for _ in 0..max_passes {
            let pass = test_run.with_input(TestInput {
                input: next_input.as_deref().map_or(test_run.test_input.input, TestBytes::Memory),
                ..test_run.test_input
            });
            // The run directory is cleared after each pass, so the solution cannot persist state.
            let result = match interactor {
                Some(interactor) => {
                    test_run.worker.run_directory.with_empty_directory(|run_directory| {
                        interactive::run_interaction(&pass, interactor, run_directory, directory)
                    })?
                }
                None => batch::run_and_check(&pass, directory)?,
            };
            peak_usage = peak_usage.max(result.usage);
            let path = directory.join("nextpass.in");
            next_input = batch::open_output_file(&path)
                .map(crate::util::text::clean::read_all)
                .transpose()?;
            match (&next_input, result.verdict) {
                (Some(_), Verdict::Accepted) => fs::remove_file(path)?,
                (Some(_), Verdict::WrongAnswer) if interactor.is_none() => {
                    return Ok(create_error_result(JuryError::PassAfterRejection));
                }
                _ => return Ok(TestResult { usage: peak_usage, ..result }),
            }
        }
        Ok(create_error_result(JuryError::TooManyPasses(max_passes)))
    })
}
