//! Resolves the name in an `#include` to a file, and determines whether the site provides it.

use std::path::{Path, PathBuf};

use crate::lang::bundle::Solution;
use crate::lang::search_paths;

/// These ship with the site's compiler, so a user's local copy is never inlined.
const COMPILER_DIRECTORIES: [&str; 2] = ["bits", "ext"];
/// Libraries that may be installed in `/usr/include`, but that a site has only if its `provides`
/// lists them.
const PACKAGED_LIBRARIES: [&str; 6] = ["atcoder", "boost", "absl", "eigen3", "fmt", "range"];

pub enum Header {
    /// The site does not provide the header.
    Local(PathBuf),
    /// The site provides the header. The path is the local copy of its library, if any.
    Provided(Option<PathBuf>),
}

pub struct HeaderSearch<'a> {
    solution: &'a Solution<'a>,
    directories: Vec<PathBuf>,
}

impl<'a> HeaderSearch<'a> {
    pub fn new(solution: &'a Solution, config_directory: &Path) -> Self {
        let language = solution.language;
        let mut directories = search_paths::list_include_directories(
            &[&language.flags[..], &language.more_flags, &language.compile].concat(),
        );
        directories.push("/usr/local/include".into());
        directories.extend(search_paths::find_atcoder_library(solution.path, config_directory));
        Self { solution, directories }
    }

    pub fn find(&self, name: &str, is_quoted: bool, includer: &Path) -> Header {
        let library = name.split('/').next().unwrap_or(name);
        let package_directory = (self.solution.site.is_some()
            && PACKAGED_LIBRARIES.contains(&library))
        .then_some(Path::new("/usr/include"));
        let includer_directory = includer.parent().filter(|_| is_quoted);
        let mut directories = includer_directory
            .into_iter()
            .chain(self.directories.iter().map(PathBuf::as_path))
            .chain(package_directory);
        let directory = directories.find(|directory| directory.join(name).is_file());
        let is_provided = COMPILER_DIRECTORIES.contains(&library)
            || self.solution.language.provides.iter().any(|provided| provided == library);
        match directory.and_then(|directory| directory.join(name).canonicalize().ok()) {
            Some(file) if !is_provided => Header::Local(file),
            _ => Header::Provided(directory.map(|directory| directory.join(library))),
        }
    }
}
