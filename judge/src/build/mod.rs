//! From a `BuildRequest` to a `Program` that can be started.
//!
//! A build is reused only while all of its dependencies are unchanged. Compilers run in a sandbox,
//! under the read policy of the program that they build.

mod build_scripts;
mod builder;
mod compile;
mod compiler_log;
mod crates;
mod dependency_file;
mod generator;
mod optimizations;
mod placeholders;
mod plan;
mod prebuilt;
mod precompiled_header;
mod program;
mod python;
mod request;
mod shared_state;
mod source_copies;
mod staging;
mod stored_build;
mod toolchain;

use anyhow::{Context, anyhow};

pub use builder::Builder;
pub use plan::list_program_files;
pub use precompiled_header::precompile_header;
pub use program::{BuildFailure, BuildResult, Program};
pub use request::{BuildId, BuildRequest, ExtraSettings, Profile, Role};
pub use shared_state::SharedBuildState;
pub use toolchain::{allow_installation, get_installation, get_rustup_home};

use crate::cache::{Dependencies, FileFingerprint, Fingerprint, archive};
use crate::config::{Config, Language};
use crate::model::FailureReason;
use crate::util::text::{clean, format_path};
use plan::BuildPlan;

/// Returns the dependencies found by static scanning, which are also available if the build fails.
pub fn scan_dependencies(config: &Config, request: &BuildRequest) -> Dependencies {
    let mut dependencies = Dependencies::default();
    dependencies.add_file(&request.source.path);
    let grader_files = request.graders.iter().flat_map(|grader| &grader.files);
    for path in grader_files.chain([&request.source.path]) {
        for file in list_program_files(path).unwrap_or_default() {
            dependencies.add_file(&file);
        }
    }
    if let Ok(Some(plan)) = BuildPlan::new(config, request) {
        plan.scan_dependencies(&mut dependencies);
    }
    dependencies
}

/// Returns a hash that changes whenever a failed `request` might now build.
pub fn compute_request_fingerprint(config: &Config, request: &BuildRequest) -> Fingerprint {
    let language = resolve_language(config, request);
    let tool = language.as_ref().and_then(|language| which::which(&language.tool).ok());
    let dependencies = scan_dependencies(config, request).compute_fingerprint();
    Fingerprint::from_value(&(
        language,
        tool.and_then(|tool| FileFingerprint::read(&tool)),
        dependencies,
    ))
}

/// Returns the language of `request`, with the site's overrides applied.
pub fn resolve_language(config: &Config, request: &BuildRequest) -> Option<Language> {
    BuildPlan::new(config, request).ok()?.map(|plan| plan.language)
}

/// Builds a source in a known language, a directory with its own scripts, or an executable.
pub fn build(
    builder: &Builder,
    request: &BuildRequest,
    shared_state: &SharedBuildState,
) -> BuildResult {
    let path = &request.source.path;
    let error_description = if path.is_symlink() { "is a broken link" } else { "cannot be read" };
    let metadata =
        path.metadata().with_context(|| format!("{} {error_description}", format_path(path)))?;
    if !metadata.is_file() && !metadata.is_dir() {
        return Err(anyhow!("{} is not a regular file", format_path(path)).into());
    }
    if request.may_be_outputs && (metadata.is_dir() || archive::is_zip(path)) {
        let unpacked = metadata
            .is_file()
            .then(|| archive::unpack(path, builder.cache, archive::PACKAGE_LIMITS))
            .transpose()?;
        let outputs = unpacked
            .as_ref()
            .map_or(vec![path.clone()], |unpacked| unpacked.list_roots().map(Into::into).collect());
        let mut program = Program::new(request, Vec::new());
        program.cache_entries.extend(unpacked.map(|unpacked| unpacked.entry));
        program.dependencies.add_file(path);
        for file in outputs.iter().flat_map(walkdir::WalkDir::new).flatten() {
            program.dependencies.add_access(file.path(), crate::cache::AccessKind::Open);
        }
        program.output_directories = outputs;
        return Ok(program);
    }
    check_source_size(request)?;
    if !request.graders.is_empty() || !request.source.substitutions.0.is_empty() {
        return staging::build(builder, request, |staged_request| {
            build(builder, staged_request, shared_state)
        });
    }
    if build_scripts::has_scripts(path) {
        return build_scripts::build(builder, request);
    }
    match BuildPlan::new(builder.config, request)? {
        Some(plan) => compile::build(builder, &plan, shared_state),
        None => prebuilt::load_program(builder, request),
    }
}

/// Returns CE if the source files exceed the problem's `source_limit`.
fn check_source_size(request: &BuildRequest) -> Result<(), BuildFailure> {
    let Some(limit) = request.rules.source_limit else { return Ok(()) };
    let path = &request.source.path;
    // The limit does not apply to a prebuilt binary, whose source size is unknown.
    if path.is_file() && clean::is_binary(&clean::read_prefix(path, 256)?) {
        return Ok(());
    }
    let mut size = 0;
    for file in list_program_files(path)? {
        size += file.metadata()?.len();
    }
    if size > limit {
        return Err(BuildFailure(FailureReason::CompilerLog(format!(
            "the source has {size} bytes, over this problem's limit of {limit} bytes"
        ))));
    }
    Ok(())
}
