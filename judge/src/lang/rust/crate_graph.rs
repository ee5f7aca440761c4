//! The dependency graph of a build's crates, which `export` uses to inline them.

use std::path::PathBuf;

use anyhow::{Context, Result};
use cargo_metadata::{DependencyKind, Metadata, TargetKind};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct CrateGraph {
    pub crates: Vec<Crate>,
    /// The source's direct dependencies, as extern name and index in `crates`.
    pub direct_dependencies: Vec<(String, usize)>,
}

#[derive(Serialize, Deserialize)]
pub struct Crate {
    pub id: String,
    /// The name under which the crate is published.
    pub package: String,
    pub version: String,
    pub directory: PathBuf,
    pub root_file: PathBuf,
    /// Whether the crate is a path dependency.
    pub is_local: bool,
    /// Whether the crate comes from a registry.
    pub is_published: bool,
    pub licence: Option<String>,
    pub is_procedural_macro: bool,
    pub features: Vec<String>,
    /// The crate's dependencies, as extern name and index in `CrateGraph::crates`.
    pub dependencies: Vec<(String, usize)>,
    /// The file name of the compiled library.
    pub artifact: String,
}

impl CrateGraph {
    /// `library` is the name of the root package's library, if the source uses that.
    pub fn from_metadata(metadata: &Metadata, library: Option<&str>) -> Result<Self> {
        let resolve = metadata.resolve.as_ref().context("Cargo resolved no dependencies")?;
        let find_index =
            |id: &cargo_metadata::PackageId| resolve.nodes.iter().position(|node| node.id == *id);
        let create_crate = |node: &'_ cargo_metadata::Node| {
            let package = &metadata[&node.id];
            let is_library = |kind: &TargetKind| {
                matches!(kind, TargetKind::Lib | TargetKind::RLib | TargetKind::ProcMacro)
            };
            let target = package.targets.iter().find(|target| target.kind.iter().any(is_library));
            let dependencies = node.deps.iter().filter(|dependency| {
                dependency.dep_kinds.iter().any(|info| info.kind == DependencyKind::Normal)
            });
            Crate {
                id: node.id.repr.clone(),
                package: package.name.to_string(),
                version: package.version.to_string(),
                directory: package.manifest_path.with_file_name("").into(),
                root_file: target.map(|target| target.src_path.clone().into()).unwrap_or_default(),
                is_local: package.source.is_none(),
                is_published: package
                    .source
                    .as_ref()
                    .is_some_and(|source| !source.repr.starts_with("git+")),
                licence: package.license.clone(),
                is_procedural_macro: target.is_some_and(|target| target.is_proc_macro()),
                features: node.features.iter().map(ToString::to_string).collect(),
                dependencies: dependencies
                    .filter_map(|dependency| {
                        Some((dependency.name.clone(), find_index(&dependency.pkg)?))
                    })
                    .collect(),
                artifact: String::new(),
            }
        };
        let mut crates: Vec<_> = resolve.nodes.iter().map(create_crate).collect();
        let root =
            resolve.root.as_ref().and_then(find_index).context("Cargo named no root package")?;
        let mut direct_dependencies = crates[root].dependencies.clone();
        if let Some(name) = library {
            name.clone_into(&mut crates[root].package);
            direct_dependencies.push((name.to_owned(), root));
        }
        Ok(Self { crates, direct_dependencies })
    }
}
