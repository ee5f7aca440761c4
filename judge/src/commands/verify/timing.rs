//! Measures how well the time limit separates accepted solutions from those expected to time out.

use crate::model::{
    ExampleSolution, Expectation, Report, TestReport, TimedTest, Verdict, Verification,
};

/// Returns the deciding test of the slowest accepted solution, and that of the fastest solution
/// that times out as expected.
pub fn find_closest_to_limit(
    verification: &Verification,
    examples: &[ExampleSolution],
) -> (Option<TimedTest>, Option<TimedTest>) {
    let iter_matching_reports = || {
        verification
            .solutions
            .iter()
            .filter(|(_, failure)| failure.is_none())
            .map(|(report, _)| report)
    };
    let must_pass = |report: &Report| {
        examples
            .iter()
            .any(|example| example.source.path == report.solution && is_expected_to_pass(example))
    };
    // A solution that must pass but timed out counts as accepted, so that the suggested limit
    // admits it.
    let unexpected_timeouts = verification
        .iter_reports()
        .filter(|report| report.verdict == Verdict::TimeLimit && must_pass(report));
    let accepted = iter_matching_reports()
        .filter(|report| report.verdict == Verdict::Accepted)
        .chain(unexpected_timeouts);
    let slowest_accepted = accepted
        .filter_map(|report| find_slowest_test(report, report.iter_tests()))
        .max_by_key(|test| test.time);
    (
        slowest_accepted,
        iter_matching_reports().filter_map(find_fastest_timeout).min_by_key(|test| test.time),
    )
}

/// Whether `example` is expected to pass every test.
pub fn is_expected_to_pass(example: &ExampleSolution) -> bool {
    example.get_expectations().iter().any(|expectation| match expectation {
        Expectation::Verdict { group: None, verdict } => *verdict == Verdict::Accepted,
        Expectation::Permitted { scope: None, verdicts } => *verdicts == [Verdict::Accepted],
        Expectation::AllAccepted { scope: None, is_expected } => *is_expected,
        Expectation::FullScore => true,
        _ => false,
    })
}

/// The test whose time is the smallest limit at which the solution would pass one more scored
/// group.
fn find_fastest_timeout(report: &Report) -> Option<TimedTest> {
    let is_timeout = |test: &&TestReport| test.result.verdict == Verdict::TimeLimit;
    let scored_groups = report.groups.iter().filter(|group| group.max_score != Some(0.0));
    let group_timeouts = scored_groups
        .filter_map(|group| find_slowest_test(report, group.tests.iter().filter(is_timeout)));
    group_timeouts
        .min_by_key(|test| test.time)
        .or_else(|| find_slowest_test(report, report.iter_tests().filter(is_timeout)))
}

fn find_slowest_test<'a>(
    report: &Report,
    tests: impl Iterator<Item = &'a TestReport>,
) -> Option<TimedTest> {
    let TestReport { test, result } = tests.max_by_key(|test| test.result.get_effective_time())?;
    let (time, limit) = (result.get_effective_time(), report.limits.time);
    let was_stopped = time >= limit.mul_f64(super::solutions::TIME_LIMIT_FACTOR);
    (!time.is_zero()).then(|| TimedTest {
        solution: report.solution.clone(),
        test: test.label.clone(),
        time,
        limit,
        was_stopped,
    })
}
