//! The options of the built-in comparison, and the mismatches that it reports.

use serde::{Deserialize, Serialize};

/// How an output is compared with its answer when there is no checker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub spacing: Spacing,
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
    /// Applies `tolerance` in exact decimal arithmetic. Otherwise numbers are first rounded to
    /// `f64`, as in some sites' checkers.
    pub exact_decimals: bool,
    /// An output that differs only in whitespace and letter case is PE rather than WA.
    pub presentation_error: bool,
    /// CR and CRLF in the output count as LF.
    pub any_line_ending: bool,
    /// With `any_line_ending`, the output's last line needs no terminator.
    pub optional_final_newline: bool,
    /// Within a line, whitespace only separates tokens.
    pub collapse_whitespace: bool,
}

/// A Jutge comparison, which loads both texts into memory.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum JutgeComparison {
    /// The test's `Comparison` decides, once the output has passed the check for invalid characters.
    Standard,
    /// The items between the separators may come in any order.
    Elastic { separator: String },
    /// Like `Elastic`, and the parts of each item, enclosed in `brackets`, may also be in any
    /// order.
    DoubleElastic { separators: [String; 2], brackets: [String; 2] },
    /// Each line is one number.
    Epsilon { error: f64, is_relative: bool },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Spacing {
    /// Whitespace only separates tokens.
    #[default]
    Free,
    /// Trailing whitespace on each line and trailing empty lines are ignored.
    Lines,
    /// The output may omit all of the answer's trailing spaces and tabs, and all of its trailing
    /// empty lines.
    Trimmable,
    Identical,
}

/// A number matches if it is within either bound of the expected one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

/// A position at which an output differs from its answer. `line` and `token` are one-based.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mismatch {
    pub line: u64,
    pub token: u64,
    pub expected: TextElement,
    pub actual: TextElement,
}

/// The element of a text at a mismatch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TextElement {
    /// A long token is truncated to the part around the mismatch.
    Token(Vec<u8>),
    /// A whitespace character other than the line feed.
    Whitespace(u8),
    EndOfLine,
    EndOfOutput,
}

/// A few lines of both texts around a mismatch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Difference {
    pub expected: Excerpt,
    pub actual: Excerpt,
    pub is_whitespace_significant: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excerpt {
    /// The one-based line number of `lines[0]`.
    pub first_line: u64,
    /// Each line is truncated, and retains its line feed if it has one.
    pub lines: Vec<Vec<u8>>,
    /// The text has more lines after these.
    pub has_more_lines: bool,
}
