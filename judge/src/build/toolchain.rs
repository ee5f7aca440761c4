//! Resolves a tool name to a compiler or interpreter, and caches the result.
//!
//! The name on `PATH` is often a version manager's shim, which selects a version from environment
//! variables and version files. All of those are part of the cache key.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::builder::{Builder, ToolCall};
use super::plan::BuildPlan;
use super::program::BuildFailure;
use crate::cache::{CacheKey, FileFingerprint, Fingerprint};
use crate::process::{ReadPolicy, TrustLevel};
use crate::util::text::{clean, format_path};

/// The environment variables with which version managers select a tool version.
pub(super) const VERSION_MANAGER_ENV_VARS: [&str; 6] =
    ["PATH", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "PYENV_ROOT", "PYENV_VERSION", "GOROOT"];
const GLOBAL_VERSION_FILES: [(&str, &str, &str); 3] = [
    ("RUSTUP_HOME", ".rustup", "settings.toml"),
    ("PYENV_ROOT", ".pyenv", "version"),
    ("", "", ".tool-versions"),
];
/// The environment variables that affect a compiler's output.
pub(super) const BUILD_ENV_VARS: [&str; 14] = [
    "GCC_EXEC_PREFIX",
    "COMPILER_PATH",
    "LD_RUN_PATH",
    "JDK_JAVAC_OPTIONS",
    "GOAMD64",
    "CGO_ENABLED",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "SDKROOT",
    "GOFLAGS",
    "GOARCH",
    "RUSTC_BOOTSTRAP",
];

/// The executable behind a version manager's shim.
#[derive(Serialize)]
struct ToolchainLocationKey<'a> {
    shim: Fingerprint,
    args: &'a [String],
    global_version_files: [Option<FileFingerprint>; 3],
    local_version_files: Vec<(&'a std::ffi::OsStr, &'a str)>,
    env: [Option<OsString>; 6],
}

impl CacheKey for ToolchainLocationKey<'_> {
    const KIND: &'static str = "tool location";
}

pub struct Toolchain {
    /// The executable to run, usually the result of the `PATH` lookup.
    pub path: PathBuf,
    /// The path that the language's `locate` command prints.
    pub resolved_path: PathBuf,
    /// This changes with the tool, and with the variables that affect its output.
    pub fingerprint: Fingerprint,
    /// The paths and contents of the nearest version files.
    version_files: Vec<(PathBuf, String)>,
}

impl Toolchain {
    pub fn find(builder: &Builder, plan: &BuildPlan) -> Result<Self, BuildFailure> {
        let name = &plan.language.tool;
        let path = which::which(name).map_err(|_| {
            create_unsupported_error(plan, &format!("`{name}` is not installed, or not on PATH"))
        })?;
        let fingerprint =
            Fingerprint::from_value(&(path.as_os_str(), FileFingerprint::read(&path)));
        let mut toolchain = Self {
            resolved_path: path.clone(),
            path,
            fingerprint,
            version_files: find_version_files(plan)?,
        };
        if !plan.language.locate.is_empty() {
            toolchain.resolved_path = toolchain.locate(builder, plan)?;
        }
        // Bypass rustup's proxy, whose startup takes as long as twenty small tests.
        if toolchain.path.canonicalize().is_ok_and(|real_path| real_path.ends_with("rustup")) {
            toolchain.path = toolchain.find_executable(name).unwrap_or(toolchain.path.clone());
        }
        let env = BUILD_ENV_VARS.map(std::env::var_os);
        let resolved_identity =
            (toolchain.resolved_path.as_os_str(), FileFingerprint::read(&toolchain.resolved_path));
        toolchain.fingerprint = Fingerprint::from_value(&(fingerprint, resolved_identity, env));
        Ok(toolchain)
    }

    /// Returns the path of the executable `name` in the resolved Rust toolchain.
    pub fn find_executable(&self, name: &str) -> Option<PathBuf> {
        Some(self.resolved_path.ancestors().nth(4)?.join("bin").join(name))
            .filter(|path| path.is_file())
    }

    pub fn has_version_files(&self) -> bool {
        !self.version_files.is_empty()
    }

    /// Adds the tool's installation to `read_policy`, which may list only system directories.
    pub fn extend_read_policy(&self, read_policy: ReadPolicy) -> ReadPolicy {
        allow_installation(allow_installation(read_policy, &self.path), &self.resolved_path)
    }

    /// Copies the version files into `directory`, the tool's working directory, where its shim
    /// reads them.
    pub fn copy_version_files(&self, directory: &Path) -> std::io::Result<()> {
        for (file, text) in &self.version_files {
            fs::write(directory.join(file.file_name().unwrap_or_default()), text)?;
        }
        Ok(())
    }

