//! Checks a report against the expectations of its solution.

use std::time::Duration;

use crate::model::{
    ActualResult, Expectation, ExpectationFailure, Report, TestReport, TimeMargins, Verdict,
};
use crate::util::text::Glob;

pub fn find_first_failure(
    expectations: &[Expectation],
    report: &Report,
    margins: Option<TimeMargins>,
) -> Option<ExpectationFailure> {
    let is_verdict_expected =
        expectations.contains(&Expectation::Verdict { group: None, verdict: report.verdict });
    match report.verdict {
        Verdict::CompileError if is_verdict_expected => None,
        Verdict::CompileError | Verdict::JudgeError => Some(ExpectationFailure {
            expectation: None,
            actual: ActualResult::Verdict(report.verdict),
        }),
        _ => expectations.iter().find_map(|expectation| {
            let actual = check_expectation(expectation, report, margins).err()?;
            Some(ExpectationFailure { expectation: Some(expectation.clone()), actual })
        }),
    }
}

/// Returns the actual result as the error if `expectation` is not met.
fn check_expectation(
    expectation: &Expectation,
    report: &Report,
    margins: Option<TimeMargins>,
) -> Result<(), ActualResult> {
    let require =
        |condition: bool, actual: ActualResult| if condition { Ok(()) } else { Err(actual) };
    let create_scope_error = || ActualResult::NoSuchScope {
        groups: report.groups.iter().map(|group| group.name.clone()).collect(),
    };
    let glob = expectation.get_scope().map(Glob::new);
    let select_tests = || {
        let scoped_tests = report.iter_tests().filter(|test| {
            glob.as_ref().is_none_or(|glob| glob.matches_path_or_ancestor(&test.test.label))
        });
        let tests: Vec<_> = scoped_tests.collect();
        if tests.is_empty() { Err(create_scope_error()) } else { Ok(tests) }
    };
    let total_score = ActualResult::Score { score: report.score, max_score: report.max_score };
    let limit = report.limits.time;
    match expectation {
        Expectation::Verdict { group: None, verdict } => {
            require(report.verdict == *verdict, ActualResult::Verdict(report.verdict))
        }
        Expectation::Verdict { group: Some(name), verdict } => {
            let group = report
                .groups
                .iter()
                .find(|group| group.name == *name)
                .ok_or_else(create_scope_error)?;
            require(group.verdict == *verdict, ActualResult::Verdict(group.verdict))
        }
        Expectation::Score { scope: None, low, high } => {
            require((low..=high).contains(&&report.score), total_score)
        }
        Expectation::Score { low, high, .. } => {
            let mut groups = report
                .groups
                .iter()
                .filter(|group| glob.as_ref().is_some_and(|glob| glob.matches(&group.name)))
                .peekable();
            groups.peek().ok_or_else(create_scope_error)?;
            groups.try_for_each(|group| {
                require(
                    (low..=high).contains(&&group.score),
                    ActualResult::Score { score: group.score, max_score: group.max_score },
                )
            })
        }
        Expectation::Permitted { verdicts, .. } => {
            select_tests()?.into_iter().try_for_each(|test| {
                let verdict = test.result.verdict;
                let is_permitted =
                    verdict == Verdict::Skipped || verdicts.contains(&verdict.to_coarse());
                require(
                    is_permitted,
                    ActualResult::TestVerdict { verdict, test: test.test.label.clone() },
                )
            })
        }
        Expectation::Required { verdicts, .. } => {
            let actual: Vec<_> = select_tests()?.iter().map(|test| test.result.verdict).collect();
            require(
                actual.iter().any(|verdict| verdicts.contains(&verdict.to_coarse())),
                ActualResult::Verdict(Verdict::aggregate(actual)),
            )
        }
        Expectation::AllAccepted { is_expected, .. } => {
            let actual = Verdict::aggregate(select_tests()?.iter().map(|test| test.result.verdict));
            require((actual == Verdict::Accepted) == *is_expected, ActualResult::Verdict(actual))
        }
        Expectation::JudgeMessage { text, .. } => {
            let tests = select_tests()?;
            let mut messages = tests.iter().filter_map(|test| test.result.judge_message.as_deref());
            require(
                messages.any(|message| message.contains(text)),
                ActualResult::Verdict(Verdict::aggregate(
                    tests.iter().map(|test| test.result.verdict),
                )),
            )
        }
        Expectation::ScorerVerdict(verdict) => {
            let actual = report.scorer_verdict.unwrap_or(report.verdict).to_coarse();
            require(actual == *verdict, ActualResult::Verdict(actual))
        }
        Expectation::FullScore => require(
            report.max_score.is_none_or(|maximum| report.score >= maximum - 1e-6),
            total_score,
        ),
        Expectation::NotFullyAccepted => require(
            report.verdict != Verdict::Accepted || report.max_score.is_none(),
            ActualResult::Verdict(report.verdict),
        ),
        Expectation::Fast { .. } => margins.map_or(Ok(()), |margins| {
            let (time, bound) = (compute_max_time(&select_tests()?), limit.div_f64(margins.fast));
            require(time <= bound, ActualResult::Time { time, bound })
        }),
        Expectation::Slow { .. } => margins.map_or(Ok(()), |margins| {
            let (time, bound) = (compute_max_time(&select_tests()?), limit.mul_f64(margins.slow));
            require(time >= bound, ActualResult::Time { time, bound })
        }),
    }
}

fn compute_max_time(tests: &[&TestReport]) -> Duration {
    tests.iter().map(|test| test.result.get_effective_time()).max().unwrap_or_default()
}
