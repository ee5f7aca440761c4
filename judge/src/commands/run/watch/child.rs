//! One run under `--watch`. Each is a separate judge process, so cancelling a run terminates it.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{ChildStdin, Stdio};
use std::thread::JoinHandle;

use anyhow::{Context, Result};

use super::dependency_report::PATH_VARIABLE;
use crate::process::{terminate_current_process, unsandboxed};
use crate::session::Target;

/// The environment variables that pass the watcher's selected problem and solution to the child.
const PROBLEM_VARIABLE: &str = "JUDGE_WATCH_PROBLEM";
const SOLUTION_VARIABLE: &str = "JUDGE_WATCH_SOLUTION";

/// The run ends when its stdin closes, so it cannot outlive even a watcher that was killed.
pub struct ChildRun {
    stdin: Option<ChildStdin>,
    reaper: JoinHandle<()>,
}

impl ChildRun {
    pub fn start(
        args: &[OsString],
        directory: &Path,
        target: Option<&Target>,
        report_path: &Path,
    ) -> Result<Self> {
        let mut command = unsandboxed::create_judge_command(args)
            .context("cannot find the judge's own program")?;
        if let Some(target) = target {
            command.env(PROBLEM_VARIABLE, &target.name);
            if let Some(solution) = target.solutions.first() {
                command.env(SOLUTION_VARIABLE, solution);
            }
        }
        let mut child = command
            .current_dir(directory)
            .env(PATH_VARIABLE, report_path)
            .stdin(Stdio::piped())
            .spawn()
            .context("cannot start a run")?;
        Ok(Self { stdin: child.stdin.take(), reaper: std::thread::spawn(move || _ = child.wait()) })
    }

    pub fn cancel(self) {
        drop(self.stdin);
        let _ = self.reaper.join();
    }
}

pub fn is_child_run() -> bool {
    std::env::var_os(PATH_VARIABLE).is_some()
}

pub fn get_saved_target() -> Option<Target> {
    let solutions = std::env::var_os(SOLUTION_VARIABLE).map(Into::into).into_iter().collect();
    Some(Target { name: std::env::var(PROBLEM_VARIABLE).ok()?, solutions })
}

/// In a child run, spawns a thread that terminates the process when the watcher closes its stdin.
pub fn exit_on_cancellation() {
    if is_child_run() {
        std::thread::spawn(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            terminate_current_process();
        });
    }
}
