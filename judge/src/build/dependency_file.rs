//! Parses the Makefile rule in which a compiler lists the files and environment variables it read.

use std::fs;
use std::path::Path;

use crate::cache::Dependencies;

/// Compile commands write the rule to a file of this name in their working directory.
pub const FILE_NAME: &str = "inputs.d";

/// Relative paths are resolved against `base_directory`. A missing file gives an incomplete list.
pub fn read(path: &Path, base_directory: &Path) -> Dependencies {
    let mut dependencies = Dependencies::default();
    let rule = String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).replace("\\\n", " ");
    for line in rule.lines() {
        if let Some(name) = line.strip_prefix("# env-dep:").and_then(|rest| rest.split('=').next())
        {
            dependencies.add_env_var(name);
        }
    }
    let Some((_, names)) = rule.lines().next().and_then(|line| line.split_once(": ")) else {
        dependencies.is_incomplete = true;
        return dependencies;
    };
    for name in names.replace("\\ ", "\0").split(' ').filter(|name| !name.is_empty()) {
        // rustc escapes only spaces, and GCC escapes `$` and `#` too.
        let rustc_name = name.replace('\0', " ");
        let gcc_name = rustc_name.replace("\\#", "#").replace("$$", "$");
        let mut paths = vec![base_directory.join(rustc_name), base_directory.join(gcc_name)];
        paths.retain(|path| path.exists());
        dependencies.is_incomplete |= paths.is_empty();
        for path in paths {
            dependencies.add_file(&path);
        }
    }
    dependencies
}
