//! The result of a build: a runnable `Program` or a `BuildFailure`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::anyhow;
use serde::Serialize;

use super::request::BuildRequest;
use crate::cache::{AccessLog, CacheEntry, Dependencies, FileFingerprint, Fingerprint};
use crate::lang::rust::crate_graph::CrateGraph;
use crate::model::{FailureReason, Verdict, messages};
use crate::process::{INHERITED_ENV_VARS, ReadPolicy, Sandbox};
use crate::util::paths::list_directory;
use crate::util::text::format_path;

pub type BuildResult = Result<Program, BuildFailure>;

pub struct Program {
    /// Unique within the judge process.
    pub id: u64,
    /// The executable and its arguments.
    pub args: Vec<OsString>,
    /// The environment with which `args` starts a `WarmInterpreter`.
    pub warm_env: Option<Vec<(OsString, Option<OsString>)>>,
    /// The changes to the default environment.
    pub env: Vec<(OsString, Option<OsString>)>,
    pub read_policy: ReadPolicy,
    /// Whether the working directory is read-only.
    is_read_only: bool,
    pub source: PathBuf,
    /// Whether this is a debug build, whose crashes report source locations.
    pub is_debug: bool,
    /// The compiler log of the successful build.
    pub warnings: String,
    pub crates: CrateGraph,
    /// The site's stack size for the language, in bytes. The default is the memory limit.
    pub stack_size: Option<u64>,
    /// The site's time limit multiplier for the language.
    pub time_factor: u32,
    /// The files of a program that is a directory, which it expects in its current directory.
    pub runtime_files: Vec<PathBuf>,
    /// How many bytes the language's runtime may use on top of the memory limit.
    pub memory_allowance: u64,
    /// What the language's runtime prints when its heap is full.
    pub out_of_memory_message: Option<String>,
    /// The libraries that the site provides. If one is missing locally, the program is not at
    /// fault.
    pub provided_libraries: Vec<String>,
    /// The user files that the program reads at run time, with their fingerprints at build time.
    tracked_files: Vec<(PathBuf, Option<FileFingerprint>)>,
    pub(super) snapshot: Option<ScriptSnapshot>,
    /// The output directories of an output-only submission. Empty for an executable program.
    pub output_directories: Vec<PathBuf>,
    /// These keep the program's files from being evicted.
    pub cache_entries: Vec<CacheEntry>,
    /// What the build depends on, and the files that the source refers to.
    pub(super) dependencies: Dependencies,
    /// If set, runs are traced, and the files that they access are dependencies too.
    pub access_log: Option<Arc<AccessLog>>,
}

/// A copy of a script, which runs instead if the user saves the script during judging.
pub(super) struct ScriptSnapshot {
    pub source: PathBuf,
    pub source_fingerprint: Option<FileFingerprint>,
    pub copy: PathBuf,
}

/// The inputs that determine a program's behaviour, except for the files it accesses at run time.
#[derive(Serialize)]
struct BuildIdentity<'a> {
    args: &'a [OsString],
    env: &'a [(OsString, Option<OsString>)],
    inherited_env: [Option<OsString>; INHERITED_ENV_VARS.len()],
    dependencies: Fingerprint,
    cache_entries: Vec<&'a std::ffi::OsStr>,
    is_read_only: bool,
    stack_size: Option<u64>,
    time_factor: u32,
    memory_allowance: u64,
    out_of_memory_message: &'a Option<String>,
    provided_libraries: &'a [String],
}

/// The reason a build failed. The verdict is CE for an error in the source, and otherwise JE.
#[derive(Clone, Debug)]
pub struct BuildFailure(pub FailureReason);

