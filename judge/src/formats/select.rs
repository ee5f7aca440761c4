//! Filters a problem to a subset of its groups or tests.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use typed_index_collections::{TiVec, ti_vec};

use super::problem_builder::ProblemBuilder;
use crate::model::{
    Group, GroupId, Item, Problem, ROOT, Rule, ScoreMode, Scorer, Scoring, StopPolicy, Test, TestId,
};
use crate::util::text::{format_path, format_suggestion};

/// The group and test names from the command line. An empty filter selects everything.
#[derive(Clone, Copy, Default)]
pub struct Filter<'a> {
    pub groups: &'a [String],
    pub tests: &'a [String],
}

/// Returns `None` if `filter` selects every test. Fails on an empty group or outdated tests, even
/// with an empty filter, because the score would be wrong.
pub fn apply_filter(problem: &Problem, filter: Filter) -> Result<Option<Problem>> {
    if let Some(reason) = &problem.outdated_reason {
        bail!("{reason}");
    }
    reject_empty_groups(problem)?;
    if filter.groups.is_empty() && filter.tests.is_empty() {
        return Ok(None);
    }
    let mut groups = select_groups(problem, filter.groups)?;
    if filter.tests.is_empty() {
        add_required_groups(problem, &mut groups);
    }
    let mut tests: BTreeSet<_> =
        groups.iter().flat_map(|&group| problem.groups[group].iter_tests()).collect();
    if !filter.tests.is_empty() {
        let selected = filter.tests.iter().map(|name| find_tests_by_name(problem, &tests, name));
        tests = selected.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    }
    let is_proper_subset = tests.len() < problem.tests.len();
    Ok(is_proper_subset.then(|| create_subset(problem, &tests, filter.tests.is_empty())))
}

/// Returns an unscored copy of `problem` with the tests that satisfy `predicate`.
pub fn filter_tests(problem: &Problem, predicate: impl Fn(&Test) -> bool) -> Problem {
    let selected = problem.tests.iter_enumerated().filter(|(_, test)| predicate(test));
    create_subset(problem, &selected.map(|(id, _)| id).collect(), false)
}

fn reject_empty_groups(problem: &Problem) -> Result<()> {
    let location = problem
        .test_directory
        .as_ref()
        .or(problem.directories.first())
        .map(|directory| format_path(directory))
        .unwrap_or_default();
    let hint = if problem.test_directory.is_some() { "; `judge add` saves one" } else { "" };
    let format_no_tests_error = || format!("{} has no tests in {location}{hint}", problem.id);
    ensure!(
        !problem.tests.is_empty(),
        problem.unsupported_reason.clone().unwrap_or_else(format_no_tests_error)
    );
    if let Some(empty_group) =
        problem.groups.iter().find(|group| group.items.is_empty() && !group.allows_empty)
    {
        let unscored = problem.iter_test_groups().filter(|(_, group)| group.points == Some(0.0));
        let similar_names = unscored.map(|(_, group)| &group.name).filter(|name| {
            strsim::osa_distance(name, &empty_group.name) <= 2
                || name.eq_ignore_ascii_case(&empty_group.name)
        });
        bail!(
            "the group `{}` has no tests in {location}{}",
            empty_group.name,
            format_suggestion(&empty_group.name, similar_names)
        );
    }
    Ok(())
}

fn select_groups(problem: &Problem, names: &[String]) -> Result<BTreeSet<GroupId>> {
    let iter_group_ids = || problem.iter_test_groups().map(|(index, _)| index);
    if names.is_empty() {
        return Ok(iter_group_ids().collect());
    }
    let mut selected = BTreeSet::new();
    for requested_name in names {
        let requested_name = requested_name.trim_end_matches('/');
        let is_requested = |group: GroupId| {
            let name = &problem.groups[group].name;
            group != ROOT
                && (name == requested_name || name.rsplit('/').next() == Some(requested_name))
        };
        let matching: Vec<_> = iter_group_ids()
            .filter(|&group| problem.iter_ancestors(group).any(is_requested))
            .collect();
        let names = problem.iter_subgroups().map(|group| &group.name);
        ensure!(
            !matching.is_empty(),
            "{} has no group `{requested_name}`{}",
            problem.id,
            format_suggestion(requested_name, names)
        );
        selected.extend(matching);
    }
    Ok(selected)
}

fn list_required_groups(problem: &Problem, group: GroupId) -> impl Iterator<Item = GroupId> {
    problem
        .iter_ancestors(group)
        .flat_map(|ancestor| problem.groups[ancestor].requires.iter().copied())
}

/// Adds the transitive `requires` of `groups`, on which their scores depend.
fn add_required_groups(problem: &Problem, groups: &mut BTreeSet<GroupId>) {
    let mut pending: Vec<_> = groups.iter().copied().collect();
    while let Some(group) = pending.pop() {
        pending.extend(
            list_required_groups(problem, group).filter(|&required| groups.insert(required)),
        );
    }
}

/// Finds tests by their label, by their name in any group, or by the path of one of their files.
fn find_tests_by_name(
    problem: &Problem,
    candidates: &BTreeSet<TestId>,
    name: &str,
) -> Result<Vec<TestId>> {
    let path = Path::new(name);
    let has_matching_file = |test: &Test| test.iter_files().any(|file| file.ends_with(path));
    let matchers: [&dyn Fn(&Test) -> bool; 3] = [
        &|test| test.label == name,
        &|test| test.label.strip_suffix(name).is_some_and(|directory| directory.ends_with('/')),
        &|test| !name.is_empty() && has_matching_file(test),
    ];
    for matcher in matchers {
        let matching_tests: Vec<_> =
            candidates.iter().copied().filter(|&test| matcher(&problem.tests[test])).collect();
        if !matching_tests.is_empty() {
            return Ok(matching_tests);
        }
    }
    let labels = candidates.iter().map(|&test| &problem.tests[test].label);
    let scope = if candidates.len() < problem.tests.len() { " in the chosen groups" } else { "" };
    bail!("{} has no test `{name}`{scope}{}", problem.id, format_suggestion(name, labels))
}

