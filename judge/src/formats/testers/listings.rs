//! Caches directory listings, because a directory may contain thousands of sources.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use crate::config::Config;
use crate::formats::dispatch::{PACKAGE_DEPTH, is_unsupported_package};
use crate::formats::native::unread_files::{self, UnreadFile};
use crate::formats::pairing::{self, NamingScheme, Role, TestFiles};
use crate::util::paths::{
    ScannedFile, escape_name, get_file_name, is_ignored_file, open_directory,
};
use crate::util::test_file::strip_gzip_extension;

/// Sorted pairs of the lowercase name and the original name.
type Names = Rc<[(String, OsString)]>;
type ByDirectory<T> = RefCell<HashMap<PathBuf, T>>;

#[derive(Default)]
pub struct ListingCache {
    names: ByDirectory<Names>,
    unread_files: ByDirectory<Rc<[UnreadFile]>>,
    unsupported_packages: ByDirectory<bool>,
}

impl ListingCache {
    /// Hidden names are listed too. A missing directory is empty, and an unreadable one is an error.
    fn list_names(&self, directory: &Path) -> Result<Names> {
        if let Some(names) = self.names.borrow().get(directory) {
            return Ok(names.clone());
        }
        let mut names = Vec::new();
        for entry in open_directory(directory)?.into_iter().flatten() {
            let name = entry?.file_name();
            names.push((fold_case(&escape_name(&name)), name));
        }
        names.sort_unstable();
        let names = Names::from(names);
        self.names.borrow_mut().insert(directory.to_owned(), names.clone());
        Ok(names)
    }

    /// Finds the paths in `directory` whose names start with `prefix`, ignoring case.
    pub fn find_by_prefix(&self, directory: &Path, prefix: &str) -> Result<Vec<PathBuf>> {
        let (names, prefix) = (self.list_names(directory)?, fold_case(prefix));
        Ok(names[names.partition_point(|(lowercase, _)| *lowercase < prefix)..]
            .iter()
            .take_while(|(lowercase, _)| lowercase.starts_with(&prefix))
            .map(|(_, name)| directory.join(name))
            .collect())
    }

    pub fn has_matching_name(
        &self,
        directory: &Path,
        predicate: impl Fn(&Path) -> bool,
    ) -> Result<bool> {
        Ok(self.list_names(directory)?.iter().any(|(_, name)| predicate(name.as_ref())))
    }

    pub fn find_unread_files(&self, directory: &Path, config: &Config) -> Rc<[UnreadFile]> {
        let mut cache = self.unread_files.borrow_mut();
        let entry = cache.entry(directory.to_owned());
        entry.or_insert_with(|| unread_files::find_candidates(directory, config).into()).clone()
    }

    pub fn is_in_unsupported_package(&self, source: &Path) -> bool {
        let mut cache = self.unsupported_packages.borrow_mut();
        source.ancestors().skip(1).take(PACKAGE_DEPTH).any(|directory| {
            *cache.entry(directory.to_owned()).or_insert_with(|| is_unsupported_package(directory))
        })
    }

    /// Invalidates all cached entries.
    pub fn clear(&self) {
        self.names.take();
        self.unread_files.take();
        self.unsupported_packages.take();
    }

    /// Finds `name` in the nearest ancestor directory of `source` that contains it.
    pub fn find_in_ancestors(&self, source: &Path, name: &str) -> Option<PathBuf> {
        source.ancestors().skip(1).map(|directory| directory.join(name)).find(|path| path.exists())
    }

    /// Finds the tests that match the `inputs` and `answers` patterns, relative to `directory`.
    /// Each pattern has one `*` in its last component, which matches the test label.
    pub fn find_tests(
        &self,
        directory: &Path,
        [inputs, answers]: [&str; 2],
        answers_optional: bool,
    ) -> Result<Vec<TestFiles>> {
        let mut files = Vec::new();
        for (pattern, is_input) in [(inputs, true), (answers, false)] {
            let (subdirectory, pattern) =
                pattern.trim_start_matches('/').rsplit_once('/').unwrap_or(("", pattern));
            let (prefix, suffix) = pattern.rsplit_once('*').unwrap_or((pattern, ""));
            let directory = directory.join(subdirectory);
            for path in self.find_by_prefix(&directory, prefix)? {
                let name = get_file_name(&path);
                let label = [&name, strip_gzip_extension(&name)]
                    .into_iter()
                    .find_map(|name| name.strip_prefix(prefix)?.strip_suffix(suffix))
                    .filter(|_| !is_ignored_file(&name));
                files.extend(label.map(|label| LabeledFile {
                    path,
                    is_input,
                    label: label.to_owned(),
                }));
            }
        }
        let [input_extension, answer_extension] =
            [inputs, answers].map(|pattern| pattern.rsplit('.').next().unwrap_or_default());
        pair_labeled_files(files, [input_extension, answer_extension], answers_optional)
    }
}

/// Converts each character separately, because `str::to_lowercase` is context-sensitive for the
/// Greek sigma.
fn fold_case(name: &str) -> String {
    name.chars().flat_map(char::to_lowercase).collect()
}

/// An input or answer file, with the label of its test.
pub struct LabeledFile {
    pub path: PathBuf,
    pub is_input: bool,
    pub label: String,
}

pub fn pair_labeled_files(
    files: Vec<LabeledFile>,
    [input_extension, answer_extension]: [&str; 2],
    answers_optional: bool,
) -> Result<Vec<TestFiles>> {
    let roles: HashMap<_, _> =
        files.into_iter().map(|file| (file.path, (file.is_input, file.label))).collect();
    let classify_file = |file: &ScannedFile| {
        let (is_input, label) = &roles[&file.path];
        (if *is_input { Role::Input } else { Role::Answer }, label.clone())
    };
    let scanned_files = roles.keys().map(|path| ScannedFile::from_path(path)).collect();
    Ok(pairing::pair_files(
        scanned_files,
        &NamingScheme {
            classify_file: &classify_file,
            input_extension,
            answer_extension,
            answers_optional,
        },
    )?
    .0)
}
