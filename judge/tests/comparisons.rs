//! The streaming comparisons against a naive reference implementation.

use std::io::{self, Read};

use fastrand::Rng;
use judge::check::compare_output;
use judge::model::{Comparison, Spacing, Tolerance, Verdict};

/// Returns its bytes in chunks of random size.
struct ChunkedReader<'a> {
    bytes: &'a [u8],
    random: Rng,
    max_read_size: usize,
}

impl Read for ChunkedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.random.usize(1..=self.max_read_size).min(buffer.len());
        self.bytes.read(&mut buffer[..length])
    }
}

fn are_tokens_equal(output: &str, answer: &str, rules: &Comparison) -> bool {
    let parse_number = |token: &str| token.parse::<f64>().ok().filter(|number| number.is_finite());
    let is_equal = |(actual, expected): (&str, &str)| match (
        rules.tolerance,
        parse_number(actual),
        parse_number(expected),
    ) {
        (Some(bound), Some(actual), Some(expected)) => {
            (actual - expected).abs() <= bound.absolute.max(bound.relative * expected.abs())
        }
        _ => actual == expected || (rules.ignore_case && actual.eq_ignore_ascii_case(expected)),
    };
    let (actual, expected) = (output.split_whitespace(), answer.split_whitespace());
    actual.clone().count() == expected.clone().count() && actual.zip(expected).all(is_equal)
}

fn trim_line_ends(text: &str) -> String {
    text.split('\n').map(|line| line.trim_end_matches([' ', '\t'])).collect::<Vec<_>>().join("\n")
}

fn trim_trailing_empty_lines(text: &str) -> String {
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    while lines.pop_if(|line| line.trim().is_empty()).is_some() {}
    lines.concat()
}

fn compute_reference_verdict(output: &str, answer: &str, rules: &Comparison) -> Verdict {
    let accepted = match rules.spacing {
        Spacing::Free => are_tokens_equal(output, answer, rules),
        Spacing::Lines => trim_line_ends(output).trim_end() == trim_line_ends(answer).trim_end(),
        Spacing::Identical => output == answer,
        Spacing::Trimmable => {
            let forms = [answer.to_owned(), trim_line_ends(answer)];
            forms.iter().any(|form| output == form || output == trim_trailing_empty_lines(form))
        }
    };
    if accepted {
        Verdict::Accepted
    } else if rules.presentation_error
        && are_tokens_equal(output, answer, &Comparison { ignore_case: true, ..*rules })
    {
        Verdict::Presentation
    } else {
        Verdict::WrongAnswer
    }
}

fn list_comparisons() -> [Comparison; 6] {
    let tokens = Comparison::default();
    [
        tokens,
        Comparison { ignore_case: true, ..tokens },
        Comparison { tolerance: Some(Tolerance { absolute: 0.5, relative: 0.1 }), ..tokens },
        Comparison { spacing: Spacing::Lines, ..tokens },
        Comparison { spacing: Spacing::Trimmable, presentation_error: true, ..tokens },
        Comparison { spacing: Spacing::Identical, presentation_error: true, ..tokens },
    ]
}

/// Compares a random output and answer, both starting with `prefix`, in every mode. Returns the verdicts.
fn assert_matches_reference(random: &mut Rng, prefix: &str, max_read_size: usize) -> [Verdict; 6] {
    // A small alphabet makes tokens repeat.
    let alphabet = random.choice(["aA10.e-   \t\n\n\n", "0 \n"]).unwrap().as_bytes();
    let choose_character = |random: &mut Rng| char::from(*random.choice(alphabet).unwrap());
    let mut answer: String = (0..random.usize(..12)).map(|_| choose_character(random)).collect();
    answer.push('\n');
    let mut output = match random.u8(..4) {
        0 => trim_line_ends(&answer),
        1 => trim_trailing_empty_lines(&answer),
        2 if random.bool() => answer[..random.usize(..answer.len())].to_owned(),
        _ => answer.clone(),
    };
    for _ in 0..random.u8(..3) {
        let offset = random.usize(..=output.len());
        let inserted =
            if random.bool() { choose_character(random).to_string() } else { String::new() };
        output.replace_range(offset..output.len().min(offset + random.usize(..2)), &inserted);
    }
    let (output, answer) = (format!("{prefix}{output}"), format!("{prefix}{answer}"));
    list_comparisons().map(|rules| {
        let [mut actual, mut expected] = [&output, &answer].map(|text| ChunkedReader {
            bytes: text.as_bytes(),
            random: random.fork(),
            max_read_size,
        });
        let verdict = compare_output(&mut actual, &mut expected, &rules).unwrap().verdict;
        let suffixes = (&output[prefix.len()..], &answer[prefix.len()..]);
        assert_eq!(
            verdict,
            compute_reference_verdict(&output, &answer, &rules),
            "{suffixes:?} after {} bytes, {rules:?}",
            prefix.len()
        );
        verdict
    })
}

