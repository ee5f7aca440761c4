//! Verifies the brute on the stored tests before its answers are trusted.

use std::time::Duration;

use anyhow::{Result, bail};

use crate::build::Program;
use crate::engine::{CompiledProblem, TestInput, brute};
use crate::model::{Limits, Verdict, messages};
use crate::util::text::format_path;

/// The limit is short because a brute is expected to be slow, and the check must not delay the
/// search.
const TIME_LIMIT: Duration = Duration::from_millis(500);
/// Only this many of the smallest tests are used.
const MAX_TEST_COUNT: usize = 200;

/// Fails only on WA. A crash or a timeout is not an error, because a brute may support only small
/// inputs.
pub fn check_brute(compiled_problem: &CompiledProblem, program: &Program) -> Result<()> {
    let problem = compiled_problem.problem;
    let mut tests: Vec<_> =
        problem.iter_distinct_tests().filter(|test| test.answer.is_some()).collect();
    tests.sort_by_cached_key(|test| TestInput::from_test(test, problem).input.compute_size());
    tests.truncate(MAX_TEST_COUNT);
    // All inputs are in one group, so the larger ones are skipped after the first timeout.
    let inputs: Vec<_> =
        tests.iter().map(|test| ("", TestInput::from_test(test, problem))).collect();
    let limits = Limits { time: TIME_LIMIT, ..compiled_problem.get_brute_limits() };
    let results = brute::run_brute(compiled_problem, program, &inputs, limits, None)?;
    for (test, result) in tests.iter().zip(results) {
        if result.verdict == Verdict::WrongAnswer {
            bail!(
                "the brute {} gets WA on the test {}, so its answers cannot be trusted: {}",
                format_path(&program.source),
                test.label,
                messages::format_message(&result).unwrap_or_default()
            );
        }
    }
    Ok(())
}
