//! The configuration files: `config.toml` for languages and sites, and each `problem.toml`.

mod language;
mod merged;
pub mod problem_file;
mod site;
mod toml_file;

pub use language::{Language, Syntax};
pub use merged::Config;
pub use site::{ComparisonName, Site};
pub use toml_file::TomlFile;
