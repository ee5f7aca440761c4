//! TOML parsing with errors that cite the file and the line.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use anyhow::{Error, Result, anyhow};
use serde::de::DeserializeOwned;

use crate::util::text::{clean, format_path, format_suggestion, truncate};

pub struct TomlFile {
    name: String,
    text: String,
}

impl TomlFile {
    /// Returns `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        Ok(clean::read_config_text(path)?.map(|text| Self { name: format_path(path), text }))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            self.create_error(error.span().unwrap_or(0..0), rewrite_error_message(error.message()))
        })
    }

    pub fn create_error(&self, span: Range<usize>, message: impl Display) -> Error {
        let prefix = &self.text.as_bytes()[..span.start.min(self.text.len())];
        let line_index = memchr::memchr_iter(b'\n', prefix).count();
        let line = truncate(self.text.lines().nth(line_index).unwrap_or_default().trim(), 100);
        anyhow!("{}:{}: {message}\n  | {line}", self.name, line_index + 1)
    }
}

/// Rewrites a serde error. Its list of all valid names is replaced with the closest match.
fn rewrite_error_message(message: &str) -> String {
    let noun = match message.split('`').next() {
        Some("unknown field ") => "key",
        Some("unknown variant ") => "value",
        _ if message == "invalid type: map, expected a sequence" => {
            return "write this heading in double brackets".to_owned();
        }
        _ => return message.replace("expected f64", "expected a number"),
    };
    let mut names = message.split('`').skip(1).step_by(2);
    let unknown_name = names.next().unwrap_or_default();
    // A top-level key that is appended to the file is parsed as part of the last table.
    let is_in_group_table = message.contains("`points`")
        && !format_suggestion(unknown_name, names.clone()).contains("mean");
    let hint = if is_in_group_table { ", or move it above the first [[group]]" } else { "" };
    format!("unknown {noun} `{unknown_name}`{}{hint}", format_suggestion(unknown_name, names))
}
