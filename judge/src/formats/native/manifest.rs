//! `generated.toml`, the manifest of the tests that `judge generate` has written.
//!
//! It stores content hashes, so it remains valid in a copy of the workspace on another machine.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::config::TomlFile;
use crate::model::{GeneratedTestSpec, Source};
use crate::util::paths::{compute_content_hash, get_file_name};
use crate::util::text::quote_shell_arg;

pub const MANIFEST_FILE: &str = "generated.toml";

#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GenerationManifest {
    /// The dependencies of each generator, relative to the generator's directory.
    #[serde(rename = "generator")]
    pub generator: BTreeMap<String, Vec<PathBuf>>,
    #[serde(rename = "test")]
    pub test: BTreeMap<String, ManifestEntry>,
}

/// The hashes of a test's two files, and of the generator call that produced them.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ManifestEntry {
    #[serde(rename = "input")]
    pub input: String,
    /// This is empty if the task needs no answers.
    #[serde(rename = "answer")]
    pub answer: String,
    #[serde(rename = "generator")]
    pub generator: String,
    #[serde(rename = "validator", skip_serializing)]
    pub _validator: ObsoleteHash,
    #[serde(rename = "solution", skip_serializing)]
    pub _solution: ObsoleteHash,
    #[serde(rename = "brute", skip_serializing)]
    pub _brute: ObsoleteHash,
    /// A write was interrupted, so a hash mismatch does not indicate a user's edit.
    #[serde(rename = "is_unfinished", skip_serializing_if = "std::ops::Not::not")]
    pub is_unfinished: bool,
}

/// Format 2 stored the hashes of the other programs too. The cache tracks those now.
type ObsoleteHash = serde::de::IgnoredAny;

impl GenerationManifest {
    pub fn read(directory: &Path) -> Result<Self> {
        TomlFile::read(&directory.join(MANIFEST_FILE))?
            .map_or(Ok(Self::default()), |file| file.parse())
    }

    /// Hashes the arguments and the dependencies of each generator call in `plan`.
    pub fn compute_generator_hashes<'a>(
        &self,
        plan: impl IntoIterator<Item = &'a GeneratedTestSpec>,
    ) -> Vec<String> {
        let mut program_hashes: HashMap<&Source, String> = HashMap::new();
        let mut hashes = Vec::new();
        for GeneratedTestSpec { call, .. } in plan {
            let path = &call.program.path;
            let program_hash = program_hashes.entry(&call.program).or_insert_with(|| {
                let dependencies = self.generator.get(&get_file_name(path)).into_iter().flatten();
                compute_combined_hash(
                    dependencies
                        .map(|dependency| path.with_file_name("").join(dependency))
                        .chain([path.clone()]),
                    "",
                )
            });
            let argument_files = call
                .args
                .iter()
                .map(|arg| path.with_file_name("").join(arg))
                .filter(|file| file.is_file());
            hashes.push(compute_combined_hash(
                argument_files,
                &format!("{program_hash}\0{}", call.args.join("\0")),
            ));
        }
        hashes
    }

    /// Describes the first mismatch between `plan` and the tests in `directory`, with the fix.
    pub fn find_outdated_reason(
        &self,
        plan: &[GeneratedTestSpec],
        directory: &Path,
        id: &str,
    ) -> Option<String> {
        let mut hashes = self.compute_generator_hashes(plan).into_iter();
        let check_planned_test = |test: &GeneratedTestSpec| {
            let (current_hash, entry) = (hashes.next()?, self.test.get(&test.label));
            let reason = match entry {
                Some(entry) if entry.is_complete(directory, &test.label) => {
                    if entry.generator == current_hash {
                        return None;
                    }
                    "is out of date, as its generator has changed"
                }
                _ => "has not been generated",
            };
            let is_edited = entry.is_some_and(|entry| entry.is_edited(directory, &test.label));
            if is_edited {
                return None;
            }
            Some(format!("the test of `{}` {reason}", test.line))
        };
        let check_orphaned_tests = || {
            let is_unedited = |(label, entry): &(&String, &ManifestEntry)| {
                get_test_paths(directory, label)[0].exists() && !entry.is_edited(directory, label)
            };
            self.list_orphaned_tests(plan).find(is_unedited).map(|(label, _)| {
                format!("the test {label} is of a `generate` line that was removed")
            })
        };
        let reason = plan.iter().find_map(check_planned_test).or_else(check_orphaned_tests)?;
        Some(format!("{reason}; run `judge generate {}`", quote_shell_arg(id)))
    }

    /// Lists the entries that are no longer in `plan`.
    pub fn list_orphaned_tests(
        &self,
        plan: &[GeneratedTestSpec],
    ) -> impl Iterator<Item = (&String, &ManifestEntry)> {
        let planned_labels: HashSet<_> = plan.iter().map(|test| test.label.clone()).collect();
        self.test.iter().filter(move |(label, _)| !planned_labels.contains(*label))
    }
}

impl ManifestEntry {
    pub fn is_complete(&self, directory: &Path, label: &str) -> bool {
        let [input, answer] = get_test_paths(directory, label);
        !self.is_unfinished && input.exists() && (self.answer.is_empty() || answer.exists())
    }

    /// Whether the user has modified one of the test's files, or added an `.ans` file.
    pub fn is_edited(&self, directory: &Path, label: &str) -> bool {
        let [input, answer] = get_test_paths(directory, label);
        let is_modified = |file: &Path, expected_hash: &str| {
            file.exists() && compute_file_hash(file) != expected_hash
        };
        !self.is_unfinished
            && (is_modified(&input, &self.input)
                || is_modified(&answer, &self.answer)
                || input.with_extension("ans").exists())
    }
}

/// Returns the input path and the answer path of the generated test `label`.
pub fn get_test_paths(directory: &Path, label: &str) -> [PathBuf; 2] {
    ["in", "out"].map(|extension| directory.join(format!("{label}.{extension}")))
}

pub fn compute_file_hash(file: &Path) -> String {
    compute_combined_hash([file.to_owned()], "")
}

/// Returns a short hash of `metadata` and the contents of `files`, ignoring line ending style.
fn compute_combined_hash(files: impl IntoIterator<Item = PathBuf>, metadata: &str) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(metadata.as_bytes());
    for file in files {
        hasher.update(compute_content_hash(&file).map_or([0; 32], Into::into).as_slice());
    }
    hasher.finalize().to_hex()[..16].to_owned()
}
