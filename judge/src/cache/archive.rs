//! Extracts zip archives into the cache, with limits on file count and size.

use std::fs::{self, File};
use std::io::{self, Read};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use super::{ArchiveKey, Cache, CacheEntry};
use crate::util::MIB;
use crate::util::paths::{get_file_name, get_file_stem, has_extension, list_directory};
use crate::util::platform;
use crate::util::test_file::reject_lfs_pointer;
use crate::util::text::{escape_control_chars, format_path};

/// The maximum file count and uncompressed size of an archive.
#[derive(Clone, Copy, Debug)]
pub struct ArchiveLimits {
    pub max_files: usize,
    pub max_size: u64,
}

pub const PACKAGE_LIMITS: ArchiveLimits =
    ArchiveLimits { max_files: 200_000, max_size: 8192 * MIB };
/// Test data often compresses well, so this applies only above `RATIO_CHECK_THRESHOLD`.
const MAX_COMPRESSION_RATIO: u64 = 500;
const RATIO_CHECK_THRESHOLD: u64 = 1024 * MIB;
/// A directory with one of these names is part of a package, and is never stripped as a wrapper.
const PACKAGE_DIRECTORY_NAMES: [&str; 2] = ["data", "secret"];
/// `.kpp` is the extension of a zipped ICPC package.
const ZIP_EXTENSIONS: [&str; 2] = ["zip", "kpp"];
const BYTES_PER_THREAD: u64 = 16 * MIB;

pub struct UnpackedArchive {
    /// The content root, after descending through wrapper directories that have a single child.
    pub directory: PathBuf,
    pub entry: CacheEntry,
}

impl UnpackedArchive {
    /// The content root and then each wrapper directory. A path in the archive may be relative to
    /// any.
    pub fn list_roots(&self) -> impl Iterator<Item = &Path> {
        self.directory.ancestors().take_while(|directory| *directory != self.entry.path)
    }
}

/// Whether `path` has an archive extension, including those of unsupported formats.
pub fn is_archive(path: &Path) -> bool {
    has_extension(path, &ZIP_EXTENSIONS)
        || has_extension(path, &["rar", "7z", "tar", "gz", "tgz", "bz2", "xz", "zst"])
}

pub fn is_zip(path: &Path) -> bool {
    has_extension(path, &ZIP_EXTENSIONS) && path.is_file()
}

pub fn unpack(path: &Path, cache: &Cache, limits: ArchiveLimits) -> Result<UnpackedArchive> {
    let name = Some(get_file_stem(path))
        .filter(|stem| !stem.trim_matches('.').is_empty())
        .unwrap_or("archive".to_owned());
    let key = ArchiveKey::new(path, limits.max_files, limits.max_size)?;
    let entry = cache
        .open_or_create(&key, |directory| extract_archive(path, &directory.join(&name), limits));
    let entry = entry.with_context(|| format!("cannot unpack {}", format_path(path)))?;
    let mut directory = entry.path.join(name);
    while let [only_child] = &list_directory(&directory)[..]
        && only_child.is_dir()
        && !PACKAGE_DIRECTORY_NAMES.contains(&&*get_file_name(only_child))
    {
        directory = only_child.clone();
    }
    Ok(UnpackedArchive { directory, entry })
}

