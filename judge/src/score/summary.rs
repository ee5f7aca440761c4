//! Traverses a problem's group tree to skip tests, aggregate scores and compute group verdicts.

use std::sync::Arc;

use typed_index_collections::{TiVec, ti_vec};

use super::rule::{self, CustomScorer, Subtotal};
use crate::model::{
    CheckerScore, CheckerScoreMode, FailureReason, Group, GroupId, GroupReport, Item, Problem,
    ROOT, Rule, ScoreError, StopPolicy, TestId, TestReport, TestResult, Verdict, round_score,
};

/// One solution's results so far. A shared test's result is stored at its `Test::original` index.
pub type Results = TiVec<TestId, Option<Arc<TestResult>>>;

/// Overrides the default policy, which skips the tests that can no longer change the score.
#[derive(Clone, Copy, Debug, Default)]
pub struct SkipPolicy {
    /// Skips no test. This does not change the score.
    pub run_all: bool,
    /// Skips all tests after the first failure.
    pub fail_fast: bool,
}

/// One solution's score, and its results by group.
pub struct ScoreSummary {
    pub verdict: Verdict,
    pub scorer_verdict: Option<Verdict>,
    pub score: f64,
    pub groups: Vec<GroupReport>,
    /// Why scoring itself failed.
    pub error: Option<ScoreError>,
}

/// If `results` is incomplete, returns `Err` with the tests that must run, assuming that they pass.
pub fn compute_score_summary(
    problem: &Problem,
    results: &Results,
    policy: SkipPolicy,
    custom_scorer: CustomScorer,
) -> Result<ScoreSummary, Vec<TestId>> {
    let mut aggregator = Aggregator {
        problem,
        results,
        policy,
        custom_scorer,
        skipped_result: Arc::new(TestResult::new(Verdict::Skipped)),
        is_stopped: false,
        subtotals: ti_vec![None; problem.groups.len()],
        missing_tests: Vec::new(),
        reports: Vec::new(),
        error: None,
    };
    let root = aggregator.score_group(ROOT, false);
    if !aggregator.missing_tests.is_empty() {
        return Err(aggregator.missing_tests);
    }
    aggregator.reports.sort_by_key(|(group_id, _)| *group_id);
    let groups: Vec<_> = aggregator.reports.into_iter().map(|(_, report)| report).collect();
    let root_group = &problem.groups[ROOT];
    let has_scorer = matches!(root_group.rule, Rule::Scored(_));
    let tests_verdict = Verdict::aggregate(
        groups.iter().flat_map(|group| &group.tests).map(|test| test.result.verdict),
    );
    Ok(ScoreSummary {
        verdict: compute_group_verdict(root_group, &root, tests_verdict),
        scorer_verdict: has_scorer.then_some(root.verdict),
        // A scorer may return a score with a rejection; that score is discarded.
        score: if has_scorer && !root.verdict.is_passing() { 0.0 } else { round_score(root.score) },
        groups,
        error: aggregator.error,
    })
}

/// Whether `policy` skips the rest of a group after an item with `verdict`.
pub fn should_stop(policy: StopPolicy, verdict: Verdict) -> bool {
    match policy {
        StopPolicy::Never => false,
        StopPolicy::AfterTimeout => verdict == Verdict::TimeLimit,
        StopPolicy::AfterRejection => is_rejection(verdict),
    }
}

/// Whether `verdict` is a failure other than JE. A JE is not the solution's failure, so it does not
/// stop the remaining tests.
pub fn is_rejection(verdict: Verdict) -> bool {
    !verdict.is_passing() && verdict != Verdict::JudgeError
}

/// Returns `tests_verdict`, unless the rule of `group` or the score in `subtotal` overrides it.
fn compute_group_verdict(group: &Group, subtotal: &Subtotal, tests_verdict: Verdict) -> Verdict {
    let has_full_score =
        group.points.map(|points| round_score(subtotal.score) >= round_score(points));
    let has_scorer = matches!(group.rule, Rule::Scored(_));
    match (tests_verdict, subtotal.verdict) {
        (Verdict::JudgeError, _) | (_, Verdict::JudgeError) => Verdict::JudgeError,
        _ if group.accepts_full_score && has_full_score == Some(true) => Verdict::Accepted,
        (_, Verdict::Accepted) if has_scorer && has_full_score == Some(true) => Verdict::Accepted,
        (Verdict::Accepted, Verdict::Accepted)
            if has_full_score == Some(false) && subtotal.has_explicit_score =>
        {
            Verdict::Partial
        }
        (Verdict::Accepted, rule_verdict) => rule_verdict,
        _ => tests_verdict,
    }
}

/// The state of one traversal of the group tree.
struct Aggregator<'a> {
    problem: &'a Problem,
    results: &'a Results,
    policy: SkipPolicy,
    custom_scorer: CustomScorer<'a>,
    skipped_result: Arc<TestResult>,
    is_stopped: bool,
    subtotals: TiVec<GroupId, Option<Subtotal>>,
    missing_tests: Vec<TestId>,
    reports: Vec<(GroupId, GroupReport)>,
    error: Option<ScoreError>,
}

