//! Removes the library modules and items that a solution does not use.
//!
//! The analysis is name-based and conservative. A module is needed if needed code mentions its
//! name. An item is needed if its module is needed and needed code mentions the item's name.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use syn::{Item, UseTree};

use crate::lang::Edits;
use crate::lang::lexer::{self, Dialect};
use crate::lang::minify::is_licence_notice;
use crate::lang::rust::modules::{extend_to_full_lines, get_byte_range, parse_tokens};

/// An item, or one name in a `use`.
struct Node {
    /// The index of the enclosing module.
    parent: Option<usize>,
    /// For a name in a `use`, the index of the enclosing brace group.
    use_group: Option<usize>,
    kind: NodeKind,
    /// The identifiers that become used when this node is needed.
    identifiers: HashSet<String>,
    /// The byte range to remove if the node is not needed.
    span: Range<usize>,
    is_needed: bool,
}

enum NodeKind {
    Module {
        name: String,
        is_public: bool,
    },
    /// The name comes first. A trait is also needed for the names of its methods, which follow.
    Definition(Vec<String>),
    /// A macro can be called from anywhere, without its module being named.
    Macro(String),
    /// The names of its trait and its type.
    Impl(Vec<String>),
    /// The imported name and its alias.
    Import(String, String),
    /// An item whose uses cannot be determined by name.
    Other,
}

/// Returns `modules` without the items that `main` does not need.
pub fn prune_unused_items(modules: &str, main: &str) -> Result<Vec<u8>> {
    let mut collector = NodeCollector { text: modules, nodes: Vec::new() };
    collector.add_items(&syn::parse2::<syn::File>(parse_tokens(modules)?)?.items, None, 0);
    let mut nodes = collector.nodes;
    let mut definitions: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, node) in nodes.iter().enumerate() {
        if let Some(name) = node.kind.get_names().first() {
            definitions.entry(name.clone()).or_default().push(index);
        }
    }
    let mut used_names = collect_identifiers(main);
    loop {
        let newly_reachable_nodes: Vec<_> = (0..nodes.len())
            .filter(|&index| {
                !nodes[index].is_needed
                    && is_needed(&nodes[index], &nodes, &definitions, &used_names)
            })
            .collect();
        if newly_reachable_nodes.is_empty() {
            break;
        }
        for index in newly_reachable_nodes {
            used_names.extend(std::mem::take(&mut nodes[index].identifiers));
            let ancestors: Vec<_> = std::iter::successors(Some(index), |&index| {
                nodes[index].use_group.or(nodes[index].parent)
            })
            .collect();
            for ancestor in ancestors {
                nodes[ancestor].is_needed = true;
            }
        }
    }
    let mut edits = Edits::default();
    for node in nodes.into_iter().filter(|node| !node.is_needed) {
        edits.remove(node.span);
    }
    Ok(edits.apply(modules.as_bytes()))
}

fn is_needed(
    node: &Node,
    nodes: &[Node],
    definitions: &HashMap<String, Vec<usize>>,
    used_names: &HashSet<String>,
) -> bool {
    let is_reachable = node.parent.is_none_or(|parent| nodes[parent].is_needed);
    let find_definitions =
        |name: &String| definitions.get(name).into_iter().flatten().map(|&index| &nodes[index]);
    match &node.kind {
        NodeKind::Module { name, is_public } => {
            is_reachable && (!is_public || used_names.contains(name))
        }
        NodeKind::Definition(names) => {
            is_reachable && names.iter().any(|name| used_names.contains(name))
        }
        NodeKind::Macro(name) => used_names.contains(name),
        // An external name may be a trait, whose methods are used without naming it.
        NodeKind::Import(name, alias) => {
            let has_used_method = || {
                find_definitions(name).any(|definition| {
                    definition
                        .kind
                        .get_names()
                        .iter()
                        .skip(1)
                        .any(|method| used_names.contains(method))
                })
            };
            is_reachable
                && (used_names.contains(alias)
                    || !definitions.contains_key(name)
                    || has_used_method())
        }
        NodeKind::Impl(names) => {
            let is_retained = |name: &&String| match find_definitions(name)
                .find(|definition| definition.parent == node.parent)
            {
                Some(sibling) => sibling.is_needed,
                None => find_definitions(name).any(|definition| definition.is_needed),
            };
            let defined_names: Vec<_> =
                names.iter().filter(|name| definitions.contains_key(*name)).collect();
            if defined_names.is_empty() {
                is_reachable
            } else {
                defined_names.iter().all(is_retained)
            }
        }
        NodeKind::Other => is_reachable,
    }
}