#[test]
fn comparison_matches_the_reference_with_small_reads() {
    let mut random = Rng::with_seed(4);
    let verdicts: Vec<_> =
        (0..10_000).flat_map(|_| assert_matches_reference(&mut random, "", 3)).collect();
    for verdict in [Verdict::Accepted, Verdict::Presentation, Verdict::WrongAnswer] {
        assert!(
            verdicts.iter().filter(|actual| **actual == verdict).count() > 1000,
            "too few cases of {verdict}"
        );
    }
}

#[test]
fn comparison_matches_the_reference_at_buffer_boundaries() {
    let mut random = Rng::with_seed(5);
    for _ in 0..300 {
        let prefix = format!("{}\n{}\n", "x".repeat(16_300), "y".repeat(random.usize(65..85)));
        assert_matches_reference(&mut random, &prefix, 1 << 20);
    }
}

fn describe_difference(output: &str, answer: &str, rules: &Comparison) -> String {
    let result = compare_output(&mut output.as_bytes(), &mut answer.as_bytes(), rules).unwrap();
    judge::model::messages::format_message(&result).unwrap_or_default()
}

#[test]
fn line_and_token_numbers_are_correct_in_long_texts() {
    let prefix = "1 2\n".repeat(200_000) + &"345 ".repeat(200_000);
    let description = describe_difference(
        &format!("{prefix}67 8\n"),
        &format!("{prefix}68 8\n"),
        &Comparison::default(),
    );
    assert_eq!(description, r#"line 200001, token 200001: expected "68", got "67""#);
}

#[test]
fn messages_describe_the_difference() {
    let [tokens, .., exact] = list_comparisons();
    assert_eq!(
        describe_difference("1 2\n", "1 2\n3\n", &tokens),
        r#"line 2, token 1: expected "3", got the end of the output"#
    );
    assert_eq!(
        describe_difference("1 2 3", "1 2\n", &tokens),
        r#"line 1, token 3: expected the end of the output, got "3""#
    );
    assert_eq!(
        describe_difference("1 2\n", "1 23\n", &tokens),
        r#"line 1, token 2: expected "23", got "2""#
    );
    assert_eq!(
        describe_difference("1 2 \n", "1 2\n", &exact),
        "line 1, token 2: expected the end of the line, got a space"
    );
    assert_eq!(
        describe_difference("1 2", "1 2\n", &exact),
        "line 1, token 2: expected the end of the line, got the end of the output"
    );
}

#[test]
fn only_finite_decimal_numbers_are_within_a_tolerance() {
    let rules = Comparison {
        tolerance: Some(Tolerance { absolute: 1e-6, relative: 1e-6 }),
        ..Comparison::default()
    };
    let compute_verdict = |output: &str, answer: &str| {
        compare_output(&mut output.as_bytes(), &mut answer.as_bytes(), &rules).unwrap().verdict
    };
    for (output, answer) in
        [("1.0000001", "1"), ("1e9", "1000000500"), ("-0.0", "0"), (".5", "0.50")]
    {
        assert_eq!(compute_verdict(output, answer), Verdict::Accepted, "{output}");
    }
    for (output, answer) in [
        ("0", "0.0\n0.0\n"),
        ("5 5", "5"),
        ("nan", "1"),
        ("inf", "1e308"),
        ("1e999", "2e999"),
        ("0x10", "16"),
        ("1,0", "1"),
        ("1.00001", "1"),
    ] {
        assert_eq!(compute_verdict(output, answer), Verdict::WrongAnswer, "{output}");
    }
}

#[test]
fn first_difference_is_reported_when_whitespace_is_significant() {
    let [.., lines, exact, _] = list_comparisons();
    assert_eq!(
        describe_difference("1  2\n", "1 2\n", &lines),
        r#"line 1, token 2: expected "2", got a space"#
    );
    for rules in [lines, exact] {
        assert_eq!(
            describe_difference("1 2 3\n4\n", "1 2\n4\n", &rules),
            r#"line 1, token 3: expected the end of the line, got "3""#
        );
        assert_eq!(
            describe_difference("1\n4\n", "1 2\n4\n", &rules),
            r#"line 1, token 2: expected "2", got the end of the line"#
        );
    }
    assert_eq!(
        describe_difference("a\n5\n", "A\n4\n", &exact),
        r#"line 1, token 1: expected "A", got "a"; and apart from spacing and case, line 2, token 1: expected "4", got "5""#
    );
}
