//! Probe runs, which detect a non-terminating solution early.
//!
//! A timeout is final only in an exclusive run, so an infinite loop would cost the time limit
//! twice. Parallel runs therefore start with a fraction of the limit, and a test that exceeds it is
//! rerun exclusively at once. That wastes time on a slow but passing solution, so the cache records
//! those.

use std::time::Duration;

use super::compiled_problem::CompiledProblem;
use crate::build::Program;
use crate::cache::CacheKey;
use crate::model::Verdict;
use crate::score::Results;

/// The fraction of the time limit that a probe run gets.
pub const TIME_LIMIT_FRACTION: f64 = 0.2;

/// Whether `program`, when last judged, finished a test in more time than a probe run allows.
pub fn is_known_slow(compiled_problem: &CompiledProblem, program: &Program) -> bool {
    compiled_problem
        .engine
        .cache
        .read_record(&create_key(compiled_problem, program))
        .unwrap_or(false)
}

pub fn record_slowness(
    compiled_problem: &CompiledProblem,
    program: &Program,
    results: &Results,
    limit: Duration,
) {
    let mut completed_results =
        results.iter().flatten().filter(|result| result.verdict != Verdict::TimeLimit);
    // The 0.75 margin keeps timing noise from toggling the record.
    let is_slow = completed_results
        .any(|result| result.usage.cpu > limit.mul_f64(0.75 * TIME_LIMIT_FRACTION));
    if is_slow != is_known_slow(compiled_problem, program) {
        // A failed write only makes the next run slightly slower.
        let _ = compiled_problem
            .engine
            .cache
            .write_record(&create_key(compiled_problem, program), &is_slow);
    }
}

#[derive(serde::Serialize)]
struct SlowSolutionKey<'a> {
    problem: &'a str,
    source: &'a std::ffi::OsStr,
}

impl CacheKey for SlowSolutionKey<'_> {
    const KIND: &'static str = "slow solution";
}

fn create_key<'a>(
    compiled_problem: &'a CompiledProblem,
    program: &'a Program,
) -> SlowSolutionKey<'a> {
    SlowSolutionKey { problem: &compiled_problem.problem.id, source: program.source.as_os_str() }
}
