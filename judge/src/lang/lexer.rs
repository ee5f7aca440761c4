//! A minimal lexer for C, C++, Java and Rust that separates code from comments and literals.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// C, C++ and Java.
    C,
    Rust,
}

/// An identifier, a literal or one punctuation character.
pub struct Token<'previous> {
    pub text: &'previous [u8],
    pub span: Range<usize>,
}

impl<'previous> Token<'previous> {
    pub fn has_text(&self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    /// Returns the contents of an unprefixed string literal.
    pub fn as_string_literal(&self) -> Option<&'previous str> {
        std::str::from_utf8(self.text.strip_prefix(b"\"")?.strip_suffix(b"\"")?).ok()
    }
}

/// Whether `tokens` begins with these texts.
pub fn starts_with(tokens: &[Token], texts: &[&str]) -> bool {
    tokens.len() >= texts.len()
        && tokens.iter().zip(texts).all(|(token, text)| token.has_text(text))
}

/// The tokens of each line of C, where a backslash joins two lines.
pub fn split_lines<'t, 'previous>(
    text: &[u8],
    tokens: &'t [Token<'previous>],
) -> impl Iterator<Item = &'t [Token<'previous>]> {
    tokens.chunk_by(move |previous, next| {
        previous.has_text("\\") || !text[previous.span.end..next.span.start].contains(&b'\n')
    })
}

pub fn tokenize(source: &[u8], dialect: Dialect) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    // Spans index `source`, so a byte-order mark is skipped here instead of being decoded away.
    let mut offset = source.len() - super::strip_bom(source).len();
    while offset < source.len() {
        let rest = &source[offset..];
        if let Some(length) = scan_trivia(rest, dialect) {
            offset += length;
            continue;
        }
        let end = offset + scan_token(rest, dialect).min(rest.len());
        tokens.push(Token { text: &source[offset..end], span: offset..end });
        offset = end;
    }
    tokens
}

fn scan_trivia(rest: &[u8], dialect: Dialect) -> Option<usize> {
    match rest {
        [b'/', b'/', ..] => Some(scan_through_delimiter(rest, 2, b"\n")),
        [b'/', b'*', ..] if dialect == Dialect::C => Some(scan_through_delimiter(rest, 2, b"*/")),
        [b'/', b'*', ..] => Some(scan_nested_comment(rest)),
        _ => crate::util::text::is_space(rest[0]).then_some(1),
    }
}

fn scan_nested_comment(rest: &[u8]) -> usize {
    let (mut offset, mut depth) = (2, 1);
    while depth > 0 && offset < rest.len() {
        match rest[offset..] {
            [b'/', b'*', ..] => (offset, depth) = (offset + 2, depth + 1),
            [b'*', b'/', ..] => (offset, depth) = (offset + 2, depth - 1),
            _ => offset += 1,
        }
    }
    offset
}

fn scan_token(rest: &[u8], dialect: Dialect) -> usize {
    let is_identifier_byte =
        |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    // C++ allows digit separators, as in `1'000'000`.
    let is_digit_separator =
        |byte: u8| byte == b'\'' && dialect == Dialect::C && rest[0].is_ascii_digit();
    let identifier_length = rest
        .iter()
        .take_while(|&&byte| is_identifier_byte(byte) || is_digit_separator(byte))
        .count();
    if identifier_length > 0 {
        return scan_raw_string(rest, identifier_length, dialect).unwrap_or(identifier_length);
    }
    match (rest, dialect) {
        ([b'"', b'"', b'"', b'\n' | b'\r', ..], Dialect::C) => {
            scan_through_delimiter(rest, 3, b"\"\"\"")
        }
        ([b'\'', first, second, ..], Dialect::Rust)
            if first.is_ascii() && is_identifier_byte(*first) && *second != b'\'' =>
        {
            1
        }
        ([b'"' | b'\'', ..], _) => scan_quoted_literal(rest, dialect),
        _ => 1,
    }
}

fn scan_quoted_literal(rest: &[u8], dialect: Dialect) -> usize {
    let mut offset = 1;
    while let Some(&byte) = rest.get(offset) {
        // An unmatched apostrophe, as in `#pragma region Ann's`, must not consume the newline.
        if byte == b'\n' && dialect == Dialect::C {
            break;
        }
        offset += if byte == b'\\' { 2 } else { 1 };
        if byte == rest[0] {
            break;
        }
    }
    offset
}

fn scan_raw_string(rest: &[u8], identifier_length: usize, dialect: Dialect) -> Option<usize> {
    let (prefix, suffix) = rest.split_at(identifier_length);
    match (prefix, dialect) {
        (b"r" | b"br" | b"cr", Dialect::Rust) => {
            let hash_count = suffix.iter().take_while(|&&byte| byte == b'#').count();
            let close = [b"\"", &suffix[..hash_count]].concat();
            (suffix.get(hash_count) == Some(&b'"'))
                .then(|| scan_through_delimiter(rest, identifier_length + hash_count + 1, &close))
        }
        (b"R" | b"LR" | b"uR" | b"UR" | b"u8R", Dialect::C) => {
            let contents = suffix.strip_prefix(b"\"")?;
            let delimiter = &contents[..memchr::memchr(b'(', contents)?];
            Some(scan_through_delimiter(
                rest,
                identifier_length + 1,
                &[b")", delimiter, b"\""].concat(),
            ))
        }
        _ => None,
    }
}

fn scan_through_delimiter(rest: &[u8], start: usize, delimiter: &[u8]) -> usize {
    memchr::memmem::find(&rest[start..], delimiter)
        .map_or(rest.len(), |index| start + index + delimiter.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get_token_texts(source: &str, dialect: Dialect) -> Vec<&str> {
        tokenize(source.as_bytes(), dialect).into_iter().map(|token| &source[token.span]).collect()
    }

    #[test]
    fn tokenizes_rust_literals_and_nested_comments() {
        let source = r##"/* a /* b */ c */ &'a '"' r#"x"y"# "\"//" // d"##;
        assert_eq!(
            get_token_texts(source, Dialect::Rust),
            ["&", "'", "a", "'\"'", r##"r#"x"y"#"##, r#""\"//""#]
        );
    }

    #[test]
    fn tokenizes_cpp_literals() {
        let source = r#"1'000 /* /* */ R"x(")")x" '\''"#;
        assert_eq!(get_token_texts(source, Dialect::C), ["1'000", r#"R"x(")")x""#, r"'\''"]);
    }
}
