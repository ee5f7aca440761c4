//! Computes a verdict from a program's output and termination. This module spawns no processes.

mod compare;
mod cursor;
mod jutge;
mod mismatch;
mod numbers;
pub mod protocol;
mod termination;
mod whitespace;

pub use compare::{compare_output, compare_with_options};
pub(crate) use termination::{
    classify_termination, find_crash_location, find_missing_module, is_load_sensitive,
};
