//! Caches test results, so that `verify` reruns only those whose dependencies have changed.
//!
//! `run` never uses this cache. A result close to the time limit is reused only within one command.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::compiled_problem::CompiledProblem;
use super::fingerprints::{ProblemId, compute_extra_files_fingerprint};
use super::test_bytes::TestBytes;
use super::test_run::{TestInput, TestRun};
use super::worker_pool::Engine;
use crate::build::Program;
use crate::cache::{CacheKey, FileFingerprint, Fingerprint};
use crate::check::is_load_sensitive;
use crate::model::{Limits, ProbeOutput, Problem, TestOptions, TestResult, ValidatorCall, Verdict};

/// The key of the single cache record that holds all results of a problem.
#[derive(Serialize)]
struct ResultsKey(ProblemId);

impl CacheKey for ResultsKey {
    const KIND: &'static str = "results";
}

/// Everything that one result depends on.
#[derive(Serialize)]
struct ResultKey<'a> {
    rules: Fingerprint,
    program: Fingerprint,
    jury_programs: Vec<Fingerprint>,
    input: Fingerprint,
    answer: Option<Fingerprint>,
    extra_files: Option<Fingerprint>,
    options: &'a TestOptions,
    purpose: RunPurpose<'a>,
}

#[derive(Clone, Copy, Serialize)]
pub enum RunPurpose<'a> {
    Solution { limits: Limits, timeout_factor: f64 },
    Brute(Limits),
    Validation(&'a ValidatorCall),
    CheckerProbe(ProbeOutput),
}

#[derive(Default, Serialize, Deserialize)]
struct CachedResults {
    by_key: HashMap<Fingerprint, TestResult>,
    /// Content hashes of test files, keyed by their metadata, so that each file is read once.
    file_hashes: HashMap<FileFingerprint, Fingerprint>,
}

pub struct ResultCache {
    key: ResultsKey,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Results stored by previous commands and not yet requested by this one.
    stored: CachedResults,
    current: CachedResults,
    /// The keys in `current` whose results later commands may use too.
    persistent_keys: HashSet<Fingerprint>,
    reuse_count: usize,
}

impl ResultCache {
    /// With `is_fresh`, results from previous commands are ignored.
    pub fn open(engine: &Engine, problem: &Problem, is_fresh: bool) -> Self {
        let key = ResultsKey(ProblemId::from(problem));
        let stored = if is_fresh { None } else { engine.cache.read_record(&key) };
        let state = State { stored: stored.unwrap_or_default(), ..State::default() };
        Self { key, state: Mutex::new(state) }
    }

    /// Persists the results, and returns the number reused from previous commands.
    pub fn save(self, engine: &Engine) -> Result<usize> {
        engine.commit_dependencies()?;
        let mut state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        state.current.by_key.retain(|key, _| state.persistent_keys.contains(key));
        engine.cache.write_record(&self.key, &state.current)?;
        Ok(state.reuse_count)
    }

    /// Returns the cached result, or else calls `run` and caches it. Use this only where timing is
    /// irrelevant.
    pub fn get_or_run(
        &self,
        compiled_problem: &CompiledProblem,
        program: &Program,
        test_input: TestInput,
        purpose: RunPurpose,
        run: impl FnOnce() -> Result<TestResult>,
    ) -> Result<TestResult> {
        let key = self.compute_key(compiled_problem, program, test_input, purpose);
        match self.get(key) {
            Some(result) => Ok(result),
            None => run().inspect(|result| self.insert(key, result, true)),
        }
    }

    /// Returns the cached result of `test_run` if it satisfies `is_usable`, or else calls `run`.
    pub(super) fn get_or_run_test(
        &self,
        test_run: &TestRun,
        is_usable: impl Fn(&TestResult) -> bool,
        run: impl FnOnce() -> TestResult,
    ) -> TestResult {
        let key = self.compute_test_run_key(test_run);
        if let Some(result) = self.get(key).filter(is_usable) {
            return result;
        }
        let (result, limit) = (run(), test_run.limits.time);
        let is_far_below_limit = !is_load_sensitive(&result)
            && result.usage.cpu < limit / 2
            && result.usage.wall < limit;
        self.insert(
            key,
            &result,
            is_far_below_limit || test_run.has_reached_extended_timeout(&result),
        );
        result
    }

    pub(super) fn get_verdict(&self, test_run: &TestRun) -> Option<Verdict> {
        self.get(self.compute_test_run_key(test_run)).map(|result| result.verdict)
    }

    fn compute_test_run_key(&self, test_run: &TestRun) -> Fingerprint {
        let purpose = RunPurpose::Solution {
            limits: test_run.limits,
            timeout_factor: test_run.timeout_factor,
        };
        self.compute_key(test_run.compiled_problem, test_run.solution, test_run.test_input, purpose)
    }

    fn compute_key(
        &self,
        compiled_problem: &CompiledProblem,
        program: &Program,
        test_input: TestInput,
        purpose: RunPurpose,
    ) -> Fingerprint {
        let hash_data = |data| match data {
            TestBytes::File { path, .. } => {
                self.hash_file(path).unwrap_or_else(Fingerprint::create_unique)
            }
            TestBytes::Memory(bytes) => Fingerprint::from_bytes(bytes),
        };
        Fingerprint::from_value(&ResultKey {
            rules: compiled_problem.get_rules_fingerprint(),
            program: program.get_fingerprint(),
            jury_programs: compiled_problem
                .get_jury_fingerprints(compiled_problem.problem.iter_required_jury_programs()),
            input: hash_data(test_input.input),
            answer: test_input.answer.map(hash_data),
            extra_files: compute_extra_files_fingerprint(test_input.options),
            options: test_input.options,
            purpose,
        })
    }

    fn get(&self, key: Fingerprint) -> Option<TestResult> {
        let mut state = self.lock_state();
        if let Some(result) = state.stored.by_key.remove(&key) {
            state.reuse_count += 1;
            state.persistent_keys.insert(key);
            state.current.by_key.insert(key, result);
        }
        state.current.by_key.get(&key).cloned()
    }

    /// The result is persisted only if `is_stable`, meaning that its time was far from the limit.
    fn insert(&self, key: Fingerprint, result: &TestResult, is_stable: bool) {
        let mut state = self.lock_state();
        if is_stable && result.verdict != Verdict::JudgeError {
            state.persistent_keys.insert(key);
        } else {
            state.persistent_keys.remove(&key);
        }
        state.current.by_key.insert(key, result.clone());
    }

    fn hash_file(&self, path: &Path) -> Option<Fingerprint> {
        let file_fingerprint = FileFingerprint::read(path)?;
        let state = self.lock_state();
        let cached_hash = state
            .current
            .file_hashes
            .get(&file_fingerprint)
            .or(state.stored.file_hashes.get(&file_fingerprint))
            .copied();
        drop(state);
        let hash = match cached_hash {
            Some(hash) => hash,
            None => {
                blake3::Hasher::new().update_reader(File::open(path).ok()?).ok()?.finalize().into()
            }
        };
        self.lock_state().current.file_hashes.insert(file_fingerprint, hash);
        Some(hash)
    }

    fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
