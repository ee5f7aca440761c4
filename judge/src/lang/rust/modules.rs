//! Merges a Rust crate into one text by inlining its `mod name;` items and `include!` macros.
//!
//! The source is parsed only to find their spans. All other text is preserved.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::Visit;

use crate::lang::lexer::{self, Dialect};
use crate::lang::source_files::{SourceFiles, strip_bom};
use crate::lang::text_edits::{Edits, ensure_trailing_newline};
use crate::util::text::format_path;

/// Returns the merged text of the crate whose root file is `root` and contains `text`.
pub fn inline_crate(root: &Path, text: &[u8], files: &mut SourceFiles) -> Result<Vec<u8>> {
    inline_file(root, get_parent_directory(root), text, files, 0)
}

/// Returns the byte range of `syntax` in the parsed text.
pub fn get_byte_range(syntax: &impl Spanned) -> Range<usize> {
    syntax.span().byte_range()
}

pub fn parse_tokens(text: &str) -> Result<TokenStream> {
    text.parse().map_err(|_| anyhow!("unbalanced brackets or quotes"))
}

pub fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

/// Extends `span` to full lines if those lines contain nothing else.
pub fn extend_to_full_lines(text: &str, span: Range<usize>) -> Range<usize> {
    let prefix = text[..span.start].trim_end_matches([' ', '\t']);
    match text[span.end..].strip_prefix('\n') {
        Some(_) if prefix.is_empty() || prefix.ends_with('\n') => prefix.len()..span.end + 1,
        _ => span,
    }
}

/// The `mod name;` items in `text` are resolved against `module_directory`.
fn inline_file(
    path: &Path,
    module_directory: PathBuf,
    text: &[u8],
    files: &mut SourceFiles,
    depth: usize,
) -> Result<Vec<u8>> {
    let tokens = lexer::tokenize(text, Dialect::Rust);
    let refers_to_files = tokens.windows(3).any(|window| {
        (window[0].has_text("mod") && window[2].has_text(";"))
            || (window[0].text.starts_with(b"include") && window[1].has_text("!"))
    });
    if !refers_to_files {
        return Ok(text.to_vec());
    }
    let decoded = strip_bom(text);
    let text = String::from_utf8_lossy(decoded);
    let stream = parse_tokens(&text).with_context(|| format_path(path))?;
    let mut inliner = Inliner {
        path,
        module_directory,
        is_in_inline_module: false,
        files,
        depth,
        edits: Edits::default(),
        error: None,
    };
    // An included file may be an expression and not a list of items.
    if let Ok(file) = syn::parse2::<syn::File>(stream.clone()) {
        inliner.visit_file(&file);
    }
    inliner.inline_includes(stream)?;
    match inliner.error {
        Some(error) => Err(error),
        None => Ok(inliner.edits.apply(text.as_bytes())),
    }
}

struct Inliner<'a> {
    path: &'a Path,
    module_directory: PathBuf,
    /// Inside `mod name { … }`, a `#[path]` starts from that module's directory and not the file's.
    is_in_inline_module: bool,
    files: &'a mut SourceFiles,
    depth: usize,
    edits: Edits,
    error: Option<anyhow::Error>,
}

impl Visit<'_> for Inliner<'_> {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        let attribute = module.attrs.iter().find(|attribute| attribute.path().is_ident("path"));
        let base_directory = if self.is_in_inline_module {
            self.module_directory.clone()
        } else {
            get_parent_directory(self.path)
        };
        let configured_path = attribute.and_then(|attribute| {
            match &attribute.meta.require_name_value().ok()?.value {
                syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(name), .. }) => {
                    Some(base_directory.join(name.value()))
                }
                _ => None,
            }
        });
        let child_directory =
            self.module_directory.join(module.ident.to_string().trim_start_matches("r#"));
        let Some(semicolon) = &module.semi else {
            let saved_state = (
                std::mem::replace(
                    &mut self.module_directory,
                    configured_path.unwrap_or(child_directory),
                ),
                self.is_in_inline_module,
            );
            self.is_in_inline_module = true;
            syn::visit::visit_item_mod(self, module);
            (self.module_directory, self.is_in_inline_module) = saved_state;
            return;
        };
        if self.inline_alternatives(module, &base_directory) {
            return;
        }
        let candidates = match configured_path {
            Some(file) => vec![(get_parent_directory(&file), file)],
            None => [child_directory.with_extension("rs"), child_directory.join("mod.rs")]
                .map(|file| (child_directory.clone(), file))
                .to_vec(),
        };
        // A missing file may be under a disabled `cfg`. Otherwise the compiler reports it.
        let (existing, missing): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|(_, file)| file.is_file());
        self.files.paths.extend(missing.into_iter().map(|(_, file)| file));
        let Some((directory, file)) = existing.first() else { return };
        match self.read_and_inline_file(file, directory.clone()) {
            Ok(body) => {
                if let Some(attribute) = attribute {
                    self.edits.remove(get_byte_range(attribute));
                }
                self.edits.replace(get_byte_range(semicolon), [b" {\n", &body[..], b"}"].concat());
            }
            Err(error) => self.error = Some(error),
        }
    }
}

