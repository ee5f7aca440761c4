//! The steps that generate a test: generator, validator, model solution, checker and brute.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::GenerationSummary;
use super::generator_files::list_portable_files;
use super::pending_test::PendingTest;
use super::step_log::{Step, StepLog};
use crate::build::BuildRequest;
use crate::engine::{CompiledProblem, Engine, Event, brute, jury_calls, time_limit, validation};
use crate::formats::native::manifest::compute_file_hash;
use crate::model::{Generated, Limits, Problem, TaskKind, Verdict, messages};
use crate::testgen::steps::{
    create_generator_requests, create_model_request, generate_answers, generate_inputs,
};
use crate::util::paths::get_file_name;
use crate::util::text::{format_path, truncate_list};

/// The brute's time limit as a multiple of the problem's. `verify` allows it more time.
const BRUTE_TIME_FACTOR: u32 = 2;
const MAX_REPORTED_ERRORS: usize = 10;

struct TestGenerator<'a> {
    engine: &'a Engine,
    problem: &'a Problem,
    compiled_problem: &'a CompiledProblem<'a>,
    step_log: StepLog<'a>,
    scratch_directory: &'a Path,
}

/// Runs the pending steps of each of `tests`. Returns each generator's dependency files, keyed by
/// its file name.
pub fn run_pipeline(
    engine: &Engine,
    problem: &Problem,
    scratch_directory: &Path,
    tests: &mut [PendingTest],
    summary: &mut GenerationSummary,
) -> Result<BTreeMap<String, Vec<PathBuf>>> {
    let mut generator_files = BTreeMap::new();
    if tests.is_empty() {
        return Ok(generator_files);
    }
    // Build the programs of all steps in one batch; one step has too few to use every worker.
    let mut requests = create_generator_requests(engine, problem.list_planned_generators());
    requests.extend(
        problem.solutions.first().map(|model| create_model_request(engine, problem, model)),
    );
    let validators = problem.programs.validators.iter().map(|validator| &validator.source);
    requests.extend(validators.chain(&problem.programs.brute).map(BuildRequest::from_jury_program));
    let compiled_problem = &CompiledProblem::new(engine, problem, requests)?;
    let test_generator = TestGenerator {
        engine,
        problem,
        compiled_problem,
        step_log: StepLog::open(compiled_problem),
        scratch_directory,
    };
    test_generator.generate_inputs(tests)?;
    test_generator.validate_inputs(tests)?;
    if problem.task.requires_answers() {
        test_generator.generate_answers(tests)?;
        test_generator.verify_with_checker(tests)?;
        test_generator.verify_with_brute(tests, summary)?;
    }
    test_generator.step_log.save(tests)?;
    for generator in problem.list_planned_generators() {
        let files =
            list_portable_files(&generator.path, compiled_problem.get_jury_program(generator)?);
        generator_files.insert(get_file_name(&generator.path), files);
    }
    Ok(generator_files)
}

