//! Programs that are a directory with its own `build` or `run` script.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;

use super::builder::{Builder, ToolCall};
use super::plan::list_program_files;
use super::program::{BuildFailure, BuildResult, Program};
use super::request::BuildRequest;
use super::stored_build::StoredBuild;
use super::toolchain::{BUILD_ENV_VARS, VERSION_MANAGER_ENV_VARS};
use crate::cache::{CacheKey, Dependencies};
use crate::model::FailureReason;
use crate::util::paths::list_directory;
use crate::util::platform;

#[derive(Serialize)]
struct ScriptedBuildKey<'a> {
    files: Vec<&'a OsStr>,
}

impl CacheKey for ScriptedBuildKey<'_> {
    const KIND: &'static str = "scripted build";
}

pub fn has_scripts(directory: &Path) -> bool {
    ["build", "run"].iter().any(|script| directory.join(script).is_file())
}

pub fn build(builder: &Builder, request: &BuildRequest) -> BuildResult {
    let files = list_program_files(&request.source.path)?;
    let key = ScriptedBuildKey { files: files.iter().map(|file| file.as_os_str()).collect() };
    let build = match StoredBuild::find(builder.cache, &key, &request.read_policy) {
        Some(build) => build,
        None => {
            let start_time = SystemTime::now();
            let staging_directory = builder.cache.create_staging_directory()?;
            let dependencies =
                run_build_script(builder, request, &files, staging_directory.path())?;
            StoredBuild::store(builder.cache, &key, staging_directory, dependencies, start_time)?
        }
    };
    let mut program = Program::new(request, vec![build.entry.path.join("run").into()]);
    program.runtime_files = list_directory(&build.entry.path);
    program.dependencies = build.dependencies;
    program.add_cache_entry(build.entry);
    Ok(program)
}

/// Copies `files` into `staging_directory`, and runs the `build` script there if it exists.
fn run_build_script(
    builder: &Builder,
    request: &BuildRequest,
    files: &[PathBuf],
    staging_directory: &Path,
) -> Result<Dependencies, BuildFailure> {
    let mut dependencies = Dependencies::default();
    for file in files {
        dependencies.add_file(file);
        let copy = staging_directory.join(file.strip_prefix(&request.source.path)?);
        fs::create_dir_all(copy.with_file_name(""))?;
        fs::copy(file, &copy)?;
        // Archives often lose the scripts' execute bits.
        fs::set_permissions(copy, platform::create_permissions(0o755))?;
    }
    if staging_directory.join("build").exists() {
        let args = ["/bin/sh", "-c", "./build && test -x run"].map(OsString::from).to_vec();
        let call = ToolCall::new(args, &request.read_policy, vec![staging_directory]);
        let output = builder.run_tool(ToolCall { traces_accesses: true, ..call })?;
        if !output.succeeded {
            return Err(BuildFailure(FailureReason::CompilerLog(output.log)));
        }
        dependencies.merge(&output.dependencies);
        for name in VERSION_MANAGER_ENV_VARS.into_iter().chain(BUILD_ENV_VARS) {
            dependencies.add_env_var(name);
        }
    }
    Ok(dependencies)
}
