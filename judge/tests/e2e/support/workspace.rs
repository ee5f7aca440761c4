//! A temporary workspace in which the judge runs.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{CommandOutput, SCRIPTED_SOLUTION};

pub struct TestWorkspace {
    pub root: PathBuf,
    /// Shared by all tests, unless a test sets its own.
    pub cache: PathBuf,
    _directory: tempfile::TempDir,
}

impl TestWorkspace {
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        for name in ["work", "tmp"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        Self {
            root,
            cache: Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"),
            _directory: directory,
        }
    }

    /// Creates the problem `p` with `settings` and the scripted solution.
    pub fn with_scripted_solution(settings: &str) -> Self {
        let workspace = Self::new();
        workspace
            .write("problems/p/problem.toml", settings)
            .create_symlink("solutions/p", &*SCRIPTED_SOLUTION);
        workspace
    }

    pub fn with_private_cache() -> Self {
        let workspace = Self::new();
        Self { cache: workspace.root.join("cache"), ..workspace }
    }

    pub fn get_path(&self, relative_path: &str) -> PathBuf {
        self.root.join("work").join(relative_path)
    }

    fn create_parent_directory(&self, relative_path: &str) -> PathBuf {
        fs::create_dir_all(self.get_path(relative_path).parent().unwrap()).unwrap();
        self.get_path(relative_path)
    }

    pub fn write(&self, relative_path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.create_parent_directory(relative_path), content).unwrap();
        self
    }

    pub fn read(&self, relative_path: &str) -> String {
        fs::read_to_string(self.get_path(relative_path)).unwrap()
    }

    pub fn create_symlink(&self, relative_path: &str, target: impl AsRef<Path>) -> &Self {
        symlink(target, self.create_parent_directory(relative_path)).unwrap();
        self
    }

    pub fn write_script(&self, relative_path: &str, body: &str) -> &Self {
        self.write(relative_path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.get_path(relative_path), fs::Permissions::from_mode(0o755))
            .unwrap();
        self
    }

    /// Writes a test of the problem `p`.
    pub fn write_test(
        &self,
        label: &str,
        input: impl AsRef<[u8]>,
        answer: impl AsRef<[u8]>,
    ) -> &Self {
        self.write(&format!("testdata/p/{label}.in"), input)
            .write(&format!("testdata/p/{label}.out"), answer)
    }

    /// Writes one test of `p` per script, each with the answer `ok`. `; ` separates instructions.
    pub fn write_scripted_tests(&self, group: &str, scripts: &[&str]) -> &Self {
        for (number, script) in (1..).zip(scripts) {
            self.write_test(&format!("{group}/{number}"), script.replace("; ", "\n"), "ok\n");
        }
        self
    }

    pub fn write_config(&self, text: &str) -> &Self {
        self.write("../config/judge/config.toml", text)
    }

    /// `arguments` are split as a shell would.
    pub fn create_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_judge"));
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.get_path(""))
            .stdin(Stdio::null());
        command.env("XDG_CACHE_HOME", &self.cache).env("XDG_CONFIG_HOME", self.root.join("config"));
        command
            .env("TMPDIR", self.root.join("tmp"))
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR");
        command
    }

    /// Runs the judge from a shell, after `setup` has changed that shell's limits or mounts.
    pub fn run_judge_in_shell(&self, prefix: &str, setup: &str, arguments: &str) -> CommandOutput {
        let judge = self.create_command(arguments);
        let mut args = shlex::split(prefix).unwrap();
        args.extend(["sh", "-c", &format!("{setup}\n\"$@\""), "sh"].map(str::to_owned));
        let mut shell = Command::new(&args[0]);
        shell
            .args(&args[1..])
            .arg(judge.get_program())
            .args(judge.get_args())
            .current_dir(self.get_path(""));
        CommandOutput::capture(
            shell.envs(judge.get_envs().filter_map(|(name, value)| Some((name, value?)))),
        )
    }

    pub fn run_judge(&self, arguments: &str) -> CommandOutput {
        CommandOutput::capture(&mut self.create_command(arguments))
    }

    /// Runs `judge run` with `--format json`.
    pub fn run_json(&self, arguments: &str) -> CommandOutput {
        self.run_judge(&format!("run {arguments} --format json"))
    }

    pub fn run_judge_with_stdin(&self, arguments: &str, stdin: &str) -> CommandOutput {
        self.write("../stdin", stdin);
        CommandOutput::capture(
            self.create_command(arguments).stdin(fs::File::open(self.root.join("stdin")).unwrap()),
        )
    }
}
