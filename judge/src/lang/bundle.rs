//! The input and output types of the per-language bundlers.

use std::path::{Path, PathBuf};

use crate::config::Language;

pub struct Solution<'a> {
    pub path: &'a Path,
    pub text: &'a [u8],
    /// The language with the site's overrides applied.
    pub language: &'a Language,
    pub site: Option<&'a str>,
}

#[derive(Default)]
pub struct Bundle {
    /// The texts that could be submitted, in the order in which they are to be tried.
    pub candidates: Vec<Vec<u8>>,
    /// The local copies of libraries that the site provides.
    pub provided_libraries: Vec<PathBuf>,
    /// The known reason, if any, why a name in `candidates` may be unresolved.
    pub unsupported_reason: Option<String>,
    /// The name of the largest inlined library.
    pub largest_library: Option<String>,
}

impl Bundle {
    pub fn from_text(text: impl Into<Vec<u8>>) -> Self {
        Self { candidates: vec![text.into()], ..Self::default() }
    }
}
