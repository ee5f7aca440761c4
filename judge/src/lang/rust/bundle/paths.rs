//! Rewrites paths and macro names so that they resolve identically after crates are merged.
//!
//! An exported macro is always defined in the crate root, where its name could collide. It
//! therefore gets a mangled name, and its library's module re-exports it under the original one.

use std::collections::HashMap;

use anyhow::Result;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::visit::Visit;

use crate::lang::Edits;
use crate::lang::rust::modules::{get_byte_range, is_punct, parse_tokens};

/// The module that holds the inlined crates.
pub const BUNDLE_MODULE: &str = "bundled_crates";

pub struct Dependency {
    pub module: String,
    pub macros: Vec<String>,
}

/// The name resolution context of one crate.
pub struct Scope {
    /// The crate itself, unless it is the solution.
    pub current_crate: Option<Dependency>,
    /// The dependencies that the site does not provide. A procedural macro is `None`.
    pub dependencies: HashMap<String, Option<Dependency>>,
}

pub fn mangle_macro_name(module: &str, name: &str) -> String {
    format!("__{module}_{}", name.trim_start_matches("r#"))
}

pub struct ExportedMacro {
    pub name: String,
    /// The source text of the macro's `cfg` attributes.
    pub cfg_attributes: String,
}

pub fn find_exported_macros(text: &str) -> Result<Vec<ExportedMacro>> {
    struct MacroCollector<'a> {
        text: &'a str,
        macros: Vec<ExportedMacro>,
    }
    impl Visit<'_> for MacroCollector<'_> {
        fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
            let filter_attributes = |name: &'static str| {
                item.attrs.iter().filter(move |attribute| attribute.path().is_ident(name))
            };
            if let (Some(name), Some(_)) = (&item.ident, filter_attributes("macro_export").next()) {
                self.macros.push(ExportedMacro {
                    name: name.to_string(),
                    cfg_attributes: filter_attributes("cfg")
                        .map(|cfg| format!("{} ", &self.text[get_byte_range(cfg)]))
                        .collect(),
                });
            }
        }
    }
    let mut collector = MacroCollector { text, macros: Vec::new() };
    collector.visit_file(&syn::parse2(parse_tokens(text)?)?);
    Ok(collector.macros)
}

pub fn rewrite_paths(text: &str, scope: &Scope) -> Result<String> {
    let stream = parse_tokens(text)?;
    let mut rewriter = Rewriter {
        scope,
        macros: HashMap::new(),
        local_modules: Vec::new(),
        edits: Edits::default(),
    };
    if let Some(current_crate) = &scope.current_crate {
        rewriter.import_macros(current_crate);
    }
    rewriter.visit_file(&syn::parse2(stream.clone())?);
    rewriter.rewrite_tokens(stream, false);
    Ok(String::from_utf8(rewriter.edits.apply(text.as_bytes()))?)
}

struct Rewriter<'a> {
    scope: &'a Scope,
    /// The new name of each macro that can be called here without a path.
    macros: HashMap<String, String>,
    /// Local module names, which shadow crates of the same name.
    local_modules: Vec<String>,
    edits: Edits,
}

impl Visit<'_> for Rewriter<'_> {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.local_modules.push(module.ident.to_string());
        syn::visit::visit_item_mod(self, module);
    }

    fn visit_item_extern_crate(&mut self, item: &syn::ItemExternCrate) {
        let is_macro_use = |attribute: &&syn::Attribute| attribute.path().is_ident("macro_use");
        match self.scope.dependencies.get(&item.ident.to_string()) {
            Some(Some(dependency)) => {
                for attribute in item.attrs.iter().filter(is_macro_use) {
                    self.import_macros(dependency);
                    self.edits.remove(get_byte_range(attribute));
                }
                let name = item.rename.as_ref().map_or(&item.ident, |(_, name)| name);
                let span = get_byte_range(&item.extern_token).start..get_byte_range(item).end;
                self.edits
                    .replace(span, format!("use {} as {name};", format_module_path(dependency)));
            }
            Some(None) => self.edits.remove(get_byte_range(item)),
            // `#[macro_use]` is valid only in a crate root, and `std`'s macros are always in scope.
            None if self.scope.current_crate.is_some() => {
                for attribute in item.attrs.iter().filter(is_macro_use) {
                    self.edits.remove(get_byte_range(attribute));
                }
            }
            None => {}
        }
    }

    /// Removes imports of procedural macros, which a library often only re-exports.
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if let syn::UseTree::Path(path) = &item.tree
            && let Some(None) = self.scope.dependencies.get(&path.ident.to_string())
        {
            self.edits.remove(get_byte_range(item));
        }
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        let Some(name) = &item.ident else { return };
        match (
            item.attrs.iter().find(|attribute| attribute.path().is_ident("macro_export")),
            &self.scope.current_crate,
        ) {
            (Some(attribute), Some(current_crate)) => {
                self.edits.replace(get_byte_range(attribute), "#[macro_export]");
                self.edits.replace(
                    get_byte_range(name),
                    mangle_macro_name(&current_crate.module, &name.to_string()),
                );
            }
            _ => drop(self.macros.remove(&name.to_string())),
        }
    }
}

