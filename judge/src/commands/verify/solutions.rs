//! Judges a problem's example solutions on only the tests that their expectations require.

use std::collections::HashSet;

use anyhow::Result;

use super::expectations;
use crate::engine::{JudgeOptions, ResultCache, judging, time_limit};
use crate::formats::filter_tests;
use crate::model::{
    ExampleSolution, Expectation, ExpectationFailure, FailureReason, Problem, Report, SkippedCheck,
    Verdict, Verification,
};
use crate::score::SkipPolicy;
use crate::session::Session;
use crate::util::text::format_path;

/// Solutions are killed at this multiple of the time limit, to measure by how much they exceed it.
pub const TIME_LIMIT_FACTOR: f64 = 1.5;

struct ExampleJudge<'a> {
    session: &'a Session,
    problem: &'a Problem,
    options: JudgeOptions<'a>,
}

pub fn check_solutions(
    session: &Session,
    problem: &Problem,
    result_cache: &ResultCache,
    verification: &mut Verification,
) -> Result<()> {
    let (limits, mut reports) = time_limit::measure_limits(
        &session.engine,
        problem,
        session.get_profile(),
        Some(result_cache),
    )?;
    let timeout_factor = problem
        .time_margins
        .map_or(TIME_LIMIT_FACTOR, |margins| margins.slow.max(TIME_LIMIT_FACTOR));
    let options = JudgeOptions {
        timeout_factor,
        skips_timeout_rerun: true,
        result_cache: Some(result_cache),
        ..JudgeOptions::new(limits)
    };
    let example_judge = ExampleJudge { session, problem, options };
    let is_unjudged = |example: &&ExampleSolution| {
        reports.iter().all(|report| report.solution != example.source.path)
    };
    let unjudged_examples: Vec<_> = problem.examples.iter().filter(is_unjudged).collect();
    reports.extend(example_judge.judge_examples(problem, &unjudged_examples, options)?);

    // A `Permitted` expectation, or a failed `Required` one, also needs the results of skipped
    // tests.
    let mut expectations = problem.examples.iter().flat_map(|example| example.get_expectations());
    let run_all = expectations.any(|expectation| {
        matches!(expectation, Expectation::Permitted { .. } | Expectation::Required { .. })
    });
    let rerun_options =
        JudgeOptions { skip_policy: SkipPolicy { run_all, fail_fast: false }, ..options };
    example_judge.rejudge_examples(&mut reports, rerun_options, |report, example| {
        let covers_every_test = example
            .get_expectations()
            .iter()
            .any(|expectation| matches!(expectation, Expectation::Permitted { .. }));
        run_all
            && has_verdict(report, Verdict::Skipped)
            && (covers_every_test
                || example_judge.find_expectation_failure(report, example).is_some())
    })?;
    // An unexpected timeout counts only if it recurs with no other test running in parallel.
    example_judge.rejudge_examples(
        &mut reports,
        JudgeOptions { skips_timeout_rerun: false, ..rerun_options },
        |report, example| {
            has_verdict(report, Verdict::TimeLimit)
                && example_judge.find_expectation_failure(report, example).is_some()
        },
    )?;

    for report in reports {
        let Some(example) = example_judge.find_example(&report) else { continue };
        match (&example.expectations, &report.reason) {
            (_, Some(reason @ FailureReason::Unsupported(_))) => {
                verification.skipped_checks.push(SkippedCheck::Program(reason.clone()))
            }
            (Err(reason), _) => {
                verification.errors.push(format!("{}: {reason}", format_path(&report.solution)))
            }
            (Ok(_), _) => {
                let failure = example_judge.find_expectation_failure(&report, example);
                if failure.is_none()
                    && let Some(label) = example_judge.find_only_failing_test(&report, example)?
                {
                    verification.audit.single_test_failures.push((report.solution.clone(), label));
                }
                verification.solutions.push((report, failure));
            }
        }
    }
    Ok(())
}

impl ExampleJudge<'_> {
    fn find_example(&self, report: &Report) -> Option<&ExampleSolution> {
        self.problem.examples.iter().find(|example| example.source.path == report.solution)
    }

    fn find_expectation_failure(
        &self,
        report: &Report,
        example: &ExampleSolution,
    ) -> Option<ExpectationFailure> {
        expectations::find_first_failure(
            example.get_expectations(),
            report,
            self.problem.time_margins,
        )
    }

    /// `problem` is `self.problem` or a copy with a subset of its tests.
    fn judge_examples(
        &self,
        problem: &Problem,
        examples: &[&ExampleSolution],
        options: JudgeOptions,
    ) -> Result<Vec<Report>> {
        let sources: Vec<_> = examples.iter().map(|example| example.source.clone()).collect();
        judging::judge_solutions(
            &self.session.engine,
            problem,
            &self.session.create_build_requests(problem, &sources),
            options,
        )
    }

    /// Replaces the reports that `should_rejudge` selects. Cached test results are reused.
    fn rejudge_examples(
        &self,
        reports: &mut [Report],
        options: JudgeOptions,
        should_rejudge: impl Fn(&Report, &ExampleSolution) -> bool,
    ) -> Result<()> {
        let pairs =
            reports.iter_mut().filter_map(|report| Some((self.find_example(report)?, report)));
        let (examples, old_reports): (Vec<_>, Vec<_>) =
            pairs.filter(|(example, report)| should_rejudge(report, example)).unzip();
        let new_reports = self.judge_examples(self.problem, &examples, options)?;
        for (old_report, new_report) in old_reports.into_iter().zip(new_reports) {
            *old_report = new_report;
        }
        Ok(())
    }

    /// The label of the only test that the solution fails, if it fails exactly one.
    fn find_only_failing_test(
        &self,
        report: &Report,
        example: &ExampleSolution,
    ) -> Result<Option<String>> {
        let mut failed_tests = report.iter_tests().filter(|test| test.has_failed());
        let Some(first) = failed_tests.next().filter(|_| report.verdict != Verdict::Accepted)
        else {
            return Ok(None);
        };
        if failed_tests.any(|other| other.test.original != first.test.original) {
            return Ok(None);
        }
        let judged = report.iter_tests().filter(|test| test.result.verdict != Verdict::Skipped);
        let judged: HashSet<_> = judged.map(|test| test.test.original).collect();
        let remaining_problem = filter_tests(self.problem, |test| !judged.contains(&test.original));
        let options = JudgeOptions {
            skip_policy: SkipPolicy { run_all: true, fail_fast: true },
            ..self.options
        };
        let passes_remaining_tests = remaining_problem.tests.is_empty()
            || !self.judge_examples(&remaining_problem, &[example], options)?[0]
                .iter_tests()
                .any(|test| test.has_failed());
        Ok(passes_remaining_tests.then(|| first.test.label.clone()))
    }
}

fn has_verdict(report: &Report, verdict: Verdict) -> bool {
    report.iter_tests().any(|test| test.result.verdict == verdict)
}