impl NodeKind {
    fn get_names(&self) -> &[String] {
        match self {
            Self::Module { name, .. } | Self::Macro(name) => std::slice::from_ref(name),
            Self::Definition(names) => names,
            _ => &[],
        }
    }
}

struct NodeCollector<'a> {
    text: &'a str,
    nodes: Vec<Node>,
}

impl NodeCollector<'_> {
    /// `start` is the byte offset at which `items` begin.
    fn add_items(&mut self, items: &[Item], parent: Option<usize>, mut start: usize) {
        for item in items {
            let item_span = get_byte_range(item);
            // The comments that precede an item are removed with it.
            let gap = &self.text[start..item_span.start];
            let newline_offset = gap
                .find('\n')
                .filter(|_| !is_licence_notice(gap.as_bytes()) && !gap.contains("/*"));
            let span = extend_to_full_lines(
                self.text,
                newline_offset.map_or(item_span.start, |index| start + index + 1)..item_span.end,
            );
            start = item_span.end;
            let index = self.add_node(parent, classify_item(item), &self.text[item_span], span);
            match item {
                Item::Mod(syn::ItemMod { attrs, content: Some((braces, children)), .. }) => {
                    self.nodes[index].identifiers.clear();
                    let body_start = braces.span.open().byte_range().end;
                    self.add_items(
                        children,
                        Some(index),
                        attrs
                            .iter()
                            .map(|attribute| get_byte_range(attribute).end)
                            .fold(body_start, usize::max),
                    );
                }
                Item::Use(import) => {
                    let span = self.nodes.remove(index).span;
                    self.add_imports(&import.tree, "", parent, span);
                }
                _ => {}
            }
        }
    }

    fn add_node(
        &mut self,
        parent: Option<usize>,
        kind: NodeKind,
        text: &str,
        span: Range<usize>,
    ) -> usize {
        self.nodes.push(Node {
            parent,
            use_group: None,
            kind,
            identifiers: collect_identifiers(text),
            span,
            is_needed: false,
        });
        self.nodes.len() - 1
    }

    /// `path` is the prefix of `tree`. `span` is removed if nothing in `tree` is needed.
    fn add_imports(
        &mut self,
        tree: &UseTree,
        path: &str,
        parent: Option<usize>,
        span: Range<usize>,
    ) {
        let resolve_name = |name: &syn::Ident| {
            if name == "self" {
                path.rsplit(' ').next().unwrap_or_default().to_owned()
            } else {
                name.to_string()
            }
        };
        let (kind, name) = match tree {
            UseTree::Path(segment) => {
                return self.add_imports(
                    &segment.tree,
                    &format!("{path} {}", segment.ident),
                    parent,
                    span,
                );
            }
            UseTree::Name(leaf) => (
                NodeKind::Import(resolve_name(&leaf.ident), resolve_name(&leaf.ident)),
                resolve_name(&leaf.ident),
            ),
            UseTree::Rename(leaf) => (
                NodeKind::Import(resolve_name(&leaf.ident), leaf.rename.to_string()),
                resolve_name(&leaf.ident),
            ),
            UseTree::Glob(_) => (NodeKind::Other, String::new()),
            UseTree::Group(group) => {
                // This nameless node retains the braces only if a name inside them is needed.
                let group_index = self.add_node(parent, NodeKind::Definition(Vec::new()), "", span);
                for pair in group.items.pairs() {
                    let tree_span = get_byte_range(pair.value());
                    let first_index = self.nodes.len();
                    self.add_imports(
                        pair.value(),
                        path,
                        parent,
                        tree_span.start
                            ..pair.punct().map_or(tree_span.end, |comma| get_byte_range(comma).end),
                    );
                    self.nodes[first_index].use_group = Some(group_index);
                }
                return;
            }
        };
        self.add_node(parent, kind, &format!("{path} {name}"), span);
    }
}

