//! Loosely typed access to other tools' YAML and JSON files, in which numbers and strings are
//! interchangeable.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_saphyr::options::{DuplicateKeyPolicy, NonFiniteFloatPolicy};

use crate::util::text::{clean, format_path, format_suggestion};

/// Both limits apply after aliases are expanded.
const MAX_NODES: usize = 1_000_000;
const MAX_TEXT_SIZE: usize = 256 << 20;

/// Parses `text` compatibly with PyYAML, which most of these tools use. `007` stays a string.
pub fn parse_yaml<T: DeserializeOwned>(text: &str) -> Result<T> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        // BAPCtools allows `~` as a key.
        null_as_string: true,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        budget: serde_saphyr::budget! {
            enforce_alias_anchor_ratio: false,
            max_nodes: MAX_NODES,
            max_total_scalar_bytes: MAX_TEXT_SIZE,
        },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| anyhow!("{error}"))
}

#[derive(Clone, Default)]
pub struct Yaml {
    pub file: String,
    pub value: Value,
}

impl Yaml {
    /// A missing file is treated as empty.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_preprocessed(path, str::to_owned)
    }

    /// Applies `preprocess` to the file's text before parsing it.
    pub fn read_preprocessed(path: &Path, preprocess: impl Fn(&str) -> String) -> Result<Self> {
        let file = format_path(path);
        let text = preprocess(&clean::read_config_text(path)?.unwrap_or_default());
        let value = parse_yaml(&text).with_context(|| file.clone())?;
        Ok(Self { file, value })
    }

    /// Like `read`, but with a JSON parser, because JSON allows tabs where YAML does not.
    pub fn read_json(path: &Path) -> Result<Self> {
        let file = format_path(path);
        let value = clean::read_config_text(path)?
            .map(|text| serde_json::from_str(&text))
            .transpose()
            .context(file.clone())?;
        Ok(Self { file, value: value.unwrap_or_default() })
    }

    pub fn get(&self, key: &str) -> Self {
        self.with_value(&self.value[key])
    }

    pub fn with_value(&self, value: &Value) -> Self {
        Self { file: self.file.clone(), value: value.clone() }
    }

    pub fn has_key(&self, key: &str) -> bool {
        !self.value[key].is_null()
    }

    pub fn iter_entries(&self) -> impl Iterator<Item = (&String, Self)> {
        self.value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| (key, self.with_value(value)))
    }

    /// Fails on a key that is not in `allowed_keys`, because a misspelled key would silently change
    /// a score.
    pub fn reject_unknown_keys(&self, allowed_keys: &[&str]) -> Result<()> {
        if !self.value.is_null() && !self.value.is_object() {
            bail!("{}: expected lines of the form `key: value`", self.file);
        }
        match self.iter_entries().find(|(key, _)| !allowed_keys.contains(&key.as_str())) {
            Some((key, _)) => {
                bail!("{}: unknown key `{key}`{}", self.file, format_suggestion(key, allowed_keys))
            }
            None => Ok(()),
        }
    }

    /// Returns this mapping, plus the `inherited_keys` of `parent` that it does not set.
    pub fn inherit_keys(&self, parent: &Self, inherited_keys: &[&str]) -> Self {
        let inherited_entries =
            parent.iter_entries().filter(|(key, _)| inherited_keys.contains(&key.as_str()));
        let merged: Map<_, _> = inherited_entries
            .chain(self.iter_entries())
            .map(|(key, entry)| (key.clone(), entry.value))
            .collect();
        Self { file: self.file.clone(), value: merged.into() }
    }

    pub fn get_string(&self, key: &str) -> Option<String> {
        format_scalar(&self.value[key])
    }

    pub fn get_number(&self, key: &str) -> Result<Option<f64>> {
        let value = &self.value[key];
        if value.is_null() {
            return Ok(None);
        }
        let number = format_scalar(value)
            .and_then(|text| text.trim().parse::<f64>().ok())
            .filter(|number| number.is_finite())
            .with_context(|| format!("{}: `{key}` must be a number", self.file))?;
        Ok(Some(number))
    }

    /// The scalar items of a list, or the whitespace-separated tokens of a scalar.
    pub fn to_tokens(&self) -> Vec<String> {
        match &self.value {
            Value::Array(items) => items.iter().filter_map(format_scalar).collect(),
            other => format_scalar(other)
                .unwrap_or_default()
                .split_whitespace()
                .map(str::to_owned)
                .collect(),
        }
    }

    pub fn get_bool(&self, key: &str) -> Option<bool> {
        self.get_string(key)
            .map(|text| !["false", "no", "off", "0"].contains(&text.to_ascii_lowercase().as_str()))
    }
}

fn format_scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
