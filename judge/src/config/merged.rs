//! The built-in languages and sites, merged with the user's `config.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use serde::Deserialize;
use toml::{Table, Value};

use super::{Language, Site, Syntax, TomlFile};
use crate::util::text::{format_path, format_suggestion};

pub struct Config {
    pub languages: BTreeMap<String, Language>,
    pub sites: BTreeMap<String, Site>,
    /// The preferred languages for extensions that several languages share.
    pub prefer: Vec<String>,
    pub default_language: String,
    pub cache_limit_mib: u64,
    /// `--no-optimizations` clears this.
    pub uses_optimizations: bool,
    pub cache_directory: PathBuf,
    /// The directory that contains `config.toml` and the templates.
    pub directory: PathBuf,
    /// The untyped table, retained so that a site's keys can override a language's.
    merged_table: Table,
    built_in_languages: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    #[serde(rename = "language")]
    language: BTreeMap<String, Language>,
    #[serde(rename = "site")]
    site: BTreeMap<String, Site>,
    #[serde(rename = "prefer")]
    prefer: Vec<String>,
    #[serde(rename = "default_language")]
    default_language: String,
    #[serde(rename = "cache_limit")]
    cache_limit: u64,
}

impl Config {
    pub fn load() -> Result<Self> {
        let base = etcetera::choose_base_strategy().context("cannot find your home directory")?;
        Self::read(base.config_dir().join("judge"), base.cache_dir().join("judge"))
    }

    pub fn read(directory: PathBuf, cache_directory: PathBuf) -> Result<Self> {
        let mut merged: Table =
            concat!(include_str!("languages.toml"), include_str!("sites.toml")).parse()?;
        let built_in = merged["language"].as_table().into_iter().flat_map(Table::keys);
        let built_in_languages = built_in.cloned().collect();
        let path = directory.join("config.toml");
        if let Some(file) = TomlFile::read(&path)? {
            // Validate the file before merging, because merging discards line numbers.
            file.parse::<ConfigFile>()?;
            let mut user_table = file.parse()?;
            migrate_table(&mut user_table);
            merge_tables(&mut merged, &user_table);
        }
        let config_file: ConfigFile = merged.clone().try_into()?;
        let mut config = Self {
            languages: BTreeMap::new(),
            sites: config_file.site,
            prefer: config_file.prefer,
            default_language: config_file.default_language,
            cache_limit_mib: config_file.cache_limit,
            uses_optimizations: true,
            cache_directory,
            directory,
            merged_table: merged,
            built_in_languages,
        };
        config.resolve_languages(config_file.language).with_context(|| format_path(&path))?;
        Ok(config)
    }

    fn resolve_languages(&mut self, languages: BTreeMap<String, Language>) -> Result<()> {
        self.languages = languages.clone();
        for (name, mut language) in languages {
            language.syntax = Syntax::from_language(&name);
            if language.like.is_some() {
                language = self.resolve_language(&name, None)?;
            }
            ensure!(
                !language.extensions.is_empty()
                    && !language.tool.is_empty()
                    && !language.run.is_empty(),
                "the language `{name}` needs `extensions`, `tool` and `run`"
            );
            self.languages.insert(name, language);
        }
        let site_references =
            self.sites.values().flat_map(|site| site.language.keys().chain(&site.prefer));
        for name in self.prefer.iter().chain([&self.default_language]).chain(site_references) {
            self.get_language(name)?;
        }
        Ok(())
    }

    pub fn get_language(&self, name: &str) -> Result<&Language> {
        let format_error = || {
            format!("unknown language `{name}`{}", format_suggestion(name, self.languages.keys()))
        };
        self.languages.get(name).with_context(format_error)
    }

    /// Whether the language `name` is in `allowed`, or is a user's variant of one that is.
    pub fn is_language_allowed(&self, name: &str, allowed: &[String]) -> bool {
        let is_built_in = self.built_in_languages.iter().any(|built_in| built_in == name);
        let base = self.languages[name].like.as_deref().filter(|_| !is_built_in);
        allowed.iter().any(|allowed| allowed == name || Some(allowed.as_str()) == base)
    }

