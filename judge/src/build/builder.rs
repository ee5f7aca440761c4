//! A worker's build context, through which every build tool is executed.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::compiler_log;
use super::program::BuildFailure;
use super::toolchain::{BUILD_ENV_VARS, VERSION_MANAGER_ENV_VARS};
use crate::cache::{Cache, CacheKey, Dependencies, FileFingerprint, is_virtual_path};
use crate::config::Config;
use crate::model::messages;
use crate::process::{
    AsHandle, Command, Environment, Launcher, ReadPolicy, ResourceLimits, Sandbox, Stderr,
    TrustLevel, open_null_device,
};
use crate::util::MIB;

const TOOL_TIMEOUT: Duration = Duration::from_secs(120);
const UNTRUSTED_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Builder<'a> {
    pub config: &'a Config,
    pub cache: &'a Cache,
    /// Returns a launcher. The argument specifies whether it must trace file accesses.
    pub get_launcher: &'a dyn Fn(bool) -> std::io::Result<Arc<Launcher>>,
    /// An empty directory to work in.
    pub working_directory: &'a Path,
    /// Reports a non-fatal diagnostic to the user.
    pub emit_diagnostic: &'a dyn Fn(String),
}

/// The cache key of the output of `query_tool`.
#[derive(Serialize)]
struct ToolQueryKey<'a> {
    tool: &'a OsStr,
    fingerprint: Option<FileFingerprint>,
    args: &'a [&'a str],
}

impl CacheKey for ToolQueryKey<'_> {
    const KIND: &'static str = "tool reply";
}

/// One call of a compiler, a build script or a version manager.
pub(super) struct ToolCall<'a> {
    pub args: Vec<OsString>,
    pub read_policy: &'a ReadPolicy,
    /// The directories that the tool may write to. It starts in the first.
    pub writable_directories: Vec<&'a Path>,
    /// The changes to the user's environment variables.
    pub env: Vec<(OsString, Option<OsString>)>,
    pub timeout: Duration,
    /// The trust level of the source that the tool processes.
    pub trust: TrustLevel,
    /// The tool gets the environment that a solution gets, and not the user's.
    pub has_minimal_env: bool,
    /// The tool does not list the files that it reads, so they have to be traced.
    pub traces_accesses: bool,
}

impl<'a> ToolCall<'a> {
    pub fn new(
        args: Vec<OsString>,
        read_policy: &'a ReadPolicy,
        writable_directories: Vec<&'a Path>,
    ) -> Self {
        Self {
            args,
            read_policy,
            writable_directories,
            env: Vec::new(),
            timeout: TOOL_TIMEOUT,
            trust: TrustLevel::Trusted,
            has_minimal_env: false,
            traces_accesses: false,
        }
    }
}

#[derive(Default)]
pub(super) struct ToolOutput {
    pub succeeded: bool,
    /// The tool exceeded a resource limit.
    pub was_stopped: bool,
    /// Its stdout and stderr together.
    pub log: String,
    /// The files that it accessed, if `traces_accesses` was set.
    pub dependencies: Dependencies,
}

impl Builder<'_> {
    /// Returns the output of `tool` with `args`, or `None` if it fails. The output is cached until
    /// the tool's file changes.
    pub fn query_tool(&self, tool: &Path, args: &[&str]) -> Option<String> {
        let key =
            ToolQueryKey { tool: tool.as_os_str(), fingerprint: FileFingerprint::read(tool), args };
        if let Some(cached_output) = self.cache.read_record(&key) {
            return Some(cached_output);
        }
        let command_line =
            [tool.into()].into_iter().chain(args.iter().map(OsString::from)).collect();
        let output = self
            .run_tool(ToolCall::new(
                command_line,
                &ReadPolicy::allow_all(),
                vec![self.working_directory],
            ))
            .ok()
            .filter(|output| output.succeeded)?;
        self.cache.write_record(&key, &output.log).ok().map(|()| output.log)
    }

    /// Returns `Ok` even if the tool fails, unless a system error caused the failure.
    pub(super) fn run_tool(&self, call: ToolCall) -> Result<ToolOutput, BuildFailure> {
        let sandbox = Sandbox::new(call.read_policy, &call.writable_directories)?;
        let mut command = Command {
            args: resolve_executable(call.args)?,
            environment: Environment { inherit_all: !call.has_minimal_env, changes: call.env },
            working_directory: call.writable_directories[0].to_owned(),
            limits: ResourceLimits::from_timeout(call.timeout, 64 * MIB),
            stderr: Stderr::ToStdout,
        };
        if call.trust == TrustLevel::Untrusted {
            // A source can expand an environment variable into a compiler message, which would leak
            // it.
            let required_env = VERSION_MANAGER_ENV_VARS
                .into_iter()
                .chain(BUILD_ENV_VARS)
                .map(|name| (name.into(), std::env::var_os(name)));
            command.environment.changes.splice(..0, required_env);
            command.environment.inherit_all = false;
            command.limits = ResourceLimits {
                memory: 2048 * MIB,
                file_size: 256 * MIB,
                ..ResourceLimits::from_timeout(UNTRUSTED_TIMEOUT, 64 * MIB)
            };
        }
        let stdin = open_null_device()?;
        let (mut execution, captured_output, ()) = (self.get_launcher)(call.traces_accesses)?.run(
            command,
            stdin.as_handle(),
            &sandbox,
            64 * MIB,
            |_| Ok(()),
        )?;
        execution.stderr = captured_output.into_bytes();
        let mut log = String::from_utf8_lossy(&execution.stderr).into_owned();
        if !execution.is_success()
            && execution.stop_reason.is_none()
            && let Some(reason) =
                compiler_log::detect_system_failure(&execution, &log, &call.writable_directories)
        {
            return Err(BuildFailure(reason));
        }
        if execution.stop_reason.is_some() {
            log.insert_str(
                0,
                &format!(
                    "the compiler {}\n",
                    messages::describe_termination(execution.get_termination())
                ),
            );
        }
        let mut dependencies = Dependencies::default();
        dependencies.is_incomplete = call.traces_accesses && execution.file_accesses.is_none();
        for (path, kind) in execution.file_accesses.iter().flatten() {
            let path = Path::new(path);
            if !is_virtual_path(path)
                && !call.writable_directories.iter().any(|directory| path.starts_with(directory))
            {
                dependencies.add_access(path, *kind);
            }
        }
        Ok(ToolOutput {
            dependencies,
            succeeded: execution.is_success(),
            was_stopped: execution.stop_reason.is_some(),
            log,
        })
    }
}

/// Returns `args` with a relative `args[0]` resolved against `PATH`.
pub(super) fn resolve_executable(mut args: Vec<OsString>) -> Result<Vec<OsString>, BuildFailure> {
    if let Some(program) = args.first_mut().filter(|program| Path::new(program).is_relative()) {
        let message = format!("`{}` is not installed, or not on PATH", program.display());
        *program = which::which(&*program)
            .map_err(|_| BuildFailure::from_unsupported_reason(message))?
            .into();
    }
    Ok(args)
}
