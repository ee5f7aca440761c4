//! Judges the solution on one input, using the problem's brute, checker or interactor.

use anyhow::{Context, Result, bail};

use crate::build::Program;
use crate::check::is_load_sensitive;
use crate::engine::{
    CompiledProblem, TestInput, TestRun, Worker, generate_answer, run_test, validation,
};
use crate::model::{FailureReason, Limits, TestResult, Verdict, messages};

/// The group in which failing inputs are saved. It is also passed to the validator.
pub const STRESS_GROUP: &str = "stress";

pub struct InputJudge<'a> {
    pub compiled_problem: &'a CompiledProblem<'a>,
    pub solution: &'a Program,
    /// If `None`, the checker or the interactor alone decides the verdict. Without those, only
    /// crashes and exceeded limits are failures.
    pub brute: Option<&'a Program>,
    pub limits: Limits,
}

pub struct Counterexample {
    pub input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
    pub result: TestResult,
}

impl InputJudge<'_> {
    /// Returns a counterexample if the solution fails on `input`, and an error if the brute or the
    /// checker fails.
    pub fn judge_input(&self, worker: &Worker, input: Vec<u8>) -> Result<Option<Counterexample>> {
        let answer = self
            .brute
            .map(|brute| self.capture_output(brute, worker, &input).context("brute failed"))
            .transpose()?;
        let test_input =
            TestInput::from_bytes(&input, answer.as_deref(), self.compiled_problem.problem);
        let result = run_test(&TestRun::new(
            self.compiled_problem,
            worker,
            self.solution,
            test_input,
            self.limits,
        ))?;
        match result.verdict {
            Verdict::Accepted => Ok(None),
            Verdict::JudgeError => bail!(messages::format_message(&result).unwrap_or_default()),
            _ => Ok(Some(Counterexample { input, answer, result })),
        }
    }

    pub fn capture_output(
        &self,
        program: &Program,
        worker: &Worker,
        input: &[u8],
    ) -> Result<Vec<u8>> {
        let test_input = TestInput::from_bytes(input, None, self.compiled_problem.problem);
        generate_answer(&TestRun::new(
            self.compiled_problem,
            worker,
            program,
            test_input,
            self.compiled_problem.get_brute_limits(),
        ))
    }

    /// Returns the counterexample for `input` if it is shorter than `best.input` and gets the same
    /// verdict. An input on which the brute or the checker fails is skipped.
    pub fn reproduce_failure(
        &self,
        worker: &Worker,
        input: Vec<u8>,
        best: &Counterexample,
    ) -> Option<Counterexample> {
        if input.len() >= best.input.len() {
            return None;
        }
        let counterexample = self.judge_input(worker, input).ok()??;
        (counterexample.result.verdict == best.result.verdict).then_some(counterexample)
    }

    /// Reruns `counterexample` if load from parallel cases may have caused the failure. Call this
    /// only while no other case is running.
    pub fn confirm_failure(
        &self,
        counterexample: Counterexample,
    ) -> Result<Option<Counterexample>> {
        let engine = self.compiled_problem.engine;
        let needs_rerun =
            engine.get_worker_count() > 1 && is_load_sensitive(&counterexample.result);
        if needs_rerun {
            self.judge_input(engine.get_current_worker()?, counterexample.input)
        } else {
            Ok(Some(counterexample))
        }
    }

    /// Returns the reason for which a validator rejects `input`, or `None` if it is valid.
    pub fn find_validation_error(
        &self,
        worker: &Worker,
        input: &[u8],
    ) -> Result<Option<FailureReason>> {
        let problem = self.compiled_problem.problem;
        validation::validate_input(
            self.compiled_problem,
            worker,
            TestInput::from_bytes(input, None, problem),
            STRESS_GROUP,
        )
    }
}
