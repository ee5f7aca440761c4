//! The built-in comparisons. All but Jutge's stream their inputs in constant memory.

use std::io::{self, Read};

use super::cursor::{Cursor, LOOKAROUND_SIZE};
use super::mismatch::{self, MismatchInContext};
use super::whitespace::WhitespaceNormalizer;
use super::{jutge, numbers};
use crate::model::{
    Comparison, FailureDetails, FailureReason, Hint, Spacing, TestOptions, TestResult, TextElement,
    Verdict,
};
use crate::util::text::{clean, is_space};

/// Compares `output` with `answer`, using the comparison that `options` selects.
pub fn compare_with_options(
    output: &mut dyn Read,
    answer: &mut dyn Read,
    options: &TestOptions,
) -> io::Result<TestResult> {
    let Some(jutge_comparison) = &options.jutge_comparison else {
        return compare_output(output, answer, &options.comparison);
    };
    let (mut actual, mut expected) = (Vec::new(), Vec::new());
    clean::normalize_line_endings(output, false).read_to_end(&mut actual)?;
    answer.read_to_end(&mut expected)?;
    jutge::compare_output(jutge_comparison, &options.comparison, &actual, &expected)
}

/// Returns AC, or else PE or WA with the first mismatch.
pub fn compare_output(
    output: &mut dyn Read,
    answer: &mut dyn Read,
    comparison: &Comparison,
) -> io::Result<TestResult> {
    if comparison.any_line_ending {
        let comparison = Comparison { any_line_ending: false, ..*comparison };
        return compare_output(
            &mut clean::normalize_line_endings(output, comparison.optional_final_newline),
            answer,
            &comparison,
        );
    }
    if comparison.collapse_whitespace {
        let comparison = Comparison { collapse_whitespace: false, ..*comparison };
        return compare_output(
            &mut WhitespaceNormalizer::new(output),
            &mut WhitespaceNormalizer::new(answer),
            &comparison,
        );
    }
    let mut comparator = Comparator {
        actual: Cursor::new(output, comparison.spacing == Spacing::Trimmable),
        expected: Cursor::new(answer, false),
        first_trim: None,
        near_miss: None,
    };
    let failure = comparator.find_failure(comparison);
    comparator.actual.finish()?;
    comparator.expected.finish()?;
    Ok(failure.unwrap_or(TestResult::new(Verdict::Accepted)))
}

/// Advances cursors over the output and the answer in lockstep.
struct Comparator<'a> {
    actual: Cursor<'a>,
    expected: Cursor<'a>,
    /// The first line on which the output omits the answer's trailing whitespace.
    first_trim: Option<MismatchInContext>,
    /// While this is `Some`, differences in letter case and rounding are tolerated and recorded in
    /// it.
    near_miss: Option<NearMiss>,
}

/// The differences that were tolerated while computing a hint.
#[derive(Clone, Copy, Default)]
struct NearMiss {
    has_case_difference: bool,
    max_error: Option<f64>,
}

