//! Removes tests, doc comments, lint levels and the code of disabled features from a crate.

use anyhow::Result;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Meta, Token};

use crate::lang::Edits;
use crate::lang::minify::is_licence_notice;
use crate::lang::rust::modules::{extend_to_full_lines, get_byte_range, is_punct, parse_tokens};

const DROPPED_ATTRIBUTES: [&str; 6] = ["doc", "deny", "forbid", "warn", "must_use", "deprecated"];

pub fn strip_crate(text: &str, features: &[String]) -> Result<String> {
    let mut edits = Edits::default();
    resolve_attributes(text, parse_tokens(text)?, features, false, &mut edits);
    let text = String::from_utf8(edits.apply(text.as_bytes()))?;
    let file: syn::File = syn::parse2(parse_tokens(&text)?)?;
    let mut remover = DeadCodeRemover { text: &text, edits: Edits::default() };
    // Crate-level attributes, such as `no_std`, are not valid in a module.
    for attribute in file.attrs.iter().filter(|attribute| !attribute.path().is_ident("doc")) {
        remover.edits.remove(extend_to_full_lines(&text, get_byte_range(attribute)));
    }
    remover.visit_file(&file);
    Ok(String::from_utf8(remover.edits.apply(text.as_bytes()))?)
}

/// Operates on tokens, so that macro bodies are covered. `all()` is true and `any()` is false.
fn resolve_attributes(
    text: &str,
    stream: TokenStream,
    features: &[String],
    is_in_cfg: bool,
    edits: &mut Edits,
) {
    let tokens: Vec<_> = stream.into_iter().collect();
    let mut licence_end = 0;
    for index in 0..tokens.len() {
        let get_span = |last: &TokenTree| {
            tokens[index].span().byte_range().start..last.span().byte_range().end
        };
        match &tokens[index..] {
            [hash, rest @ ..] if is_punct(hash, '#') => {
                let Some(last @ TokenTree::Group(group)) =
                    rest.iter().find(|token| !is_punct(token, '!'))
                else {
                    continue;
                };
                let name = group
                    .stream()
                    .into_iter()
                    .next()
                    .map(|name| name.to_string())
                    .unwrap_or_default();
                let (span, attribute_text) = (get_span(last), &text[get_span(last)]);
                // A licence notice spans consecutive doc comments, of which only one may contain a
                // keyword.
                let comment_length: usize = text[span.start..]
                    .split_inclusive('\n')
                    .take_while(|line| line.trim_start().starts_with("//"))
                    .map(str::len)
                    .sum();
                if span.start >= licence_end
                    && is_licence_notice(
                        &text.as_bytes()[span.start..span.end.max(span.start + comment_length)],
                    )
                {
                    licence_end = span.end.max(span.start + comment_length);
                }
                let is_macro_pattern =
                    attribute_text.starts_with('#') && attribute_text.contains('$');
                if group.delimiter() == Delimiter::Bracket
                    && DROPPED_ATTRIBUTES.contains(&name.as_str())
                    && !is_macro_pattern
                    && span.start >= licence_end
                {
                    edits.remove(extend_to_full_lines(text, span));
                }
            }
            [TokenTree::Ident(key), _, last @ TokenTree::Literal(name), ..]
                if is_in_cfg && key == "feature" =>
            {
                let is_enabled =
                    features.iter().any(|feature| name.to_string().trim_matches('"') == feature);
                edits.replace(get_span(last), if is_enabled { "all()" } else { "any()" });
            }
            [last @ TokenTree::Ident(key), ..]
                if is_in_cfg
                    && ["test", "doc", "doctest"].iter().any(|name| key == name)
                    && !matches!(tokens.get(index + 1), Some(TokenTree::Group(_)))
                    && !tokens.get(index + 1).is_some_and(|next| is_punct(next, '=')) =>
            {
                edits.replace(get_span(last), "any()");
            }
            [TokenTree::Group(group), ..] => {
                let name = tokens[..index].iter().rev().find(|token| !is_punct(token, '!'));
                let is_cfg = matches!(name, Some(TokenTree::Ident(name)) if name == "cfg" || name == "cfg_attr");
                resolve_attributes(text, group.stream(), features, is_in_cfg || is_cfg, edits);
            }
            _ => {}
        }
    }
}

struct DeadCodeRemover<'a> {
    text: &'a str,
    edits: Edits,
}

impl DeadCodeRemover<'_> {
    fn remove_if_dead(&mut self, syntax: &impl quote::ToTokens) {
        let parse_attributes = |input: syn::parse::ParseStream| {
            let attributes = input.call(Attribute::parse_outer)?;
            input.parse::<TokenStream>().map(|_| attributes)
        };
        let attributes = syn::parse::Parser::parse2(parse_attributes, syntax.to_token_stream())
            .unwrap_or_default();
        if attributes.iter().any(is_disabled) {
            self.edits.remove(extend_to_full_lines(self.text, get_byte_range(syntax)));
        }
    }
}

impl Visit<'_> for DeadCodeRemover<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            // An inner `cfg` attribute can disable the whole module.
            syn::Item::Mod(module) if module.attrs.iter().any(is_disabled) => {
                self.edits.remove(extend_to_full_lines(self.text, get_byte_range(item)))
            }
            syn::Item::Mod(_) => {}
            _ => self.remove_if_dead(item),
        }
        visit::visit_item(self, item);
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        self.remove_if_dead(item);
        visit::visit_impl_item(self, item);
    }
}

fn is_disabled(attribute: &Attribute) -> bool {
    let is_false =
        || attribute.parse_args().is_ok_and(|condition| evaluate_cfg(&condition) == Some(false));
    attribute.path().is_ident("test")
        || attribute.path().is_ident("bench")
        || (attribute.path().is_ident("cfg") && is_false())
}

/// The value of a `cfg` condition, unless it depends on the machine or on the site's flags.
fn evaluate_cfg(condition: &Meta) -> Option<bool> {
    let list = condition.require_list().ok()?;
    let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?;
    let values: Vec<_> = parts.iter().map(evaluate_cfg).collect();
    let short_circuit_on = |value: bool| {
        if values.contains(&Some(value)) {
            Some(value)
        } else {
            (!values.contains(&None)).then_some(!value)
        }
    };
    match list.path.get_ident()?.to_string().as_str() {
        "all" => short_circuit_on(false),
        "any" => short_circuit_on(true),
        "not" => values.first()?.map(|value| !value),
        _ => None,
    }
}
