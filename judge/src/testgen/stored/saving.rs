//! Saves generated tests in the test directory, and removes those whose `generate` lines were
//! deleted.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::GenerationSummary;
use super::pending_test::PendingTest;
use crate::atomic_write::{self, FileTransaction};
use crate::engine::{Engine, Event};
use crate::formats::native::manifest::{
    GenerationManifest, MANIFEST_FILE, ManifestEntry, compute_file_hash, get_test_paths,
};
use crate::model::Problem;
use crate::util::text::format_path;

const MANIFEST_HEADER: &str =
    "# `judge generate` keeps this list of the tests that it has made. Keep it with them.\n\n";

/// Saves `tests` in `directory`, and writes `new_manifest` with their entries added.
pub fn save_tests(
    engine: &Engine,
    problem: &Problem,
    directory: &Path,
    tests: &[PendingTest],
    [old_manifest, mut new_manifest]: [GenerationManifest; 2],
    summary: &mut GenerationSummary,
) -> Result<()> {
    let (mut transaction, mut interim_manifest) =
        (FileTransaction::default(), old_manifest.clone());
    for test in tests {
        let label = &test.spec.label;
        let new_files =
            [(&test.input, &test.new_hashes.input), (&test.answer, &test.new_hashes.answer)];
        for ((new_path, hash), stored_path) in
            new_files.into_iter().zip(get_test_paths(directory, label))
        {
            let exists = stored_path.symlink_metadata().is_ok();
            if *new_path == stored_path || (exists && compute_file_hash(&stored_path) == *hash) {
                continue;
            }
            ensure!(
                !exists || old_manifest.test.contains_key(label),
                "{} is not a file that `generate` created, but `{}` needs its name; move or delete it\nnothing was saved",
                format_path(&stored_path),
                test.spec.line
            );
            transaction.add_or_replace_file(&stored_path, &fs::read(new_path)?)?;
            interim_manifest.test.insert(
                label.clone(),
                ManifestEntry { is_unfinished: true, ..ManifestEntry::default() },
            );
        }
        new_manifest.test.insert(label.clone(), test.new_hashes.clone());
        if test.has_new_input() {
            summary.generated += 1;
        } else if test.has_new_answer() {
            summary.answers_updated += 1;
        } else {
            summary.unchanged += 1;
        }
    }
    // Flag the changed tests as unfinished first, so that the next run does not mistake an
    // interrupt between a test's two files for a user edit.
    write_manifest(directory, &old_manifest, &interim_manifest)?;
    transaction.commit()?;
    for (label, entry) in old_manifest.list_orphaned_tests(&problem.plan) {
        if entry.is_edited(directory, label) {
            engine.emit_event(Event::Diagnostic(format!(
                "the line of {label} was removed, but the test is kept, as it has been edited"
            )));
            continue;
        }
        let paths = get_test_paths(directory, label);
        summary.removed += usize::from(paths[0].exists());
        for file in paths.iter().rev().filter(|file| file.exists()) {
            fs::remove_file(file)
                .with_context(|| format!("cannot remove {}", format_path(file)))?;
        }
        // This removes the group's directory only if it is empty now.
        let _ = fs::remove_dir(paths[0].with_file_name(""));
    }
    write_manifest(directory, &interim_manifest, &new_manifest)
}

fn write_manifest(
    directory: &Path,
    old: &GenerationManifest,
    new: &GenerationManifest,
) -> Result<()> {
    if old == new {
        return Ok(());
    }
    let path = directory.join(MANIFEST_FILE);
    if new.test.is_empty() {
        return Ok(fs::remove_file(path)?);
    }
    let text = MANIFEST_HEADER.to_owned() + &toml::to_string(new)?;
    atomic_write::replace(&path, text.as_bytes())
}
