//! Parses the preprocessor directives of a C file, and heuristically finds the names it declares.

use std::collections::HashSet;

use crate::lang::lexer::{Token, split_lines, starts_with};

/// The tokens from each `#` that begins a line to the end of that line.
pub fn parse_directives<'t, 'a>(text: &[u8], tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    split_lines(text, tokens).filter(|line| line[0].has_text("#")).collect()
}

pub fn has_pragma_once(directives: &[&[Token]]) -> bool {
    directives.iter().any(|directive| starts_with(directive, &["#", "pragma", "once"]))
}

/// Whether one `#ifndef X`, `#define X` and `#endif` enclose all other directives.
pub fn has_include_guard(directives: &[&[Token]]) -> bool {
    let [[_, test, tested_macro], [_, define, defined_macro, ..], rest @ ..] = directives else {
        return false;
    };
    let mut depth = 1;
    let closing_index = rest.iter().position(|directive| {
        let keyword = directive.get(1).map_or(&b""[..], |keyword| keyword.text);
        depth += i32::from(keyword.starts_with(b"if")) - i32::from(keyword == b"endif");
        depth == 0 || (depth == 1 && keyword.starts_with(b"el"))
    });
    test.has_text("ifndef")
        && define.has_text("define")
        && tested_macro.text == defined_macro.text
        && closing_index.is_some_and(|index| index + 1 == rest.len())
}

/// If the condition tests a single macro, returns its name and whether it must be defined.
pub fn parse_macro_condition<'a>(directive: &[Token<'a>]) -> Option<(&'a [u8], bool)> {
    let texts: Vec<_> = directive
        .iter()
        .skip(1)
        .map(|token| token.text)
        .filter(|text| !matches!(*text, b"(" | b")"))
        .collect();
    match texts[..] {
        [b"ifdef" | b"if", name] | [b"if", b"defined", name] => Some((name, true)),
        [b"ifndef", name] | [b"if", b"!", b"defined", name] => Some((name, false)),
        _ => None,
    }
}

/// Returns the names of the macros, types, functions and variables at namespace scope, or `None`
/// for an umbrella header, which contains only directives.
pub fn collect_declared_names<'a>(text: &[u8], tokens: &[Token<'a>]) -> Option<HashSet<&'a [u8]>> {
    let (directives, code): (Vec<_>, Vec<_>) =
        split_lines(text, tokens).partition(|line| line[0].has_text("#"));
    let code: Vec<_> = code.into_iter().flatten().collect();
    let definitions = directives.iter().filter(|line| starts_with(line, &["#", "define"]));
    let mut names: HashSet<_> = definitions.filter_map(|line| Some(line.get(2)?.text)).collect();
    // For each open bracket, whether it starts a scope other than a namespace.
    let mut bracket_stack = Vec::new();
    let (mut is_in_namespace_head, mut template_depth) = (false, 0);
    for (index, pair) in code.windows(2).enumerate() {
        match pair[0].text {
            b"namespace" => is_in_namespace_head = true,
            b";" => (is_in_namespace_head, template_depth) = (false, 0),
            b"{" | b"(" => bracket_stack.push(!std::mem::take(&mut is_in_namespace_head)),
            b"}" | b")" => drop(bracket_stack.pop()),
            _ if bracket_stack.contains(&true) || is_in_namespace_head => {}
            b"<" if template_depth > 0 || (index > 0 && code[index - 1].has_text("template")) => {
                template_depth += 1
            }
            b">" if template_depth > 0 => template_depth -= 1,
            identifier
                if template_depth == 0
                    && (identifier[0].is_ascii_alphabetic() || identifier[0] == b'_') =>
            {
                let is_path_start = pair[1].has_text(":")
                    && code.get(index + 2).is_some_and(|next| next.has_text(":"));
                let is_declared = b"({=:[;,".contains(&pair[1].text[0])
                    && !is_path_start
                    && identifier != b"const";
                if is_declared || identifier == b"operator" {
                    names.insert(identifier);
                }
            }
            _ => {}
        }
    }
    (!code.is_empty()).then_some(names)
}
