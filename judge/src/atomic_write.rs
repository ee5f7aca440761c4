//! Atomic writes to user files: a failure, such as a full disk, leaves no partial file.
//!
//! Content is written to a hidden temporary file in the destination's directory, which is renamed
//! once it is complete.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;

use crate::process::InterruptGuard;
use crate::util::platform;
use crate::util::text::format_path;

/// Creates files and directories as one transaction, which is rolled back if dropped before
/// `commit`. Only `add_or_replace_file` overwrites an existing file.
#[derive(Default)]
pub struct FileTransaction {
    staged_files: Vec<StagedFile>,
    /// This and `created_files` are removed on rollback.
    created_directories: Vec<PathBuf>,
    created_files: Vec<PathBuf>,
    /// An interrupt would otherwise leave temporary files or a partial commit.
    _interrupt_guard: InterruptGuard,
}

struct StagedFile {
    temp_path: TempPath,
    destination: PathBuf,
    may_replace: bool,
}

impl FileTransaction {
    /// Stages `content` for `path`. Returns `false` if `path` already exists or is already staged.
    pub fn add_file(&mut self, path: &Path, content: &[u8]) -> Result<bool> {
        if path.symlink_metadata().is_ok()
            || self.staged_files.iter().any(|file| file.destination == path)
        {
            return Ok(false);
        }
        self.stage_file(path, content, false)?;
        Ok(true)
    }

    /// Stages `content` for `path`, to overwrite any existing file on commit.
    pub fn add_or_replace_file(&mut self, path: &Path, content: &[u8]) -> Result<()> {
        self.stage_file(path, content, true)
    }

    fn stage_file(&mut self, path: &Path, content: &[u8], may_replace: bool) -> Result<()> {
        self.add_directory(get_parent_directory(path))?;
        let temp_path = write_temp_file(path, content)?;
        self.staged_files.push(StagedFile { temp_path, destination: path.to_owned(), may_replace });
        Ok(())
    }

    pub fn add_directory(&mut self, directory: &Path) -> Result<()> {
        let missing: Vec<_> =
            directory.ancestors().take_while(|ancestor| !ancestor.exists()).collect();
        for directory in
            missing.into_iter().rev().filter(|directory| !directory.as_os_str().is_empty())
        {
            fs::create_dir(directory)
                .with_context(|| format!("cannot create {}", format_path(directory)))?;
            self.created_directories.push(directory.to_owned());
        }
        Ok(())
    }

    /// Renames each staged file to its destination, and returns the destinations.
    pub fn commit(mut self) -> Result<Vec<PathBuf>> {
        for StagedFile { temp_path, destination: path, may_replace } in
            std::mem::take(&mut self.staged_files)
        {
            let result = if may_replace {
                temp_path.persist(&path)
            } else {
                temp_path.persist_noclobber(&path)
            };
            result.with_context(|| format_write_error(&path))?;
            self.created_files.push(path);
        }
        self.created_directories.clear();
        Ok(std::mem::take(&mut self.created_files))
    }
}

impl Drop for FileTransaction {
    fn drop(&mut self) {
        self.staged_files.clear();
        for file in &self.created_files {
            let _ = fs::remove_file(file);
        }
        for directory in self.created_directories.iter().rev() {
            let _ = fs::remove_dir(directory);
        }
    }
}

/// Replaces `path` with `content` atomically. On failure, the existing file is unchanged.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let _interrupt_guard = InterruptGuard::default();
    write_temp_file(path, content)?.persist(path).with_context(|| format_write_error(path))
}

fn write_temp_file(path: &Path, content: &[u8]) -> Result<TempPath> {
    let mut builder = tempfile::Builder::new();
    // The umask is applied to 0o666, which gives the default mode of a new file.
    builder.permissions(platform::create_permissions(0o666));
    let mut file = builder
        .tempfile_in(get_parent_directory(path))
        .with_context(|| format_write_error(path))?;
    file.as_file_mut().write_all(content).with_context(|| format_write_error(path))?;
    Ok(file.into_temp_path())
}

fn get_parent_directory(path: &Path) -> &Path {
    path.parent().filter(|directory| !directory.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn format_write_error(path: &Path) -> String {
    format!("cannot write {}", format_path(path))
}
