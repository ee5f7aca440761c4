//! Loads a workspace problem from its directory, `problems/ID` or `testdata/ID`.

use std::path::Path;

use anyhow::{Context, Result};

use crate::config::Config;
use crate::formats::Workspace;
use crate::model::Problem;

pub fn detect(directory: &Path) -> bool {
    Workspace::find_by_problem_directory(directory).is_some()
}

pub fn load(directory: &Path, config: &Config) -> Result<Problem> {
    let (workspace, id) = Workspace::find_by_problem_directory(directory)
        .context("the workspace no longer exists")?;
    workspace.load_problem(&id, config)
}
