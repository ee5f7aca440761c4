//! A titled block of lines that every report format can render. Its text is truncated to
//! `MAX_COLUMNS` and has no control characters.

use crate::util::text::{escape_control_chars, truncate};

const MAX_COLUMNS: usize = 110;

pub struct Section {
    pub title: String,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub kind: RowKind,
    pub line_number: Option<u64>,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RowKind {
    Unchanged,
    Expected,
    Actual,
}

/// A span of a line. A diff sets `changed` to highlight it.
pub struct Segment {
    pub text: String,
    pub changed: bool,
}

impl RowKind {
    pub fn get_marker(self) -> char {
        match self {
            Self::Unchanged => '|',
            Self::Expected => '-',
            Self::Actual => '+',
        }
    }
}

impl Row {
    fn from_text(text: String) -> Self {
        Self {
            kind: RowKind::Unchanged,
            line_number: None,
            segments: vec![Segment { text, changed: false }],
        }
    }
}

impl Section {
    /// Removes one row by merging two middle rows into an ellipsis. Requires at least two rows.
    pub fn shorten(&mut self) {
        let is_ellipsis = |row: &Row| row.segments.len() == 1 && row.segments[0].text == "…";
        let ellipsis_index =
            self.rows.iter().position(is_ellipsis).unwrap_or(self.rows.len() * 2 / 3);
        let start = ellipsis_index.saturating_sub(1).min(self.rows.len() - 2);
        self.rows.splice(start..start + 2, [Row::from_text("…".to_owned())]);
    }

    /// The first `head_count` and the last `tail_count` lines of `text`.
    pub fn from_excerpt(
        title: impl Into<String>,
        text: &[u8],
        head_count: usize,
        tail_count: usize,
    ) -> Self {
        let lines: Vec<_> =
            text.strip_suffix(b"\n").unwrap_or(text).split(|&byte| byte == b'\n').collect();
        let visible_lines = if lines.len() > head_count + tail_count + 1 {
            [&lines[..head_count], &["…".as_bytes()], &lines[lines.len() - tail_count..]].concat()
        } else {
            lines
        };
        let create_row = |line: &[u8]| {
            Row::from_text(truncate(
                &escape_control_chars(&line[..line.len().min(4 * MAX_COLUMNS + 4)]),
                MAX_COLUMNS,
            ))
        };
        if text.is_empty() {
            return Self { title: format!("{} (empty)", title.into()), rows: Vec::new() };
        }
        Self { title: title.into(), rows: visible_lines.into_iter().map(create_row).collect() }
    }
}