fn create_subset(
    problem: &Problem,
    tests: &BTreeSet<TestId>,
    has_complete_groups: bool,
) -> Problem {
    let mut test_counts = ti_vec![TestCounts::default(); problem.groups.len()];
    for (id, test) in problem.tests.iter_enumerated() {
        for group in problem.iter_ancestors(test.group) {
            test_counts[group].selected += usize::from(tests.contains(&id));
            test_counts[group].total += 1;
        }
    }
    let empty = Problem {
        groups: ti_vec![Group::new_unscored("")],
        tests: TiVec::new(),
        ..problem.clone()
    };
    let mut subset_builder = SubsetBuilder {
        problem,
        tests,
        test_counts,
        has_complete_groups,
        builder: ProblemBuilder::new(empty),
        new_groups: HashMap::new(),
        new_originals: HashMap::new(),
    };
    subset_builder.copy_group(ROOT, None, has_complete_groups);
    let mut subset = subset_builder.builder.problem;
    if has_complete_groups {
        for (&old_id, &new_id) in &subset_builder.new_groups {
            let required = problem.groups[old_id].requires.iter();
            subset.groups[new_id].requires =
                required.filter_map(|id| subset_builder.new_groups.get(id).copied()).collect();
        }
    }
    subset
}

#[derive(Clone, Copy, Default)]
struct TestCounts {
    selected: usize,
    total: usize,
}

/// Copies the selected part of a group tree. Points are kept only where the selected tests
/// determine them; a subset of a group that is scored by its minimum does not.
struct SubsetBuilder<'a> {
    problem: &'a Problem,
    tests: &'a BTreeSet<TestId>,
    /// For each group, the counts of the tests in its subtree.
    test_counts: TiVec<GroupId, TestCounts>,
    has_complete_groups: bool,
    builder: ProblemBuilder,
    new_groups: HashMap<GroupId, GroupId>,
    new_originals: HashMap<TestId, TestId>,
}

impl SubsetBuilder<'_> {
    /// Returns the maximum score of the copy.
    fn copy_group(&mut self, id: GroupId, parent: Option<GroupId>, is_scored: bool) -> Option<f64> {
        let old_group = &self.problem.groups[id];
        let is_complete = self.test_counts[id].selected == self.test_counts[id].total;
        let subset_rule = get_subset_rule(old_group).filter(|_| is_scored && !is_complete);
        let stop_policy = if is_complete && self.has_complete_groups {
            old_group.stop_policy
        } else {
            StopPolicy::Never
        };
        let group = match &subset_rule {
            _ if is_scored && is_complete => {
                Group { items: Vec::new(), requires: Vec::new(), ..old_group.clone() }
            }
            Some((rule, _)) => Group::new(&old_group.name, rule.clone(), None),
            None => Group { stop_policy, ..Group::new_unscored(&old_group.name) },
        };
        let new_id = match parent {
            Some(parent) => self.builder.add_group(parent, group),
            None => {
                self.builder.problem.groups[ROOT] = group;
                ROOT
            }
        };
        self.new_groups.insert(id, new_id);
        let only_last_item = matches!(
            old_group.rule,
            Rule::Scored(Scoring { scorer: Scorer::BuiltIn { only_last_item: true, .. }, .. })
        );
        let mut maxima = Vec::new();
        for (index, item) in old_group.items.iter().enumerate() {
            match *item {
                Item::Group(child) if self.test_counts[child].selected > 0 => {
                    let is_child_scored = subset_rule.is_some()
                        && (!only_last_item || index + 1 == old_group.items.len());
                    maxima.push(self.copy_group(
                        child,
                        Some(new_id),
                        is_child_scored || (is_scored && is_complete),
                    ));
                }
                Item::Test(test) if self.tests.contains(&test) => {
                    let test = &self.problem.tests[test];
                    let next_id = self.builder.problem.tests.next_key();
                    let original = *self.new_originals.entry(test.original).or_insert(next_id);
                    self.builder.add_test(Test { group: new_id, original, ..Test::clone(test) });
                }
                _ => {}
            }
        }
        let points = &mut self.builder.problem.groups[new_id].points;
        if let Some((_, mode)) = subset_rule {
            let maxima: Option<Vec<_>> = maxima.into_iter().collect();
            *points = maxima.map(|maxima| mode.apply(maxima.into_iter()));
        }
        *points
    }
}

/// Returns the rule for a subset of the subgroups of `group`, if omitting the others cannot raise
/// the score.
fn get_subset_rule(group: &Group) -> Option<(Rule, ScoreMode)> {
    let mode = match group.rule {
        _ if group.iter_tests().next().is_some() => return None,
        Rule::Sum => ScoreMode::Sum,
        Rule::Scored(Scoring { scorer: Scorer::BuiltIn { score, .. }, .. }) => score,
        _ => return None,
    };
    match mode {
        ScoreMode::Sum => Some((Rule::Sum, mode)),
        ScoreMode::Max => Some((Rule::Max, mode)),
        _ => None,
    }
}
