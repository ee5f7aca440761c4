//! Appends each crate that the site does not provide to the solution, as a module.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, bail};

use super::paths::{
    BUNDLE_MODULE, Dependency, ExportedMacro, Scope, find_exported_macros, mangle_macro_name,
    rewrite_paths,
};
use super::prune::prune_unused_items;
use super::strip::strip_crate;
use crate::lang::bundle::{Bundle, Solution};
use crate::lang::lexer::Dialect;
use crate::lang::minify::minify_source;
use crate::lang::rust::crate_graph::{Crate, CrateGraph};
use crate::lang::rust::crate_requirements::CrateRequirements;
use crate::lang::rust::modules;
use crate::lang::{SourceFiles, strip_bom};

/// A longer licence, such as Apache-2.0, is only cited by name.
const MAX_QUOTED_LICENCE_LENGTH: usize = 3000;

struct Library {
    module: String,
    text: String,
    macros: Vec<ExportedMacro>,
}

pub fn bundle_solution(
    solution: &Solution,
    graph: &CrateGraph,
    files: &mut SourceFiles,
) -> Result<Bundle> {
    let text = modules::inline_crate(solution.path, solution.text, files)?;
    let site_crates = CrateRequirements::parse_site_crates(solution.language)?;
    let is_missing_on_site = |index: &usize| {
        !(graph.crates[*index].is_published
            && site_crates.contains_key(&graph.crates[*index].package))
    };
    let format_macro_error = |node: &Crate| {
        format!(
            "`{}` is a procedural macro, which cannot be inlined; remove each use of it, and its import",
            node.package
        )
    };
    let mut pending: Vec<_> = graph
        .direct_dependencies
        .iter()
        .map(|(_, index)| *index)
        .filter(is_missing_on_site)
        .collect();
    if let Some(node) =
        pending.iter().map(|index| &graph.crates[*index]).find(|node| node.is_procedural_macro)
    {
        bail!(format_macro_error(node));
    }
    let (mut libraries, mut unsupported_reason) = (BTreeMap::<usize, Library>::new(), None);
    while let Some(index) = pending.pop() {
        let node = &graph.crates[index];
        if node.is_procedural_macro {
            unsupported_reason = Some(format_macro_error(node));
        } else if !libraries.contains_key(&index) {
            let mut module = node.package.replace('-', "_");
            if libraries.values().any(|other| other.module == module) {
                module += &format!("_{index}");
            }
            libraries.insert(
                index,
                Library::read(node, module, files)
                    .with_context(|| format!("cannot inline the crate `{}`", node.package))?,
            );
            pending.extend(
                node.dependencies.iter().map(|(_, index)| *index).filter(is_missing_on_site),
            );
        }
    }
    if libraries.is_empty() {
        return Ok(Bundle::from_text(text));
    }

    let create_scope = |dependencies: &[(String, usize)], current_library: Option<&Library>| {
        let resolve_dependency = |(name, index): &(String, usize)| match libraries.get(index) {
            Some(library) => Some((name.clone(), Some(library.as_dependency()))),
            None => is_missing_on_site(index).then(|| (name.clone(), None)),
        };
        Scope {
            current_crate: current_library.map(Library::as_dependency),
            dependencies: dependencies.iter().filter_map(resolve_dependency).collect(),
        }
    };
    let main = rewrite_paths(
        &String::from_utf8_lossy(strip_bom(&text)),
        &create_scope(&graph.direct_dependencies, None),
    )?;
    let mut modules = String::new();
    for (index, library @ Library { module, macros, .. }) in &libraries {
        let node = &graph.crates[*index];
        let body = rewrite_paths(&library.text, &create_scope(&node.dependencies, Some(library)))?;
        let format_export = |ExportedMacro { name, cfg_attributes }: &ExportedMacro| {
            format!(
                "{cfg_attributes}pub use crate::{} as {name};\n",
                mangle_macro_name(module, name)
            )
        };
        modules += &format!(
            "pub mod {module} {{\n{}{}\n{}}}\n",
            format_licence(node),
            body.trim(),
            macros.iter().map(format_export).collect::<String>()
        );
    }
    // Only a crate's root can put `alloc` in scope everywhere.
    let needs_alloc =
        modules.contains("extern crate alloc;") && !main.contains("extern crate alloc;");
    let alloc = if needs_alloc { "extern crate alloc;\n" } else { "" };
    let render_bundle = |modules: &[u8]| {
        [
            format!("{}\n\n{alloc}#[allow(warnings)]\nmod {BUNDLE_MODULE} {{\n", main.trim_end())
                .as_bytes(),
            modules,
            b"}\n",
        ]
        .concat()
    };
    let largest_library = libraries
        .values()
        .max_by_key(|library| library.text.len())
        .map(|library| library.module.clone());
    let variants = [prune_unused_items(&modules, &main)?, modules.into_bytes()];
    let texts = variants.iter().flat_map(|modules| {
        [render_bundle(modules), render_bundle(&minify_source(modules, Dialect::Rust))]
    });
    Ok(Bundle {
        candidates: texts.collect(),
        provided_libraries: Vec::new(),
        unsupported_reason,
        largest_library,
    })
}

impl Library {
    fn read(node: &Crate, module: String, files: &mut SourceFiles) -> Result<Self> {
        let root = files.read(&node.root_file, 0)?;
        let text = modules::inline_crate(&node.root_file, &root, files)?;
        let text = strip_crate(
            &String::from_utf8_lossy(strip_bom(&text)).replace("\r\n", "\n"),
            &node.features,
        )?;
        Ok(Self { module, macros: find_exported_macros(&text)?, text })
    }

    fn as_dependency(&self) -> Dependency {
        Dependency {
            module: self.module.clone(),
            macros: self.macros.iter().map(|exported| exported.name.clone()).collect(),
        }
    }
}

/// The crate's licence, as comments.
fn format_licence(node: &Crate) -> String {
    let summary = node
        .licence
        .iter()
        .map(|name| format!("{} {}, licence: {name}", node.package, node.version));
    let files = ["LICENSE-MIT", "LICENSE", "LICENSE.md", "LICENSE.txt"]
        .map(|name| node.directory.join(name));
    let licence_text = files
        .iter()
        .flat_map(fs::read_to_string)
        .find(|text| text.len() <= MAX_QUOTED_LICENCE_LENGTH);
    let licence_comment = summary.chain(licence_text).collect::<Vec<_>>().join("\n");
    licence_comment.lines().map(|line| format!("// {line}").trim_end().to_owned() + "\n").collect()
}
