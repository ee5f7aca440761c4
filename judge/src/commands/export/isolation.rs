//! The read policy for judging a submission: system directories and toolchains are allowed, as on
//! the site, and the user's files are denied. A remaining local dependency then causes a failure.

use std::path::{Path, PathBuf};

use crate::build::get_rustup_home;
use crate::lang::search_paths::split_env_paths;
use crate::process::ReadPolicy;

/// `source_files` are the files that the submission was bundled from, main source first.
/// `provided_libraries` are the local copies of the site's libraries.
pub fn create_isolated_policy(
    base_policy: &ReadPolicy,
    source_files: &[PathBuf],
    provided_libraries: &[PathBuf],
) -> ReadPolicy {
    let canonicalize = |path: &Path| path.canonicalize().ok();
    let source_files: Vec<_> = source_files.iter().filter_map(|file| canonicalize(file)).collect();
    let home_directory = std::env::home_dir().unwrap_or_default();
    // A tool in `DIRECTORY/bin`, or a shim in `DIRECTORY/shims`, has the rest of its files in `DIRECTORY`.
    let path_directories: Vec<_> =
        split_env_paths("PATH").iter().filter_map(|directory| canonicalize(directory)).collect();
    let installations = path_directories
        .iter()
        .filter(|directory| directory.ends_with("bin") || directory.ends_with("shims"))
        .filter_map(|directory| directory.parent());
    let tool_directories = path_directories.iter().map(PathBuf::as_path).chain(installations);
    let tool_directories = tool_directories
        .filter(|directory| {
            !home_directory.starts_with(directory)
                && !source_files
                    .first()
                    .is_some_and(|main_source| main_source.starts_with(directory))
        })
        .map(Path::to_owned);
    let allowed = ReadPolicy::SYSTEM_DIRECTORIES
        .into_iter()
        .chain(["/dev"])
        .map(PathBuf::from)
        .chain(tool_directories)
        .chain(get_rustup_home())
        .chain(provided_libraries.iter().cloned());
    let denied = source_files.iter().cloned().chain(["/usr/local/include".into()]);
    base_policy.restrict_paths(allowed.filter_map(|path| canonicalize(&path)), denied)
}
