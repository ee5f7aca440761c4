//! Path helpers, and directory traversal with limits on depth and entry count.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::platform;
use super::test_file::{self, MAX_TEST_SIZE};
use super::text::{clean, compare_natural, format_path};

const MAX_DEPTH: usize = 32;
const MAX_ENTRIES: usize = 600_000;
#[rustfmt::skip]
const TEST_DIRECTORY_NAMES: [&str; 13] = [
    "test", "tests", "testdata", "testcase", "testcases", "cases", "data", "sample", "samples",
    "example", "examples", "secret", "tc",
];

#[derive(Clone)]
pub struct ScannedFile {
    pub path: PathBuf,
    /// The path relative to the scanned directory.
    pub relative_path: String,
    pub is_link: bool,
    /// The device and inode numbers, or the reason that the file is not a valid test file.
    pub identity: Result<platform::FileId, String>,
}

impl ScannedFile {
    /// A file that has not been generated yet.
    pub fn from_pending_path(path: PathBuf) -> Self {
        Self {
            relative_path: get_file_name(&path),
            path,
            is_link: false,
            identity: Err(String::new()),
        }
    }

    pub fn from_path(path: &Path) -> Self {
        let identity = read_file_identity(path).unwrap_or_else(|error| Err(format!("{error:#}")));
        Self {
            path: path.to_owned(),
            relative_path: get_file_name(path),
            is_link: path.is_symlink(),
            identity,
        }
    }
}

pub fn get_file_name(path: &Path) -> String {
    escape_name(path.file_name().unwrap_or_default())
}

/// Escapes invalid UTF-8 bytes as `\xNN`, so that distinct names remain distinct.
pub fn escape_name(name: &OsStr) -> String {
    let mut text = String::with_capacity(name.len());
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// Whether this is a conventional name for a directory of tests.
pub fn is_test_directory_name(name: &str) -> bool {
    TEST_DIRECTORY_NAMES.iter().any(|candidate| candidate.eq_ignore_ascii_case(name))
}

/// Unlike `Path::exists`, this fails if a parent directory cannot be searched.
pub fn path_exists(path: &Path) -> Result<bool> {
    match path.symlink_metadata() {
        Err(error) if is_not_found(&error) => Ok(false),
        result => {
            result.map(|_| true).with_context(|| format!("cannot read {}", format_path(path)))
        }
    }
}

/// Lists `directory`. Fails if it exists but cannot be listed or searched.
pub fn open_directory(directory: &Path) -> Result<Option<fs::ReadDir>> {
    // Resolving `.` needs the search permission.
    match fs::read_dir(directory.join(".")) {
        Err(error) if is_not_found(&error) => Ok(None),
        result => result
            .map(Some)
            .with_context(|| format!("cannot read the directory {}", format_path(directory))),
    }
}

pub fn check_readable(directory: &Path) -> Result<()> {
    open_directory(directory).map(drop)
}

fn is_not_found(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
    )
}

/// A file's name without its extension.
pub fn get_file_stem(path: &Path) -> String {
    get_file_name(&path.with_extension(""))
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| {
        extensions.iter().any(|extension| actual.eq_ignore_ascii_case(extension))
    })
}

/// Hashes the normalized content of `path`. Returns `None` if it cannot be read.
pub fn compute_content_hash(path: &Path) -> Option<blake3::Hash> {
    let reader = clean::create_reader(test_file::open_content(path).ok()?, true);
    Some(blake3::Hasher::new().update_reader(reader).ok()?.finalize())
}

/// Whether `name` is a hidden, backup or metadata file of an editor or an operating system.
pub fn is_ignored_file(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let suffixes = [".swp", ".swo", ".bak", ".orig", ".tmp", "zone.identifier"];
    let names = ["thumbs.db", "desktop.ini", "__macosx", "__pycache__", "icon\r"];
    // In Shift-JIS and GBK, `~` may be the second byte of a character.
    let is_backup = name.strip_suffix('~').is_some_and(|original| {
        original.contains('.') || (original.is_ascii() && !original.contains("\\x"))
    });
    name.starts_with('.')
        || is_backup
        || name.starts_with("~$")
        || (name.starts_with('#') && name.ends_with('#'))
        || suffixes.iter().any(|suffix| name.ends_with(suffix))
        || names.contains(&name.as_str())
}

