//! The files that `generated.toml` lists for a generator: those of its dependencies that have the
//! same relative path on every machine.

use std::path::{Path, PathBuf};

use crate::build::{Program, get_installation};
use crate::formats::is_build_artifact;
use crate::process::ReadPolicy;
use crate::util::paths::get_file_name;

/// The number of levels from a problem's directory up to the workspace's root.
const MAX_PARENT_LEVELS: usize = 2;
const MACHINE_SPECIFIC_NAMES: [&str; 4] =
    ["site-packages", "node_modules", "__pycache__", "Cargo.toml"];

/// Returns paths relative to the parent directory of `source`, excluding `source` itself.
pub fn list_portable_files(source: &Path, program: &Program) -> Vec<PathBuf> {
    let directory = source.with_file_name("").canonicalize().unwrap_or_default();
    let interpreter = Path::new(&program.args[0]).canonicalize().unwrap_or_default();
    let installations = ReadPolicy::SYSTEM_DIRECTORIES
        .map(Path::new)
        .into_iter()
        .chain(get_installation(&interpreter));
    let installations: Vec<_> = installations.filter(|root| !directory.starts_with(root)).collect();
    let dependencies = program.get_dependencies();
    let mut files = Vec::new();
    for path in dependencies.iter_paths().flat_map(Path::canonicalize) {
        if !path.is_file()
            || is_build_artifact(&path)
            || installations.iter().any(|root| path.starts_with(root))
        {
            continue;
        }
        let mut ancestors = directory.ancestors().take(MAX_PARENT_LEVELS + 1).enumerate();
        let split = ancestors
            .find_map(|(levels, ancestor)| Some((levels, path.strip_prefix(ancestor).ok()?)));
        if let Some((levels, suffix)) = split
            && !suffix.iter().any(is_machine_specific)
        {
            files.push(Path::new(&"../".repeat(levels)).join(suffix));
        }
    }
    files.retain(|file| file.as_os_str() != get_file_name(source).as_str());
    files.sort();
    files.dedup();
    files
}

fn is_machine_specific(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
        || MACHINE_SPECIFIC_NAMES.iter().any(|excluded_name| name == *excluded_name)
}
