//! Waits for a change to a problem or to a dependency of the last run's programs.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::dependency_report::read_report;
use super::snapshot::Snapshot;
use super::watcher::Watcher;
use crate::cache::is_system_path;
use crate::session::{Session, Target};

pub struct ChangeDetector<'a> {
    session: Session,
    /// The arguments of `judge run`.
    target_name: Option<&'a String>,
    solution_paths: &'a [PathBuf],
    watcher: Watcher,
    snapshot: Snapshot,
    /// The target to judge if the arguments specify none.
    pub last_saved: Option<Target>,
    /// The file in which the current run lists its dependencies.
    pub report_path: PathBuf,
}

impl<'a> ChangeDetector<'a> {
    pub fn new(
        mut session: Session,
        target_name: Option<&'a String>,
        solution_paths: &'a [PathBuf],
    ) -> Result<Self> {
        let report_directory = session.engine.get_scratch_directory().join("watch");
        fs::create_dir(&report_directory)?;
        let snapshot = Snapshot::capture(&mut session, target_name, solution_paths);
        Ok(Self {
            session,
            target_name,
            solution_paths,
            watcher: Watcher::new()?,
            last_saved: snapshot.find_newest(),
            snapshot,
            report_path: report_directory.join("dependencies"),
        })
    }

    pub fn wait_for_change(&mut self) -> Result<()> {
        loop {
            let mut dependencies = read_report(&self.report_path);
            dependencies.retain_paths(|path| !is_system_path(path));
            let mut directories = self.snapshot.directories.clone();
            directories.add_parent(&self.report_path);
            for path in dependencies.iter_paths() {
                if path.is_dir() {
                    directories.add_directory(path)
                } else {
                    directories.add_parent(path)
                }
            }
            // A change made before a watch was added produced no event, so do not wait after adding
            // one.
            if !self.watcher.watch_directories(&directories.0)? {
                self.watcher.wait_for_events()?;
            }
            let snapshot =
                Snapshot::capture(&mut self.session, self.target_name, self.solution_paths);
            let previous = std::mem::replace(&mut self.snapshot, snapshot);
            if self.snapshot.differs_from(&previous) {
                self.last_saved = self
                    .snapshot
                    .find_last_saved(&previous)
                    .or_else(|| self.snapshot.find_newest());
                return Ok(());
            }
            if read_report(&self.report_path).has_changed_files() {
                return Ok(());
            }
        }
    }

    /// Call this once the run that wrote the report has ended.
    pub fn discard_report(&self) {
        let _ = fs::remove_file(&self.report_path);
    }
}
