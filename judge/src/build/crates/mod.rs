//! Builds the crates that a Rust source uses, from its Cargo package or its site's list.
//!
//! Only the crates that the source names are fetched and built, by Cargo and once. The source itself
//! is then compiled by `rustc` directly, like any other.

mod cargo;

pub use cargo::{BuiltCrates, build};
