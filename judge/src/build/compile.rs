//! Runs a language's compiler, unless the cache already contains the build.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;

use super::builder::{Builder, ToolCall, ToolOutput, resolve_executable};
use super::crates::{self, BuiltCrates};
use super::optimizations::{self, Optimizations};
use super::placeholders::Placeholders;
use super::plan::BuildPlan;
use super::program::{BuildFailure, BuildResult, Program, ScriptSnapshot};
use super::python::{HookMode, StartupHook};
use super::request::Role;
use super::shared_state::SharedBuildState;
use super::source_copies::{get_script_copy_path, needs_mirror, write_source_copies};
use super::stored_build::StoredBuild;
use super::toolchain::{Toolchain, allow_installation};
use super::{compiler_log, dependency_file};
use crate::cache::{CacheKey, Dependencies, FileFingerprint, Fingerprint};
use crate::config::{Language, Syntax};
use crate::model::FailureReason;
use crate::process::{ReadPolicy, TrustLevel};
use crate::util::MIB;

/// The compiler's output is stored under this name, next to the program.
const LOG_FILE: &str = "compiler.log";

/// The inputs of a build that are known before it runs.
#[derive(Serialize)]
struct BuildKey<'a> {
    toolchain: Fingerprint,
    language: &'a Language,
    /// The compile command, with all placeholders that do not depend on the output directory.
    command: Vec<OsString>,
    flags: &'a [String],
    library_flags: &'a [String],
    crates: Option<&'a OsStr>,
    main: &'a OsStr,
    main_text: Fingerprint,
    files: Vec<&'a OsStr>,
}

impl CacheKey for BuildKey<'_> {
    const KIND: &'static str = "build";
}

/// The key of a record that the compiler does not support `flag`.
#[derive(Serialize)]
struct UnsupportedFlagKey<'a> {
    toolchain: Fingerprint,
    flag: &'a str,
}

impl CacheKey for UnsupportedFlagKey<'_> {
    const KIND: &'static str = "unsupported flag";
}

pub fn build(builder: &Builder, plan: &BuildPlan, shared_state: &SharedBuildState) -> BuildResult {
    let cache = builder.cache;
    let toolchain = Toolchain::find(builder, plan)?;
    let requirements = plan.crates.as_ref().filter(|requirements| !requirements.is_empty());
    let crates = requirements
        .map(|requirements| crates::build(builder, plan, &toolchain, requirements))
        .transpose()?;
    let hook =
        plan.language.startup_hook.then(|| StartupHook::write_to_cache(cache)).transpose()?;
    let mut read_policy = toolchain.extend_read_policy(plan.request.read_policy.clone());
    for entry in
        crates.iter().map(|crates| &crates.entry).chain(hook.iter().map(|hook| &hook.entry))
    {
        read_policy = read_policy.with_allowed_path(&entry.path);
    }
    let compilation = Compilation { builder, plan, toolchain, crates, hook, read_policy };
    let key = compilation.create_key();
    let build = match StoredBuild::find(cache, &key, &compilation.read_policy) {
        Some(build) => build,
        None => {
            let start_time = SystemTime::now();
            let staging_directory = cache.create_staging_directory()?;
            let compile = || compilation.compile_into(staging_directory.path(), shared_state);
            let dependencies =
                shared_state.memoize_failure(Fingerprint::from_value(&key), compile)?;
            StoredBuild::store(cache, &key, staging_directory, dependencies, start_time)?
        }
    };
    compilation.into_program(build)
}

struct Compilation<'a> {
    builder: &'a Builder<'a>,
    plan: &'a BuildPlan<'a>,
    toolchain: Toolchain,
    crates: Option<BuiltCrates>,
    hook: Option<StartupHook>,
    /// The compiler's read policy.
    read_policy: ReadPolicy,
}

