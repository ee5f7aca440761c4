//! Describes a mismatch between two texts: its position, the differing elements and context lines.

use super::cursor::Cursor;
use crate::model::{Difference, Excerpt, Mismatch, TextElement};
use crate::util::text::is_space;

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 4;
const BYTES_BEFORE: usize = 48;
const BYTES_AFTER: usize = 48;

/// A mismatch, with the lines around it.
pub struct MismatchInContext {
    pub mismatch: Mismatch,
    pub difference: Difference,
}

pub fn locate_mismatch(
    expected: &mut Cursor,
    actual: &mut Cursor,
    is_whitespace_significant: bool,
) -> MismatchInContext {
    let (expected_window, actual_window) =
        (ContextWindow::from_cursor(expected), ContextWindow::from_cursor(actual));
    // At the end of the output, report the position of the missing element in the answer.
    let window = if actual_window.after.is_empty() && !expected_window.after.is_empty() {
        &expected_window
    } else {
        &actual_window
    };
    let is_whitespace_only = expected_window.get_token() == actual_window.get_token();
    let (expected_element, actual_element) = if is_whitespace_only {
        (expected_window.get_next_byte(), actual_window.get_next_byte())
    } else {
        (
            expected_window.get_next_element(&actual_window),
            actual_window.get_next_element(&expected_window),
        )
    };
    let is_token_missing = actual_element == TextElement::EndOfLine
        && matches!(expected_element, TextElement::Token(_));
    let token = window.completed_token_count
        + u64::from(
            window.get_token().is_empty() || window.is_before_token_end() || is_token_missing,
        );
    MismatchInContext {
        mismatch: Mismatch {
            line: window.line + 1,
            token,
            expected: expected_element,
            actual: actual_element,
        },
        difference: Difference {
            expected: expected_window.create_excerpt(),
            actual: actual_window.create_excerpt(),
            is_whitespace_significant,
        },
    }
}

/// The bytes of one text before and after the mismatch.
struct ContextWindow {
    before: Vec<u8>,
    after: Vec<u8>,
    line: u64,
    completed_token_count: u64,
}

impl ContextWindow {
    fn from_cursor(cursor: &mut Cursor) -> Self {
        let after = cursor.peek_ahead().to_vec();
        let position = cursor.get_position();
        let is_token_at_eof = after.is_empty() && cursor.is_inside_token();
        Self {
            before: cursor.peek_behind().to_vec(),
            after,
            line: position.line,
            completed_token_count: position.token + u64::from(is_token_at_eof),
        }
    }

    fn is_before_token_end(&self) -> bool {
        self.after.first().is_some_and(|&byte| !is_space(byte))
    }

    /// The token at the mismatch. At most 20 bytes that precede the mismatch are retained.
    fn get_token(&self) -> Vec<u8> {
        let prefix = self.before.rsplit(|&byte| is_space(byte)).next().unwrap_or_default();
        let suffix = self.after.split(|&byte| is_space(byte)).next().unwrap_or_default();
        let start_offset = prefix.len().saturating_sub(20);
        [if start_offset > 0 { "…".as_bytes() } else { b"" }, &prefix[start_offset..], suffix]
            .concat()
    }

    /// If `other` is between tokens, a token that ends at the mismatch is not reported.
    fn get_next_element(&self, other: &Self) -> TextElement {
        let other_is_between_tokens = other.before.last().is_none_or(|&byte| is_space(byte));
        if other_is_between_tokens { self.get_next_byte() } else { self.get_next_token() }
    }

    fn get_next_token(&self) -> TextElement {
        let mut token = self.get_token();
        token.truncate(4 * BYTES_AFTER);
        if token.is_empty() { self.get_next_byte() } else { TextElement::Token(token) }
    }

    fn get_next_byte(&self) -> TextElement {
        match self.after.first() {
            None => TextElement::EndOfOutput,
            Some(b'\n') => TextElement::EndOfLine,
            Some(&byte) if is_space(byte) => TextElement::Whitespace(byte),
            Some(_) => self.get_next_token(),
        }
    }

    fn create_excerpt(&self) -> Excerpt {
        let is_newline = |byte: &u8| *byte == b'\n';
        let line_start = self.before.iter().rposition(is_newline).map_or(0, |index| index + 1);
        let (previous_lines, line_prefix) = self.before.split_at(line_start);
        let previous_lines = previous_lines.split_inclusive(is_newline).rev().take(LINES_BEFORE);
        let mut lines: Vec<_> =
            previous_lines.map(|line| truncate_line(line, BYTES_BEFORE + BYTES_AFTER)).collect();
        lines.reverse();
        let first_line = self.line + 1 - lines.len() as u64;

        let mut next_lines = self.after.split_inclusive(is_newline);
        let mut mismatch_line = Vec::new();
        let mut start_offset = line_prefix.len().saturating_sub(BYTES_BEFORE);
        if start_offset > 0 {
            mismatch_line.extend("…".bytes());
            start_offset +=
                line_prefix[start_offset..].iter().position(|&byte| byte == b' ').unwrap_or(0);
        }
        mismatch_line.extend(&line_prefix[start_offset..]);
        mismatch_line.extend(truncate_line(next_lines.next().unwrap_or_default(), BYTES_AFTER));
        if !mismatch_line.is_empty() {
            lines.push(mismatch_line);
        }
        lines.extend(
            next_lines
                .by_ref()
                .take(LINES_AFTER)
                .map(|line| truncate_line(line, BYTES_BEFORE + BYTES_AFTER)),
        );
        Excerpt { first_line, lines, has_more_lines: next_lines.next().is_some() }
    }
}

fn truncate_line(line: &[u8], max_length: usize) -> Vec<u8> {
    if line.len() <= max_length + 1 {
        return line.to_vec();
    }
    let end = line[..max_length]
        .iter()
        .rposition(|&byte| byte == b' ')
        .filter(|&index| index > max_length / 2);
    [&line[..end.map_or(max_length, |index| index + 1)], "…\n".as_bytes()].concat()
}
