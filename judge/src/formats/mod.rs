//! Loads a `Problem` from a directory in any supported format, or from a source with tester files.
//!
//! Loading only describes tests and programs. It never builds, runs or writes anything, and later
//! layers do not depend on a problem's format.

mod archive_naming;
pub mod builtin;
mod cms;
mod dispatch;
#[cfg(test)]
mod fixture;
mod icpc;
mod jutge;
pub mod native;
mod olympiad;
mod pairing;
mod polygon;
mod problem_builder;
mod select;
mod sources;

mod testers;
mod tps;
mod unsupported;
mod yaml;

pub use dispatch::{
    find_packages, from_directory, from_plain_directory, is_problem_directory, is_problem_package,
    load_enclosing_problem,
};
pub use native::settings::SAMPLE_GROUP;
pub use native::workspace::Workspace;
pub use pairing::NO_ANSWER_EXTENSION;
pub use select::{Filter, apply_filter, filter_tests};
pub use sources::{
    BRUTE_NAMES, GENERATOR_NAMES, find_sibling_program, find_solutions, find_sources_by_stem,
    has_source_extension, is_build_artifact, list_sources_recursively,
};
pub use testers::{ListingCache, find_sources_with_tests, has_stored_tests, load_source_problem};
pub use tps::load_with_printed_plan;
