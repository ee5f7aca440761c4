//! The per-thread resources for running programs: launchers, scratch directories and sandboxes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result};

use crate::build::Program;
use crate::cache::Fingerprint;
use crate::process::{
    AsHandle, Command, Execution, ForkServer, Launcher, Sandbox, WarmCall, WarmInterpreter,
    clear_directory,
};
use crate::util::platform;
use crate::util::text::HeadTail;

/// Bounds the sandbox cache, because each sandbox holds an open ruleset.
const MAX_SANDBOXES: usize = 128;
const MAX_INTERPRETERS: usize = 8;

pub struct Worker {
    /// The launcher for compilers, and for programs that are not traced.
    pub launcher: Arc<Launcher>,
    /// Solutions and compilers run here.
    pub run_directory: ScratchDirectory,
    /// Jury programs run here. Solutions cannot access this directory.
    pub jury_directory: ScratchDirectory,
    fork_server: Arc<ForkServer>,
    /// Lazily started launchers, keyed by `(traces_accesses, index)`.
    launcher_pool: Mutex<HashMap<(bool, usize), Arc<Launcher>>>,
    sandboxes: Mutex<HashMap<(u64, PathBuf), Arc<Sandbox>>>,
    /// A value is `None` if the program cannot start warm.
    interpreters: Mutex<HashMap<Fingerprint, Option<WarmInterpreter>>>,
}

impl Worker {
    pub(super) fn new(fork_server: &Arc<ForkServer>, index: usize) -> io::Result<Self> {
        let define_directory = |name: &str| ScratchDirectory {
            path: fork_server.scratch_directory().join(format!("{name}-{index}")),
            is_created: OnceLock::new(),
        };
        Ok(Self {
            launcher: Arc::new(fork_server.start_launcher(false)?),
            run_directory: define_directory("run"),
            jury_directory: define_directory("helper"),
            fork_server: fork_server.clone(),
            launcher_pool: Mutex::default(),
            sandboxes: Mutex::default(),
            interpreters: Mutex::default(),
        })
    }

    /// Runs `command` while `consume` reads its stdout, like `Launcher::run`, but uses a warm
    /// interpreter if `program` supports one.
    pub(super) fn run_program<T>(
        &self,
        program: &Program,
        command: Command,
        stdin: &File,
        output_limit: u64,
        consume: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> io::Result<(Execution, HeadTail, T)> {
        let sandbox = self.get_sandbox(program, &command.working_directory)?;
        if let Some((execution, stdout)) =
            self.call_warm_interpreter(program, &command, stdin, &sandbox, output_limit)?
        {
            let mut captured_stdout = HeadTail::with_output_capacity();
            captured_stdout.push(&stdout);
            return Ok((execution, captured_stdout, consume(&mut &stdout[..])?));
        }
        self.get_launcher(program, 0)?.run(
            command,
            stdin.as_handle(),
            &sandbox,
            output_limit,
            consume,
        )
    }

    /// Returns `None` if the program has to start cold.
    fn call_warm_interpreter(
        &self,
        program: &Program,
        command: &Command,
        mut stdin: &File,
        sandbox: &Sandbox,
        output_limit: u64,
    ) -> io::Result<Option<(Execution, Vec<u8>)>> {
        let Some(warm_env) = &program.warm_env else { return Ok(None) };
        let mut server_command = Command { args: program.args.clone(), ..command.clone() };
        server_command.environment.changes.extend(warm_env.iter().cloned());
        let key = Fingerprint::from_value(&(program.id, &server_command));
        let mut interpreters = self.interpreters.lock().unwrap_or_else(PoisonError::into_inner);
        if !interpreters.contains_key(&key) {
            if interpreters.len() == MAX_INTERPRETERS {
                interpreters.clear();
            }
            let launcher = self.fork_server.start_launcher(program.access_log.is_some())?;
            interpreters
                .insert(key, Some(WarmInterpreter::start(launcher, server_command, sandbox)?));
        }
        let Some(interpreter) = &interpreters[&key] else { return Ok(None) };
        match interpreter.call(&command.args[program.args.len()..], stdin, output_limit)? {
            WarmCall::Finished(execution, stdout) => return Ok(Some((execution, stdout))),
            WarmCall::Aborted => _ = interpreters.remove(&key),
            WarmCall::Unavailable => _ = interpreters.insert(key, None),
        }
        stdin.rewind().map(|()| None)
    }

    /// A launcher for `program`. Programs that run at the same time need different indices.
    pub fn get_launcher(&self, program: &Program, index: usize) -> io::Result<Arc<Launcher>> {
        self.get_pooled_launcher(program.access_log.is_some(), index)
    }

    pub(super) fn get_pooled_launcher(
        &self,
        traces_accesses: bool,
        index: usize,
    ) -> io::Result<Arc<Launcher>> {
        if !traces_accesses && index == 0 {
            return Ok(self.launcher.clone());
        }
        let mut pool = self.launcher_pool.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match pool.entry((traces_accesses, index)) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                entry.insert(Arc::new(self.fork_server.start_launcher(traces_accesses)?)).clone()
            }
        })
    }

    /// Returns the sandbox for `program` in `directory`. It is cached, because creating one takes
    /// as long as running a small test.
    pub fn get_sandbox(&self, program: &Program, directory: &Path) -> io::Result<Arc<Sandbox>> {
        let mut sandboxes = self.sandboxes.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (program.id, directory.to_owned());
        if let Some(sandbox) = sandboxes.get(&key) {
            return Ok(sandbox.clone());
        }
        if sandboxes.len() == MAX_SANDBOXES {
            sandboxes.clear();
        }
        let sandbox = Arc::new(program.create_sandbox(directory)?);
        Ok(sandboxes.entry(key).or_insert(sandbox).clone())
    }
}

/// A directory that is created on first use.
pub struct ScratchDirectory {
    path: PathBuf,
    is_created: OnceLock<()>,
}

impl ScratchDirectory {
    /// Calls `action` with the empty directory, and clears the directory afterwards.
    pub fn with_empty_directory<T>(&self, action: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        if self.is_created.get().is_none() {
            fs::create_dir(&self.path).context("cannot create a scratch directory")?;
            let _ = self.is_created.set(());
        }
        let result = action(&self.path);
        clear_directory(&self.path).context("cannot empty a scratch directory")?;
        result
    }
}

/// Creates a symlink in `directory` to each of `files`, unless its name already exists there.
pub fn link_files(files: &[PathBuf], directory: &Path) {
    for file in files {
        let _ = platform::symlink(file, directory.join(file.file_name().unwrap_or_default()));
    }
}
