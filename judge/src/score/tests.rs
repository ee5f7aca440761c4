//! Seeded property tests of scoring, against a naive reference implementation.

use std::sync::Arc;

use super::*;
use crate::model::*;

const VERDICTS: [Verdict; 6] = [
    Verdict::Accepted,
    Verdict::Accepted,
    Verdict::Accepted,
    Verdict::Accepted,
    Verdict::WrongAnswer,
    Verdict::TimeLimit,
];

/// `(group, verdicts)` for groups 1, 2, 3 and so on.
type GroupSpecs = Vec<(Group, Vec<Verdict>)>;

fn build_problem(specs: &GroupSpecs) -> (Problem, Results) {
    let mut problem =
        Problem::new("p", Group::new_sum_root(specs.iter().map(|(group, _)| group.points).sum()));
    let mut results = Results::new();
    for (index, (group, verdicts)) in (1..).map(GroupId::from).zip(specs) {
        problem.groups[ROOT].items.push(Item::Group(index));
        problem.groups.push(Group { parent: Some(ROOT), ..group.clone() });
        for &verdict in verdicts {
            let original = results.next_key();
            problem.groups[index].items.push(Item::Test(original));
            let (label, options) = Default::default();
            problem.tests.push(Arc::new(Test {
                label,
                group: index,
                input: TestData::File(Default::default()),
                answer: None,
                options,
                error: None,
                original,
            }));
            results.push(Some(Arc::new(TestResult::new(verdict))));
        }
    }
    (problem, results)
}

fn generate_group_specs(random: &mut fastrand::Rng) -> GroupSpecs {
    let generate_group = |index: usize| {
        let rule = if random.bool() { Rule::Sum } else { Rule::WorstTest };
        let requires = (1..index).filter(|_| random.u8(..4) == 0).map(GroupId::from).collect();
        let group = Group {
            requires,
            ..Group::new(index.to_string(), rule, Some(f64::from(random.u8(..50))))
        };
        (
            group,
            (0..random.usize(1..=6)).map(|_| VERDICTS[random.usize(..VERDICTS.len())]).collect(),
        )
    };
    (1..=5).map(generate_group).collect()
}

fn run_missing_scorer(_: &[String], _: &[Subtotal]) -> Result<(Verdict, f64), String> {
    Err("there is no scorer".to_owned())
}

/// Returns the score in units of 1/60 point, which is an integer for groups of up to six tests.
fn compute_reference_score(specs: &GroupSpecs) -> u64 {
    let mut passed = vec![true];
    let mut total = 0;
    for (group, verdicts) in specs {
        let accepted_count =
            verdicts.iter().filter(|verdict| **verdict == Verdict::Accepted).count();
        let are_prerequisites_met =
            group.requires.iter().all(|&required| passed[usize::from(required)]);
        passed.push(are_prerequisites_met && accepted_count == verdicts.len());
        if are_prerequisites_met
            && (matches!(group.rule, Rule::Sum) || accepted_count == verdicts.len())
        {
            total +=
                60 * group.points.unwrap() as u64 * accepted_count as u64 / verdicts.len() as u64;
        }
    }
    total
}

#[test]
fn scores_match_integer_arithmetic_with_or_without_skipping() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..3000 {
        let specs = generate_group_specs(&mut random);
        let (problem, results) = build_problem(&specs);
        let first_failure =
            specs.iter().flat_map(|(_, verdicts)| verdicts).find(|verdict| !verdict.is_passing());
        for run_all in [false, true] {
            let summary = compute_score_summary(
                &problem,
                &results,
                SkipPolicy { run_all, fail_fast: false },
                &run_missing_scorer,
            )
            .unwrap();
            assert_eq!(
                summary.score,
                round_score(compute_reference_score(&specs) as f64 / 60.0),
                "{specs:?}"
            );
            assert_eq!(summary.verdict, first_failure.copied().unwrap_or(Verdict::Accepted));
        }
    }
}

#[test]
fn the_outcome_does_not_depend_on_the_order_in_which_results_arrive() {
    let mut random = fastrand::Rng::with_seed(3);
    let extract_outcome = |summary: ScoreSummary| {
        let verdicts =
            summary.groups.iter().flat_map(|group| &group.tests).map(|test| test.result.verdict);
        (summary.score, verdicts.collect::<Vec<_>>())
    };
    for _ in 0..1000 {
        let (problem, results) = build_problem(&generate_group_specs(&mut random));
        let policy = SkipPolicy { run_all: false, fail_fast: random.bool() };
        let mut partial_results = typed_index_collections::ti_vec![None; results.len()];
        let incremental_summary = loop {
            match compute_score_summary(&problem, &partial_results, policy, &run_missing_scorer) {
                Ok(summary) => break summary,
                Err(missing) => {
                    let test = missing[random.usize(..missing.len())];
                    partial_results[test].clone_from(&results[test]);
                }
            }
        };
        assert_eq!(
            extract_outcome(incremental_summary),
            extract_outcome(
                compute_score_summary(&problem, &results, policy, &run_missing_scorer).unwrap()
            )
        );
    }
}

#[test]
fn three_thirds_of_100_are_100() {
    let third = (
        Group::new("third", Rule::Sum, Some(100.0)),
        vec![Verdict::Accepted, Verdict::WrongAnswer, Verdict::WrongAnswer],
    );
    let (problem, results) = build_problem(&vec![third; 3]);
    assert_eq!(
        compute_score_summary(&problem, &results, SkipPolicy::default(), &run_missing_scorer)
            .unwrap()
            .score,
        100.0
    );
}
