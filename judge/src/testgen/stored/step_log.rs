//! Records the steps that `generate` has completed, so that a later run repeats only the
//! invalidated ones.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::pending_test::PendingTest;
use crate::build::Role;
use crate::cache::{CacheKey, Fingerprint};
use crate::engine::{CompiledProblem, ProblemId};
use crate::model::TestOptions;

#[derive(Clone, Copy, Serialize)]
pub enum Step {
    Input,
    Validation,
    Answer,
    /// Verification of the answer by the checker and the brute.
    Confirmation,
}

#[derive(Serialize)]
struct StepLogKey(ProblemId);

impl CacheKey for StepLogKey {
    const KIND: &'static str = "generation steps";
}

/// Identifies a step by its dependencies and the hashes of its outputs.
#[derive(Serialize)]
struct StepKey<'a> {
    step: Step,
    programs: Vec<Fingerprint>,
    args: &'a [String],
    input: &'a str,
    answer: Option<&'a str>,
    /// `None` for `Step::Input`, because judging rules do not affect a generator.
    rules: Option<(Fingerprint, &'a TestOptions)>,
}

pub struct StepLog<'a> {
    compiled_problem: &'a CompiledProblem<'a>,
    completed: HashSet<Fingerprint>,
}

impl<'a> StepLog<'a> {
    pub fn open(compiled_problem: &'a CompiledProblem<'a>) -> Self {
        let completed =
            compiled_problem.engine.cache.read_record(&StepLogKey(compiled_problem.problem.into()));
        Self { compiled_problem, completed: completed.unwrap_or_default() }
    }

    /// Returns whether `step` has not run yet on the current files of `test`.
    pub fn is_pending(&self, step: Step, test: &PendingTest) -> bool {
        !self.completed.contains(&self.compute_key(step, test))
    }

    /// Records that every step is complete for `tests`.
    pub fn save(&self, tests: &[PendingTest]) -> Result<()> {
        let engine = self.compiled_problem.engine;
        engine.commit_dependencies()?;
        let steps = [Step::Input, Step::Validation, Step::Answer, Step::Confirmation];
        let keys = tests.iter().flat_map(|test| steps.map(|step| self.compute_key(step, test)));
        engine.cache.write_record(
            &StepLogKey(self.compiled_problem.problem.into()),
            &keys.collect::<HashSet<_>>(),
        )
    }

    fn compute_key(&self, step: Step, test: &PendingTest) -> Fingerprint {
        let (compiled_problem, problem) = (self.compiled_problem, self.compiled_problem.problem);
        let mut key = StepKey {
            step,
            programs: Vec::new(),
            args: &[],
            input: &test.new_hashes.input,
            answer: None,
            rules: Some((compiled_problem.get_rules_fingerprint(), &problem.default_options)),
        };
        match step {
            Step::Input => {
                key.programs = vec![compiled_problem.get_jury_fingerprint(&test.spec.call.program)];
                key.args = &test.spec.call.args;
                key.rules = None;
            }
            Step::Validation => {
                let validators =
                    problem.programs.validators.iter().map(|validator| &validator.source);
                key.programs = compiled_problem.get_jury_fingerprints(validators);
                key.args = std::slice::from_ref(&test.spec.group);
            }
            Step::Answer => {
                let model = problem
                    .solutions
                    .first()
                    .and_then(|model| compiled_problem.get_program(model, Role::Solution).ok());
                key.programs = vec![
                    model.map_or_else(Fingerprint::create_unique, |model| model.get_fingerprint()),
                ];
                key.answer = Some(&test.new_hashes.answer);
            }
            Step::Confirmation => {
                key.programs = compiled_problem.get_jury_fingerprints(
                    problem.iter_required_jury_programs().chain(&problem.programs.brute),
                );
                key.answer = Some(&test.new_hashes.answer);
            }
        }
        Fingerprint::from_value(&key)
    }
}