impl Aggregator<'_> {
    fn score_group(&mut self, group_id: GroupId, should_skip: bool) -> Subtotal {
        if let Some(subtotal) = self.subtotals[group_id] {
            return subtotal;
        }
        let group = &self.problem.groups[group_id];
        // A group may require one that is listed after it.
        let prerequisites: Vec<_> =
            group.requires.iter().map(|&id| self.score_group(id, should_skip)).collect();
        let mut failed_prerequisites = prerequisites.iter().filter(|subtotal| !subtotal.passed);
        let is_blocked = prerequisites.iter().any(|subtotal| !subtotal.passed);
        let has_only_judge_errors =
            failed_prerequisites.all(|subtotal| subtotal.verdict == Verdict::JudgeError);
        let mut should_skip = should_skip || (!has_only_judge_errors && !self.policy.run_all);
        let mut is_counting = true;
        let mut counted_subtotals = Vec::new();
        let mut tests = Vec::new();
        for item in &group.items {
            let subtotal = match *item {
                Item::Group(child) => self.score_group(child, should_skip),
                Item::Test(test) => {
                    let result = self.get_result(test, should_skip);
                    let (subtotal, result) = self.score_test(group, test, result);
                    tests.push(TestReport { test: self.problem.tests[test].clone(), result });
                    subtotal
                }
            };
            if is_counting {
                counted_subtotals.push(subtotal);
            }
            if should_stop(group.stop_policy, subtotal.verdict) {
                is_counting = false;
                should_skip |= !self.policy.run_all;
            }
        }
        let mut subtotal = self.combine_subtotals(group, &counted_subtotals);
        if is_blocked {
            let blocked_verdict =
                if has_only_judge_errors { Verdict::JudgeError } else { Verdict::Skipped };
            subtotal = Subtotal {
                verdict: Verdict::aggregate([subtotal.verdict, blocked_verdict]),
                ..Subtotal::new_skipped()
            };
        }
        if !tests.is_empty() {
            let tests_verdict = Verdict::aggregate(tests.iter().map(|test| test.result.verdict));
            let verdict = if is_blocked {
                tests_verdict
            } else {
                compute_group_verdict(group, &subtotal, tests_verdict)
            };
            self.reports.push((
                group_id,
                GroupReport::new(
                    self.problem,
                    group_id,
                    verdict,
                    round_score(subtotal.score),
                    tests,
                ),
            ));
        }
        self.subtotals[group_id] = Some(subtotal);
        subtotal
    }

    fn get_result(&mut self, test: TestId, should_skip: bool) -> Arc<TestResult> {
        if should_skip || self.is_stopped {
            return self.skipped_result.clone();
        }
        let Some(result) = &self.results[self.problem.tests[test].original] else {
            self.missing_tests.push(test);
            return Arc::new(TestResult::new(Verdict::Accepted));
        };
        self.is_stopped = self.policy.fail_fast && is_rejection(result.verdict);
        result.clone()
    }

    /// Scores `test`. Returns a replacement for `result` if `group` ignores or rejects its checker
    /// score, or if that score is below the maximum.
    fn score_test(
        &self,
        group: &Group,
        test: TestId,
        mut result: Arc<TestResult>,
    ) -> (Subtotal, Arc<TestResult>) {
        if group.checker_score_mode == Some(CheckerScoreMode::Ignored)
            && result.checker_score.is_some()
        {
            result = Arc::new(TestResult {
                usage: result.usage,
                judge_message: result.judge_message.clone(),
                ..TestResult::new(Verdict::Accepted)
            });
        }
        match rule::score_test(group, self.problem.tests[test].options.points, &result) {
            Ok(subtotal) => {
                let is_partial = matches!(result.checker_score, Some(CheckerScore::Points(_)))
                    && subtotal.fraction < 1.0;
                if is_partial {
                    result =
                        Arc::new(TestResult { verdict: Verdict::Partial, ..(*result).clone() });
                }
                (subtotal, result)
            }
            Err(_) if !self.missing_tests.is_empty() => (Subtotal::new_skipped(), result),
            Err(error) => {
                let subtotal = Subtotal { verdict: Verdict::JudgeError, ..Subtotal::new_skipped() };
                (subtotal, Arc::new(TestResult::from_judge_error(FailureReason::ScoreError(error))))
            }
        }
    }

    fn combine_subtotals(&mut self, group: &Group, items: &[Subtotal]) -> Subtotal {
        if !self.missing_tests.is_empty() {
            // Scores are not final yet. Only the verdict is needed, to decide which tests to skip.
            let mut subtotal = Subtotal::from_items(items, 0.0);
            if group.can_ignore_failures() {
                subtotal.verdict = Verdict::Accepted;
            }
            return subtotal;
        }
        let combined =
            rule::combine_subtotals(group, items, self.custom_scorer).and_then(|subtotal| {
                match group.points {
                    Some(points) if round_score(subtotal.score) > round_score(points) + 1e-6 => {
                        Err(ScoreError::AboveMaximum {
                            group: group.name.clone(),
                            score: round_score(subtotal.score),
                            maximum: points,
                        })
                    }
                    _ => Ok(subtotal),
                }
            });
        combined.unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            Subtotal { verdict: Verdict::JudgeError, ..Subtotal::new_skipped() }
        })
    }
}
