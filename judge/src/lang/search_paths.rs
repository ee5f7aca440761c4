//! The header and library search paths that compiler flags and environment variables specify.

use std::path::{Path, PathBuf};

const INCLUDE_FLAGS: [&str; 4] = ["-iquote", "-I", "-isystem", "-idirafter"];
const INCLUDE_ENV_VARS: [&str; 3] = ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"];

/// Common locations of the AtCoder Library, relative to an ancestor of the source.
const ATCODER_LIBRARY_DIRECTORIES: [&str; 11] = [
    "",
    "ac-library",
    "ac-library-master",
    "acl",
    "ACL",
    "include",
    "lib",
    "lib/ac-library",
    "library",
    "library/ac-library",
    ".local/include",
];

/// Returns the directory that contains `atcoder/all`. Searches the ancestors of `source`, the home
/// directory and `config_directory`.
pub fn find_atcoder_library(source: &Path, config_directory: &Path) -> Option<PathBuf> {
    let home_directory = std::env::home_dir();
    let base_directories =
        source.ancestors().skip(1).chain(home_directory.as_deref()).chain([config_directory]);
    let mut directories = base_directories.flat_map(|base_directory| {
        ATCODER_LIBRARY_DIRECTORIES.map(|name| base_directory.join(name))
    });
    directories.find(|directory| {
        ["all", "internal_math.hpp"]
            .iter()
            .any(|name| directory.join("atcoder").join(name).is_file())
    })
}

/// Returns the user's include directories in search order.
pub fn list_include_directories(flags: &[String]) -> Vec<PathBuf> {
    let list_flag_values = |flag: &'static str| {
        flags.iter().enumerate().filter_map(move |(index, arg)| match arg.strip_prefix(flag)? {
            "" => flags.get(index + 1).map(PathBuf::from),
            attached => Some(PathBuf::from(attached)),
        })
    };
    let flag_directories = INCLUDE_FLAGS.into_iter().flat_map(list_flag_values);
    let env_directories = INCLUDE_ENV_VARS.into_iter().flat_map(split_env_paths);
    // A relative path would resolve against the compiler's empty working directory.
    flag_directories.chain(env_directories).filter(|directory| directory.is_absolute()).collect()
}

/// Returns the absolute paths in `flags` and `LIBRARY_PATH` that are not include directories.
pub fn list_library_paths(flags: &[String]) -> Vec<PathBuf> {
    let fragments = flags.iter().flat_map(|arg| arg.split([',', '=', ':']).chain([arg.as_str()]));
    let flag_paths = fragments.filter_map(|fragment| {
        let path = fragment.trim_start_matches('@');
        let path = ["-L", "-B", "-include"]
            .iter()
            .find_map(|flag| path.strip_prefix(flag))
            .unwrap_or(path);
        Path::new(path).is_absolute().then(|| PathBuf::from(path))
    });
    let include_directories = list_include_directories(flags);
    flag_paths
        .chain(split_env_paths("LIBRARY_PATH"))
        .filter(|path| !include_directories.contains(path))
        .collect()
}

pub fn split_env_paths(variable: &str) -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os(variable).unwrap_or_default()).collect()
}
