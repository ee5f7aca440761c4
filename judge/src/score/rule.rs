//! Scoring rules: the score of one test, and the aggregation of a group's items.

use crate::model::{
    CheckerScore, CheckerScoreMode, Group, Item, Rule, ScoreError, ScoreMode, Scorer, TestResult,
    Verdict, VerdictMode,
};

/// Runs the problem's scorer program with the given arguments on the given subtotals.
pub type CustomScorer<'a> = &'a dyn Fn(&[String], &[Subtotal]) -> Result<(Verdict, f64), String>;

/// The contribution of a test or a group to its parent group.
#[derive(Clone, Copy, Debug)]
pub struct Subtotal {
    /// A PARTIAL test counts as AC here.
    pub verdict: Verdict,
    pub score: f64,
    /// The minimum score fraction among the tests in the subtree.
    pub fraction: f64,
    /// Every test in the subtree passed.
    pub passed: bool,
    /// A test in the subtree has a checker score or per-test points.
    pub has_explicit_score: bool,
}

impl Subtotal {
    pub fn new_skipped() -> Self {
        Self {
            verdict: Verdict::Skipped,
            score: 0.0,
            fraction: 0.0,
            passed: false,
            has_explicit_score: false,
        }
    }

    pub fn from_items(items: &[Self], score: f64) -> Self {
        Self {
            verdict: Verdict::aggregate(items.iter().map(|item| item.verdict)),
            score,
            fraction: items.iter().map(|item| item.fraction).fold(1.0, f64::min),
            passed: items.iter().all(|item| item.passed),
            has_explicit_score: items.iter().any(|item| item.has_explicit_score),
        }
    }
}

/// Scores one test. `test_points` overrides the maximum that is derived from `group.points`.
pub fn score_test(
    group: &Group,
    test_points: Option<f64>,
    result: &TestResult,
) -> Result<Subtotal, ScoreError> {
    if !result.verdict.is_passing() {
        let score = match &group.rule {
            Rule::Scored(scoring) if result.verdict != Verdict::Skipped => scoring.reject_score,
            _ => 0.0,
        };
        return Ok(Subtotal { verdict: result.verdict, score, ..Subtotal::new_skipped() });
    }
    match (group.checker_score_mode, result.checker_score) {
        (None | Some(CheckerScoreMode::Ignored), _)
        | (Some(CheckerScoreMode::Forbidden), None)
        | (Some(CheckerScoreMode::Points), Some(CheckerScore::Points(_)))
        | (Some(CheckerScoreMode::Fraction), Some(CheckerScore::Fraction(_))) => {}
        (Some(mode), _) => return Err(ScoreError::CheckerScoreModeViolation(mode)),
    }
    let divisor = if matches!(group.rule, Rule::Sum) { group.items.len() } else { 1 };
    let max_points = test_points.or(group.points.map(|points| points / divisor as f64));
    let (score, fraction) = match (&group.rule, result.checker_score, max_points) {
        (Rule::Scored(_), Some(CheckerScore::Points(points)), _) => (points, 1.0),
        (Rule::Scored(scoring), None, _) => (scoring.accept_score, 1.0),
        (Rule::Scored(_), ..) => {
            return Err(ScoreError::UnexpectedFraction);
        }
        (_, Some(CheckerScore::Points(_)), Some(0.0)) => (0.0, 1.0),
        (Rule::PassFail, Some(_), _) => {
            return Err(ScoreError::ScoreInPassFailGroup);
        }
        (_, None, Some(max_points)) => (max_points, 1.0),
        (_, Some(CheckerScore::Fraction(fraction)), Some(max_points)) => {
            (max_points * fraction, fraction)
        }
        (_, Some(CheckerScore::Points(points)), _)
            if points < 0.0 || points > max_points.unwrap_or(points) + 1e-9 =>
        {
            return Err(ScoreError::PointsOutOfRange(points));
        }
        (_, Some(CheckerScore::Points(points)), _) => {
            (points, max_points.map_or(1.0, |max_points| ((points + 1e-9) / max_points).min(1.0)))
        }
        (.., None) => {
            return Err(ScoreError::UnboundedTestWithoutScore);
        }
    };
    Ok(Subtotal {
        verdict: Verdict::Accepted,
        score,
        fraction,
        passed: true,
        has_explicit_score: result.checker_score.is_some() || test_points.is_some(),
    })
}

