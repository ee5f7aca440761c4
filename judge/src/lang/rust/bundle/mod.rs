//! Inlines a Rust solution's modules, and the crates that the site does not provide.

mod crates;
mod paths;
mod prune;
mod strip;

pub use crates::bundle_solution;