impl Inliner<'_> {
    /// Turns a module with `#[cfg_attr(CONDITION, path = "…")]` into one module for each condition.
    /// Returns whether it was such a module.
    fn inline_alternatives(&mut self, module: &syn::ItemMod, base_directory: &Path) -> bool {
        let parse_alternative = |attribute: &syn::Attribute| {
            let parts = attribute
                .parse_args_with(Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated)
                .ok()?;
            let path_meta = parts.get(1).filter(|part| {
                attribute.path().is_ident("cfg_attr") && part.path().is_ident("path")
            })?;
            let name: syn::LitStr =
                syn::parse2(path_meta.require_name_value().ok()?.value.to_token_stream()).ok()?;
            Some((parts[0].to_token_stream().to_string(), base_directory.join(name.value())))
        };
        let mut alternatives: Vec<_> = module.attrs.iter().filter_map(parse_alternative).collect();
        if alternatives.is_empty() {
            return false;
        }
        alternatives
            .push(("all()".to_owned(), self.module_directory.join(format!("{}.rs", module.ident))));
        let other_attributes: String = module
            .attrs
            .iter()
            .filter(|attribute| parse_alternative(attribute).is_none())
            .map(|attribute| attribute.to_token_stream().to_string())
            .collect();
        let (mut text, mut previous_conditions) = (Vec::new(), String::new());
        for (condition, file) in alternatives {
            if let Ok(body) = self.read_and_inline_file(&file, get_parent_directory(&file)) {
                let (visibility, name) = (module.vis.to_token_stream(), &module.ident);
                text.extend(format!("#[cfg(all({condition}, not(any({previous_conditions}))))] {other_attributes} {visibility} mod {name} {{\n").bytes().chain(body).chain(*b"}\n"));
            }
            previous_conditions += &format!("{condition},");
        }
        self.edits.replace(get_byte_range(module), text);
        true
    }

    fn read_and_inline_file(&mut self, file: &Path, module_directory: PathBuf) -> Result<Vec<u8>> {
        let text = self.files.read(file, self.depth + 1)?;
        inline_file(file, module_directory, strip_bom(&text), self.files, self.depth + 1)
            .map(ensure_trailing_newline)
    }

    /// Operates on tokens, because `include_str!` is often an argument of another macro.
    fn inline_includes(&mut self, stream: TokenStream) -> Result<()> {
        let tokens: Vec<_> = stream.into_iter().collect();
        for index in 0..tokens.len() {
            match &tokens[index..] {
                [TokenTree::Group(group), ..] => self.inline_includes(group.stream())?,
                [TokenTree::Ident(name), bang, TokenTree::Group(argument), rest @ ..]
                    if is_punct(bang, '!') =>
                {
                    let macro_name = name.to_string();
                    if !macro_name.starts_with("include") {
                        continue;
                    }
                    let Some(file) = syn::parse2::<syn::LitStr>(argument.stream())
                        .ok()
                        .map(|name| self.path.with_file_name(name.value()))
                        .filter(|file| file.is_file())
                    else {
                        continue;
                    };
                    let is_item_start =
                        tokens[..index].last().is_none_or(|previous| match previous {
                            TokenTree::Group(group) => group.delimiter() != Delimiter::Parenthesis,
                            other => is_punct(other, ';'),
                        });
                    let semicolon = rest.first().filter(|next| {
                        macro_name == "include" && is_item_start && is_punct(next, ';')
                    });
                    let replacement = match macro_name.as_str() {
                        "include_str" => format!(
                            "{:?}",
                            String::from_utf8_lossy(&self.files.read(&file, self.depth + 1)?)
                        )
                        .into_bytes(),
                        "include_bytes" => format!(
                            "b\"{}\"",
                            self.files.read(&file, self.depth + 1)?.escape_ascii()
                        )
                        .into_bytes(),
                        "include" if semicolon.is_some() => {
                            self.read_and_inline_file(&file, get_parent_directory(&file))?
                        }
                        "include" => [
                            b"(",
                            &self.read_and_inline_file(&file, get_parent_directory(&file))?[..],
                            b")",
                        ]
                        .concat(),
                        _ => continue,
                    };
                    let end = semicolon.map_or(argument.span(), TokenTree::span).byte_range().end;
                    self.edits.replace(name.span().byte_range().start..end, replacement);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn get_parent_directory(file: &Path) -> PathBuf {
    file.parent().unwrap_or(file).to_owned()
}
