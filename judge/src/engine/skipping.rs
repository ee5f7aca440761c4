//! Tracks which tests can be skipped after a failure. This is only an optimization: `score` decides
//! what is SKIP, and requests any required test that has no result.

use typed_index_collections::{TiVec, ti_vec};

use crate::model::{GroupId, Problem, ROOT, TestId, Verdict};
use crate::score::{SkipPolicy, is_rejection, should_stop};

/// Tracks which tests to skip, given one solution's recorded failures.
pub struct SkipTracker<'a> {
    problem: &'a Problem,
    policy: SkipPolicy,
    /// For each group, the test after which the rest of it is skipped.
    stop_after: TiVec<GroupId, Option<TestId>>,
    has_failed: TiVec<GroupId, bool>,
}

impl<'a> SkipTracker<'a> {
    pub fn new(problem: &'a Problem, policy: SkipPolicy) -> Self {
        let group_count = problem.groups.len();
        Self {
            problem,
            policy,
            stop_after: ti_vec![None; group_count],
            has_failed: ti_vec![false; group_count],
        }
    }

    pub fn record_verdict(&mut self, test: TestId, verdict: Verdict) {
        if !is_rejection(verdict) {
            return;
        }
        let mut propagates = !self.policy.run_all;
        for group_id in self.problem.iter_ancestors(self.problem.tests[test].group) {
            let group = &self.problem.groups[group_id];
            self.has_failed[group_id] = !self.policy.run_all;
            if (propagates && should_stop(group.stop_policy, verdict))
                || (group_id == ROOT && self.policy.fail_fast)
            {
                self.stop_after[group_id] =
                    Some(self.stop_after[group_id].map_or(test, |previous| previous.min(test)));
            }
            propagates &= !group.can_ignore_failures();
        }
    }

    pub fn is_skipped(&self, test: TestId) -> bool {
        self.problem.iter_ancestors(self.problem.tests[test].group).any(|group_id| {
            let requires = &self.problem.groups[group_id].requires;
            self.stop_after[group_id].is_some_and(|last_test| last_test < test)
                || requires.iter().any(|&required| self.has_failed[required])
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::{Group, Item, Rule, StopPolicy, Test, TestData};

    const DEFAULT_POLICY: SkipPolicy = SkipPolicy { run_all: false, fail_fast: false };

    /// Creates two groups, with tests 0 to 2 and 3 to 5.
    fn create_problem(stop_policy: StopPolicy, second_requires_first: bool) -> Problem {
        let mut problem = Problem::new("p", Group::new_sum_root(Some(100.0)));
        let mut requires = Vec::new();
        for name in ["a", "b"] {
            let group = problem.groups.push_and_get_key(Group {
                parent: Some(ROOT),
                stop_policy,
                requires: requires.clone(),
                ..Group::new(name, Rule::WorstTest, Some(50.0))
            });
            problem.groups[ROOT].items.push(Item::Group(group));
            if second_requires_first {
                requires.push(group);
            }
            for number in 1..=3 {
                let id = problem.tests.next_key();
                problem.groups[group].items.push(Item::Test(id));
                problem.tests.push(Arc::new(Test {
                    label: format!("{name}/{number}"),
                    group,
                    input: TestData::File("input".into()),
                    answer: None,
                    options: Arc::default(),
                    error: None,
                    original: id,
                }));
            }
        }
        problem
    }

    /// Records `verdicts`, which are `(test index, verdict)` pairs, and returns the skipped indices.
    fn list_skipped(
        problem: &Problem,
        policy: SkipPolicy,
        verdicts: &[(usize, Verdict)],
    ) -> Vec<usize> {
        let ids: Vec<_> = problem.tests.keys().collect();
        let mut tracker = SkipTracker::new(problem, policy);
        for &(index, verdict) in verdicts {
            tracker.record_verdict(ids[index], verdict);
        }
        (0..ids.len()).filter(|&index| tracker.is_skipped(ids[index])).collect()
    }

    #[test]
    fn stop_policy_selects_the_verdicts_that_skip_the_rest_of_a_group() {
        for (stop_policy, verdict, expected) in [
            (StopPolicy::Never, Verdict::TimeLimit, &[][..]),
            (StopPolicy::AfterTimeout, Verdict::WrongAnswer, &[]),
            (StopPolicy::AfterTimeout, Verdict::TimeLimit, &[2]),
            (StopPolicy::AfterRejection, Verdict::WrongAnswer, &[2]),
            (StopPolicy::AfterRejection, Verdict::Accepted, &[]),
            (StopPolicy::AfterRejection, Verdict::JudgeError, &[]),
        ] {
            let skipped =
                list_skipped(&create_problem(stop_policy, false), DEFAULT_POLICY, &[(1, verdict)]);
            assert_eq!(skipped, expected, "{stop_policy:?}, {verdict}");
        }
    }

    #[test]
    fn skips_are_independent_of_the_completion_order() {
        let problem = create_problem(StopPolicy::AfterRejection, false);
        for indices in [[0, 2], [2, 0]] {
            let verdicts = indices.map(|index| (index, Verdict::WrongAnswer));
            assert_eq!(list_skipped(&problem, DEFAULT_POLICY, &verdicts), [1, 2]);
        }
    }

    #[test]
    fn failure_skips_dependent_groups() {
        let problem = create_problem(StopPolicy::Never, true);
        assert_eq!(list_skipped(&problem, DEFAULT_POLICY, &[(0, Verdict::WrongAnswer)]), [3, 4, 5]);
    }

    #[test]
    fn fail_fast_skips_all_later_tests() {
        let problem = create_problem(StopPolicy::Never, false);
        let policy = SkipPolicy { fail_fast: true, ..DEFAULT_POLICY };
        assert_eq!(list_skipped(&problem, policy, &[(1, Verdict::WrongAnswer)]), [2, 3, 4, 5]);
    }

    #[test]
    fn run_all_skips_nothing() {
        let problem = create_problem(StopPolicy::AfterRejection, true);
        let policy = SkipPolicy { run_all: true, ..DEFAULT_POLICY };
        assert!(list_skipped(&problem, policy, &[(0, Verdict::TimeLimit)]).is_empty());
    }
}
