//! Minifies source text by removing comments and indentation. Licence notices are preserved.

use super::lexer::{self, Dialect};

pub fn is_licence_notice(comment: &[u8]) -> bool {
    let comment = String::from_utf8_lossy(comment).to_lowercase();
    ["copyright", "license", "licence", "spdx-", "©"]
        .iter()
        .any(|keyword| comment.contains(keyword))
}

pub fn minify_source(text: &[u8], dialect: Dialect) -> Vec<u8> {
    let mut minified = Vec::new();
    let mut offset = 0;
    for token in lexer::tokenize(text, dialect) {
        let gap = &text[offset..token.span.start];
        let previous_byte = minified.last().unwrap_or(&b'\n');
        let needs_no_space =
            [previous_byte, &token.text[0]].iter().any(|byte| b"{};,".contains(byte));
        match gap {
            _ if is_licence_notice(gap) => minified.extend(gap),
            // A blank line is what ends a directive whose last line ends in a backslash.
            _ if *previous_byte == b'\\' => minified.extend(gap),
            _ if gap.contains(&b'\n') && !minified.is_empty() => minified.push(b'\n'),
            [_, ..] if !needs_no_space => minified.push(b' '),
            _ => {}
        }
        minified.extend(token.text);
        offset = token.span.end;
    }
    let rest = &text[offset..];
    minified.extend(if is_licence_notice(rest) { rest } else { b"\n" });
    minified
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_directives_and_notices_keep_their_meaning() {
        let text = b"// Copyright Ann\n#define A (x)  // note\n\n  int a = 1 ,  b; /* c */ f(\"  // \");\n";
        let expected = "// Copyright Ann\n#define A (x)\nint a = 1,b;f(\"  // \");\n";
        assert_eq!(String::from_utf8_lossy(&minify_source(text, Dialect::C)), expected);
    }
}
