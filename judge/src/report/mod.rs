//! Rendering of results as text, JSON, JUnit XML and HTML. Nothing here runs or judges a program.
//!
//! User-controlled text passes through `escape_control_chars`, so that it cannot inject terminal
//! escape sequences or invisible characters.

mod anchor;
mod diff;
pub mod events;
mod failure;
mod format;
pub mod html;
pub mod json;
pub mod judge_errors;
pub mod junit;
pub mod section;
pub mod solutions_table;
pub mod style;
pub mod table;
pub mod text;

pub use format::{Format, RunFormat};
pub use html::is_generated_page;
