//! The output file of `export -o`, which must never overwrite a file that the user wrote.
//!
//! The export of a single-file solution is identical to its source, so content alone cannot
//! identify an export. The cache records the content written to each path.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::atomic_write;
use crate::cache::{Cache, CacheKey, Fingerprint};
use crate::formats::Workspace;
use crate::model::{Problem, Source};
use crate::session::Session;
use crate::util::MIB;
use crate::util::text::format_path;

pub struct Destination<'a> {
    pub path: PathBuf,
    cache: &'a Cache,
}

impl<'a> Destination<'a> {
    pub fn new(
        session: &'a Session,
        problem: &Problem,
        solution: &Source,
        path: &Path,
    ) -> Result<Self> {
        let is_special_file = path.metadata().is_ok_and(|metadata| !metadata.is_file());
        let path = match path.canonicalize() {
            Ok(real_path) if !is_special_file => real_path,
            _ => std::path::absolute(path)?,
        };
        // Even a previous export may have become the solution or a part of the problem.
        let workspace_directories =
            session.resolver.workspace.iter().flat_map(Workspace::list_top_level_directories);
        let programs = problem.iter_jury_programs().chain(&problem.solutions).chain([solution]);
        let protected_paths = workspace_directories
            .chain(programs.map(|source| source.path.clone()))
            .flat_map(|protected_path| protected_path.canonicalize());
        let is_protected = path.exists()
            && protected_paths
                .chain(problem.denied_paths.clone())
                .any(|protected_path| path.starts_with(protected_path));
        ensure!(
            !is_protected,
            "{} is part of a solution or a problem; choose another file",
            format_path(&path)
        );
        let destination = Self { path, cache: &session.engine.cache };
        destination.check_overwrite()?;
        Ok(destination)
    }

    pub fn write(&self, text: &[u8]) -> Result<()> {
        // Check again, because the user may have written to `path` during judging.
        self.check_overwrite()?;
        if self.path.exists() && !self.path.is_file() {
            return fs::write(&self.path, text)
                .with_context(|| format!("cannot write {}", format_path(&self.path)));
        }
        let directory = self
            .path
            .parent()
            .and_then(|directory| directory.canonicalize().ok())
            .unwrap_or_default();
        let real_path = directory.join(self.path.file_name().unwrap_or_default());
        self.cache.write_record(&ExportKey::new(&real_path, text), &())?;
        atomic_write::replace(&self.path, text)
    }

    fn check_overwrite(&self) -> Result<()> {
        let may_overwrite = match self.path.metadata() {
            Ok(metadata) if metadata.is_file() => {
                metadata.len() <= 64 * MIB
                    && self
                        .cache
                        .read_record::<_, ()>(&ExportKey::new(&self.path, &fs::read(&self.path)?))
                        .is_some()
            }
            Ok(_) => true,
            Err(_) => !self.path.is_symlink(),
        };
        let name = format_path(&self.path);
        ensure!(
            may_overwrite,
            "{name} exists, and is not an unchanged earlier export; choose another file, or remove it"
        );
        Ok(())
    }
}

/// Records that `export` wrote `content` to the canonical path `path`.
#[derive(serde::Serialize)]
struct ExportKey<'a> {
    path: &'a std::ffi::OsStr,
    content: Fingerprint,
}

impl CacheKey for ExportKey<'_> {
    const KIND: &'static str = "export";
    const IS_DERIVED: bool = false;
}

impl<'a> ExportKey<'a> {
    fn new(real_path: &'a Path, text: &[u8]) -> Self {
        Self { path: real_path.as_os_str(), content: Fingerprint::from_bytes(text) }
    }
}
