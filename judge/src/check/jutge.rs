//! The Jutge comparisons, which load both texts into memory.

use std::io;

use crate::model::{Comparison, FailureReason, JutgeComparison, TestResult, Verdict};

/// `output` and `answer` must have LF line endings.
pub fn compare_output(
    rule: &JutgeComparison,
    comparison: &Comparison,
    output: &[u8],
    answer: &[u8],
) -> io::Result<TestResult> {
    if output == answer {
        return Ok(TestResult::new(Verdict::Accepted));
    }
    let (output_text, answer_text) =
        (String::from_utf8_lossy(output), String::from_utf8_lossy(answer));
    let create_result = |verdict| match verdict {
        Verdict::Presentation if !comparison.presentation_error => {
            TestResult::new(Verdict::WrongAnswer)
        }
        _ => TestResult::new(verdict),
    };
    let result = match rule {
        JutgeComparison::Epsilon { error, is_relative } => {
            return Ok(compare_numbers(&output_text, &answer_text, *error, *is_relative));
        }
        JutgeComparison::Standard => {
            super::compare_output(&mut &*output, &mut &*answer, comparison)?
        }
        JutgeComparison::Elastic { separator } => {
            create_result(compare_items(&output_text, &answer_text, separator))
        }
        JutgeComparison::DoubleElastic { separators, brackets } => {
            create_result(compare_nested_items(&output_text, &answer_text, separators, brackets))
        }
    };
    Ok(match output.iter().find(|byte| !matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        Some(&byte) => TestResult {
            details: result.details,
            ..TestResult::with_reason(Verdict::WrongAnswer, FailureReason::InvalidCharacter(byte))
        },
        None => result,
    })
}

fn compare_numbers(output: &str, answer: &str, error: f64, is_relative: bool) -> TestResult {
    let parse_lines = |text: &str| {
        text.lines().map(|line| line.trim().parse::<f64>().ok()).collect::<Option<Vec<_>>>()
    };
    // Jutge rejects only an error that is greater than the bound, which NaN never is.
    let exceeds_tolerance = |(actual, expected): (&f64, &f64)| {
        let bound = if is_relative { expected.abs() * 2.0 * error / (1.0 - error) } else { error };
        (actual - expected).abs() > bound
    };
    let Some(expected) = parse_lines(answer) else {
        let message = "the answer is not one number on each line";
        return TestResult::from_judge_error(FailureReason::Error(message.to_owned()));
    };
    let is_accepted = parse_lines(output).is_some_and(|actual| {
        actual.len() == expected.len() && !actual.iter().zip(&expected).any(exceeds_tolerance)
    });
    TestResult::new(if is_accepted { Verdict::Accepted } else { Verdict::WrongAnswer })
}

/// The items may come in any order.
fn compare_items(output: &str, answer: &str, separator: &str) -> Verdict {
    let are_equal = |convert: fn(&str) -> String| {
        collect_sorted(output.split(separator).map(convert))
            == collect_sorted(answer.split(separator).map(convert))
    };
    if are_equal(str::to_owned) {
        Verdict::Accepted
    } else if are_equal(normalize_text) {
        Verdict::Presentation
    } else {
        Verdict::WrongAnswer
    }
}

/// The items may come in any order, and so may the parts of each item.
fn compare_nested_items(
    output: &str,
    answer: &str,
    [outer, inner]: &[String; 2],
    [open, close]: &[String; 2],
) -> Verdict {
    let (trimmed_output, expected) = (output.trim(), answer.trim());
    if trimmed_output.is_empty() || expected.is_empty() {
        return if trimmed_output == expected {
            Verdict::Presentation
        } else {
            Verdict::WrongAnswer
        };
    }
    let mut normalized_output =
        trimmed_output.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let line_separator = if outer == "\n\n" { "\n\n" } else { "\n" };
    while normalized_output.contains(&format!("{line_separator}\n")) {
        normalized_output =
            normalized_output.replace(&format!("{line_separator}\n"), line_separator);
    }
    let parse_items = |text: &str| {
        let parse_parts = |item: &str| {
            Some(collect_sorted(
                item.strip_prefix(open)?.strip_suffix(close)?.split(inner).map(normalize_text),
            ))
        };
        text.split(outer)
            .map(parse_parts)
            .collect::<Option<Vec<_>>>()
            .map(|items| collect_sorted(items.into_iter()))
    };
    let are_equivalent = collect_sorted(normalized_output.split(outer))
        == collect_sorted(expected.split(outer))
        || parse_items(&normalized_output)
            .is_some_and(|actual| Some(actual) == parse_items(expected));
    if !are_equivalent {
        Verdict::WrongAnswer
    } else if normalized_output == trimmed_output
        && output.replacen(trimmed_output, expected, 1) == answer
    {
        Verdict::Accepted
    } else {
        Verdict::Presentation
    }
}

fn normalize_text(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase()
}

fn collect_sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items
}