    fn locate(&self, builder: &Builder, plan: &BuildPlan) -> Result<PathBuf, BuildFailure> {
        let home_directory = std::env::home_dir().unwrap_or_default();
        let global_version_files = GLOBAL_VERSION_FILES.map(|(variable, default, file)| {
            FileFingerprint::read(
                &std::env::var_os(variable)
                    .map_or(home_directory.join(default), PathBuf::from)
                    .join(file),
            )
        });
        let args = &plan.language.locate;
        let key = ToolchainLocationKey {
            shim: self.fingerprint,
            args,
            global_version_files,
            local_version_files: self
                .version_files
                .iter()
                .map(|(path, text)| (path.as_os_str(), text.as_str()))
                .collect(),
            env: VERSION_MANAGER_ENV_VARS.map(std::env::var_os),
        };
        let cached_path = builder.cache.read_record::<_, OsString>(&key).map(PathBuf::from);
        if let Some(cached_path) = cached_path.filter(|cached_path: &PathBuf| cached_path.exists())
        {
            return Ok(cached_path);
        }
        self.copy_version_files(builder.working_directory)?;
        let command =
            [self.path.clone().into()].into_iter().chain(args.iter().map(OsString::from)).collect();
        let read_policy = match plan.request.trust {
            TrustLevel::Trusted => self.extend_read_policy(plan.request.read_policy.clone()),
            // The read policy of an untrusted source must not affect which tool is selected.
            TrustLevel::Untrusted => ReadPolicy::allow_all(),
        };
        let mut env = plan.get_compile_env(builder.working_directory);
        env.push(("RUST_BACKTRACE".into(), None));
        let output = builder.run_tool(ToolCall {
            env,
            ..ToolCall::new(command, &read_policy, vec![builder.working_directory])
        })?;
        if !output.succeeded {
            let version_note = self
                .version_files
                .first()
                .map(|(file, _)| format!(" as {} picks it", format_path(file)));
            let (name, version_note) = (&plan.language.tool, version_note.unwrap_or_default());
            let reason =
                format!("`{name}` is on PATH but does not run{version_note}\n{}", output.log);
            return Err(create_unsupported_error(plan, reason.trim_end()));
        }
        let printed_path = PathBuf::from(output.log.trim().lines().next_back().unwrap_or_default());
        let resolved_path = if printed_path.is_absolute() && printed_path.exists() {
            printed_path
        } else {
            self.path.clone()
        };
        builder.cache.write_record(&key, &resolved_path.as_os_str())?;
        Ok(resolved_path)
    }
}

/// Adds the installation directory of `program` to `read_policy`.
pub fn allow_installation(mut read_policy: ReadPolicy, program: &Path) -> ReadPolicy {
    for path in [program.to_owned(), program.canonicalize().unwrap_or_default()] {
        let prefix = get_installation(&path);
        // The home directory and `~/.local` contain unrelated files, so they are not allowed
        // whole.
        let is_dedicated = |prefix: &&Path| {
            !read_policy.has_overlapping_deny_rule(prefix)
                && !prefix.ends_with(".local")
                && Some(*prefix) != std::env::home_dir().as_deref()
        };
        let allowed_path = prefix.filter(is_dedicated).unwrap_or(&path).to_owned();
        if !read_policy.has_overlapping_deny_rule(&allowed_path) {
            read_policy = read_policy.with_allowed_path(&allowed_path);
        }
    }
    read_policy
}

/// Returns the installation prefix of `program`, if it is in a `bin` or `shims` directory.
pub fn get_installation(program: &Path) -> Option<&Path> {
    let directory = program.parent()?;
    let prefix = directory.parent()?;
    let is_installed = directory.ends_with("bin") && prefix.join("lib").is_dir();
    (is_installed || directory.ends_with("shims")).then_some(prefix)
}

pub fn get_rustup_home() -> Option<PathBuf> {
    std::env::var_os("RUSTUP_HOME")
        .map(PathBuf::from)
        .or(std::env::home_dir().map(|home_directory| home_directory.join(".rustup")))
}

/// Returns the version files of the source's nearest ancestor directory that has any.
fn find_version_files(plan: &BuildPlan) -> anyhow::Result<Vec<(PathBuf, String)>> {
    let mut version_files = Vec::new();
    for directory in plan.get_origin().ancestors().skip(1) {
        for file in plan.language.version_files.iter().map(|name| directory.join(name)) {
            version_files.extend(clean::read_config_text(&file)?.map(|text| (file, text)));
        }
        if !version_files.is_empty() {
            break;
        }
    }
    Ok(version_files)
}

fn create_unsupported_error(plan: &BuildPlan, reason: &str) -> BuildFailure {
    BuildFailure::from_unsupported_reason(format!(
        "cannot build {}: {reason}",
        format_path(&plan.main)
    ))
}