impl Rewriter<'_> {
    fn import_macros(&mut self, library: &Dependency) {
        self.macros.extend(
            library
                .macros
                .iter()
                .map(|name| (name.clone(), mangle_macro_name(&library.module, name))),
        );
    }

    /// `is_path_continuation` is true for the tokens between the braces of `use a::{b::c}`.
    fn rewrite_tokens(&mut self, stream: TokenStream, is_path_continuation: bool) {
        let tokens: Vec<_> = stream.into_iter().collect();
        let is_keyword = |index: Option<usize>, keywords: &[&str]| matches!(index.and_then(|index| tokens.get(index)), Some(TokenTree::Ident(ident)) if keywords.iter().any(|keyword| ident == keyword));
        let has_punct = |index: Option<usize>, symbol| {
            index.and_then(|index| tokens.get(index)).is_some_and(|token| is_punct(token, symbol))
        };
        let has_colons = |index: Option<usize>| matches!(index.and_then(|index| tokens.get(index..)), Some([TokenTree::Punct(first), second, ..]) if first.as_char() == ':' && first.spacing() == Spacing::Joint && is_punct(second, ':'));
        for (index, token) in tokens.iter().enumerate() {
            let get_previous_index = |distance| index.checked_sub(distance);
            let follows_colons = has_colons(get_previous_index(2));
            let name = match token {
                TokenTree::Ident(name) => name.to_string(),
                TokenTree::Group(group) => {
                    self.rewrite_tokens(
                        group.stream(),
                        follows_colons && group.delimiter() == Delimiter::Brace,
                    );
                    continue;
                }
                _ => continue,
            };
            let mut span = token.span().byte_range();
            // In an absolute path `::name`, no segment directly precedes the colons.
            let is_absolute = follows_colons
                && get_previous_index(3).is_none_or(|index| {
                    tokens[index].span().byte_range().end
                        < tokens[index + 1].span().byte_range().start
                        || !matches!(tokens[index], TokenTree::Ident(_))
                            && !has_punct(Some(index), '>')
                });
            let is_metavariable = has_punct(get_previous_index(1), '$') && name != "crate";
            let is_path_start = (!follows_colons || is_absolute)
                && !is_path_continuation
                && !is_metavariable
                && (!has_punct(get_previous_index(1), '.')
                    || has_punct(get_previous_index(2), '.'));
            let is_imported =
                is_keyword(get_previous_index(if is_absolute { 3 } else { 1 }), &["use"]);
            let has_next_segment = has_colons(Some(index + 1));
            let is_called = has_punct(Some(index + 1), '!')
                && matches!(tokens.get(index + 2), Some(TokenTree::Group(_)));
            let dependency = self.scope.dependencies.get(&name).and_then(Option::as_ref);
            let replacement = match (
                &self.scope.current_crate,
                dependency.filter(|_| is_absolute || !self.local_modules.contains(&name)),
                self.macros.get(&name),
            ) {
                // Since edition 2024 this is a keyword.
                (Some(_), ..) if name == "gen" => "r#gen".to_owned(),
                _ if !is_path_start => continue,
                (Some(current_crate), ..)
                    if name == "crate" && (has_next_segment || is_imported) =>
                {
                    format_module_path(current_crate)
                }
                (_, Some(dependency), _) if has_next_segment || is_imported => {
                    if is_absolute {
                        span.start = tokens[index - 2].span().byte_range().start;
                    }
                    format_module_path(dependency)
                        + &format_alias(
                            &name,
                            !has_next_segment && !is_keyword(Some(index + 1), &["as"]),
                        )
                }
                (.., Some(mangled_name)) if is_called || (is_imported && !has_next_segment) => {
                    format!(
                        "crate::{mangled_name}{}",
                        format_alias(&name, !is_called && !is_keyword(Some(index + 1), &["as"]))
                    )
                }
                _ => continue,
            };
            self.edits.replace(span, replacement);
        }
    }
}

fn format_module_path(library: &Dependency) -> String {
    format!("crate::{BUNDLE_MODULE}::{}", library.module)
}

fn format_alias(name: &str, is_needed: bool) -> String {
    if is_needed { format!(" as {name}") } else { String::new() }
}
