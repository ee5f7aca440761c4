//! The parser for `#include` and the other preprocessor constructs that name a file.

use std::ops::Range;

use crate::lang::lexer::{self, Dialect, Token};

/// A literal operand: `"name"` or `<name>`.
#[derive(Debug, PartialEq)]
pub struct HeaderName<'a> {
    pub name: &'a str,
    pub is_quoted: bool,
    /// The byte range of the operand, including its delimiters.
    pub span: Range<usize>,
}

/// The operand of an include directive or of a `__has_include` test.
#[derive(Debug, PartialEq)]
pub enum HeaderReference<'a> {
    Literal(HeaderName<'a>),
    /// The operand is a macro, which only the preprocessor can expand.
    Computed {
        is_existence_test: bool,
    },
}

/// Returns every reference in `text`, including those in inactive `#if` branches.
pub fn parse_header_references(text: &[u8]) -> Vec<HeaderReference<'_>> {
    let tokens = lexer::tokenize(text, Dialect::C);
    let mut references = Vec::new();
    for line in lexer::split_lines(text, &tokens) {
        references.extend((1..line.len()).filter_map(|index| parse_reference(text, line, index)));
    }
    references
}

/// Returns the header if `line` is an `#include` with a literal operand.
pub fn parse_include<'a>(text: &'a [u8], line: &[Token<'a>]) -> Option<HeaderName<'a>> {
    parse_literal_reference(text, line, 1, "include")
}

/// Returns the header if the whole condition of the `#if` in `line` is one `__has_include` test.
pub fn parse_existence_test<'a>(text: &'a [u8], line: &[Token<'a>]) -> Option<HeaderName<'a>> {
    let header = parse_literal_reference(text, line, 2, "__has_include")?;
    let gap = text.get(header.span.end..line.last()?.span.start)?;
    gap.trim_ascii().is_empty().then_some(header)
}

fn parse_literal_reference<'a>(
    text: &'a [u8],
    line: &[Token<'a>],
    keyword_index: usize,
    keyword: &str,
) -> Option<HeaderName<'a>> {
    if !line.get(keyword_index)?.has_text(keyword) {
        return None;
    }
    match parse_reference(text, line, keyword_index)? {
        HeaderReference::Literal(header) => Some(header),
        HeaderReference::Computed { .. } => None,
    }
}

fn parse_reference<'a>(
    text: &'a [u8],
    line: &[Token<'a>],
    keyword_index: usize,
) -> Option<HeaderReference<'a>> {
    if !line[0].has_text("#") {
        return None;
    }
    let rest = &line[keyword_index + 1..];
    let (operand, is_existence_test) = match line[keyword_index].text {
        b"include" | b"include_next" | b"import" | b"embed" if keyword_index == 1 => (rest, false),
        b"__has_include" | b"__has_include_next" | b"__has_embed"
            if lexer::starts_with(rest, &["("]) =>
        {
            (&rest[1..], true)
        }
        _ => return None,
    };
    // A source that includes itself refers to no other file.
    if lexer::starts_with(operand, &["__FILE__"]) {
        return None;
    }
    Some(match parse_header_name(text, operand) {
        Some(header) => HeaderReference::Literal(header),
        None => HeaderReference::Computed { is_existence_test },
    })
}

fn parse_header_name<'a>(text: &'a [u8], operand: &[Token<'a>]) -> Option<HeaderName<'a>> {
    let first = operand.first()?;
    if let Some(name) = first.as_string_literal() {
        return Some(HeaderName { name, is_quoted: true, span: first.span.clone() });
    }
    if !first.has_text("<") {
        return None;
    }
    let close = operand.iter().find(|token| token.has_text(">"))?;
    let name = str::from_utf8(&text[first.span.end..close.span.start]).ok()?;
    Some(HeaderName { name, is_quoted: false, span: first.span.start..close.span.end })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_references_outside_comments_and_strings() {
        let source = r##"#include <bits/stdc++.h>
            # /* comment */ include "a b.h" // comment
            // #include <commented.h>
            auto text = R"(#include <string.h>)";
            #include __FILE__
            #include HEADER
            #if __has_include(<a.h>) && __has_embed(DATA)
            #embed "data.bin""##;
        let create_literal = |operand: &'static str, is_quoted| {
            let start = source.find(operand).unwrap();
            let (name, span) = (&operand[1..operand.len() - 1], start..start + operand.len());
            HeaderReference::Literal(HeaderName { name, is_quoted, span })
        };
        let expected = [
            create_literal("<bits/stdc++.h>", false),
            create_literal("\"a b.h\"", true),
            HeaderReference::Computed { is_existence_test: false },
            create_literal("<a.h>", false),
            HeaderReference::Computed { is_existence_test: true },
            create_literal("\"data.bin\"", true),
        ];
        assert_eq!(parse_header_references(source.as_bytes()), expected);
    }

    #[test]
    fn line_parsers_accept_only_their_own_construct() {
        for (line, expected_include, expected_test) in [
            ("\u{feff}#include<map>", Some("map"), None),
            ("#include_next <map>", None, None),
            ("#include <map", None, None),
            ("#include", None, None),
            ("#", None, None),
            ("#if __has_include( \"a.h\" )", None, Some("a.h")),
            ("#if __has_include(<a.h>) && A", None, None),
            ("#if __has_include(<a.h>", None, None),
        ] {
            let text = line.as_bytes();
            let tokens = lexer::tokenize(text, Dialect::C);
            let include = parse_include(text, &tokens).map(|header| header.name);
            let test = parse_existence_test(text, &tokens).map(|header| header.name);
            assert_eq!((include, test), (expected_include, expected_test), "{line}");
        }
    }
}
