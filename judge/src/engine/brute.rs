//! Checks a problem's answers against its brute.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::compiled_problem::CompiledProblem;
use super::result_cache::{ResultCache, RunPurpose};
use super::run_test::run_test;
use super::test_run::{TestInput, TestRun};
use crate::build::Program;
use crate::model::{Limits, TestResult, Verdict};

/// Runs `brute` on each `(group name, input)` pair. After a timeout, the larger inputs of the same
/// group are SKIP, because they would time out too.
pub fn run_brute(
    compiled_problem: &CompiledProblem,
    brute: &Program,
    test_inputs: &[(&str, TestInput)],
    limits: Limits,
    result_cache: Option<&ResultCache>,
) -> Result<Vec<TestResult>> {
    let mut indices_by_size: Vec<_> = (0..test_inputs.len())
        .map(|index| (test_inputs[index].1.input.compute_size(), index))
        .collect();
    indices_by_size.sort();
    let min_timeout_sizes = Mutex::new(HashMap::<&str, u64>::new());
    let lock_timeout_sizes = || min_timeout_sizes.lock().unwrap_or_else(PoisonError::into_inner);
    let is_too_large = |group: &str, size: u64| {
        lock_timeout_sizes().get(group).is_some_and(|&min_size| size > min_size)
    };
    let mut results = compiled_problem.engine.map_parallel(
        "checking answers",
        &indices_by_size,
        |worker, &(size, index)| {
            let (group, test_input) = test_inputs[index];
            if is_too_large(group, size) {
                return Ok((index, TestResult::new(Verdict::Skipped)));
            }
            let test_run = TestRun::new(compiled_problem, worker, brute, test_input, limits);
            let result = match result_cache {
                Some(cache) => cache.get_or_run(
                    compiled_problem,
                    brute,
                    test_input,
                    RunPurpose::Brute(limits),
                    || run_test(&test_run),
                )?,
                None => run_test(&test_run)?,
            };
            if result.verdict == Verdict::TimeLimit {
                lock_timeout_sizes()
                    .entry(group)
                    .and_modify(|min_size| *min_size = size.min(*min_size))
                    .or_insert(size);
            }
            Ok((index, result))
        },
    )?;
    // Discard the results of larger inputs that had already started, so that the outcome is
    // independent of the worker count.
    for (&(size, index), (_, result)) in indices_by_size.iter().zip(&mut results) {
        if is_too_large(test_inputs[index].0, size) {
            *result = TestResult::new(Verdict::Skipped);
        }
    }
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

/// Whether `result` neither confirms nor disputes the answer: the brute exceeded a limit or was
/// skipped.
pub fn is_inconclusive(result: &TestResult) -> bool {
    matches!(result.verdict, Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::Skipped)
}