impl TestGenerator<'_> {
    /// Runs each call twice to detect a nondeterministic generator, which would produce different
    /// tests on each machine.
    fn generate_inputs(&self, tests: &mut [PendingTest]) -> Result<()> {
        let mut pending_tests: Vec<_> =
            tests.iter_mut().filter(|test| self.step_log.is_pending(Step::Input, test)).collect();
        let calls = (0..2 * pending_tests.len()).map(|index| {
            (
                self.get_scratch_path(index, "in"),
                Arc::new(Generated::Call(
                    pending_tests[index % pending_tests.len()].spec.call.clone(),
                )),
            )
        });
        let calls: Vec<_> = calls.collect();
        generate_inputs(self.compiled_problem, &calls)?;
        let (first_calls, second_calls) = calls.split_at(pending_tests.len());
        let mut errors = Vec::new();
        for (test, ((first, _), (second, _))) in
            pending_tests.iter_mut().zip(first_calls.iter().zip(second_calls))
        {
            (test.input, test.new_hashes.input) = (first.clone(), compute_file_hash(first));
            if compute_file_hash(second) != test.new_hashes.input {
                errors.push(format!(
                    "`{}` printed something else the second time; seed it from its arguments",
                    test.spec.line
                ));
            }
            std::fs::remove_file(second)?;
        }
        ensure_no_errors(errors)
    }

    fn validate_inputs(&self, tests: &[PendingTest]) -> Result<()> {
        let pending_tests: Vec<_> =
            tests.iter().filter(|test| self.step_log.is_pending(Step::Validation, test)).collect();
        let errors = self.engine.map_parallel("validating", &pending_tests, |worker, test| {
            let (line, group) = (&test.spec.line, &test.spec.group);
            let reason = validation::validate_input(
                self.compiled_problem,
                worker,
                test.get_test_input(self.problem),
                group,
            )?;
            Ok(reason.map(|reason| {
                format!(
                    "`{line}` generated an input that is invalid in `{group}`: {}",
                    messages::format_reason(&reason)
                )
            }))
        })?;
        ensure_no_errors(errors.into_iter().flatten().collect())
    }

    fn generate_answers(&self, tests: &mut [PendingTest]) -> Result<()> {
        let mut pending_tests: Vec<_> =
            tests.iter_mut().filter(|test| self.step_log.is_pending(Step::Answer, test)).collect();
        if pending_tests.is_empty() {
            return Ok(());
        }
        let problem = self.problem;
        let model = problem
            .solutions
            .first()
            .with_context(|| format!("{} has no solution to generate the answers", problem.id))?;
        let labels: Vec<_> =
            pending_tests.iter().map(|test| format!("`{}`", test.spec.line)).collect();
        let inputs = pending_tests.iter().enumerate().map(|(index, test)| {
            (self.get_scratch_path(index, "out"), &*labels[index], test.get_test_input(problem))
        });
        generate_answers(self.compiled_problem, model, &inputs.collect::<Vec<_>>())?;
        for (index, test) in pending_tests.iter_mut().enumerate() {
            test.answer = self.get_scratch_path(index, "out");
            test.new_hashes.answer = compute_file_hash(&test.answer);
        }
        let warning = if problem.programs.brute.is_some() {
            ""
        } else {
            ", and there is no brute to check them"
        };
        self.engine.emit_event(Event::Diagnostic(format!(
            "the answers come from {}{warning}",
            format_path(&model.path)
        )));
        Ok(())
    }

    /// An answer is the model solution's output, so a rejection indicates a bug in the solution or
    /// the checker.
    fn verify_with_checker(&self, tests: &[PendingTest]) -> Result<()> {
        let has_checker = !self.problem.programs.checkers.is_empty()
            && !matches!(self.problem.task, TaskKind::MultiPass { .. });
        let pending_tests: Vec<_> = tests
            .iter()
            .filter(|test| has_checker && self.step_log.is_pending(Step::Confirmation, test))
            .collect();
        let errors =
            self.engine.map_parallel("running the checker", &pending_tests, |worker, test| {
                let result = worker.jury_directory.with_empty_directory(|directory| {
                    jury_calls::check_output(
                        self.compiled_problem,
                        worker,
                        test.get_test_input(self.problem),
                        &test.answer,
                        directory,
                    )
                })?;
                let message = messages::format_message(&result).unwrap_or_default();
                Ok((!result.verdict.is_passing()).then(|| {
                    format!(
                        "on `{}`, the checker does not accept the solution's answer: {message}",
                        test.spec.line
                    )
                }))
            })?;
        ensure_no_errors(errors.into_iter().flatten().collect())
    }

    fn verify_with_brute(
        &self,
        tests: &[PendingTest],
        summary: &mut GenerationSummary,
    ) -> Result<()> {
        let Some(source) = &self.problem.programs.brute else { return Ok(()) };
        let compiled_problem = self.compiled_problem;
        let pending_tests: Vec<_> = tests
            .iter()
            .filter(|test| self.step_log.is_pending(Step::Confirmation, test))
            .collect();
        let inputs: Vec<_> = pending_tests
            .iter()
            .map(|test| (&*test.spec.group, test.get_test_input(self.problem)))
            .collect();
        let time = time_limit::resolve_limits(self.engine, self.problem)?.time * BRUTE_TIME_FACTOR;
        let results = brute::run_brute(
            compiled_problem,
            compiled_problem.get_jury_program(source)?,
            &inputs,
            Limits { time, ..compiled_problem.get_brute_limits() },
            None,
        )?;
        let mut errors = Vec::new();
        for (test, result) in pending_tests.iter().zip(results) {
            match result.verdict {
                Verdict::Accepted => summary.confirmed += 1,
                _ if brute::is_inconclusive(&result) => summary.unconfirmed += 1,
                verdict => errors.push(format!(
                    "on `{}`, the brute gets {verdict} against the solution's answer: {}",
                    test.spec.line,
                    messages::format_message(&result).unwrap_or_default()
                )),
            }
        }
        ensure_no_errors(errors)
    }

    fn get_scratch_path(&self, index: usize, extension: &str) -> PathBuf {
        self.scratch_directory.join(format!("{index}.{extension}"))
    }
}

fn ensure_no_errors(errors: Vec<String>) -> Result<()> {
    ensure!(errors.is_empty(), truncate_list(errors, MAX_REPORTED_ERRORS).join("\n"));
    Ok(())
}
