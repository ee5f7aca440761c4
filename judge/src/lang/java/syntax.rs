//! Parses the package, class declarations and qualified names of a Java source.

use crate::lang::lexer::{self, Dialect, Token, starts_with};

#[derive(Debug, Default, PartialEq)]
pub struct Classes {
    /// The public class, which the file has to be named after.
    pub public: Option<String>,
    /// The class with `main`, named with its package and its outer classes.
    pub main: Option<String>,
    /// The names of the top-level classes.
    pub top_level: Vec<String>,
}

/// Identifiers joined by dots, such as `a`, `lib.Adder.add` or `java.util.*`.
pub struct QualifiedName<'a> {
    pub parts: Vec<&'a str>,
    /// The index of its first token.
    pub start: usize,
    /// Whether the name ends in `.*`.
    pub is_wildcard: bool,
}

/// A member of an expression's value, as in `f().x`, is not a name.
pub fn parse_qualified_names<'a>(tokens: &[Token<'a>]) -> Vec<QualifiedName<'a>> {
    let get_identifier = |index: usize| {
        let text = str::from_utf8(tokens.get(index)?.text).ok()?;
        text.starts_with(|first: char| first.is_alphabetic() || "_$".contains(first))
            .then_some(text)
    };
    let mut names = Vec::new();
    for start in 0..tokens.len() {
        let Some(first) = get_identifier(start) else { continue };
        // The dots of `String... args` do not select a member.
        if start > 0
            && tokens[start - 1].has_text(".")
            && !(start > 1 && tokens[start - 2].has_text("."))
        {
            continue;
        }
        let (mut parts, mut end) = (vec![first], start + 1);
        while starts_with(&tokens[end..], &["."])
            && let Some(part) = get_identifier(end + 1)
        {
            parts.push(part);
            end += 2;
        }
        names.push(QualifiedName {
            parts,
            start,
            is_wildcard: starts_with(&tokens[end..], &[".", "*"]),
        });
    }
    names
}

/// The parts of the declared package's name, or none for the unnamed package.
pub fn get_package<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    if !starts_with(tokens, &["package"]) {
        return Vec::new();
    }
    let name = tokens[1..].iter().take_while(|token| !token.has_text(";")).step_by(2);
    name.flat_map(|token| str::from_utf8(token.text)).collect()
}

pub fn parse_classes(source: &[u8]) -> Classes {
    let tokens = lexer::tokenize(source, Dialect::C);
    let get_text = |token: &lexer::Token| String::from_utf8_lossy(token.text).into_owned();
    let mut classes = Classes::default();
    let package: String = get_package(&tokens).iter().flat_map(|part| [part, "."]).collect();
    // One entry for each open brace: the class that it opens, if any.
    let mut scope_stack: Vec<Option<String>> = Vec::new();
    let mut declared_class = None;
    let mut is_public = false;
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            b"public" => is_public = scope_stack.is_empty(),
            b"class" | b"interface" | b"enum" | b"record"
                if index == 0 || !tokens[index - 1].has_text(".") =>
            {
                declared_class = tokens.get(index + 1).map(get_text);
                if scope_stack.is_empty() {
                    classes.top_level.extend(declared_class.clone());
                }
                if std::mem::take(&mut is_public) {
                    classes.public.clone_from(&declared_class);
                }
            }
            b"{" => scope_stack.push(declared_class.take()),
            b"}" => drop(scope_stack.pop()),
            b";" => declared_class = None,
            b"void"
                if starts_with(&tokens[index + 1..], &["main", "("]) && !scope_stack.is_empty() =>
            {
                let name = scope_stack
                    .iter()
                    .cloned()
                    .collect::<Option<Vec<_>>>()
                    .map(|names| names.join("$"));
                let takes_strings = tokens[index + 3..]
                    .iter()
                    .take_while(|token| !token.has_text(")"))
                    .any(|token| token.has_text("String"));
                let is_expected = name == classes.public || name.as_deref() == Some("Main");
                if let Some(name) =
                    name.filter(|_| takes_strings && (classes.main.is_none() || is_expected))
                {
                    classes.main = Some(format!("{package}{name}"));
                }
            }
            _ => {}
        }
    }
    classes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_public_class_and_the_one_with_main() {
        let source = r#"package a.b; // public class Comment
            class Helper { String s = "class X {"; void main() {} }
            public final class Outer { static class Inner { public static void main(String... a) {} } }"#;
        let expected = Classes {
            public: Some("Outer".into()),
            main: Some("a.b.Outer$Inner".into()),
            top_level: vec!["Helper".into(), "Outer".into()],
        };
        assert_eq!(parse_classes(source.as_bytes()), expected);
    }
}
