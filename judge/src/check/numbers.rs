//! Compares numeric tokens with a tolerance.

use bigdecimal::BigDecimal;

use crate::model::{Comparison, Tolerance};

/// A larger scale would make exact arithmetic slow, and does not occur in real answers.
const MAX_SCALE: i64 = 10_000;

/// Returns `false` unless `comparison` has a tolerance and both tokens are finite decimal numbers.
pub fn is_within_tolerance(actual: &str, expected: &str, comparison: &Comparison) -> bool {
    let parse_finite = |token: &str| token.parse().ok().filter(|number: &f64| number.is_finite());
    let (Some(tolerance), Some(actual_double), Some(expected_double)) =
        (comparison.tolerance, parse_finite(actual), parse_finite(expected))
    else {
        return false;
    };
    let error = (actual_double - expected_double).abs();
    let bound = tolerance.absolute.max(tolerance.relative * expected_double.abs());
    // Use exact arithmetic only if `f64` rounding error could change the result.
    let rounding_error = 4.0 * f64::EPSILON * (actual_double.abs() + expected_double.abs() + bound);
    if comparison.exact_decimals && (error - bound).abs() <= rounding_error + f64::MIN_POSITIVE {
        return is_within_exact_tolerance(actual, expected, tolerance).unwrap_or(false);
    }
    error <= bound
}

fn is_within_exact_tolerance(actual: &str, expected: &str, tolerance: Tolerance) -> Option<bool> {
    let parse_decimal = |text: &str| {
        let number = text.parse::<BigDecimal>().ok()?;
        (number.fractional_digit_count().abs() <= MAX_SCALE).then_some(number)
    };
    // An `f64` formats as the shortest decimal that round-trips, which recovers the configured
    // value.
    let convert_bound = |bound: f64| parse_decimal(&format!("{bound:e}"));
    let expected = parse_decimal(expected)?;
    let bound =
        convert_bound(tolerance.absolute)?.max(convert_bound(tolerance.relative)? * expected.abs());
    Some((parse_decimal(actual)? - expected).abs() <= bound)
}

/// The error between `actual` and `expected`, if it is small enough to be a rounding difference.
pub fn compute_rounding_error(actual: &str, expected: &str) -> Option<f64> {
    let count_decimals =
        |token: &str| token.split_once('.').map(|(_, fraction)| fraction.len() as i32);
    let min_decimals = [actual, expected].into_iter().filter_map(count_decimals).min()?;
    let (actual, expected) = (actual.parse::<f64>().ok()?, expected.parse::<f64>().ok()?);
    let error = (actual - expected).abs() / expected.abs().max(1.0);
    (error <= 1e-5
        || (min_decimals >= 2 && (actual - expected).abs() <= 10_f64.powi(-min_decimals) * 0.5))
        .then_some(error)
}
