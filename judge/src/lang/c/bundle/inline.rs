//! Replaces each `#include` of a local header with the header's text.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::directives::{
    collect_declared_names, has_include_guard, has_pragma_once, parse_directives,
    parse_macro_condition,
};
use super::search::{Header, HeaderSearch};
use crate::config::{Config, Language};
use crate::lang::bundle::{Bundle, Solution};
use crate::lang::c::include_parser::{parse_existence_test, parse_include};
use crate::lang::lexer::{self, Dialect, Token};
use crate::lang::minify::minify_source;
use crate::lang::{Edits, SourceFiles, ensure_trailing_newline, strip_bom};

pub fn bundle_solution(
    solution: &Solution,
    config: &Config,
    files: &mut SourceFiles,
) -> Result<Bundle> {
    let mut bundle = Bundle::default();
    for prunes_headers in [true, false] {
        let mut inliner = Inliner::new(solution, config, files, prunes_headers);
        let text = inliner.inline_includes(solution.path, solution.text, false)?;
        bundle.provided_libraries.append(&mut inliner.provided_libraries);
        let minified = (text != solution.text).then(|| minify_source(&text, Dialect::C));
        bundle.candidates.extend([text].into_iter().chain(minified));
    }
    Ok(bundle)
}

struct Inliner<'a> {
    search: HeaderSearch<'a>,
    files: &'a mut SourceFiles,
    /// Whether to omit headers that are in inactive branches or appear to be unused.
    prunes_headers: bool,
    /// The macros that the site's flags define, and those that the text may have defined so far.
    flag_macros: HashSet<Vec<u8>>,
    source_macros: HashSet<Vec<u8>>,
    /// The tokens of all code that has been read so far.
    seen_tokens: HashSet<Vec<u8>>,
    provided_libraries: Vec<PathBuf>,
    /// Once-only headers that were inlined outside any `#if`, so later includes are redundant.
    included_headers: HashSet<PathBuf>,
    /// The headers that are being inlined. A header that is not once-only has an empty path.
    include_stack: Vec<PathBuf>,
    /// Headers whose `#pragma once` became an include guard. The index numbers the guard macro.
    guarded_headers: Vec<PathBuf>,
}

impl<'a> Inliner<'a> {
    fn new(
        solution: &'a Solution,
        config: &Config,
        files: &'a mut SourceFiles,
        prunes_headers: bool,
    ) -> Self {
        let Language { flags, more_flags, .. } = solution.language;
        let flag_macros = flags
            .iter()
            .chain(more_flags)
            .filter_map(|flag| flag.strip_prefix("-D")?.split('=').next());
        Self {
            search: HeaderSearch::new(solution, &config.directory),
            files,
            prunes_headers,
            flag_macros: flag_macros.map(Into::into).collect(),
            source_macros: HashSet::new(),
            seen_tokens: HashSet::new(),
            provided_libraries: Vec::new(),
            included_headers: HashSet::new(),
            include_stack: Vec::new(),
            guarded_headers: Vec::new(),
        }
    }

