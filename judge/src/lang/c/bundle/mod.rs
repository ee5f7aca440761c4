//! Inlines the headers of a C or C++ solution that the site does not provide.

mod directives;
mod inline;
mod search;

pub use inline::bundle_solution;
