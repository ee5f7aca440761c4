//! The crates that a source requires, and the manifest of a package that depends on only those.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml::{Table, Value, toml};

use super::cargo_package::{Package, collect_path_roots, filter_referenced_dependencies};
use crate::config::Language;
use crate::lang::SourceFiles;

pub struct CrateRequirements {
    /// The source's package, which also decides its edition.
    pub package: Option<Package>,
    /// Whether any required crate comes from `package` instead of the site.
    pub uses_package: bool,
    dependencies: Table,
    /// The name and the root file of the package's own library, if the source names that.
    pub library: Option<(String, PathBuf)>,
}

impl CrateRequirements {
    pub fn from_source(source: &Path, language: &Language, may_use_package: bool) -> Result<Self> {
        let package = if may_use_package { Package::find_enclosing(source)? } else { None };
        let mut requirements =
            Self { package, uses_package: false, dependencies: Table::new(), library: None };
        if requirements.package.is_none() && language.crates.is_empty() {
            return Ok(requirements);
        }
        let mut names = collect_path_roots(source, &mut SourceFiles::default());
        if let Some(package) = &requirements.package {
            requirements.library = package.library.clone().filter(|(name, _)| names.contains(name));
            if let Some((_, root)) = &requirements.library {
                names.extend(collect_path_roots(root, &mut SourceFiles::default()));
            }
            requirements.dependencies =
                filter_referenced_dependencies(&package.dependencies, &names);
            requirements.uses_package = !requirements.is_empty();
        }
        for (name, entry) in
            filter_referenced_dependencies(&Self::parse_site_crates(language)?, &names)
        {
            requirements.dependencies.entry(name).or_insert(entry);
        }
        Ok(requirements)
    }

    /// Parses the crates that the site provides for `language`.
    pub fn parse_site_crates(language: &Language) -> Result<Table> {
        language
            .crates
            .parse()
            .context("`crates` must contain entries in the format of `[dependencies]`")
    }

    pub fn is_empty(&self) -> bool {
        self.dependencies.is_empty() && self.library.is_none()
    }

    pub fn list_names(&self) -> impl Iterator<Item = &str> {
        self.dependencies
            .keys()
            .chain(self.library.iter().map(|(name, _)| name))
            .map(String::as_str)
    }

    /// Returns the directories of the path dependencies, whose contents may change.
    pub fn list_local_directories(&self) -> impl Iterator<Item = &Path> {
        self.dependencies.values().filter_map(|entry| entry.get("path")?.as_str()).map(Path::new)
    }

    /// Whether all of the code comes from the registry, so that its builds can be shared.
    pub fn is_published(&self) -> bool {
        let is_published =
            |entry: &Value| entry.get("path").is_none() && entry.get("git").is_none();
        let is_patched =
            self.uses_package && self.package.iter().any(|package| !package.patches.is_empty());
        self.library.is_none() && !is_patched && self.dependencies.values().all(is_published)
    }

    pub fn generate_manifest(&self, is_debug: bool) -> String {
        let (name, path) = match &self.library {
            Some((name, root)) => (name.clone(), root.to_string_lossy().into_owned()),
            None => ("wanted_crates".to_owned(), "empty.rs".to_owned()),
        };
        let package = self.package.as_ref().filter(|_| self.uses_package);
        let edition = package.map_or("2021", |package| &package.edition);
        let (dependencies, patches) = (
            self.dependencies.clone(),
            package.map(|package| package.patches.clone()).unwrap_or_default(),
        );
        let manifest = toml! {
            dependencies = dependencies
            patch.crates-io = patches
            [package]
            name = "wanted-crates"
            version = "0.0.0"
            edition = edition
            resolver = "2"
            [lib]
            name = name
            path = path
            [workspace]
            [profile.release]
            debug = is_debug
            debug-assertions = is_debug
            overflow-checks = is_debug
        };
        manifest.to_string()
    }
}
