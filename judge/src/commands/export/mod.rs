//! `judge export`: bundles a solution and its libraries into a single file for submission.
//!
//! Unused library code is detected by name only, which can be wrong. So a bundler returns several
//! candidates, from the most pruned to the complete one, and the first that compiles is used.

mod command;
mod destination;
mod isolation;
mod rust_version;
mod submission;

pub use command::{Arguments, run};
