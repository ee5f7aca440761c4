//! In a launcher: spawns a `Command` with its environment and resource limits.

use std::ffi::{CString, OsStr, OsString, c_char};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::exec_plan::ExecPlan;
use super::{Command, ResourceLimits, Stderr, os};

/// The environment variables that a program inherits even if `inherit_all` is `false`.
pub const INHERITED_ENV_VARS: [&str; 9] = [
    "PATH",
    "HOME",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "JAVA_HOME",
    "NODE_PATH",
    "PYTHONPATH",
    "PYTHONHOME",
    "PYENV_VERSION",
];

const FIXED_ENV_VARS: [(&str, &str); 3] = [
    ("LANG", "C.UTF-8"),
    // Memory leaks are not errors in a contest.
    ("ASAN_OPTIONS", "detect_leaks=0:print_legend=0:handle_abort=1"),
    ("UBSAN_OPTIONS", "print_stacktrace=1"),
];

/// Set to the working directory, as programs can write nowhere else.
const DIRECTORY_ENV_VARS: [&str; 2] = ["TMPDIR", "XDG_CACHE_HOME"];

type EnvVars = Vec<(OsString, OsString)>;

pub struct Spawner {
    inherited_env: EnvVars,
    minimal_env: EnvVars,
}

impl Spawner {
    pub fn new() -> Self {
        // Raise the inherited limits, so that a shell's `ulimit` cannot affect a verdict.
        for resource in
            [Resource::Stack, Resource::As, Resource::Data, Resource::Fsize, Resource::Cpu]
        {
            let Rlimit { current, maximum } = getrlimit(resource);
            let create_limit = |maximum| match resource {
                Resource::Stack => Rlimit { current, maximum },
                _ => Rlimit { current: maximum, maximum },
            };
            let _ = setrlimit(resource, create_limit(None))
                .or_else(|_| setrlimit(resource, create_limit(maximum)));
        }
        let inherited_env: EnvVars = std::env::vars_os().collect();
        let allowlisted_env = inherited_env.iter().filter(|(name, _)| {
            INHERITED_ENV_VARS.iter().any(|inherited_name| name == inherited_name)
        });
        let fixed_env = FIXED_ENV_VARS.map(|(name, value)| (name.into(), value.into()));
        Self { minimal_env: allowlisted_env.cloned().chain(fixed_env).collect(), inherited_env }
    }

    /// `descriptors` are stdin, stdout, optionally stderr, and the ruleset if the platform has one.
    pub fn spawn(
        &self,
        command: &Command,
        descriptors: &[OwnedFd],
        stderr: BorrowedFd,
    ) -> io::Result<libc::pid_t> {
        let ([stdin, stdout, extra_descriptors @ ..], [program, ..]) =
            (descriptors, &command.args[..])
        else {
            return Err(io::ErrorKind::InvalidInput.into());
        };
        let args = command.args.iter().map(|arg| CString::new(arg.as_bytes()));
        let args = args.collect::<Result<Vec<_>, _>>()?;
        let environment = self.build_environment(command)?;
        let (stderr, ruleset) = match (command.stderr, extra_descriptors) {
            (Stderr::Attached, [attached, ruleset @ ..]) => (attached.as_raw_fd(), ruleset),
            (Stderr::ToStdout, _) => (stdout.as_raw_fd(), extra_descriptors),
            _ => (stderr.as_raw_fd(), extra_descriptors),
        };
        let plan = ExecPlan {
            args: to_pointer_array(&args),
            environment: to_pointer_array(&environment),
            working_directory: CString::new(command.working_directory.as_os_str().as_bytes())?,
            stdio: [stdin.as_raw_fd(), stdout.as_raw_fd(), stderr],
            ruleset: ruleset.first().map(AsRawFd::as_raw_fd),
            limits: [
                compute_soft_limit(Resource::Stack, command.limits.stack),
                compute_soft_limit(Resource::Fsize, command.limits.file_size),
                compute_soft_limit(Resource::Core, 0),
                // This ends the program even if the launcher itself is killed.
                compute_soft_limit(Resource::Cpu, command.limits.cpu.as_secs() + 2),
            ],
            is_traced: find_insufficient_stack_size(&command.limits).is_some(),
        };
        os::spawn(&plan).map_err(|error| {
            io::Error::other(format!("cannot start {}: {error}", program.display()))
        })
    }

    fn build_environment(&self, command: &Command) -> io::Result<Vec<CString>> {
        let base_env =
            if command.environment.inherit_all { &self.inherited_env } else { &self.minimal_env };
        let mut env: Vec<(&OsStr, &OsStr)> =
            base_env.iter().map(|(name, value)| (&**name, &**value)).collect();
        let directory_vars = DIRECTORY_ENV_VARS
            .map(|name| (name.as_ref(), Some(command.working_directory.as_ref())));
        let changes = command.environment.changes.iter();
        for (name, value) in directory_vars
            .into_iter()
            .chain(changes.map(|(name, value)| (&**name, value.as_deref())))
        {
            env.retain(|(existing_name, _)| *existing_name != name);
            env.extend(value.map(|value| (name, value)));
        }
        let format_assignment = |(name, value): (&OsStr, &OsStr)| {
            Ok(CString::new([name.as_bytes(), b"=", value.as_bytes()].concat())?)
        };
        env.into_iter().map(format_assignment).collect()
    }
}

/// Returns the hard stack limit if it is lower than a required `limits.stack`.
pub fn find_insufficient_stack_size(limits: &ResourceLimits) -> Option<u64> {
    let hard_limit = getrlimit(Resource::Stack).maximum;
    hard_limit.filter(|&size| limits.is_stack_required && size < limits.stack)
}

fn compute_soft_limit(resource: Resource, requested: u64) -> (Resource, Rlimit) {
    let maximum = getrlimit(resource).maximum;
    (resource, Rlimit { current: Some(requested.min(maximum.unwrap_or(u64::MAX))), maximum })
}

fn to_pointer_array(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}
