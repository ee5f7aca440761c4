//! The native format: workspaces, `problem.toml`, and a directory of tests per group.

mod jury_programs;
pub mod manifest;
mod plan;
pub mod reader;
pub mod scaffold;
pub mod settings;
pub mod single_directory;
pub mod unread_files;
pub mod workspace;
pub mod workspace_problem;
mod wrong_solutions;
