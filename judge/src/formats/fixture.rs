//! A temporary directory and the built-in config, for unit tests.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use crate::config::Config;
use crate::model::Problem;

pub struct Fixture {
    pub root: PathBuf,
    pub config: Config,
    _directory: TempDir,
}

impl Fixture {
    /// `files` contains pairs of a path relative to `root` and its content.
    pub fn new(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let directory = TempDir::new().unwrap();
        let base = directory.path().canonicalize().unwrap();
        let root = base.join("problem");
        fs::create_dir(&root).unwrap();
        for (relative_path, content) in files {
            let path = root.join(relative_path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        let config = Config::read(base.join("config"), base.join("cache")).unwrap();
        Self { root, config, _directory: directory }
    }

    /// Calls a format's `load` function on `root`.
    pub fn load_problem(&self, load: fn(&Path, &Config) -> Result<Problem>) -> Result<Problem> {
        load(&self.root, &self.config)
    }
}

/// The labels of the tests of `problem`, in judging order.
pub fn list_test_labels(problem: &Problem) -> Vec<&str> {
    problem.tests.iter().map(|test| test.label.as_str()).collect()
}

/// The name and points of each group of `problem` except the root.
pub fn list_group_points(problem: &Problem) -> Vec<(&str, Option<f64>)> {
    problem.groups.iter().skip(1).map(|group| (group.name.as_str(), group.points)).collect()
}
