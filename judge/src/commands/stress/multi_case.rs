//! Extracts the failing case from an input that starts with a case count.
//!
//! The format is unknown and there may be no validator, so a split is accepted only if its cases
//! consume the entire input, and the reference program's concatenated outputs on the separate cases
//! equal its output on the combined input.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::input_judge::{Counterexample, InputJudge};
use super::parallel_search::find_first_match;
use crate::engine::Worker;
use crate::util::text::is_space;

const EXTRACTION_TIMEOUT: Duration = Duration::from_secs(10);
/// A case's size is given by at most this many numbers at its start.
const MAX_SIZE_FIELDS: usize = 3;
/// The maximum number of lines in a case in addition to the sum of its size fields.
const MAX_EXTRA_LINES: i64 = 6;
/// The maximum number of cases on which a split is verified; each requires one run of the brute.
const MAX_CHECKED_CASES: usize = 30;

pub fn extract_failing_case(
    judge: &InputJudge,
    counterexample: Counterexample,
) -> Result<Counterexample> {
    let engine = judge.compiled_problem.engine;
    let deadline = Instant::now() + EXTRACTION_TIMEOUT;
    for cases in list_candidate_splits(&counterexample.input) {
        if !is_valid_split(judge, engine.get_current_worker()?, &cases, &counterexample) {
            continue;
        }
        // A solution that does not reset its state between cases fails only on two consecutive
        // cases.
        for length in [1, 2] {
            let windows: Vec<_> = cases.windows(length).collect();
            let search =
                find_first_match(engine, 0..windows.len() as u64, deadline, |worker, index| {
                    let input = join_cases(windows[index as usize]);
                    if !matches!(judge.find_validation_error(worker, &input), Ok(None)) {
                        return None;
                    }
                    judge.reproduce_failure(worker, input, &counterexample)
                })?;
            if let Some(candidate) = search.first_match
                && let Some(smaller) = judge.confirm_failure(candidate)?
            {
                return Ok(smaller);
            }
        }
    }
    Ok(counterexample)
}

fn is_valid_split(
    judge: &InputJudge,
    worker: &Worker,
    cases: &[&[u8]],
    counterexample: &Counterexample,
) -> bool {
    let cases = &cases[..cases.len().min(MAX_CHECKED_CASES)];
    let capture_tokens = |program, cases: &[&[u8]]| {
        judge
            .capture_output(program, worker, &join_cases(cases))
            .ok()
            .map(|text| tokenize_answer(&text))
    };
    let program = judge.brute.unwrap_or(judge.solution);
    let mut separate_outputs = cases.chunks(1).map(|case| capture_tokens(program, case));
    match capture_tokens(program, cases) {
        Some(combined_output) => separate_outputs
            .collect::<Option<Vec<_>>>()
            .is_some_and(|outputs| outputs.concat() == combined_output),
        // With no brute and a solution that crashes, require that it succeeds on at least one case.
        None => counterexample.answer.is_none() && separate_outputs.any(|output| output.is_some()),
    }
}

/// Splits `output` into tokens, omitting labels such as `Case #2:`, which depend on the case index.
fn tokenize_answer(output: &[u8]) -> Vec<Vec<u8>> {
    let tokens = output.split(|&byte| is_space(byte)).filter(|token| !token.is_empty());
    tokens
        .filter(|token| !token.ends_with(b":") && !token.starts_with(b"#"))
        .map(<[u8]>::to_vec)
        .collect()
}

fn join_cases(cases: &[&[u8]]) -> Vec<u8> {
    [format!("{}\n", cases.len()).as_bytes(), &cases.concat()].concat()
}

/// Lists the splits of `input` in which each case's line count is a constant plus the sum of a
/// fixed subset of its leading numbers.
fn list_candidate_splits(input: &[u8]) -> Vec<Vec<&[u8]>> {
    let parse_size_fields = |line: &[u8]| -> Vec<Option<i64>> {
        String::from_utf8_lossy(line)
            .split_whitespace()
            .take(MAX_SIZE_FIELDS)
            .map(|token| token.parse::<u32>().ok().map(i64::from))
            .collect()
    };
    let lines: Vec<_> = input.split_inclusive(|&byte| byte == b'\n').collect();
    let Some(&[Some(count @ 2..)]) = lines.first().map(|line| parse_size_fields(line)).as_deref()
    else {
        return Vec::new();
    };
    let split_cases = |field_mask: usize, extra_line_count: i64| {
        let (mut line, mut rest) = (1, &input[lines[0].len()..]);
        let mut cases = Vec::new();
        for _ in 0..count {
            let size_fields = parse_size_fields(lines.get(line)?);
            let selected_sizes = (0..MAX_SIZE_FIELDS)
                .filter(|index| field_mask >> index & 1 == 1)
                .map(|index| *size_fields.get(index)?);
            let length = usize::try_from(selected_sizes.sum::<Option<i64>>()? + extra_line_count)
                .ok()
                .filter(|&length| length > 0)?;
            let case;
            (case, rest) =
                rest.split_at(lines.get(line..line + length)?.iter().map(|line| line.len()).sum());
            cases.push(case);
            line += length;
        }
        rest.iter().all(|&byte| is_space(byte)).then_some(cases)
    };
    let mut splits = Vec::new();
    for cases in (0..1 << MAX_SIZE_FIELDS).flat_map(|field_mask| {
        (0..=MAX_EXTRA_LINES)
            .filter_map(move |extra_line_count| split_cases(field_mask, extra_line_count))
    }) {
        if !splits.contains(&cases) {
            splits.push(cases);
        }
    }
    splits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_formats_are_split() {
        let list_splits = |input: &'static str| list_candidate_splits(input.as_bytes());
        assert_eq!(list_splits("2\n3\n7 8 9\n2\n4 5\n"), [[&b"3\n7 8 9\n"[..], b"2\n4 5\n"]]);
        assert!(
            list_splits("2\n3\n1 2\n2 3\n2\n1 2\n").contains(&vec![b"3\n1 2\n2 3\n", b"2\n1 2\n"])
        );
        assert!(
            list_splits("2\n9 1\n1 2\n9 2\n1 2\n3 4\n")
                .contains(&vec![b"9 1\n1 2\n", b"9 2\n1 2\n3 4\n"])
        );
        assert!(list_splits("3\n7 8 9\n").is_empty());
    }
}
