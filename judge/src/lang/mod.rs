//! Source text analysis: the modules, headers, crates and classes that a source refers to, for
//! building, watching and exporting. Nothing here starts a process.

pub mod bundle;
pub mod c;
pub mod java;
pub mod lexer;
mod minify;
pub mod python;
mod runtime_files;
pub mod rust;
pub mod search_paths;
mod source_files;
mod text_edits;

pub use runtime_files::find_imported_files;
pub use source_files::{SourceFiles, decode_source, strip_bom};
pub use text_edits::{Edits, ensure_trailing_newline};
