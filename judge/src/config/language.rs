//! How one language is built and run. `docs/languages.md` explains each key.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    #[serde(rename = "like")]
    pub like: Option<String>,
    #[serde(rename = "extensions")]
    pub extensions: Vec<String>,
    #[serde(rename = "shebang")]
    pub shebang: Option<String>,
    #[serde(rename = "tool")]
    pub tool: String,
    #[serde(rename = "locate")]
    pub locate: Vec<String>,
    #[serde(rename = "version_files")]
    pub version_files: Vec<String>,
    #[serde(rename = "copy_as")]
    pub copy_as: Option<String>,
    #[serde(rename = "flags")]
    pub flags: Vec<String>,
    #[serde(rename = "more_flags")]
    pub more_flags: Vec<String>,
    #[serde(rename = "debug_flags")]
    pub debug_flags: Vec<String>,
    #[serde(rename = "local_flags")]
    pub local_flags: Vec<String>,
    #[serde(rename = "static_flags")]
    pub static_flags: Vec<String>,
    #[serde(rename = "incremental_flags")]
    pub incremental_flags: Vec<String>,
    #[serde(rename = "linkers")]
    pub linkers: Vec<String>,
    #[serde(rename = "precompiled_header")]
    pub precompiled_header: Option<String>,
    #[serde(rename = "compile")]
    pub compile: Vec<String>,
    #[serde(rename = "compile_variables")]
    pub compile_variables: BTreeMap<String, String>,
    #[serde(rename = "reads_only_sources")]
    pub reads_only_sources: bool,
    #[serde(rename = "startup_hook")]
    pub startup_hook: bool,
    #[serde(rename = "writable")]
    pub writable: Vec<String>,
    #[serde(rename = "run")]
    pub run: Vec<String>,
    #[serde(rename = "memory_allowance")]
    pub memory_allowance: u32,
    #[serde(rename = "out_of_memory")]
    pub out_of_memory: Option<String>,
    #[serde(rename = "template")]
    pub template: String,
    #[serde(rename = "interactor_template")]
    pub interactor_template: String,
    // The remaining keys are set by sites.
    #[serde(rename = "append")]
    pub append: String,
    #[serde(rename = "forbids")]
    pub forbids: Vec<String>,
    #[serde(rename = "provides")]
    pub provides: Vec<String>,
    #[serde(rename = "crates")]
    pub crates: String,
    #[serde(rename = "version")]
    pub version: Option<String>,
    #[serde(rename = "main_class")]
    pub main_class: Option<String>,
    #[serde(rename = "stack")]
    pub stack: Option<u32>,
    #[serde(rename = "time_factor")]
    pub time_factor: Option<u8>,
    /// Derived from the language's name, or from the name of its base language in `like`.
    #[serde(skip)]
    pub syntax: Syntax,
}

/// The languages whose imports the judge can parse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    /// C and C++.
    C,
    Rust,
    Python,
    Java,
    JavaScript,
    #[default]
    Other,
}

impl Syntax {
    pub(super) fn from_language(language: &str) -> Self {
        match language {
            "c" | "cpp" => Self::C,
            "rust" => Self::Rust,
            "python" => Self::Python,
            "java" => Self::Java,
            "javascript" => Self::JavaScript,
            _ => Self::Other,
        }
    }
}
