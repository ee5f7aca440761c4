//! `judge stress`: finds a small input on which a solution fails.

mod brute_check;
mod command;
mod edits;
mod generator;
mod input_judge;
mod multi_case;
mod parallel_search;
mod search;
mod shrink;

pub use command::{Arguments, run};
