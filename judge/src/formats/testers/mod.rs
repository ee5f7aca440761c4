//! Read-only support for the tests that other testers store for a source file.
//!
//! Each tester has a module with a `read` function, and an entry in `source_problem::TESTERS`.

mod atcoder_cli;
mod atcoder_tools;
mod cargo_compete;
mod competitest;
mod competitest_settings;
mod cph;
mod cph_ng;
mod listings;
mod same_stem;
mod source_problem;
mod tester_data;

pub use listings::ListingCache;
pub use source_problem::{find_sources_with_tests, has_stored_tests, load_source_problem};