impl Program {
    pub(super) fn new(request: &BuildRequest, args: Vec<OsString>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            args,
            warm_env: None,
            is_read_only: request.rules.forbids_file_writing,
            env: Vec::new(),
            source: request.source.path.clone(),
            is_debug: request.profile.debug,
            warnings: String::new(),
            crates: CrateGraph::default(),
            stack_size: None,
            time_factor: 1,
            read_policy: request.read_policy.clone(),
            runtime_files: list_directory(&request.source.path),
            memory_allowance: 0,
            out_of_memory_message: None,
            provided_libraries: Vec::new(),
            tracked_files: Vec::new(),
            snapshot: None,
            output_directories: Vec::new(),
            cache_entries: Vec::new(),
            dependencies: Dependencies::default(),
            access_log: None,
        }
    }

    /// Lets the program read `entry`, and keeps that in the cache.
    pub(super) fn add_cache_entry(&mut self, entry: CacheEntry) {
        self.read_policy = self.read_policy.clone().with_allowed_path(&entry.path);
        self.cache_entries.push(entry);
    }

    /// Adds a user's file that the program reads as it runs.
    pub(super) fn track_file(&mut self, path: PathBuf) {
        let fingerprint = FileFingerprint::read(&path);
        self.dependencies.add_file(&path);
        self.tracked_files.push((path, fingerprint));
    }

    /// Returns `args`, with the snapshot's path substituted if the script has changed.
    pub fn get_command_line(&self) -> Vec<OsString> {
        let mut args = self.args.clone();
        if let Some(snapshot) = &self.snapshot
            && self.is_script_changed()
        {
            for arg in args.iter_mut().filter(|arg| **arg == snapshot.source) {
                *arg = snapshot.copy.clone().into();
            }
        }
        args
    }

    /// Whether the script was saved after the build, so that its snapshot runs from now on.
    pub fn is_script_changed(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| {
            FileFingerprint::read(&snapshot.source) != snapshot.source_fingerprint
        })
    }

    /// The sandbox for running the program in `working_directory`.
    pub fn create_sandbox(&self, working_directory: &Path) -> std::io::Result<Sandbox> {
        if self.is_read_only {
            Sandbox::new(&self.read_policy.clone().with_allowed_path(working_directory), &[])
        } else {
            Sandbox::new(&self.read_policy, &[working_directory])
        }
    }

    /// Returns a hash that is stable while the program's behaviour is unchanged. The cache key of
    /// every artifact that the program produces includes it. It is unique unless runs are traced.
    pub fn get_fingerprint(&self) -> Fingerprint {
        self.access_log.as_ref().map_or_else(Fingerprint::create_unique, |log| log.generation())
    }

    /// The part of the fingerprint that is known without running the program.
    pub fn compute_build_fingerprint(&self) -> Fingerprint {
        Fingerprint::from_value(&BuildIdentity {
            args: &self.args,
            env: &self.env,
            inherited_env: INHERITED_ENV_VARS.map(std::env::var_os),
            dependencies: self.dependencies.compute_fingerprint(),
            cache_entries: self.cache_entries.iter().map(|entry| entry.path.as_os_str()).collect(),
            is_read_only: self.is_read_only,
            stack_size: self.stack_size,
            time_factor: self.time_factor,
            memory_allowance: self.memory_allowance,
            out_of_memory_message: &self.out_of_memory_message,
            provided_libraries: &self.provided_libraries,
        })
    }

    /// Returns the known build-time and run-time dependencies.
    pub fn get_dependencies(&self) -> Dependencies {
        let mut dependencies = self.dependencies.clone();
        if let Some(log) = &self.access_log {
            dependencies.merge(&log.get_dependencies());
        }
        dependencies
    }

    /// Returns a tracked file that has changed since the build.
    pub fn find_changed_file(&self) -> Option<&Path> {
        let changed = self
            .tracked_files
            .iter()
            .find(|(path, fingerprint)| FileFingerprint::read(path) != *fingerprint);
        changed.map(|(path, _)| path.as_path())
    }
}

impl BuildFailure {
    pub fn get_verdict(&self) -> Verdict {
        match self.0 {
            FailureReason::CompilerLog(_) => Verdict::CompileError,
            _ => Verdict::JudgeError,
        }
    }

    pub(super) fn from_unsupported_reason(reason: impl Into<String>) -> Self {
        Self(FailureReason::Unsupported(reason.into()))
    }

    /// Converts the failure to an error, for a required program.
    pub fn to_error(&self, source: &Path) -> anyhow::Error {
        match &self.0 {
            FailureReason::CompilerLog(log) => {
                anyhow!("{} does not compile:\n{}", format_path(source), log.trim_end())
            }
            reason => anyhow!(messages::format_reason(reason)),
        }
    }
}

impl<E: Into<anyhow::Error>> From<E> for BuildFailure {
    fn from(error: E) -> Self {
        Self(FailureReason::Error(format!("{:#}", error.into())))
    }
}