    /// The language whose name or extension is `requested`, or the default language for `None`.
    pub fn get_template_language(&self, requested: Option<&str>) -> Result<&Language> {
        let name = requested.unwrap_or(&self.default_language);
        let by_extension = self.languages.values().find(|language| {
            language.like.is_none() && language.extensions.iter().any(|candidate| candidate == name)
        });
        self.get_language(name).or_else(|error| by_extension.ok_or(error))
    }

    /// Looks up `name` case-insensitively, and returns the canonical name with the site.
    pub fn get_site(&self, name: &str) -> Result<(&String, &Site)> {
        let format_error =
            || format!("unknown site `{name}`{}", format_suggestion(name, self.sites.keys()));
        self.sites
            .iter()
            .find(|(site_name, _)| site_name.eq_ignore_ascii_case(name))
            .with_context(format_error)
    }

    /// The language `name`, with its `like` chain and the overrides of `site` applied.
    pub fn resolve_language(&self, name: &str, site: Option<&str>) -> Result<Language> {
        let mut names = vec![name];
        while let Some(like) = &self.get_language(names[0])?.like {
            ensure!(!names.contains(&like.as_str()), "the language `{name}` is `like` itself");
            names.insert(0, like);
        }
        let site_languages =
            site.and_then(|site| self.merged_table["site"].get(site)?.get("language"));
        let mut table = Table::new();
        for languages in self.merged_table.get("language").into_iter().chain(site_languages) {
            let layers = names.iter().filter_map(|name| languages.get(name)?.as_table());
            for layer in layers {
                merge_tables(&mut table, layer);
            }
        }
        Ok(Language { syntax: Syntax::from_language(names[0]), ..table.try_into()? })
    }

    /// The name of the site whose `hosts` match `url`.
    pub fn find_site_by_url(&self, url: &str) -> Option<&String> {
        let host = url.split_once("://")?.1.split(['/', ':', '?', '#']).next()?;
        let host = format!(".{}", host.to_ascii_lowercase());
        let matches_host =
            |site: &Site| site.hosts.iter().any(|domain| host.ends_with(&format!(".{domain}")));
        self.sites.iter().find(|(_, site)| matches_host(site)).map(|(name, _)| name)
    }

    /// The syntax of the default language for the extension of `file`.
    pub fn detect_syntax(&self, file: &Path) -> Syntax {
        self.detect_languages(file)
            .first()
            .map_or(Syntax::Other, |name| self.languages[*name].syntax)
    }

    pub fn is_source(&self, file: &Path) -> bool {
        !self.detect_languages(file).is_empty()
    }

    /// The names of the languages registered for the extension of `file`. Built-in base languages
    /// sort first, so a user-defined variant is used only on request.
    pub fn detect_languages(&self, file: &Path) -> Vec<&str> {
        let extension = file.extension().unwrap_or_default().to_string_lossy();
        let find_by_extension = |extension: &str| -> Vec<&str> {
            let languages = self.languages.iter();
            let matches = languages.filter(|(_, language)| {
                language.extensions.iter().any(|candidate| candidate == extension)
            });
            matches.map(|(name, _)| name.as_str()).collect()
        };
        // Try the exact case first: `.C` is C++, whereas `.CPP` is equivalent to `.cpp`.
        let exact_matches = find_by_extension(&extension);
        let mut names = if exact_matches.is_empty() {
            find_by_extension(&extension.to_lowercase())
        } else {
            exact_matches
        };
        names.sort_by_key(|name| {
            let is_built_in = self.built_in_languages.iter().any(|built_in| built_in == name);
            (self.languages[*name].like.is_some(), !is_built_in)
        });
        names
    }
}

/// Format 2 ran a Python script as `{python_starter} {copy} {source}`, which is now `{source}`.
fn migrate_table(table: &mut Table) {
    for (_, value) in table.iter_mut() {
        match value {
            Value::Table(table) => migrate_table(table),
            Value::Array(args) if args.contains(&"{python_starter}".into()) => {
                args.retain(|arg| !matches!(arg.as_str(), Some("{python_starter}" | "{copy}")));
            }
            _ => {}
        }
    }
}

fn merge_tables(base: &mut Table, overrides: &Table) {
    for (key, value) in overrides {
        match (base.get_mut(key), value) {
            (Some(Value::Table(base)), Value::Table(overrides)) => merge_tables(base, overrides),
            _ => drop(base.insert(key.clone(), value.clone())),
        }
    }
}