fn extract_archive(path: &Path, directory: &Path, limits: ArchiveLimits) -> Result<()> {
    reject_lfs_pointer(path)?;
    let mut archive = open_zip(path)?;
    ensure!(
        archive.len() <= limits.max_files,
        "it is over the limit of {} files",
        limits.max_files
    );
    let (mut size, mut names) = (0_u64, Vec::new());
    for index in 0..archive.len() {
        let file = archive.by_index_raw(index)?;
        let name = convert_separators(&file.name()?, file.name_raw());
        let is_contained =
            !name.starts_with('/') && name.split('/').all(|component| component != "..");
        ensure!(
            is_contained,
            "`{}` points outside the archive",
            escape_control_chars(name.as_bytes())
        );
        size = size.saturating_add(file.size());
        names.push(name);
    }
    ensure!(
        size <= limits.max_size,
        "it unpacks to more than the limit of {} MiB",
        limits.max_size / MIB
    );
    ensure!(
        size <= RATIO_CHECK_THRESHOLD.max(MAX_COMPRESSION_RATIO * path.metadata()?.len()),
        "it unpacks to more than 1 GiB, and more than {MAX_COMPRESSION_RATIO} times its size"
    );

    fs::create_dir(directory)?;
    let (next_index, names) = (&AtomicUsize::new(0), &names[..]);
    let core_count = std::thread::available_parallelism().map_or(1, usize::from);
    let links = std::thread::scope(|scope| {
        let threads = (0..core_count.min(1 + (size / BYTES_PER_THREAD) as usize))
            .map(|_| scope.spawn(move || extract_entries(path, directory, names, next_index)));
        let threads: Vec<_> = threads.collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect::<Result<Vec<_>>>()
    })?;
    // Symlinks become hard links, so that no extracted path can resolve outside `directory`.
    for link in links.concat() {
        let target = link.with_file_name("").join(fs::read_to_string(&link)?).canonicalize().ok();
        let target = target.filter(|target| {
            target.is_file()
                && directory
                    .canonicalize()
                    .is_ok_and(|real_directory| target.starts_with(real_directory))
        });
        let target = target.with_context(|| {
            format!(
                "the link `{}` does not point to a file in the archive",
                escape_control_chars(get_file_name(&link).as_bytes())
            )
        })?;
        fs::remove_file(&link)?;
        fs::hard_link(target, link)?;
    }
    Ok(())
}

/// Replaces the backslashes that Windows tools write. In a legacy encoding such as Shift-JIS, one
/// that follows a non-ASCII byte may be the second half of a character, and is kept.
fn convert_separators(name: &str, raw_name: &[u8]) -> String {
    let is_legacy_encoding = name.as_bytes() != raw_name;
    let previous_characters = ['/'].into_iter().chain(name.chars());
    let convert_character = |(character, previous): (char, char)| match character {
        '\\' if previous.is_ascii() || !is_legacy_encoding => '/',
        _ => character,
    };
    name.chars().zip(previous_characters).map(convert_character).collect()
}

/// Extracts entries until the shared `next_index` reaches the end of `names`. Returns the paths of
/// the symlink entries, which are written as regular files that contain the target path.
fn extract_entries(
    path: &Path,
    directory: &Path,
    names: &[String],
    next_index: &AtomicUsize,
) -> Result<Vec<PathBuf>> {
    let (mut archive, mut links) = (open_zip(path)?, Vec::new());
    loop {
        let index = next_index.fetch_add(1, Ordering::Relaxed);
        let Some(name) = names.get(index) else { return Ok(links) };
        if name.ends_with('/') {
            fs::create_dir_all(directory.join(name))?;
            continue;
        }
        let describe_entry = || format!("`{}`", escape_control_chars(name.as_bytes()));
        let file = archive.by_index(index).with_context(describe_entry)?;
        let destination = directory.join(name);
        fs::create_dir_all(destination.with_file_name(""))?;
        let (size, is_link, mode) = (file.size(), file.is_symlink(), file.unix_mode().unwrap_or(0));
        // `create_new` fails if two entries collide, as on a case-insensitive file system.
        let output_file = File::create_new(&destination).with_context(describe_entry)?;
        let mut writer = io::BufWriter::with_capacity(256 << 10, output_file);
        let written_size = io::copy(&mut file.take(size + 1), &mut writer)?;
        ensure!(
            written_size == size,
            "`{}` does not match the size in its zip header",
            escape_control_chars(name.as_bytes())
        );
        writer
            .into_inner()?
            .set_permissions(platform::create_permissions(0o644 | (mode & 0o111)))?;
        if is_link {
            links.push(destination);
        }
    }
}

fn open_zip(path: &Path) -> Result<ZipArchive<io::BufReader<File>>> {
    Ok(ZipArchive::new(io::BufReader::with_capacity(64 << 10, File::open(path)?))?)
}
