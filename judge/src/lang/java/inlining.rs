//! Merges a Java solution and the user classes it references into one file in the unnamed package.
//!
//! Nothing can be imported from that package. So an import of a user's class is dropped, and each use
//! of an imported member is qualified with its class.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::syntax::{QualifiedName, get_package, parse_classes, parse_qualified_names};
use crate::lang::lexer::{self, Dialect, Token, starts_with};
use crate::lang::{Edits, ensure_trailing_newline};
use crate::util::text::format_path;

/// After any other identifier or keyword, a name is a declaration.
const KEYWORDS_BEFORE_USE: [&str; 13] = [
    "assert",
    "case",
    "do",
    "else",
    "extends",
    "final",
    "implements",
    "instanceof",
    "new",
    "return",
    "static",
    "throw",
    "throws",
];

/// A member's name and whether it is a method, as methods have a namespace of their own.
type Member<'a> = (&'a str, bool);

pub struct JavaFile {
    pub path: PathBuf,
    pub text: Vec<u8>,
}

struct Inliner<'a> {
    source_root: &'a Path,
    /// By qualified name, the file that declares each top-level class.
    classes: BTreeMap<String, &'a JavaFile>,
    /// The imports of library classes, from all files.
    imports: BTreeSet<&'a [u8]>,
}

/// The first of `files` is the solution.
pub fn inline_classes(files: &[JavaFile], source_root: &Path) -> Result<Vec<u8>> {
    let mut inliner = Inliner { source_root, classes: BTreeMap::new(), imports: BTreeSet::new() };
    let mut declaring_files = BTreeMap::new();
    for file in files {
        let package = get_package(&lexer::tokenize(&file.text, Dialect::C));
        for class in parse_classes(&file.text).top_level {
            inliner.classes.insert([&package[..], &[&class]].concat().join("."), file);
            if let Some(other) = declaring_files.insert(class.clone(), &file.path) {
                let (first, second) = (format_path(other), format_path(&file.path));
                bail!(
                    "{first} and {second} both declare the class `{class}`, so they cannot be merged into one file; rename one"
                );
            }
        }
    }
    for file in files {
        if let Some(class) = inliner.find_captured_class(&file.text) {
            let (referring_path, declaring_path) =
                (format_path(&file.path), format_path(declaring_files[class]));
            bail!(
                "{referring_path} uses another class `{class}` than the one in {declaring_path}, so they cannot be merged into one file; rename that one"
            );
        }
    }
    let bodies: Vec<_> = files
        .iter()
        .enumerate()
        .map(|(index, file)| inliner.rewrite_source(&file.text, index > 0))
        .collect();
    let mut text = Vec::new();
    for import in inliner.imports {
        text.extend([import, b"\n"].concat());
    }
    for body in bodies {
        text.extend(ensure_trailing_newline([b"\n", body.trim_ascii_start()].concat()));
    }
    Ok(text.trim_ascii_start().to_vec())
}

impl<'a> Inliner<'a> {
    /// Returns `text` without its `package` and `import` declarations.
    fn rewrite_source(&mut self, text: &'a [u8], is_library: bool) -> Vec<u8> {
        let tokens = lexer::tokenize(text, Dialect::C);
        let mut edits = Edits::default();
        // For each imported member of a user's class, the qualified name of that class.
        let mut qualifiers = BTreeMap::new();
        let mut body = &tokens[..];
        while body
            .first()
            .is_some_and(|first| first.has_text("package") || first.has_text("import"))
            && let Some(end) = body.iter().position(|token| token.has_text(";"))
        {
            let span = body[0].span.start..body[end].span.end;
            if body[0].has_text("import") && !self.resolve_import(&body[1..end], &mut qualifiers) {
                self.imports.insert(&text[span.clone()]);
            }
            edits.remove(span);
            body = &body[end + 1..];
        }
        let names = parse_qualified_names(body);
        let declared: HashSet<_> = names
            .iter()
            .filter(|name| is_declaration(body, name))
            .map(|name| get_member(body, name))
            .collect();
        for name in &names {
            let (start, member) = (body[name.start].span.start, get_member(body, name));
            if let Some(package_length) = self.find_class(&name.parts).filter(|length| *length > 0)
            {
                edits.remove(start..body[name.start + 2 * package_length].span.start);
            } else if let Some(class) =
                qualifiers.get(&member).filter(|_| !declared.contains(&member))
            {
                edits.replace(start..start, format!("{class}."));
            }
        }
        if is_library {
            // Only the class that the file is named after may be public.
            for (token, _) in body
                .iter()
                .zip(compute_depths(body))
                .filter(|(token, depth)| token.has_text("public") && *depth == 0)
            {
                edits.remove(token.span.start..token.span.end + 1);
            }
        }
        edits.apply(text)
    }

