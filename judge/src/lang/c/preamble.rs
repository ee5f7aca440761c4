//! Extracts the preamble of a C++ source: its leading lines, up to the last system header.
//!
//! Compiling that header and then the rest means the same as compiling the source. So a macro or a
//! pragma before `bits/stdc++.h` can be precompiled along with it.

use std::ops::Range;
use std::path::Path;

use super::include_parser::{HeaderName, parse_include};
use crate::lang::lexer::{self, Dialect, Token, starts_with};

/// The header text is passed as a command-line argument, so its length is limited.
const MAX_PREAMBLE_LENGTH: usize = 16 << 10;

#[derive(Clone, Default)]
pub struct Preamble {
    /// The preamble without comments and blank lines, so that many sources share one header.
    pub header: String,
    /// The parts of the source that the header replaces. Pragmas stay in both, as not every compiler
    /// stores their effect.
    replaced_spans: Vec<Range<usize>>,
}

impl Preamble {
    /// Returns `source` with `replaced_spans` overwritten by spaces, which preserves all offsets.
    pub fn mask_source(&self, source: &[u8]) -> Vec<u8> {
        let mut masked = source.to_vec();
        for span in &self.replaced_spans {
            for byte in &mut masked[span.clone()] {
                if !matches!(byte, b'\n' | b'\r') {
                    *byte = b' ';
                }
            }
        }
        masked
    }
}

/// Returns the preambles of `source` to precompile, longest first. One ends at the last library
/// header (such as `bits/*` or `ext/*`) and one at the first, which more sources share.
/// `default_header` may also be included in quotes.
pub fn find_preambles(source: &[u8], path: &Path, default_header: &str) -> Vec<Preamble> {
    let tokens = lexer::tokenize(source, Dialect::C);
    let (mut current, mut conditions, mut offset) = (Preamble::default(), Conditions::default(), 0);
    // Each preamble is paired with whether it ends in a library header.
    let (mut preambles, mut pending_include) = (Vec::new(), None);
    for line in lexer::split_lines(source, &tokens) {
        let span = line[0].span.start..line[line.len() - 1].span.end;
        // A backslash at the end of a comment makes the next line a part of that comment.
        let mut gap = source[offset..span.start].split(|&byte| byte == b'\n');
        let is_continued = gap.any(|comment| comment.trim_ascii_end().ends_with(b"\\"));
        let (Some(kind), Ok(text), false) = (
            classify_line(source, line, path, default_header),
            str::from_utf8(&source[span.clone()]),
            is_continued,
        ) else {
            break;
        };
        if let LineKind::Include { is_library } = kind {
            pending_include = pending_include.max(Some(is_library));
        }
        conditions.record_line(kind, line.get(2).map_or(b"", |name| name.text));
        let is_include = matches!(kind, LineKind::Include { .. });
        current.header += &if is_include { text.replace([' ', '\t'], "") } else { text.to_owned() };
        current.header.push('\n');
        if is_include || kind == LineKind::Definition {
            current.replaced_spans.push(span.clone());
        }
        offset = span.end;
        if current.header.len() > MAX_PREAMBLE_LENGTH || conditions.has_redefined_pragma_condition()
        {
            break;
        }
        if conditions.open_conditions.is_empty()
            && let Some(is_library) = pending_include.take()
        {
            preambles.push((is_library, current.clone()));
        }
    }
    let mut library_preambles = preambles.iter().filter(|(is_library, _)| *is_library);
    let selected = [library_preambles.next_back().or(preambles.last()), library_preambles.next()];
    selected.into_iter().flatten().map(|(_, preamble)| preamble.clone()).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum LineKind {
    Include { is_library: bool },
    Definition,
    If,
    Else,
    EndIf,
    Pragma,
}

/// The macros that conditions test. The rest of the source tests them again, after all of the header.
#[derive(Default)]
struct Conditions<'a> {
    open_conditions: Vec<&'a [u8]>,
    tested_macros: Vec<&'a [u8]>,
    redefined_macros: Vec<&'a [u8]>,
    pragma_conditions: Vec<&'a [u8]>,
}

