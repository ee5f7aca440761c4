//! Candidate edits that shrink an input. The format is unknown, so each removal is paired with
//! guesses at which preceding number is the count to decrement. The validator rejects wrong
//! guesses.

use std::ops::Range;

use crate::util::text::is_space;

/// Records have up to this many lines or tokens, and may start anywhere.
const MAX_RECORD_LENGTH: usize = 4;
/// A count is searched for among this many leading tokens of a line.
const LEADING_TOKEN_COUNT: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Lines,
    /// The same token range in consecutive lines of equal length, as in parallel arrays or a
    /// matrix.
    Columns,
    Tokens,
}

pub struct ShrinkableInput<'a> {
    lines: Vec<Vec<&'a [u8]>>,
}

#[derive(Clone)]
pub struct Edit {
    lines: Range<usize>,
    /// The token range to remove from each of `lines`. `None` removes the entire lines.
    tokens: Option<Range<usize>>,
    count_fix: Option<CountFix>,
}

/// Replaces the count at the given line and token index with `value`.
#[derive(Clone, Copy)]
struct CountFix {
    line: usize,
    token: usize,
    value: u64,
}

impl Edit {
    pub fn get_first_line(&self) -> usize {
        self.lines.start
    }
}

impl<'a> ShrinkableInput<'a> {
    pub fn parse(input: &'a [u8]) -> Self {
        let split_tokens = |line: &'a [u8]| {
            line.split(|&byte| is_space(byte)).filter(|token| !token.is_empty()).collect()
        };
        Self { lines: input.split_inclusive(|&byte| byte == b'\n').map(split_tokens).collect() }
    }

    /// Returns the chunk lengths to try for `unit`, in descending order.
    pub fn list_chunk_lengths(&self, unit: Unit) -> Vec<usize> {
        let max_length = match unit {
            Unit::Lines => self.lines.len(),
            Unit::Columns | Unit::Tokens => self.lines.iter().map(Vec::len).max().unwrap_or(0),
        };
        let halves = std::iter::successors(Some(max_length / 2), |length| Some(length / 2));
        halves
            .take_while(|&length| length > MAX_RECORD_LENGTH)
            .chain((1..=MAX_RECORD_LENGTH.min(max_length)).rev())
            .collect()
    }

    /// Lists the edits that remove `length` consecutive units, at or after `first_line`.
    pub fn list_edits(&self, unit: Unit, length: usize, first_line: usize) -> Vec<Edit> {
        let step = if length <= MAX_RECORD_LENGTH { 1 } else { length / 2 };
        let iter_ranges = |first_index: usize, count: usize| {
            (first_index..(count + 1).saturating_sub(length))
                .step_by(step)
                .map(move |start| start..start + length)
        };
        let mut removals = Vec::new();
        if unit == Unit::Lines {
            removals.extend(iter_ranges(first_line, self.lines.len()).map(|lines| Edit {
                lines,
                tokens: None,
                count_fix: None,
            }));
        } else {
            let mut line = first_line;
            let blocks = self
                .lines
                .get(first_line..)
                .unwrap_or_default()
                .chunk_by(|a, b| unit == Unit::Columns && a.len() == b.len());
            for block in blocks {
                let lines = line..line + block.len();
                line = lines.end;
                if unit == Unit::Tokens || block.len() > 1 {
                    removals.extend(iter_ranges(0, block[0].len()).map(|tokens| Edit {
                        lines: lines.clone(),
                        tokens: Some(tokens),
                        count_fix: None,
                    }));
                }
            }
        }
        removals.into_iter().flat_map(|removal| self.expand_count_fixes(removal, length)).collect()
    }

    fn expand_count_fixes(&self, removal: Edit, length: usize) -> Vec<Edit> {
        let start = removal.lines.start;
        let mut decrements: Vec<_> = (1..=MAX_RECORD_LENGTH)
            .filter(|record| length.is_multiple_of(*record))
            .map(|record| length / record)
            .collect();
        if removal.tokens.is_none() {
            decrements.push(1);
        }
        decrements.dedup();

        let header = (start.saturating_sub(1000)..start)
            .rfind(|&line| self.lines[line].len() != self.lines[start].len());
        let mut count_lines: Vec<_> = [start.checked_sub(1), header, (start > 0).then_some(0)]
            .into_iter()
            .flatten()
            .collect();
        count_lines.dedup();
        let same_line_positions = removal.tokens.iter().flat_map(|tokens| {
            (0..tokens.start.min(LEADING_TOKEN_COUNT)).rev().map(|token| (start, token))
        });
        let positions = same_line_positions.chain(
            count_lines
                .into_iter()
                .flat_map(|line| (0..LEADING_TOKEN_COUNT).map(move |token| (line, token))),
        );

        let mut edits = Vec::new();
        for (line, token) in positions {
            let count = self.lines[line]
                .get(token)
                .and_then(|text| std::str::from_utf8(text).ok()?.parse::<u64>().ok());
            let new_counts =
                decrements.iter().filter_map(|&decrement| count?.checked_sub(decrement as u64));
            edits.extend(new_counts.map(|value| Edit {
                count_fix: Some(CountFix { line, token, value }),
                ..removal.clone()
            }));
        }
        edits.push(removal);
        edits
    }

    pub fn apply_edit(&self, edit: &Edit) -> Vec<u8> {
        let count_fix = edit.count_fix.map(|fix| (fix, fix.value.to_string()));
        let mut text = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            let mut tokens = line.clone();
            if let Some((fix, value)) = &count_fix
                && fix.line == index
            {
                tokens[fix.token] = value.as_bytes();
            }
            if edit.lines.contains(&index) {
                let Some(removed_range) = &edit.tokens else { continue };
                tokens.drain(removed_range.clone());
            }
            text.extend(tokens.join(&b' '));
            text.push(b'\n');
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_edit_producing(input: &str, unit: Unit, length: usize, expected: &str) -> bool {
        let parsed_input = ShrinkableInput::parse(input.as_bytes());
        parsed_input
            .list_edits(unit, length, 0)
            .iter()
            .any(|edit| parsed_input.apply_edit(edit) == expected.as_bytes())
    }

    #[test]
    fn counts_are_updated_in_common_formats() {
        assert!(has_edit_producing("3\n7 8 9\n", Unit::Tokens, 1, "2\n7 9\n"));
        assert!(has_edit_producing("a1 2 Rb8 Rh2\n", Unit::Tokens, 1, "a1 1 Rh2\n"));
        assert!(has_edit_producing("5 2\n1 2 9\n3 4 9\n", Unit::Lines, 1, "5 1\n3 4 9\n"));
        assert!(has_edit_producing("2\n1\n7\n2\n8 9\n", Unit::Lines, 2, "1\n2\n8 9\n"));
        assert!(has_edit_producing("3\n1 2 3\n4 5 6\n", Unit::Columns, 1, "2\n1 3\n4 6\n"));
    }
}
