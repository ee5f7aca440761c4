//! A workspace: a directory with `problems/`, `solutions/` and `testdata/`, for any number of problems.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::reader::{self, ProblemDirectories};
use super::unread_files;
use crate::config::Config;
use crate::config::problem_file::PROBLEM_FILE;
use crate::formats::pairing::is_test_like_name;
use crate::formats::sources::find_sources_by_stem;
use crate::model::Problem;
use crate::util::paths::{check_readable, get_file_name, list_directory, list_directory_matching};
use crate::util::text::{compare_natural, format_path};

const PROBLEM_PARENT_DIRECTORIES: [&str; 2] = ["problems", "testdata"];

#[derive(Clone)]
pub struct Workspace {
    pub root: PathBuf,
}

impl Workspace {
    /// Finds the nearest workspace at or above `start`.
    pub fn find(start: &Path) -> Option<Self> {
        let root = start.ancestors().find(|directory| {
            PROBLEM_PARENT_DIRECTORIES.iter().any(|parent| directory.join(parent).is_dir())
        })?;
        Some(Self { root: root.to_owned() })
    }

    /// Returns the workspace and the id, if `directory` is `problems/<id>` or `testdata/<id>`.
    pub fn find_by_problem_directory(directory: &Path) -> Option<(Self, String)> {
        let parent = directory.parent().filter(|parent| {
            PROBLEM_PARENT_DIRECTORIES.contains(&get_file_name(parent).as_str())
        })?;
        let (workspace, id) =
            (Self { root: parent.parent()?.to_owned() }, get_file_name(directory));
        // A `problems/` directory outside a workspace may contain plain directories.
        workspace
            .resolve_directory("testdata", &id)
            .is_ok_and(|tests| tests.is_dir())
            .then_some((workspace, id))
    }

    /// Distinguishes a workspace from an unrelated `problems` directory of packages. `testdata` may
    /// be missing if no tests have been generated yet.
    pub fn has_native_structure(&self) -> bool {
        let is_native_problem = |id: &String| {
            self.root.join("problems").join(id).join(PROBLEM_FILE).exists()
                && !self.find_solutions(id).is_empty()
        };
        self.root.join("testdata").is_dir()
            || (self.root.join("solutions").is_dir()
                && self.list_problem_ids().iter().any(is_native_problem))
    }

    pub fn list_top_level_directories(&self) -> [PathBuf; 3] {
        ["problems", "testdata", "solutions"].map(|parent| self.root.join(parent))
    }

    pub fn list_problem_ids(&self) -> Vec<String> {
        let directories = PROBLEM_PARENT_DIRECTORIES
            .iter()
            .flat_map(|parent| list_directory(&self.root.join(parent)));
        let mut ids: Vec<_> = directories
            .filter(|directory| directory.is_dir())
            .map(|directory| get_file_name(&directory))
            .collect();
        ids.sort_by(|a, b| compare_natural(&a.to_lowercase(), &b.to_lowercase()));
        ids.dedup_by(|a, b| is_same_id(a, b));
        ids
    }

    /// Finds `requested_id`, ignoring case, and returns it in the case of its directory name.
    pub fn find_problem_id(&self, requested_id: &str) -> Option<String> {
        let parents = PROBLEM_PARENT_DIRECTORIES.iter().map(|parent| self.root.join(parent));
        let mut directories = parents.flat_map(|parent| {
            list_directory_matching(&parent, |name| is_same_id(name, requested_id))
        });
        directories.find(|directory| directory.is_dir()).map(|directory| get_file_name(&directory))
    }

    pub fn find_solutions(&self, id: &str) -> Vec<PathBuf> {
        let prefix = id.to_lowercase();
        let candidates = list_directory_matching(&self.root.join("solutions"), |name| {
            name.to_lowercase().starts_with(&prefix)
        });
        find_sources_by_stem(&candidates, id)
    }

    pub fn load_problem(&self, id: &str, config: &Config) -> Result<Problem> {
        let (programs, tests) =
            (&self.resolve_directory("problems", id)?, &self.resolve_directory("testdata", id)?);
        check_readable(programs)?;
        let denied_paths = vec![self.root.join("testdata")];
        let directories =
            ProblemDirectories { programs, tests, built_in_tests: None, denied_paths };
        let mut problem = reader::load(id, directories, |_| self.find_solutions(id), config)?;
        if !programs.join(PROBLEM_FILE).exists() {
            unread_files::mark_unsupported_if_present(
                &mut problem,
                &[programs, tests],
                None,
                config,
            );
        }
        Ok(problem)
    }

    /// Loads the problem `id` from `built_in`, merged with this workspace's tests. `solutions`, if
    /// not empty, replace the built-in solution.
    pub fn load_built_in_problem(
        &self,
        built_in: &Self,
        id: &str,
        solutions: Vec<PathBuf>,
        config: &Config,
    ) -> Result<Problem> {
        let directories = ProblemDirectories {
            programs: &built_in.resolve_directory("problems", id)?,
            tests: &self.resolve_directory("testdata", id)?,
            built_in_tests: Some(&built_in.resolve_directory("testdata", id)?),
            denied_paths: vec![self.root.join("testdata"), built_in.root.join("testdata")],
        };
        let solutions = if solutions.is_empty() { built_in.find_solutions(id) } else { solutions };
        let mut problem = reader::load(id, directories, |_| solutions, config)?;
        problem.directories.push(built_in.root.clone());
        Ok(problem)
    }

    /// Whether `problems/ID` exists; tests alone do not define a problem.
    pub fn defines_problem(&self, id: &str) -> bool {
        self.resolve_directory("problems", id).is_ok_and(|directory| directory.is_dir())
    }

    /// Finds a test file directly in `testdata/`, which belongs to no problem.
    pub fn find_misplaced_test(&self) -> Option<PathBuf> {
        list_directory_matching(&self.root.join("testdata"), is_test_like_name)
            .into_iter()
            .find(|path| path.is_file())
    }

    /// Resolves `parent/id`, ignoring the case of `id`. Uses `id` unchanged if no entry matches.
    pub fn resolve_directory(&self, parent: &str, id: &str) -> Result<PathBuf> {
        let parent = self.root.join(parent);
        check_readable(&parent)?;
        let mut matching =
            list_directory_matching(&parent, |name| is_same_id(name, id)).into_iter();
        match (matching.next(), matching.next()) {
            (Some(first), Some(second)) => {
                bail!(
                    "{} and {} are the same problem; merge them",
                    format_path(&first),
                    format_path(&second)
                )
            }
            (first, _) => Ok(first.unwrap_or_else(|| parent.join(id))),
        }
    }
}

fn is_same_id(left: &str, right: &str) -> bool {
    left.to_lowercase() == right.to_lowercase()
}
