//! The state of one test while `judge generate` updates it.

use std::path::{Path, PathBuf};

use crate::engine::{TestBytes, TestInput};
use crate::formats::native::manifest::{GenerationManifest, ManifestEntry, get_test_paths};
use crate::model::{GeneratedTestSpec, Problem};

pub struct PendingTest<'a> {
    pub spec: &'a GeneratedTestSpec,
    /// The hashes of the stored test. They are empty if it is missing or incomplete.
    pub old_hashes: ManifestEntry,
    pub new_hashes: ManifestEntry,
    /// The stored files, until a step has generated new ones.
    pub input: PathBuf,
    pub answer: PathBuf,
}

/// Returns a `PendingTest` for each spec in `problem.plan` whose files the user has not edited, and
/// the specs of the edited tests.
pub fn create_pending_tests<'a>(
    problem: &'a Problem,
    directory: &Path,
    manifest: &GenerationManifest,
) -> (Vec<PendingTest<'a>>, Vec<&'a GeneratedTestSpec>) {
    let (mut pending_tests, mut edited_specs) = (Vec::new(), Vec::new());
    for spec in &problem.plan {
        let entry = manifest.test.get(&spec.label);
        if entry.is_some_and(|entry| entry.is_edited(directory, &spec.label)) {
            edited_specs.push(spec);
            continue;
        }
        let complete_entry = entry.filter(|entry| entry.is_complete(directory, &spec.label));
        let old_hashes = complete_entry.cloned().unwrap_or_default();
        let [input, answer] = get_test_paths(directory, &spec.label);
        pending_tests.push(PendingTest {
            spec,
            new_hashes: old_hashes.clone(),
            old_hashes,
            input,
            answer,
        });
    }
    (pending_tests, edited_specs)
}

impl PendingTest<'_> {
    pub fn has_new_input(&self) -> bool {
        self.old_hashes.input != self.new_hashes.input
    }

    pub fn has_new_answer(&self) -> bool {
        self.old_hashes.answer != self.new_hashes.answer
    }

    pub fn get_test_input<'c>(&'c self, problem: &'c Problem) -> TestInput<'c> {
        let [input, answer] = [&self.input, &self.answer]
            .map(|path| TestBytes::File { path, add_final_newline: true });
        TestInput { input, answer: Some(answer), options: &problem.default_options }
    }
}