    /// A name in `text` that does not refer to a user's class now, but would after merging.
    fn find_captured_class(&self, text: &'a [u8]) -> Option<&'a str> {
        let tokens = lexer::tokenize(text, Dialect::C);
        let names = parse_qualified_names(&tokens);
        let package = get_package(&tokens);
        let is_visible = |class: &str| {
            let is_in_package = |package: &[&str]| {
                self.classes.contains_key(&[package, &[class]].concat().join("."))
            };
            is_in_package(&package)
                || names.iter().any(|name| {
                    let is_imported = name.parts.len() > 1
                        && name.parts.ends_with(&[class])
                        && self.find_class(&name.parts).is_some();
                    is_imported
                        || (name.is_wildcard && is_in_package(&name.parts))
                        || (name.parts == [class] && is_declaration(&tokens, name))
                })
        };
        let is_merged =
            |class: &str| self.classes.keys().any(|name| name.rsplit('.').next() == Some(class));
        names.iter().map(|name| name.parts[0]).find(|class| is_merged(class) && !is_visible(class))
    }

    /// If `parts` start with a user's class, the number of parts in its package's name.
    fn find_class(&self, parts: &[&str]) -> Option<usize> {
        (0..parts.len()).find(|&length| self.classes.contains_key(&parts[..=length].join(".")))
    }

    /// Returns whether the import, given without its keyword, is of the user's own code.
    fn resolve_import(
        &self,
        import: &[Token<'a>],
        qualifiers: &mut BTreeMap<Member<'a>, String>,
    ) -> bool {
        let Some(name) = parse_qualified_names(import).pop() else { return false };
        let Some(package_length) = self.find_class(&name.parts) else {
            let path = self.source_root.join(name.parts.join("/"));
            return name.parts[0] != "java"
                && (path.is_dir() || path.with_added_extension("java").is_file());
        };
        let nested_path = &name.parts[package_length..];
        if name.is_wildcard {
            let file = self.classes[&name.parts[..=package_length].join(".")];
            let tokens = lexer::tokenize(&file.text, Dialect::C);
            let depths = compute_depths(&tokens);
            for member in parse_qualified_names(&tokens) {
                if depths[member.start] == nested_path.len()
                    && (is_declaration(&tokens, &member) || is_list_item(&tokens, &member))
                {
                    qualifiers.insert(get_member(&tokens, &member), nested_path.join("."));
                }
            }
        } else if let [class_path @ .., member] = nested_path
            && !class_path.is_empty()
        {
            for is_method in [false, true] {
                qualifiers.insert((*member, is_method), class_path.join("."));
            }
        }
        true
    }
}

fn get_member<'a>(tokens: &[Token], name: &QualifiedName<'a>) -> Member<'a> {
    let is_constructed = name.start > 0 && tokens[name.start - 1].has_text("new");
    (name.parts[0], !is_constructed && starts_with(&tokens[name.start + 1..], &["("]))
}

/// Whether `name` follows a type, or a keyword such as `class`.
fn is_declaration(tokens: &[Token], name: &QualifiedName) -> bool {
    match &tokens[..name.start] {
        _ if name.parts.len() > 1 => false,
        // `a > b` has a space before the `>`, unlike `List<T> b`.
        [.., previous, last] if last.has_text(">") => {
            previous.span.end == last.span.start
                && !previous.has_text("-")
                && !previous.has_text(">")
                || previous.has_text(">") && !starts_with(&tokens[name.start + 1..], &[")"])
        }
        [.., last] if last.has_text("]") => true,
        [.., last] => {
            let is_modifier =
                ["public", "private", "protected"].iter().any(|keyword| last.has_text(keyword));
            last.text[0].is_ascii_alphabetic()
                && !is_modifier
                && !KEYWORDS_BEFORE_USE.iter().any(|keyword| last.has_text(keyword))
        }
        [] => false,
    }
}

/// Whether `name` is an enum constant or a further field, as `b` in `int a, b;`, at a class's top level.
fn is_list_item(tokens: &[Token], name: &QualifiedName) -> bool {
    let matches_any = |index: usize, symbols: &[&str]| {
        tokens.get(index).is_some_and(|token| symbols.iter().any(|symbol| token.has_text(symbol)))
    };
    name.start > 0
        && matches_any(name.start - 1, &["{", ","])
        && matches_any(name.start + 1, &[",", ";", "}", "="])
}

/// For each token, the number of braces and parentheses that are open before it.
fn compute_depths(tokens: &[Token]) -> Vec<usize> {
    let mut depth = 0_usize;
    let mut depths = Vec::new();
    for token in tokens {
        depths.push(depth);
        match token.text {
            b"{" | b"(" => depth += 1,
            b"}" | b")" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depths
}
