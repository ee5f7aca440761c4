//! Copies one student's uploads into a separate cache directory.
//!
//! Only regular files are copied, so no link points outside that directory. It is the only part of
//! the class that the student's programs may read.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use super::students::{Student, Upload};
use crate::cache::archive::{self, ArchiveLimits};
use crate::cache::{Cache, CacheEntry, FileMode};
use crate::util::MIB;
use crate::util::paths::{get_file_name, get_file_stem, is_ignored_file, is_user_entry};
use crate::util::text::escape_control_chars;

/// Applies to each of a student's zips, and to all of the student's files in total.
const LIMITS: ArchiveLimits = ArchiveLimits { max_files: 5000, max_size: 128 * MIB };
/// A larger file is assumed to be media or a build artifact, and is not copied.
const MAX_FILE_SIZE: u64 = 8 * MIB;
const MAX_ZIP_DEPTH: usize = 3;

pub struct SubmissionFiles {
    pub directory: CacheEntry,
    pub files: Vec<SubmittedFile>,
    /// One message for each upload or file that could not be read or copied.
    pub errors: Vec<String>,
}

pub struct SubmittedFile {
    /// The path relative to `SubmissionFiles::directory`.
    pub name: PathBuf,
    /// Set if the file was not copied.
    pub skip_reason: Option<&'static str>,
}

struct FileCollector<'a> {
    cache: &'a Cache,
    files: Vec<(SubmittedFile, Vec<u8>)>,
    total_size: u64,
    errors: Vec<String>,
}

/// `ids` are the lowercase problem ids.
pub fn collect_files(student: &Student, ids: &[String], cache: &Cache) -> Result<SubmissionFiles> {
    let mut collector =
        FileCollector { cache, files: Vec::new(), total_size: 0, errors: Vec::new() };
    for upload in &student.uploads {
        let previous_count = collector.files.len();
        collector.add_path(&upload.path, &get_original_name(upload, ids), 0);
        // On a name collision between uploads, the new files get the upload's name as a directory
        // prefix.
        let (previous_files, new_files) = collector.files.split_at_mut(previous_count);
        let has_name_collision = |name: &Path| {
            previous_files.iter().any(|(previous, _)| {
                previous.name.starts_with(name) || name.starts_with(&previous.name)
            })
        };
        if new_files.iter().any(|(file, _)| has_name_collision(&file.name)) {
            for (file, _) in new_files {
                file.name = Path::new(&get_file_name(&upload.path)).join(&file.name);
            }
        }
    }
    let FileCollector { mut files, mut errors, .. } = collector;
    let directory = copy_to_cache(&files, cache).or_else(|error| {
        errors.push(format!("the files cannot be copied: {error:#}"));
        files.clear();
        copy_to_cache(&files, cache)
    })?;
    Ok(SubmissionFiles {
        directory,
        files: files.into_iter().map(|(file, _)| file).collect(),
        errors,
    })
}

fn get_original_name(upload: &Upload, ids: &[String]) -> PathBuf {
    let name = PathBuf::from(upload.original_name.as_deref().unwrap_or_default());
    let stem = get_file_stem(&name);
    match stem.rsplit_once('-') {
        Some((base_name, number))
            if upload.may_have_version_suffix
                && number.parse::<u8>().is_ok()
                && !ids.contains(&stem.to_lowercase()) =>
        {
            Path::new(base_name).with_added_extension(name.extension().unwrap_or_default())
        }
        _ => name,
    }
}

/// The student's working directory may itself be a Python virtual environment, so only the
/// environment's standard entries are excluded.
fn is_student_file(entry: &DirEntry) -> bool {
    let (path, name) = (entry.path(), get_file_name(entry.path()).to_lowercase());
    let is_virtual_environment = |directory: &Path| directory.join("pyvenv.cfg").exists();
    if is_virtual_environment(&path.with_file_name(""))
        && ["bin", "include", "lib", "lib64", "scripts", "share", "pyvenv.cfg"].contains(&&*name)
    {
        return false;
    }
    is_user_entry(entry) || (is_virtual_environment(path) && !is_ignored_file(&name))
}

fn copy_to_cache(files: &[(SubmittedFile, Vec<u8>)], cache: &Cache) -> Result<CacheEntry> {
    let copied = files.iter().filter(|(file, _)| file.skip_reason.is_none());
    let copied: Vec<_> = copied.map(|(file, content)| (&file.name, content)).collect();
    cache.store_files(&copied, FileMode::Regular)
}

impl FileCollector<'_> {
    /// Adds the file at `path` as `name`, or the contents of a directory or zip under `name`.
    fn add_path(&mut self, path: &Path, name: &Path, zip_depth: usize) {
        let previous_count = self.files.len();
        if let Err(error) = self.try_add_path(path, name, zip_depth) {
            // A partially read upload is discarded, because it could hide a duplicate submission.
            self.files.truncate(previous_count);
            self.errors.push(format!(
                "{} cannot be read: {}",
                escape_control_chars(get_file_name(path)),
                error.root_cause()
            ));
        }
    }

    fn try_add_path(&mut self, path: &Path, name: &Path, zip_depth: usize) -> Result<()> {
        let metadata = path.symlink_metadata()?;
        if metadata.is_dir() {
            let walker = WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter();
            for entry in walker.filter_entry(is_student_file) {
                let entry = entry?;
                if !entry.file_type().is_dir() {
                    self.add_path(
                        entry.path(),
                        &name.join(entry.path().strip_prefix(path)?),
                        zip_depth,
                    );
                }
                ensure!(
                    self.files.len() + self.errors.len() <= LIMITS.max_files,
                    "it is over the limit of {} files",
                    LIMITS.max_files
                );
                ensure!(
                    self.total_size <= LIMITS.max_size,
                    "it is over the limit of {} MiB",
                    LIMITS.max_size / MIB
                );
            }
            return Ok(());
        }
        if metadata.is_file() && archive::is_archive(path) {
            ensure!(archive::is_zip(path), "only zips can be opened");
            ensure!(
                zip_depth < MAX_ZIP_DEPTH,
                "it exceeds the zip nesting limit of {MAX_ZIP_DEPTH}"
            );
            let unpacked = archive::unpack(path, self.cache, LIMITS)?;
            return self.try_add_path(
                unpacked.list_roots().last().context("it is empty")?,
                name,
                zip_depth + 1,
            );
        }
        if metadata.is_symlink() && (path.is_dir() || name.as_os_str().is_empty()) {
            bail!("it is a link");
        }
        let skip_reason = if !metadata.is_file() {
            Some("is a link or a special file")
        } else if metadata.len() > MAX_FILE_SIZE {
            Some("is over the limit of 8 MiB")
        } else {
            None
        };
        let content = if skip_reason.is_none() { fs::read(path)? } else { Vec::new() };
        self.total_size += content.len() as u64;
        self.files.push((SubmittedFile { name: name.to_owned(), skip_reason }, content));
        Ok(())
    }
}
