//! A short diff of two excerpts that highlights the changed words.

use similar::{ChangeTag, DiffOp, DiffTag, TextDiff};

use super::section::{Row, RowKind, Segment};
use crate::model::{Difference, Excerpt};
use crate::util::text::{escape_control_chars, is_space};

/// Represents a missing line feed during comparison. `escape_control_chars` never outputs it.
const NO_NEWLINE_MARKER: char = '\0';
const MAX_CHANGED_ROWS: usize = 4;

pub fn compute_rows(difference: &Difference) -> Vec<Row> {
    let (expected, actual) = (&difference.expected, &difference.actual);
    let (old, new) = (
        format_lines(expected, difference.is_whitespace_significant),
        format_lines(actual, difference.is_whitespace_significant),
    );
    let (old, new): (Vec<&str>, Vec<&str>) =
        (old.iter().map(|line| &**line).collect(), new.iter().map(|line| &**line).collect());
    let create_row = |kind, excerpt: &Excerpt, index: usize, segments| Row {
        kind,
        line_number: Some(excerpt.first_line + index as u64),
        segments,
    };
    let operations = align_lines(&old, &new, expected.has_more_lines || actual.has_more_lines);
    let mut rows = Vec::new();
    for (operation_index, operation) in operations.iter().enumerate() {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        // Lines past the end of the other excerpt may exist in its full text, so they are not
        // reported as changes.
        let is_past_other_excerpt = (tag == DiffTag::Delete && actual.has_more_lines)
            || (tag == DiffTag::Insert && expected.has_more_lines);
        if operation_index > 1 && operation_index + 1 == operations.len() && is_past_other_excerpt {
            break;
        }
        for offset in 0..old_range.len().max(new_range.len()) {
            let (old_index, new_index) =
                (old_range.clone().nth(offset), new_range.clone().nth(offset));
            let (old_segments, new_segments) = diff_words(
                old_index.map_or("", |index| old[index]),
                new_index.map_or("", |index| new[index]),
            );
            if rows.iter().filter(|row: &&Row| row.kind != RowKind::Unchanged).count()
                >= MAX_CHANGED_ROWS
            {
                return rows;
            }
            if tag == DiffTag::Equal {
                rows.extend(
                    new_index
                        .map(|index| create_row(RowKind::Unchanged, actual, index, new_segments)),
                );
            } else {
                rows.extend(
                    old_index
                        .map(|index| create_row(RowKind::Expected, expected, index, old_segments)),
                );
                rows.extend(
                    new_index.map(|index| create_row(RowKind::Actual, actual, index, new_segments)),
                );
            }
        }
    }
    rows
}

/// Pairs the lines of `old` and `new`. With equal line counts, lines are paired by index, because
/// lines at the same index answer the same query. If `has_more_lines` is set, the full counts are
/// unknown, so the diff alignment is used if it has at most half as many changes.
fn align_lines(old: &[&str], new: &[&str], has_more_lines: bool) -> Vec<DiffOp> {
    let operations = TextDiff::from_slices(old, new).ops().to_vec();
    let changes = operations.iter().filter(|operation| operation.tag() != DiffTag::Equal);
    let diff_change_count: usize =
        changes.map(|change| change.old_range().len().max(change.new_range().len())).sum();
    let positional_change_count = old.iter().zip(new).filter(|(old, new)| old != new).count();
    if old.len() != new.len()
        || (has_more_lines && positional_change_count >= 2 * diff_change_count)
    {
        return operations;
    }
    let compare_at_index = |index: usize| {
        if old[index] == new[index] {
            DiffOp::Equal { old_index: index, new_index: index, len: 1 }
        } else {
            DiffOp::Replace { old_index: index, old_len: 1, new_index: index, new_len: 1 }
        }
    };
    (0..old.len()).map(compare_at_index).collect()
}

fn format_lines(excerpt: &Excerpt, is_whitespace_significant: bool) -> Vec<String> {
    let format_line = |line: &Vec<u8>| match line.strip_suffix(b"\n") {
        _ if !is_whitespace_significant => {
            let tokens = line.split(|&byte| is_space(byte)).filter(|token| !token.is_empty());
            tokens.map(escape_control_chars).collect::<Vec<_>>().join(" ")
        }
        Some(content) => escape_control_chars(content),
        None => format!("{} {NO_NEWLINE_MARKER}", escape_control_chars(line)),
    };
    excerpt.lines.iter().map(format_line).collect()
}

/// Words are paired by index if `old` and `new` have the same word count, and diffed otherwise.
fn diff_words(old: &str, new: &str) -> (Vec<Segment>, Vec<Segment>) {
    let (old_words, new_words): (Vec<_>, Vec<_>) =
        (old.split(' ').collect(), new.split(' ').collect());
    if old_words.len() == new_words.len()
        && old_words.iter().chain(&new_words).all(|word| !word.is_empty())
    {
        let create_segments = |words: &[&str], other_words: &[&str]| {
            let segments = words.iter().zip(other_words).flat_map(|(word, other)| {
                [(" ", false), (*word, word != other)]
                    .map(|(text, changed)| Segment { text: text.to_owned(), changed })
            });
            segments.skip(1).map(visualize_whitespace).collect()
        };
        return (create_segments(&old_words, &new_words), create_segments(&new_words, &old_words));
    }
    let diff = TextDiff::from_words(old, new);
    let create_segments = |excluded_tag: ChangeTag| {
        let mut segments: Vec<Segment> = Vec::new();
        for change in diff.iter_all_changes().filter(|change| change.tag() != excluded_tag) {
            let changed = change.tag() != ChangeTag::Equal;
            match segments.last_mut() {
                Some(last) if last.changed == changed => last.text.push_str(change.value()),
                _ => segments.push(Segment { text: change.value().to_owned(), changed }),
            }
        }
        segments.into_iter().map(visualize_whitespace).collect()
    };
    (create_segments(ChangeTag::Insert), create_segments(ChangeTag::Delete))
}

fn visualize_whitespace(segment: Segment) -> Segment {
    let is_whitespace_change = segment.changed && segment.text.trim().is_empty();
    let text = if is_whitespace_change {
        segment.text.replace(' ', "·")
    } else {
        segment.text.replace(NO_NEWLINE_MARKER, "(no newline)")
    };
    Segment { text, ..segment }
}
