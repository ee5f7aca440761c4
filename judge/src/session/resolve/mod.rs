//! Resolves command-line names to problems and solutions.

mod problems;
mod solutions;

pub use problems::{TargetResolver, find_workspace_or_default};
pub use solutions::{resolve_single_solution, resolve_solutions};