    fn inline_includes(
        &mut self,
        path: &Path,
        text: &[u8],
        is_conditional: bool,
    ) -> Result<Vec<u8>> {
        let tokens = lexer::tokenize(text, Dialect::C);
        let is_umbrella_header =
            !self.include_stack.is_empty() && collect_declared_names(text, &tokens).is_none();
        if !is_umbrella_header {
            self.seen_tokens.extend(tokens.iter().map(|token| token.text.to_vec()));
        }
        let directives = parse_directives(text, &tokens);
        let guard_depth = usize::from(has_include_guard(&directives));
        // For each open `#if`, whether the site's compiler takes the current branch, if known.
        let mut branches: Vec<Option<bool>> = Vec::new();
        let mut edits = Edits::default();
        for directive in directives {
            let is_skipped = self.prunes_headers && branches.contains(&Some(false));
            match (directive, branches.last_mut()) {
                ([_, keyword, ..], _) if keyword.text.starts_with(b"if") => {
                    branches.push(self.evaluate_condition(path, text, directive, &mut edits))
                }
                ([_, keyword, ..], Some(is_taken)) if keyword.has_text("else") => {
                    *is_taken = is_taken.map(|is_taken| !is_taken)
                }
                ([_, keyword, ..], Some(is_taken)) if keyword.text.starts_with(b"elif") => {
                    *is_taken = None
                }
                ([_, keyword, ..], _) if keyword.has_text("endif") => _ = branches.pop(),
                ([_, keyword, name, ..], _) if keyword.has_text("define") => {
                    _ = self.source_macros.insert(name.text.to_vec())
                }
                ([hash, pragma, once, ..], _)
                    if !self.include_stack.is_empty()
                        && pragma.has_text("pragma")
                        && once.has_text("once") =>
                {
                    edits.remove(hash.span.start..once.span.end)
                }
                _ if is_skipped => {}
                ([hash, ..], _) if let Some(include) = parse_include(text, directive) => {
                    match self.search.find(include.name, include.is_quoted, path) {
                        Header::Provided(library) => self.provided_libraries.extend(library),
                        Header::Local(header) => {
                            let is_conditional = is_conditional || branches.len() > guard_depth;
                            edits.replace(
                                hash.span.start..include.span.end,
                                self.inline_header(header, is_conditional, is_umbrella_header)?,
                            );
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(edits.apply(text))
    }

    fn evaluate_condition(
        &self,
        path: &Path,
        text: &[u8],
        directive: &[Token],
        edits: &mut Edits,
    ) -> Option<bool> {
        if let [_, _, test, .., close] = directive
            && let Some(header) = parse_existence_test(text, directive)
            && let Header::Local(_) = self.search.find(header.name, header.is_quoted, path)
        {
            // A test for the AtCoder Library must succeed on the site. Any other local header is
            // assumed to be a debugging header that must be absent there.
            let is_atcoder = header.name.starts_with("atcoder/");
            if is_atcoder {
                edits.replace(test.span.start..close.span.end, "1");
            }
            return Some(is_atcoder);
        }
        let (name, expects_defined) = parse_macro_condition(directive)?;
        // The compiler's own macros start with an underscore.
        let is_unknown = self.source_macros.contains(name)
            || name.starts_with(b"__")
            || name[0].is_ascii_digit();
        (!is_unknown).then(|| self.flag_macros.contains(name) == expects_defined)
    }

    /// `is_from_umbrella` means that the includer is an umbrella header, which has only directives.
    fn inline_header(
        &mut self,
        path: PathBuf,
        is_conditional: bool,
        is_from_umbrella: bool,
    ) -> Result<Vec<u8>> {
        if self.included_headers.contains(&path) || self.include_stack.contains(&path) {
            return Ok(Vec::new());
        }
        let text = self.files.read(&path, self.include_stack.len())?;
        let text = strip_bom(&text);
        let tokens = lexer::tokenize(text, Dialect::C);
        let is_unused = |names: HashSet<&[u8]>| {
            !names.iter().any(|name| *name == b"operator" || self.seen_tokens.contains(*name))
        };
        if self.prunes_headers
            && is_from_umbrella
            && collect_declared_names(text, &tokens).is_some_and(is_unused)
        {
            return Ok(Vec::new());
        }
        let directives = parse_directives(text, &tokens);
        let has_pragma = has_pragma_once(&directives);
        let is_once_only = has_pragma || has_include_guard(&directives);
        self.include_stack.push(if is_once_only { path.clone() } else { PathBuf::new() });
        // The tokens of one library header must not mark the library's other headers as used.
        let saved_tokens = is_from_umbrella.then(|| self.seen_tokens.clone());
        let inlined = ensure_trailing_newline(self.inline_includes(&path, text, is_conditional)?);
        if let Some(saved_tokens) = saved_tokens {
            self.seen_tokens = saved_tokens;
        }
        self.include_stack.pop();
        if is_once_only && !is_conditional {
            self.included_headers.insert(path.clone());
        }
        if has_pragma && is_conditional && !self.guarded_headers.contains(&path) {
            self.guarded_headers.push(path.clone());
        }
        // Under an `#if`, only the preprocessor knows whether this copy is the first.
        Ok(match self.guarded_headers.iter().position(|guarded| *guarded == path) {
            Some(index) => [
                format!("#ifndef BUNDLED_HEADER_{index}\n#define BUNDLED_HEADER_{index}\n")
                    .as_bytes(),
                &inlined,
                b"#endif\n",
            ]
            .concat(),
            None => inlined,
        })
    }
}