fn classify_item(item: &Item) -> NodeKind {
    let classify_definition = |name: &syn::Ident, attributes: &[syn::Attribute]| {
        let is_implicitly_used = |attribute: &syn::Attribute| {
            ["global_allocator", "no_mangle", "used", "unsafe"]
                .iter()
                .any(|name| attribute.path().is_ident(name))
        };
        if name == "_" || attributes.iter().any(is_implicitly_used) {
            NodeKind::Other
        } else {
            NodeKind::Definition(vec![name.to_string()])
        }
    };
    let get_last_segment =
        |path: &syn::Path| path.segments.last().map(|last| last.ident.to_string());
    match item {
        Item::Mod(item) => NodeKind::Module {
            name: item.ident.to_string(),
            is_public: matches!(item.vis, syn::Visibility::Public(_)),
        },
        Item::Fn(item) => classify_definition(&item.sig.ident, &item.attrs),
        Item::Struct(item) => classify_definition(&item.ident, &item.attrs),
        Item::Enum(item) => classify_definition(&item.ident, &item.attrs),
        Item::Union(item) => classify_definition(&item.ident, &item.attrs),
        Item::Type(item) => classify_definition(&item.ident, &item.attrs),
        Item::Const(item) => classify_definition(&item.ident, &item.attrs),
        Item::Static(item) => classify_definition(&item.ident, &item.attrs),
        Item::Macro(syn::ItemMacro { ident: Some(name), .. }) => NodeKind::Macro(name.to_string()),
        Item::Trait(item) => {
            let members = item.items.iter().filter_map(|member| match member {
                syn::TraitItem::Fn(method) => Some(&method.sig.ident),
                syn::TraitItem::Const(constant) => Some(&constant.ident),
                _ => None,
            });
            NodeKind::Definition(
                [&item.ident].into_iter().chain(members).map(ToString::to_string).collect(),
            )
        }
        Item::Impl(item) => {
            let mut target = &*item.self_ty;
            while let syn::Type::Reference(reference) = target {
                target = &reference.elem;
            }
            let type_name = if let syn::Type::Path(type_path) = target {
                get_last_segment(&type_path.path)
            } else {
                None
            };
            let type_name = type_name.filter(|name| {
                item.generics.type_params().all(|parameter| parameter.ident != name)
            });
            NodeKind::Impl(
                item.trait_
                    .as_ref()
                    .and_then(|trait_reference| get_last_segment(&trait_reference.0))
                    .into_iter()
                    .chain(type_name)
                    .collect(),
            )
        }
        _ => NodeKind::Other,
    }
}

/// Returns the identifiers in `code`, including those that format strings may capture.
fn collect_identifiers(code: &str) -> HashSet<String> {
    let tokens = lexer::tokenize(code.as_bytes(), Dialect::Rust);
    let texts = tokens
        .iter()
        .map(|token| &code[token.span.clone()])
        .filter(|text| !text.ends_with('"') || text.contains('{'));
    let identifiers = texts.flat_map(|text| {
        text.split(|character: char| !character.is_alphanumeric() && character != '_')
    });
    identifiers.flat_map(|identifier| [identifier.to_owned(), format!("r#{identifier}")]).collect()
}