impl<'a> Conditions<'a> {
    /// `name` is the token after the directive's keyword.
    fn record_line(&mut self, kind: LineKind, name: &'a [u8]) {
        match kind {
            LineKind::If => {
                self.open_conditions.push(name);
                self.tested_macros.push(name);
            }
            LineKind::EndIf => drop(self.open_conditions.pop()),
            LineKind::Pragma => self.pragma_conditions.extend(&self.open_conditions),
            LineKind::Definition if self.tested_macros.contains(&name) => {
                self.redefined_macros.push(name)
            }
            _ => {}
        }
    }

    fn has_redefined_pragma_condition(&self) -> bool {
        self.pragma_conditions.iter().any(|name| self.redefined_macros.contains(name))
    }
}

/// Returns `None` for a line that ends the preamble.
fn classify_line(
    source: &[u8],
    line: &[Token],
    path: &Path,
    default_header: &str,
) -> Option<LineKind> {
    let is_using = |tokens: &[Token]| {
        tokens.len() == 4 && starts_with(tokens, &["using", "namespace"]) && tokens[3].has_text(";")
    };
    if line.chunks(4).all(is_using) {
        return Some(LineKind::Definition);
    }
    let [hash, keyword, rest @ ..] = line else { return None };
    if !hash.has_text("#") {
        return None;
    }
    match keyword.text {
        b"include" => {
            let HeaderName { name, is_quoted, span } = parse_include(source, line)?;
            let has_safe_characters = name
                .chars()
                .all(|character| character.is_ascii_alphanumeric() || "_+-./".contains(character));
            let uses_search_path = has_safe_characters
                && !name.starts_with('/')
                && !name.contains("..")
                && span.end == rest.last()?.span.end;
            let is_system_header =
                !is_quoted || (name == default_header && !path.with_file_name(name).exists());
            (uses_search_path && is_system_header).then(|| LineKind::Include {
                is_library: name.contains('/') || name == default_header,
            })
        }
        b"define" | b"undef" => Some(LineKind::Definition),
        b"ifdef" | b"ifndef" => Some(LineKind::If),
        b"else" => Some(LineKind::Else),
        b"endif" => Some(LineKind::EndIf),
        b"pragma" => {
            let allowed_pragmas = [
                &["GCC", "optimize"][..],
                &["GCC", "target"],
                &["comment"],
                &["warning"],
                &["region"],
                &["endregion"],
            ];
            allowed_pragmas
                .iter()
                .any(|prefix| starts_with(rest, prefix))
                .then_some(LineKind::Pragma)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_headers(source: &str) -> Vec<String> {
        let preambles =
            find_preambles(source.as_bytes(), Path::new("/nowhere/a.cpp"), "bits/stdc++.h");
        preambles.into_iter().map(|preamble| preamble.header).collect()
    }

    #[test]
    fn preamble_ends_at_an_include_outside_conditionals() {
        let bits_include = "#include<bits/stdc++.h>\n";
        assert_eq!(
            list_headers(
                "// By Ann.\n#include <bits/stdc++.h>\r\n#include <map>\n#define A 1\nint a;"
            ),
            [bits_include]
        );
        assert_eq!(
            list_headers("#include <map>\n#include <set>\nint a;\n#include <list>"),
            ["#include<map>\n#include<set>\n"]
        );
        let extended_source = format!("{bits_include}using namespace std;\n#include<ext/rope>\n");
        assert_eq!(list_headers(&extended_source), [&extended_source, bits_include]);
        assert_eq!(
            list_headers(&format!(
                "{bits_include}#ifdef A\n#include <ext/rope>\n#include \"a.h\"\n#endif"
            )),
            [bits_include]
        );
        for prefix in [
            "#ifdef A\n#pragma GCC optimize(3)\n#endif\n#define A\n",
            "#pragma pack(1)\n",
            "#include \"a.h\"\n",
            "int a;\n",
            "// \\\n",
            "#if A\n#endif\n",
            "#include </a>\n",
        ] {
            assert_eq!(list_headers(&format!("{prefix}{bits_include}")), [""; 0], "{prefix}");
        }
    }
}
