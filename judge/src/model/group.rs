//! Groups of tests, and the rules by which they are scored.

use serde::{Deserialize, Serialize};

use super::{GroupId, TestId, strip_directory_prefix};

/// The name of the default group, for tests that belong to no other.
pub const UNGROUPED: &str = "(ungrouped)";

/// A node in a problem's tree of tests.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub name: String,
    pub parent: Option<GroupId>,
    pub items: Vec<Item>,
    pub rule: Rule,
    /// The maximum score, or `None` if it is unbounded.
    pub points: Option<f64>,
    /// The groups that must pass for this one to score.
    pub requires: Vec<GroupId>,
    pub stop_policy: StopPolicy,
    /// A partial score is rounded to this many decimal places.
    pub score_precision: Option<usize>,
    /// How the checker must score each accepted test, or `None` if it may choose.
    pub checker_score_mode: Option<CheckerScoreMode>,
    /// The full score is AC, even if a test that carries no points has failed.
    pub accepts_full_score: bool,
    /// With no tests, the group earns its points. Otherwise an empty group is an error.
    pub allows_empty: bool,
}

/// The kind of `CheckerScore` that a group requires for an accepted test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CheckerScoreMode {
    Forbidden,
    Points,
    Fraction,
    /// Any checker score is discarded.
    Ignored,
}

/// A member of a group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Test(TestId),
    Group(GroupId),
}

/// How a group's score is computed from its items.
#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    /// `points` multiplied by the minimum score fraction among the tests in the subtree.
    WorstTest,
    /// `points` if every test in the subtree passes, and otherwise 0.
    PassFail,
    /// The smallest score among the items.
    Min,
    /// The largest score among the items.
    Max,
    /// The sum of the items' scores. `points` is divided equally among the tests.
    Sum,
    /// A scorer decides both the score and the verdict.
    Scored(Scoring),
}

/// After which verdict the rest of a group is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopPolicy {
    Never,
    AfterTimeout,
    AfterRejection,
}

/// A scorer, and the default scores of accepted and rejected tests that are passed to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Scoring {
    pub accept_score: f64,
    pub reject_score: f64,
    pub scorer: Scorer,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Scorer {
    BuiltIn {
        verdict: VerdictMode,
        score: ScoreMode,
        /// The items before the last are run, but do not count.
        only_last_item: bool,
        accept_if_any_accepted: bool,
    },
    /// The problem's scorer program, `Programs::scorer`.
    Custom { args: Vec<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerdictMode {
    WorstError,
    FirstError,
    AlwaysAccept,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScoreMode {
    Sum,
    Average,
    Min,
    Max,
    /// A constant score, as in a pass-fail problem.
    Fixed(f64),
}

impl ScoreMode {
    pub fn apply(self, scores: impl ExactSizeIterator<Item = f64>) -> f64 {
        let count = scores.len().max(1);
        match self {
            Self::Sum => scores.sum(),
            Self::Average => scores.sum::<f64>() / count as f64,
            Self::Min => scores.reduce(f64::min).unwrap_or(0.0),
            Self::Max => scores.reduce(f64::max).unwrap_or(0.0),
            Self::Fixed(score) => score,
        }
    }
}

impl Group {
    pub fn new(name: impl Into<String>, rule: Rule, points: Option<f64>) -> Self {
        let is_all_or_nothing = matches!(rule, Rule::WorstTest | Rule::PassFail | Rule::Min);
        Self {
            name: name.into(),
            parent: None,
            items: Vec::new(),
            rule,
            points,
            requires: Vec::new(),
            stop_policy: if is_all_or_nothing {
                StopPolicy::AfterTimeout
            } else {
                StopPolicy::Never
            },
            score_precision: None,
            checker_score_mode: None,
            accepts_full_score: false,
            allows_empty: false,
        }
    }

    /// A root group that sums the scores of its subgroups.
    pub fn new_sum_root(points: Option<f64>) -> Self {
        Self::new("", Rule::Sum, points)
    }

    /// A root group that is worth 100, all or nothing.
    pub fn new_all_or_nothing_root() -> Self {
        Self { stop_policy: StopPolicy::Never, ..Self::new("", Rule::WorstTest, Some(100.0)) }
    }

    /// A group that counts toward the verdict only.
    pub fn new_unscored(name: impl Into<String>) -> Self {
        Self::new(name, Rule::WorstTest, Some(0.0))
    }

    /// The group name for the test `label`: the innermost group in `declared` whose directory
    /// contains the test, or else the first directory in `label`, or else `UNGROUPED`.
    pub fn find_name_for_label<'a>(
        label: &'a str,
        declared: impl IntoIterator<Item = &'a Self>,
    ) -> &'a str {
        let names = declared.into_iter().map(|group| group.name.as_str());
        let innermost = names
            .filter(|name| strip_directory_prefix(label, name).is_some())
            .max_by_key(|name| name.len());
        innermost.or(label.split_once('/').map(|(directory, _)| directory)).unwrap_or(UNGROUPED)
    }

    /// The tests directly in this group.
    pub fn iter_tests(&self) -> impl Iterator<Item = TestId> {
        self.items.iter().filter_map(|item| match item {
            Item::Test(test) => Some(*test),
            Item::Group(_) => None,
        })
    }

    /// Whether the group may be accepted although one of its items is not.
    pub fn can_ignore_failures(&self) -> bool {
        let Rule::Scored(scoring) = &self.rule else {
            return false;
        };
        match scoring.scorer {
            Scorer::Custom { .. } => true,
            Scorer::BuiltIn { verdict, only_last_item, accept_if_any_accepted, .. } => {
                verdict == VerdictMode::AlwaysAccept || only_last_item || accept_if_any_accepted
            }
        }
    }
}

/// Rounds to 9 decimals to remove floating-point error, so that three thirds of 100 equal 100.
pub fn round_score(score: f64) -> f64 {
    (score * 1e9).round() / 1e9 + 0.0
}
