//! CompetiTest's `.competitest.lua`. The file is never executed, so only literal values are read.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex_lite::{Captures, Regex};

use crate::util::text::{clean, format_path};

pub const FILE_NAME: &str = ".competitest.lua";

/// Strings are matched too, as `--` inside one starts no comment.
static STRING_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|--\[=*\[(?s:.*?)\]=*\]|--.*"#)
        .expect("the pattern is a constant")
});
/// Captures the key, and the value if it is a single literal.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let key = r#"\b(testcases_\w+|output_compare_method)(?:["']\])?\s*=\s*"#;
    let literal = r#"(?:"([^"\\]*)"|'([^'\\]*)'|\[\[(.*?)\]\]|(true|false))"#;
    let terminator = r"\s*(?:[,;}]|$)|";
    Regex::new(&format!("{key}(?:{literal}{terminator})")).expect("the pattern is a constant")
});

#[derive(Default)]
pub struct Settings {
    pub file: String,
    /// In file order. `None` is a value that only Lua could compute.
    assignments: Vec<(String, Option<String>)>,
}

impl Settings {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::parse(format_path(path), &clean::read_config_text(path)?.unwrap_or_default()))
    }

    fn parse(file: String, text: &str) -> Self {
        let code = STRING_OR_COMMENT.replace_all(text, "$1");
        let parse_assignment = |captures: Captures| {
            let value = captures.iter().skip(2).flatten().next();
            (captures[1].to_owned(), value.map(|value| value.as_str().to_owned()))
        };
        Self { file, assignments: ASSIGNMENT.captures_iter(&code).map(parse_assignment).collect() }
    }

    pub fn get_value<'a>(&'a self, key: &str, default: &'a str) -> Result<&'a str> {
        match self.assignments.iter().rfind(|(name, _)| name == key) {
            None => Ok(default),
            Some((_, value)) => value.as_deref().with_context(|| {
                format!("{}: `{key}` is computed in Lua; only a literal is supported", self.file)
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_directory(text: &str) -> Option<String> {
        let settings = Settings::parse(String::new(), text);
        settings.get_value("testcases_directory", ".").ok().map(str::to_owned)
    }

    #[test]
    fn only_literals_outside_comments_are_read() {
        for (text, expected) in [
            ("return { testcases_directory = 'a--b' } -- note", Some("a--b")),
            ("return { [\"testcases_directory\"] = [[a]]; }", Some("a")),
            ("return {\n-- testcases_directory = 'a',\n}", Some(".")),
            ("--[[\ntestcases_directory = 'a',\n]] return {}", Some(".")),
            ("return { testcases_directory = 'a'\n .. suffix }", None),
            ("return { testcases_directory = vim.fn.getcwd() }", None),
        ] {
            assert_eq!(parse_directory(text).as_deref(), expected, "{text}");
        }
    }
}
