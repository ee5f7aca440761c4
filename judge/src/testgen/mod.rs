//! Generates inputs and answers, into the cache (`cached`) or into the test directory (`stored`).

pub mod cached;
mod steps;
pub mod stored;
