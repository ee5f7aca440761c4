//! `judge generate`: updates a problem's stored tests to match its `generate` lines.
//!
//! Tests are generated and verified in a scratch directory, and saved only if all of them pass.

mod generator_files;
mod pending_test;
mod pipeline;
mod saving;
mod step_log;

use anyhow::{Context, Result, bail};

use crate::engine::{Engine, Event};
use crate::formats::native::manifest::GenerationManifest;
use crate::formats::native::scaffold::check_name;
use crate::model::Problem;

/// The result of `generate` for one problem.
#[derive(Default)]
pub struct GenerationSummary {
    pub problem: String,
    /// The number of tests with a new input.
    pub generated: usize,
    /// The number of tests with an unchanged input and a new answer.
    pub answers_updated: usize,
    pub removed: usize,
    pub unchanged: usize,
    /// The number of answers that the brute confirmed.
    pub confirmed: usize,
    /// The number of tests on which the brute exceeded the time or memory limit.
    pub unconfirmed: usize,
}

/// Returns `None` if `problem` has no test directory, or neither a plan nor manifest entries.
pub fn update_generated_tests(
    engine: &Engine,
    problem: &Problem,
) -> Result<Option<GenerationSummary>> {
    let Some(directory) = &problem.test_directory else { return Ok(None) };
    let old_manifest = GenerationManifest::read(directory)?;
    if problem.plan.is_empty() && old_manifest.test.is_empty() {
        return Ok(None);
    }
    // Labels come from the user-editable problem.toml and manifest, so reject path traversal.
    for label in problem.plan.iter().map(|test| &test.label).chain(old_manifest.test.keys()) {
        label
            .split('/')
            .try_for_each(check_name)
            .with_context(|| format!("a test cannot be saved as {label}"))?;
    }
    let mut new_manifest = GenerationManifest::default();
    let (mut pending_tests, edited_tests) =
        pending_test::create_pending_tests(problem, directory, &old_manifest);
    for test in edited_tests {
        engine.emit_event(Event::Diagnostic(format!(
            "{} has been edited, so it stays as it is, and its answer is yours to keep right; delete both of its files to regenerate it",
            test.label
        )));
        new_manifest.test.insert(test.label.clone(), old_manifest.test[&test.label].clone());
    }
    let mut summary =
        GenerationSummary { problem: problem.id.clone(), ..GenerationSummary::default() };
    let scratch_directory = engine.cache.create_staging_directory()?;
    let run_pipeline = || {
        pipeline::run_pipeline(
            engine,
            problem,
            scratch_directory.path(),
            &mut pending_tests,
            &mut summary,
        )
    };
    match engine.trace_accesses(run_pipeline) {
        Ok(generator_files) => new_manifest.generator = generator_files,
        Err(error) => bail!("{error:#}\nnothing was saved"),
    }
    let hashes = new_manifest.compute_generator_hashes(pending_tests.iter().map(|test| test.spec));
    for (test, hash) in pending_tests.iter_mut().zip(hashes) {
        test.new_hashes.generator = hash;
    }
    saving::save_tests(
        engine,
        problem,
        directory,
        &pending_tests,
        [old_manifest, new_manifest],
        &mut summary,
    )?;
    Ok(Some(summary))
}
