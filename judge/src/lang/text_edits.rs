//! Span-based edits of source text.

use std::ops::Range;

/// Replacements, keyed by byte range in the original text. All other bytes are preserved.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, Vec<u8>)>);

impl Edits {
    pub fn replace(&mut self, span: Range<usize>, text: impl Into<Vec<u8>>) {
        self.0.push((span, text.into()));
    }

    pub fn remove(&mut self, span: Range<usize>) {
        self.replace(span, "");
    }

    /// An edit that starts inside another edit's span is discarded.
    pub fn apply(mut self, text: &[u8]) -> Vec<u8> {
        self.0.sort_by_key(|(span, _)| (span.start, !span.is_empty(), std::cmp::Reverse(span.end)));
        let mut output = Vec::new();
        let mut offset = 0;
        for (span, replacement) in self.0 {
            if span.start >= offset {
                output.extend(&text[offset..span.start]);
                output.extend(replacement);
                offset = span.end;
            }
        }
        output.extend(&text[offset..]);
        output
    }
}

/// Terminates the last line, so that a trailing line comment does not extend into appended text.
pub fn ensure_trailing_newline(mut text: Vec<u8>) -> Vec<u8> {
    if !text.ends_with(b"\n") {
        text.push(b'\n');
    }
    text
}
