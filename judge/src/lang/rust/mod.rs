//! Rust sources and Cargo packages.

pub mod bundle;
pub mod cargo_package;
pub mod crate_graph;
pub mod crate_requirements;
mod modules;