impl Comparator<'_> {
    /// Returns `None` if the output is accepted.
    fn find_failure(&mut self, comparison: &Comparison) -> Option<TestResult> {
        let first = if self.match_to_end(comparison) {
            // The output must omit either all or none of the answer's trailing whitespace.
            self.first_trim.take().filter(|_| self.actual.has_trailing_whitespace())?
        } else {
            self.locate_mismatch(comparison.spacing)
        };
        let lenient_comparison =
            Comparison { spacing: Spacing::Free, ignore_case: true, ..*comparison };
        let is_presentation =
            comparison.presentation_error && self.match_to_end(&lenient_comparison);
        let verdict = if is_presentation { Verdict::Presentation } else { Verdict::WrongAnswer };
        let is_formatting_only = match (&first.mismatch.expected, &first.mismatch.actual) {
            (TextElement::Token(expected), TextElement::Token(actual)) => {
                expected.eq_ignore_ascii_case(actual)
            }
            (expected, actual) => [expected, actual]
                .iter()
                .any(|element| matches!(element, TextElement::Whitespace(_))),
        };
        // For a WA, also locate a token mismatch, as the first mismatch alone may be only a PE.
        let (mut later, mut difference) = (None, first.difference);
        if comparison.presentation_error && !is_presentation {
            let token_mismatch = self.locate_mismatch(Spacing::Free);
            if is_formatting_only || token_mismatch.mismatch.line > first.mismatch.line + 1 {
                later = Some(Box::new(token_mismatch.mismatch));
                difference = token_mismatch.difference;
            }
        }
        let hint = if is_presentation {
            None
        } else {
            self.compute_hint(if comparison.presentation_error {
                &lenient_comparison
            } else {
                comparison
            })
        };
        let details = FailureDetails { difference: Some(difference), ..FailureDetails::default() };
        let reason = FailureReason::Mismatch { first: Box::new(first.mismatch), later };
        Some(TestResult {
            details: Some(Box::new(details)),
            hint,
            ..TestResult::with_reason(verdict, reason)
        })
    }

    /// Resumes at a mismatch, to test whether `ignore_case` or a tolerance would accept the output.
    fn compute_hint(&mut self, comparison: &Comparison) -> Option<Box<Hint>> {
        self.near_miss = Some(NearMiss::default());
        if !self.match_to_end(comparison) {
            return None;
        }
        let NearMiss { has_case_difference, max_error } = self.near_miss?;
        if !has_case_difference && max_error.is_none() {
            return None;
        }
        let tolerance = max_error.map(|error| 10_f64.powi(error.max(1e-9).log10().ceil() as i32));
        Some(Box::new(Hint::NearMiss { letter_case: has_case_difference, tolerance }))
    }

    fn locate_mismatch(&mut self, spacing: Spacing) -> MismatchInContext {
        // If only one line ends here, report the other's next token instead of the whitespace
        // before it.
        match (spacing, is_at_line_end(&mut self.actual), is_at_line_end(&mut self.expected)) {
            (Spacing::Free, ..) | (_, true, true) | (_, false, false) => {}
            (_, true, false) => self.expected.skip_while(is_space_or_tab),
            (_, false, true) => self.actual.skip_while(is_space_or_tab),
        }
        mismatch::locate_mismatch(&mut self.expected, &mut self.actual, spacing != Spacing::Free)
    }

    /// When this returns `false`, both cursors are at the mismatch.
    fn match_to_end(&mut self, comparison: &Comparison) -> bool {
        loop {
            self.skip_matching_bytes(comparison.spacing == Spacing::Free);
            let (actual, expected) = (self.actual.peek(), self.expected.peek());
            let spacing_differs =
                if self.actual.is_inside_token() && self.expected.is_inside_token() {
                    actual.is_none_or(is_space) && expected.is_none_or(is_space)
                } else {
                    actual.is_some_and(is_space) || expected.is_some_and(is_space)
                };
            let is_tolerated = match (actual, expected) {
                (None, None) => return true,
                _ if actual == expected => true,
                _ if spacing_differs => self.tolerate_spacing(comparison.spacing),
                (Some(actual), Some(expected))
                    if (comparison.ignore_case || self.near_miss.is_some())
                        && actual.eq_ignore_ascii_case(&expected) =>
                {
                    if let Some(near_miss) = &mut self.near_miss {
                        near_miss.has_case_difference |= !comparison.ignore_case;
                    }
                    self.actual.offset += 1;
                    self.expected.offset += 1;
                    true
                }
                _ => {
                    (comparison.tolerance.is_some() || self.near_miss.is_some())
                        && self.tolerate_number(comparison)
                }
            };
            if !is_tolerated {
                return false;
            }
        }
    }

    /// The hot loop: advances both cursors over the matching bytes that are already buffered.
    fn skip_matching_bytes(&mut self, is_spacing_free: bool) {
        let (actual, expected) = (self.actual.get_window(), self.expected.get_window());
        let (mut i, mut j) = (self.actual.offset, self.expected.offset);
        loop {
            let prefix_length = count_common_prefix(&actual[i..], &expected[j..]);
            (i, j) = (i + prefix_length, j + prefix_length);
            if !is_spacing_free || i == 0 || j == 0 || i == actual.len() || j == expected.len() {
                break;
            }
            let is_between_tokens = is_space(actual[i - 1]) & is_space(expected[j - 1]);
            let (actual_space, expected_space) = (is_space(actual[i]), is_space(expected[j]));
            if !((actual_space & expected_space)
                | (is_between_tokens & (actual_space | expected_space)))
            {
                break;
            }
            (i, j) = (i + usize::from(actual_space), j + usize::from(expected_space));
        }
        (self.actual.offset, self.expected.offset) = (i, j);
    }

    fn tolerate_spacing(&mut self, spacing: Spacing) -> bool {
        match spacing {
            Spacing::Free => {
                self.skip_both_while(is_space);
                true
            }
            Spacing::Lines => self.tolerate_line_end(),
            Spacing::Trimmable => self.tolerate_trim(),
            Spacing::Identical => false,
        }
    }

    fn skip_both_while(&mut self, predicate: impl Fn(u8) -> bool + Copy) {
        self.actual.skip_while(predicate);
        self.expected.skip_while(predicate);
    }

    fn tolerate_line_end(&mut self) -> bool {
        if !is_at_line_end(&mut self.actual) && !is_at_line_end(&mut self.expected) {
            return false;
        }
        self.skip_both_while(|byte| is_space(byte) && byte != b'\n');
        if self.actual.peek().is_some() && self.expected.peek().is_some() {
            return self.actual.peek() == Some(b'\n') && self.expected.peek() == Some(b'\n');
        }
        self.skip_both_while(is_space);
        self.actual.peek() == self.expected.peek()
    }

    fn tolerate_trim(&mut self) -> bool {
        match self.actual.peek() {
            Some(b'\n') => {
                if self.first_trim.is_none() {
                    self.first_trim = Some(self.locate_mismatch(Spacing::Trimmable));
                }
                self.expected.skip_while(is_space_or_tab);
                self.expected.peek() == Some(b'\n')
            }
            None if has_complete_last_line(self.actual.peek_behind()) => {
                self.expected.skip_while(|byte| is_space_or_tab(byte) || byte == b'\n');
                self.expected.peek().is_none()
            }
            _ => false,
        }
    }

    fn tolerate_number(&mut self, comparison: &Comparison) -> bool {
        // At EOF without trailing whitespace, a cursor is still inside a token that was already
        // matched.
        if self.actual.is_inside_token() != self.expected.is_inside_token() {
            return false;
        }
        let (Some((actual, actual_remaining)), Some((expected, expected_remaining))) =
            (get_current_token(&mut self.actual), get_current_token(&mut self.expected))
        else {
            return false;
        };
        let mut is_close = numbers::is_within_tolerance(actual, expected, comparison);
        if !is_close
            && let Some(near_miss) = &mut self.near_miss
            && let Some(error) = numbers::compute_rounding_error(actual, expected)
        {
            near_miss.max_error = Some(error.max(near_miss.max_error.unwrap_or(0.0)));
            is_close = true;
        }
        if is_close {
            self.actual.offset += actual_remaining;
            self.expected.offset += expected_remaining;
        }
        is_close
    }
}