impl Compilation<'_> {
    fn create_key(&self) -> BuildKey<'_> {
        let plan = self.plan;
        BuildKey {
            toolchain: self.toolchain.fingerprint,
            language: &plan.language,
            command: plan.placeholders.expand(&plan.language.compile),
            flags: &plan.flags,
            library_flags: &plan.library_flags,
            crates: self.crates.as_ref().map(|crates| crates.entry.path.as_os_str()),
            main: plan.main.as_os_str(),
            main_text: Fingerprint::from_bytes(&plan.main_text),
            files: plan.files.iter().map(|file| file.as_os_str()).collect(),
        }
    }

    fn into_program(self, build: StoredBuild) -> BuildResult {
        let BuildPlan { language, main, request, .. } = self.plan;
        let config = self.builder.config;
        let directory = build.entry.path.clone();
        let mut placeholders = self.create_placeholders(&directory);
        if !language.append.is_empty() {
            placeholders.set("source", get_script_copy_path(self.plan, &directory));
        }
        let mut program =
            Program::new(request, resolve_executable(placeholders.expand(&language.run))?);
        program.dependencies = build.dependencies;
        program.add_cache_entry(build.entry);
        program.read_policy = allow_installation(
            self.toolchain.extend_read_policy(program.read_policy),
            program.args[0].as_ref(),
        );
        program.warnings = fs::read_to_string(directory.join(LOG_FILE)).unwrap_or_default();
        program.provided_libraries.clone_from(&language.provides);
        program.memory_allowance = u64::from(language.memory_allowance) * MIB;
        program.out_of_memory_message.clone_from(&language.out_of_memory);
        // A runtime that is told its stack's size allocates that stack itself.
        if !self.plan.has_run_placeholder("{stack_kib}") {
            program.stack_size = language.stack.map(|size| u64::from(size) * MIB);
        }
        program.time_factor = language.time_factor.unwrap_or(1).max(1).into();
        if let (Some(site), Role::Solution) = (&request.site, request.role) {
            let env = config.sites[site].variables.iter();
            program.env.extend(env.map(|(name, value)| (name.into(), Some(value.into()))));
        }
        if request.profile.debug {
            program.env.push(("RUST_BACKTRACE".into(), Some("1".into())));
        }
        if self.plan.has_run_placeholder("{source}") {
            self.track_script_files(&mut program, &directory);
        }
        if let Some(hook) = self.hook {
            // A solution starts a new interpreter for each test, as on the site.
            if request.role == Role::Solution {
                let original = request.extras.staged_from.as_ref().unwrap_or(main);
                program.env.extend(hook.get_env(HookMode::Solution, original));
            } else if config.uses_optimizations && !request.extras.starts_cold {
                program.warm_env = Some(hook.get_env(HookMode::Server, main).into());
            }
            program.add_cache_entry(hook.entry);
        }
        if let Some(crates) = self.crates {
            program.dependencies.merge(&crates.dependencies);
            program.crates = crates.graph;
        }
        Ok(program)
    }

    /// A script runs from its original path, so it or its modules may change during judging.
    fn track_script_files(&self, program: &mut Program, directory: &Path) {
        let BuildPlan { main, request, .. } = self.plan;
        let imports = self.plan.list_runtime_files();
        // A cached copy of the script resolves the same `imports` only if `self.hook` is set.
        let is_copy_equivalent = request.role == Role::Solution
            && request.source.path == *main
            && (imports.is_empty() || self.hook.is_some());
        for file in imports {
            program.track_file(file);
        }
        if !is_copy_equivalent {
            return program.track_file(main.clone());
        }
        let source_fingerprint =
            FileFingerprint::read(main).filter(|_| self.plan.is_main_unchanged());
        let copy = get_script_copy_path(self.plan, directory);
        program.snapshot = Some(ScriptSnapshot { source: main.clone(), source_fingerprint, copy });
    }

    /// Compiles with the plan's flags, retrying without optional flags that the compiler rejects.
    fn compile_into(
        &self,
        staging_directory: &Path,
        shared_state: &SharedBuildState,
    ) -> Result<Dependencies, BuildFailure> {
        let (cache, tool_name) = (self.builder.cache, &self.plan.language.tool);

        let mut placeholders = self.create_placeholders(staging_directory);
        let copy = write_source_copies(self.plan, staging_directory, &mut placeholders)?;
        let is_known_unsupported = |flag: &&String| {
            is_optional_flag(flag)
                && cache
                    .read_record::<_, ()>(&UnsupportedFlagKey {
                        toolchain: self.toolchain.fingerprint,
                        flag,
                    })
                    .is_some()
        };
        let mut unsupported_flags: Vec<_> =
            self.plan.flags.iter().filter(is_known_unsupported).cloned().collect();
        loop {
            let (dropped_flags, flags): (Vec<_>, Vec<_>) =
                self.plan.flags.iter().cloned().partition(|flag| unsupported_flags.contains(flag));
            let compile = |placeholders: &Placeholders| {
                self.compile_with_flags(
                    &flags,
                    staging_directory,
                    placeholders,
                    copy.as_deref(),
                    shared_state,
                )
            };
            let result = self.try_without_siblings(&placeholders, compile);
            let unknown_flag = match &result {
                Err(BuildFailure(FailureReason::CompilerLog(log))) => {
                    compiler_log::find_unknown_flag(log, &flags)
                }
                _ => None,
            };
            match unknown_flag {
                Some(flag) if is_optional_flag(flag) => {
                    unsupported_flags.push(flag.clone());
                    // An untrusted source could forge the message, and so affect the builds of
                    // other sources.
                    if self.plan.request.trust == TrustLevel::Trusted {
                        cache.write_record(
                            &UnsupportedFlagKey { toolchain: self.toolchain.fingerprint, flag },
                            &(),
                        )?;
                    }
                }
                Some(flag) => {
                    return Err(BuildFailure::from_unsupported_reason(format!(
                        "`{tool_name}` lacks the flag `{flag}`; install a newer one, or change `flags` in config.toml"
                    )));
                }
                None if dropped_flags.is_empty() => return result,
                None => {
                    (self.builder.emit_diagnostic)(format!(
                        "`{tool_name}` lacks {}, so the build omits it",
                        dropped_flags.join(" ")
                    ));
                    return result;
                }
            }
        }
    }

    /// Compiles a Java source in isolation first, as a site does. Otherwise an unrelated sibling
    /// `Queue.java` would shadow `java.util.Queue`.
    fn try_without_siblings(
        &self,
        placeholders: &Placeholders,
        compile: impl Fn(&Placeholders) -> Result<Dependencies, BuildFailure>,
    ) -> Result<Dependencies, BuildFailure> {
        if self.plan.language.syntax == Syntax::Java {
            let mut isolated = placeholders.clone();
            isolated.set("source_root", self.builder.working_directory);
            match compile(&isolated) {
                Err(BuildFailure(FailureReason::CompilerLog(_)))
                    if self.plan.has_other_dependencies() => {}
                result => return result,
            }
        }
        compile(placeholders)
    }

    /// Compiles with optimizations, and retries without them if they may have caused an error.
    fn compile_with_flags(
        &self,
        flags: &[String],
        staging_directory: &Path,
        placeholders: &Placeholders,
        copy: Option<&Path>,
        shared_state: &SharedBuildState,
    ) -> Result<Dependencies, BuildFailure> {
        let (plan, builder) = (self.plan, self.builder);
        let mut plain_flags: Vec<_> =
            flags.iter().chain(&plan.library_flags).map(OsString::from).collect();
        plain_flags.extend(self.crates.iter().flat_map(BuiltCrates::get_rustc_flags));
        let mut optimizations = Optimizations::new(builder, &self.read_policy, placeholders);
        if builder.config.uses_optimizations {
            optimizations.enable_all(plan, &self.toolchain, flags, staging_directory)?;
        }
        let mut output = self.run_compiler(staging_directory, &optimizations, &plain_flags)?;
        if !optimizations.is_empty()
            && !output.was_stopped
            && compiler_log::should_retry_unoptimized(output.succeeded, &output.log)
        {
            let log = output.log;
            optimizations = Optimizations::new(builder, &self.read_policy, placeholders);
            output = self.run_compiler(staging_directory, &optimizations, &plain_flags)?;
            if output.succeeded {
                optimizations::record_missing_static_libraries(&log, builder, &self.toolchain)?;
            }
        }
        let log = compiler_log::format_log(output.log, &plan.main, copy);
        if !output.succeeded {
            // The compiler may have failed on a library or an output directory that was removed.
            builder.cache.check_open_entries()?;
            return Err(BuildFailure(FailureReason::CompilerLog(log)));
        }
        if !log.is_empty() {
            fs::write(staging_directory.join(LOG_FILE), log)?;
        }

        let mut dependencies = output.dependencies;
        if self.writes_dependency_file() {
            let directory = &optimizations.working_directory;
            dependencies.merge(&dependency_file::read(
                &directory.join(dependency_file::FILE_NAME),
                directory,
            ));
        }
        // A source that was saved since it was read must not be stored under its old text.
        dependencies.is_incomplete |= !plan.is_main_unchanged() || needs_mirror(plan);
        plan.scan_dependencies(&mut dependencies);
        dependencies
            .merge(&optimizations.finish(staging_directory, &shared_state.pending_headers)?);
        Ok(dependencies)
    }

    fn writes_dependency_file(&self) -> bool {
        self.plan.get_compiler_args().iter().any(|arg| arg.contains(dependency_file::FILE_NAME))
    }

    fn run_compiler(
        &self,
        staging_directory: &Path,
        optimizations: &Optimizations,
        plain_flags: &[OsString],
    ) -> Result<ToolOutput, BuildFailure> {
        let (plan, language) = (self.plan, &self.plan.language);
        if language.compile.is_empty() {
            return Ok(ToolOutput { succeeded: true, ..ToolOutput::default() });
        }
        let mut placeholders = optimizations.placeholders.clone();
        placeholders.set_list("flags", optimizations.flags.iter().chain(plain_flags));
        let tool_cache = self.builder.cache.get_tool_directory(&language.tool);
        let mut extra_directories: Vec<_> =
            language.writable.iter().map(|directory| expand_tilde(directory)).collect();
        if language.compile_variables.values().any(|value| value.contains("{tool_cache}")) {
            extra_directories.push(tool_cache.clone());
        }
        for directory in &extra_directories {
            fs::create_dir_all(directory)?;
        }
        let working_directory = optimizations.working_directory.as_path();
        self.toolchain.copy_version_files(working_directory)?;
        let mut writable_directories = vec![working_directory, staging_directory];
        writable_directories.extend(extra_directories.iter().map(PathBuf::as_path));
        let mut env = plan.get_compile_env(&tool_cache);
        if let Some(hook) = &self.hook {
            env.extend(hook.get_env(HookMode::Check, &plan.main));
        }
        self.builder.run_tool(ToolCall {
            env,
            trust: plan.request.trust,
            has_minimal_env: self.hook.is_some(),
            traces_accesses: !language.reads_only_sources && !self.writes_dependency_file(),
            ..ToolCall::new(
                placeholders.expand(&language.compile),
                &optimizations.read_policy,
                writable_directories,
            )
        })
    }

    /// Returns the placeholders for a build whose output is in `directory`.
    fn create_placeholders(&self, directory: &Path) -> Placeholders {
        let mut placeholders = self.plan.placeholders.clone();
        placeholders.set("tool", &self.toolchain.path);
        placeholders.set("located", &self.toolchain.resolved_path);
        placeholders.set("build", directory);
        placeholders.set_list("class_archive", [""; 0]);
        placeholders.set("binary", directory.join(optimizations::BINARY_NAME));
        placeholders.set("copy", get_script_copy_path(self.plan, directory));

        placeholders
    }
}

/// Whether `flag` can be omitted without changing the language, unlike `-std=`.
fn is_optional_flag(flag: &str) -> bool {
    ["-f", "-m", "-W"].iter().any(|prefix| flag.starts_with(prefix))
}

fn expand_tilde(path: &str) -> PathBuf {
    let home_directory = std::env::home_dir().unwrap_or_default();
    path.strip_prefix("~/")
        .map_or_else(|| path.into(), |relative_path| home_directory.join(relative_path))
}