/// The entries of `directory` in natural order, excluding ignored files. Empty if it is unreadable.
pub fn list_directory(directory: &Path) -> Vec<PathBuf> {
    list_directory_matching(directory, |_| true)
}

/// Like `list_directory`, but filters names with `predicate` before sorting, because a workspace
/// may contain thousands of problems.
pub fn list_directory_matching(directory: &Path, predicate: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten().take(MAX_ENTRIES);
    let named_entries = entries.map(|entry| (escape_name(&entry.file_name()), entry));
    let mut matches: Vec<_> =
        named_entries.filter(|(name, _)| predicate(name) && !is_ignored_file(name)).collect();
    matches.sort_by(|(a, _), (b, _)| compare_natural(a, b));
    matches.into_iter().map(|(_, entry)| entry.path()).collect()
}

/// Lists the files under `directory`, following symlinks. Skips its direct children that are named
/// in `excluded_names`, and reports symlink loops in `diagnostics`.
pub fn list_files_recursively(
    directory: &Path,
    excluded_names: &[&str],
    diagnostics: &mut Vec<String>,
) -> Result<Vec<ScannedFile>> {
    let mut files = Vec::new();
    if !path_exists(directory)? {
        return Ok(files);
    }
    let is_skipped = |path: &Path| {
        path.parent() == Some(directory) && excluded_names.contains(&&*get_file_name(path))
    };
    let is_included = |path: &Path| !is_ignored_file(&get_file_name(path)) && !is_skipped(path);
    let walker = WalkDir::new(directory).follow_links(true).min_depth(1).into_iter();
    for (index, entry) in walker
        .filter_entry(|entry| {
            is_user_entry(entry) && (entry.depth() > 1 || !is_skipped(entry.path()))
        })
        .enumerate()
    {
        ensure!(
            index < MAX_ENTRIES,
            "{} is over the limit of {MAX_ENTRIES} files",
            format_path(directory)
        );
        let (path, is_link, identity) = match entry {
            Ok(entry) if entry.depth() > MAX_DEPTH => {
                bail!(
                    "{} is over the limit of {MAX_DEPTH} nested directories",
                    format_path(entry.path())
                )
            }
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => (
                entry.path().to_owned(),
                entry.path_is_symlink(),
                read_file_identity(entry.path())?,
            ),
            Err(error) => match error.path() {
                Some(path) if path != directory && !is_included(path) => continue,
                Some(path) if error.loop_ancestor().is_some() => {
                    diagnostics.push(format!(
                        "{} is a symlink loop, and is not followed",
                        format_path(path)
                    ));
                    continue;
                }
                Some(path) if path != directory && is_broken_link(path) => (
                    path.to_owned(),
                    true,
                    Err(format!("{} is a broken link; fix or remove it", format_path(path))),
                ),
                _ => return Err(error).context("cannot list the tests"),
            },
        };
        let relative_path = escape_name(path.strip_prefix(directory)?.as_os_str());
        files.push(ScannedFile { path, relative_path, is_link, identity });
    }
    Ok(files)
}

/// Whether a traversal includes `entry`: it is neither an ignored file nor a tool directory.
pub fn is_user_entry(entry: &walkdir::DirEntry) -> bool {
    if is_ignored_file(&escape_name(entry.file_name())) {
        return false;
    }
    !(entry.file_type().is_dir() && is_tool_directory(entry.path()))
}

/// Whether `directory` is a Cargo `target`, a Python virtual environment or `node_modules`.
fn is_tool_directory(directory: &Path) -> bool {
    directory.ends_with("node_modules")
        || ["CACHEDIR.TAG", "pyvenv.cfg"]
            .iter()
            .any(|marker_file| directory.join(marker_file).exists())
}

/// A symlink into an unreadable directory does not count as broken, as it may point to tests.
fn is_broken_link(path: &Path) -> bool {
    path.is_symlink()
        && path.metadata().is_err_and(|error| error.kind() != ErrorKind::PermissionDenied)
}

fn read_file_identity(path: &Path) -> Result<Result<platform::FileId, String>> {
    let metadata = path.metadata().with_context(|| format!("cannot read {}", format_path(path)))?;
    Ok(if !metadata.is_file() {
        Err(format!("{} is not a regular file; replace it with one", format_path(path)))
    } else if metadata.len() > MAX_TEST_SIZE {
        Err(format!("{} is over the limit of 2 GiB for a test file", format_path(path)))
    } else {
        Ok(platform::get_file_id(&metadata))
    })
}