fn is_space_or_tab(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// Whether the text is empty, or its last line is complete and not blank.
fn has_complete_last_line(text: &[u8]) -> bool {
    let Some(lines) = text.strip_suffix(b"\n") else {
        return text.is_empty();
    };
    lines.iter().rfind(|&&byte| !is_space_or_tab(byte)).is_some_and(|&byte| byte != b'\n')
}

/// Whether there is only whitespace between `cursor` and the end of its line.
fn is_at_line_end(cursor: &mut Cursor) -> bool {
    cursor
        .peek_ahead()
        .iter()
        .find(|&&byte| !is_space(byte) || byte == b'\n')
        .is_none_or(|&byte| byte == b'\n')
}

/// The token that contains `cursor`, and the number of its bytes after the cursor.
fn get_current_token<'a>(cursor: &'a mut Cursor) -> Option<(&'a str, usize)> {
    let suffix_length = cursor.peek_ahead().iter().take_while(|&&byte| !is_space(byte)).count();
    let prefix_length =
        cursor.peek_behind().iter().rev().take_while(|&&byte| !is_space(byte)).count();
    if suffix_length + prefix_length >= LOOKAROUND_SIZE {
        return None;
    }
    let token = &cursor.get_window()[cursor.offset - prefix_length..cursor.offset + suffix_length];
    Some((std::str::from_utf8(token).ok()?, suffix_length))
}

#[inline]
fn count_common_prefix(left: &[u8], right: &[u8]) -> usize {
    const BLOCK_SIZE: usize = 512;
    let mut offset = 0;
    while let (Some(a), Some(b)) = (left[offset..].first_chunk(), right[offset..].first_chunk()) {
        let differing_bits = u128::from_le_bytes(*a) ^ u128::from_le_bytes(*b);
        if differing_bits != 0 {
            return offset + differing_bits.trailing_zeros() as usize / 8;
        }
        offset += a.len();
        // After 64 equal bytes, a long match is likely, so compare in blocks.
        if offset == 64 {
            let blocks = left[offset..]
                .as_chunks::<BLOCK_SIZE>()
                .0
                .iter()
                .zip(right[offset..].as_chunks::<BLOCK_SIZE>().0);
            offset += BLOCK_SIZE * blocks.take_while(|(a, b)| a == b).count();
        }
    }
    offset + left[offset..].iter().zip(&right[offset..]).take_while(|(a, b)| a == b).count()
}