pub fn combine_subtotals(
    group: &Group,
    items: &[Subtotal],
    custom_scorer: CustomScorer,
) -> Result<Subtotal, ScoreError> {
    let subtotal = Subtotal::from_items(items, 0.0);
    let points = group.points.unwrap_or(0.0);
    let score = match &group.rule {
        Rule::WorstTest => points * subtotal.fraction,
        Rule::PassFail => points * f64::from(u8::from(subtotal.passed)),
        Rule::Min => aggregate_scores(ScoreMode::Min, items),
        Rule::Max => aggregate_scores(ScoreMode::Max, items),
        // Multiply instead of summing equal terms, which would accumulate rounding error.
        Rule::Sum
            if group.points.is_some()
                && matches!(group.items[..], [Item::Test(_), ..])
                && !subtotal.has_explicit_score =>
        {
            points * items.iter().filter(|item| item.passed).count() as f64 / items.len() as f64
        }
        Rule::Sum => aggregate_scores(ScoreMode::Sum, items),
        Rule::Scored(_) if items.iter().all(|item| item.verdict == Verdict::Skipped) => 0.0,
        Rule::Scored(_) if subtotal.verdict == Verdict::JudgeError => 0.0,
        Rule::Scored(scoring) => {
            let (verdict, score) = run_scorer(&scoring.scorer, items, custom_scorer)
                .map_err(|error| ScoreError::ScorerFailed { group: group.name.clone(), error })?;
            return Ok(Subtotal { verdict, score, ..subtotal });
        }
    };
    let score = match group.score_precision {
        Some(precision) if score < points => round_decimal(score, precision).min(points),
        _ => score,
    };
    Ok(Subtotal { score, ..subtotal })
}

/// Rounds like Python's `round`, which CMS uses: by the exact binary value, and ties to even.
fn round_decimal(value: f64, precision: usize) -> f64 {
    format!("{value:.precision$}").parse().unwrap_or(value)
}

fn run_scorer(
    scorer: &Scorer,
    items: &[Subtotal],
    custom_scorer: CustomScorer,
) -> Result<(Verdict, f64), String> {
    const VERDICTS_BY_SEVERITY: [Verdict; 5] = [
        Verdict::RuntimeError,
        Verdict::MemoryLimit,
        Verdict::TimeLimit,
        Verdict::OutputLimit,
        Verdict::WrongAnswer,
    ];
    match *scorer {
        Scorer::Custom { ref args } => custom_scorer(args, items),
        Scorer::BuiltIn { verdict: mode, score, only_last_item, accept_if_any_accepted } => {
            let items = if only_last_item { &items[items.len() - 1..] } else { items };
            let has_verdict = |verdict: &Verdict| items.iter().any(|item| item.verdict == *verdict);
            let first_error = Verdict::aggregate(items.iter().map(|item| item.verdict));
            let verdict = match mode {
                _ if accept_if_any_accepted && has_verdict(&Verdict::Accepted) => Verdict::Accepted,
                VerdictMode::AlwaysAccept => Verdict::Accepted,
                VerdictMode::FirstError => first_error,
                VerdictMode::WorstError => {
                    VERDICTS_BY_SEVERITY.into_iter().find(has_verdict).unwrap_or(first_error)
                }
            };
            Ok((verdict, aggregate_scores(score, items)))
        }
    }
}

fn aggregate_scores(mode: ScoreMode, items: &[Subtotal]) -> f64 {
    mode.apply(items.iter().map(|item| item.score))
}
