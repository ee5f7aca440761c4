//! A snapshot of the problems that `--watch` may judge, and of the files that they reference.
//!
//! A file event only triggers a new snapshot. A run starts only if the snapshot differs from the
//! previous one, so swap files and redirected output are ignored.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use notify::RecursiveMode;

use crate::build::list_program_files;
use crate::cache::FileFingerprint;
use crate::formats::Workspace;
use crate::model::Problem;
use crate::session::{Session, Target};

type FileFingerprints = Vec<(PathBuf, Option<FileFingerprint>)>;

/// The directories to watch, each with its recursion mode.
#[derive(Clone, Default)]
pub struct WatchedDirectories(pub BTreeMap<PathBuf, RecursiveMode>);

pub struct Snapshot {
    /// The files that every target depends on.
    shared_files: FileFingerprints,
    targets: Vec<TargetState>,
    pub directories: WatchedDirectories,
}

#[derive(PartialEq)]
struct TargetState {
    name: String,
    /// The problem, or the error from loading it.
    problem: Result<Problem, String>,
    files: FileFingerprints,
    /// Each solution's path and modification time.
    solutions: Vec<(PathBuf, Option<SystemTime>)>,
}

impl Snapshot {
    /// `target_name` and `solution_paths` are the positional arguments of `judge run`.
    pub fn capture(
        session: &mut Session,
        target_name: Option<&String>,
        solution_paths: &[PathBuf],
    ) -> Self {
        session.resolver.refresh();
        let mut directories = WatchedDirectories::default();
        let mut shared_files = vec![session.engine.config.directory.join("config.toml")];
        // These directories are watched even if the problem fails to load.
        for directory in
            session.resolver.workspace.iter().flat_map(Workspace::list_top_level_directories)
        {
            directories.add_tree(&directory);
        }
        let argument_paths =
            target_name.iter().map(Path::new).chain(solution_paths.iter().map(Path::new));
        for path in argument_paths.flat_map(std::path::absolute) {
            if path.is_dir() { directories.add_tree(&path) } else { shared_files.push(path) }
        }
        if let Ok(current_directory) = std::env::current_dir() {
            // Detects a new source file, or a workspace whose directories are created one by one.
            directories.add_directory(&current_directory);
            for directory in (Workspace { root: current_directory }).list_top_level_directories() {
                directories.add_tree(&directory);
            }
        }
        let targets = session.resolve_targets(target_name, solution_paths).unwrap_or_default();
        let targets =
            targets.into_iter().map(|target| TargetState::read(session, target, &mut directories));
        Self {
            targets: targets.collect(),
            shared_files: directories.add_files(shared_files),
            directories,
        }
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        self.shared_files != other.shared_files || self.targets != other.targets
    }

    /// Of the problems that changed since `previous`, the one with the newest solution. If some of
    /// its solutions were saved since then, the target is only the newest of those.
    pub fn find_last_saved(&self, previous: &Self) -> Option<Target> {
        let changed_targets =
            self.targets.iter().filter(|target| !previous.targets.contains(target));
        let target = changed_targets.max_by_key(|target| target.get_last_save_time())?;
        let old_target = previous.targets.iter().find(|old| old.name == target.name);
        let is_saved =
            |solution: &&_| old_target.is_some_and(|old| !old.solutions.contains(solution));
        let saved_solution = target.solutions.iter().filter(is_saved).max_by_key(|(_, time)| time);
        let saved_solution =
            saved_solution.filter(|_| target.solutions.len() > 1).map(|(path, _)| path.clone());
        Some(Target { name: target.name.clone(), solutions: saved_solution.into_iter().collect() })
    }

    /// The problem with the newest solution.
    pub fn find_newest(&self) -> Option<Target> {
        let target = self.targets.iter().max_by_key(|target| target.get_last_save_time())?;
        Some(Target { name: target.name.clone(), solutions: Vec::new() })
    }
}

impl TargetState {
    fn read(session: &Session, target: Target, directories: &mut WatchedDirectories) -> Self {
        let Target { name, solutions } = target;
        let loaded = session
            .resolver
            .resolve_problem(&session.engine, &name)
            .and_then(|problem| Ok((session.resolve_solutions(&problem, &solutions)?, problem)));
        let (solutions, problem) = match loaded {
            Ok(loaded) => loaded,
            Err(error) => {
                let problem = Err(format!("{error:#}"));
                return Self { name, problem, files: Vec::new(), solutions: Vec::new() };
            }
        };
        for directory in &problem.directories {
            directories.add_tree(directory);
        }
        // For a symlinked test, the change occurs in the link target's directory.
        for file in problem.denied_paths.iter().filter(|path| path.is_file()) {
            directories.add_parent(file);
        }
        let programs = solutions.iter().chain(problem.iter_jury_programs());
        let program_files = programs.flat_map(|source| list_program_files(&source.path)).flatten();
        let mut files = directories.add_files(program_files);
        let test_files = problem.tests.iter().flat_map(|test| test.iter_files());
        files.extend(test_files.map(|path| (path.to_owned(), FileFingerprint::read(path))));
        let solutions = solutions.into_iter().map(|source| {
            let save_time = source.path.metadata().and_then(|metadata| metadata.modified()).ok();
            (source.path, save_time)
        });
        Self { name, problem: Ok(problem), files, solutions: solutions.collect() }
    }

    fn get_last_save_time(&self) -> Option<SystemTime> {
        self.solutions.iter().filter_map(|(_, time)| *time).max()
    }
}

impl WatchedDirectories {
    fn add_tree(&mut self, directory: &Path) {
        self.0.insert(directory.to_owned(), RecursiveMode::Recursive);
    }

    pub fn add_directory(&mut self, directory: &Path) {
        self.0.entry(directory.to_owned()).or_insert(RecursiveMode::NonRecursive);
    }

    /// Watches the parent directory of `file`, because an editor may replace the file on save.
    pub fn add_parent(&mut self, file: &Path) {
        let real_path = file.canonicalize().ok();
        for directory in
            [Some(file), real_path.as_deref()].into_iter().flatten().filter_map(Path::parent)
        {
            self.add_directory(directory);
        }
    }

    fn add_files(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> FileFingerprints {
        let mut fingerprints = Vec::new();
        for path in paths {
            self.add_parent(&path);
            let fingerprint = FileFingerprint::read(&path);
            fingerprints.push((path, fingerprint));
        }
        fingerprints
    }
}
