//! One run of a solution on a test, and the logic that all task kinds share.

use std::cell::Cell;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::access_tracing::AccessContext;
use super::compiled_problem::CompiledProblem;
use super::test_bytes::TestBytes;
use super::worker::{Worker, link_files};
use crate::build::{Program, list_program_files};
use crate::check::{classify_termination, find_crash_location, find_missing_module};
use crate::model::{
    FailureDetails, FailureReason, Hint, Limits, NamedFiles, Problem, SystemError, Termination,
    Test, TestOptions, TestResult, Verdict,
};
use crate::process::{
    Command, Environment, Execution, ResourceLimits, Stderr, detect_system_error,
};
use crate::util::text::HeadTail;

/// A test's data, either stored or generated in memory.
#[derive(Clone, Copy)]
pub struct TestInput<'a> {
    pub input: TestBytes<'a>,
    /// With `None`, only a checker can reject the output.
    pub answer: Option<TestBytes<'a>>,
    pub options: &'a TestOptions,
}

pub struct TestRun<'a> {
    pub compiled_problem: &'a CompiledProblem<'a>,
    pub worker: &'a Worker,
    pub solution: &'a Program,
    pub test_input: TestInput<'a>,
    pub limits: Limits,
    /// The solution is killed at this multiple of the time limit, so that a slow one can be
    /// measured.
    pub timeout_factor: f64,
    pub keep_stderr: bool,
    pub named_files: &'a NamedFiles,
    /// If set, the output is written to this path as the test's answer instead of being judged.
    pub answer_path: Option<&'a Path>,
    /// Whether the system was suspended while the solution ran.
    pub was_frozen: Rc<Cell<bool>>,
}

/// A run of the solution that has ended.
pub struct FinishedRun {
    pub execution: Execution,
    pub output: HeadTail,
    /// The result, if the termination status alone determines it.
    pub early_result: Option<TestResult>,
    system_error: Option<SystemError>,
    keep_stderr: bool,
    /// The name of a file that the solution wrote while its stdout was empty.
    pub unexpected_output_file: Option<String>,
}

impl<'a> TestInput<'a> {
    pub fn from_test(test: &'a Test, problem: &Problem) -> Self {
        let answer = test.answer.as_ref().map(|answer| TestBytes::from_test_data(answer, problem));
        Self {
            input: TestBytes::from_test_data(&test.input, problem),
            answer,
            options: &test.options,
        }
    }

    /// Copies the test's extra files into `working_directory`.
    pub fn copy_extra_files(&self, working_directory: &Path) -> Result<()> {
        let Some(directory) = &self.options.files else { return Ok(()) };
        for file in list_program_files(directory)? {
            let destination = working_directory.join(file.strip_prefix(directory)?);
            fs::create_dir_all(destination.with_file_name(""))?;
            fs::copy(&file, destination)?;
        }
        Ok(())
    }

    /// Wraps in-memory data, such as an input that `add` or `stress` has generated.
    pub fn from_bytes(input: &'a [u8], answer: Option<&'a [u8]>, problem: &'a Problem) -> Self {
        Self {
            input: TestBytes::Memory(input),
            answer: answer.map(TestBytes::Memory),
            options: &problem.default_options,
        }
    }
}

impl<'a> TestRun<'a> {
    pub fn new(
        compiled_problem: &'a CompiledProblem<'a>,
        worker: &'a Worker,
        solution: &'a Program,
        test_input: TestInput<'a>,
        limits: Limits,
    ) -> Self {
        let limits = Limits { time: limits.time * solution.time_factor, ..limits };
        Self {
            compiled_problem,
            worker,
            solution,
            test_input,
            limits,
            timeout_factor: 1.0,
            keep_stderr: false,
            named_files: &compiled_problem.problem.named_files,
            answer_path: None,
            was_frozen: Rc::default(),
        }
    }

    /// Creates a sub-run on `test_input` that shares `was_frozen` with this run.
    pub fn with_input<'b>(&'b self, test_input: TestInput<'b>) -> TestRun<'b> {
        TestRun { test_input, was_frozen: self.was_frozen.clone(), ..*self }
    }

    pub fn compute_wall_limit(&self) -> Duration {
        2 * self.limits.time.mul_f64(self.timeout_factor) + Duration::from_secs(1)
    }

    /// Whether `result` reached the timeout extended by `timeout_factor`, which system load cannot
    /// explain.
    pub fn has_reached_extended_timeout(&self, result: &TestResult) -> bool {
        result.verdict == Verdict::TimeLimit
            && self.timeout_factor > 1.0
            && result.get_effective_time() >= self.limits.time.mul_f64(self.timeout_factor)
    }

    /// Creates the command that starts the solution in `directory`, and adds its runtime files and
    /// the test's extra files there.
    pub fn create_solution_command(&self, directory: &Path) -> Result<Command> {
        self.test_input.copy_extra_files(directory)?;
        link_files(&self.solution.runtime_files, directory);
        let args = self.test_input.options.solution_args.iter().map(OsString::from);
        Ok(Command {
            args: self.solution.get_command_line().into_iter().chain(args).collect(),
            environment: Environment { inherit_all: false, changes: self.solution.env.clone() },
            working_directory: directory.to_owned(),
            limits: ResourceLimits {
                cpu: self.limits.time.mul_f64(self.timeout_factor),
                wall: self.compute_wall_limit(),
                memory: self.limits.memory + self.solution.memory_allowance,
                stack: self.solution.stack_size.unwrap_or(self.limits.memory),
                is_stack_required: true,
                file_size: self.limits.output + 1,
            },
            stderr: Stderr::Captured,
        })
    }

    /// Classifies `execution`. Call this before clearing `directory`, which could hide a full disk.
    pub fn finish_run(
        &self,
        execution: Execution,
        output: HeadTail,
        directory: &Path,
    ) -> FinishedRun {
        self.compiled_problem.engine.record_accesses(
            self.solution,
            &execution,
            AccessContext::default(),
        );
        self.was_frozen.set(self.was_frozen.get() || execution.was_suspended);
        let limits =
            Limits { memory: self.limits.memory + self.solution.memory_allowance, ..self.limits };
        let out_of_memory_message = self.solution.out_of_memory_message.as_deref();
        let mut output_size = output.total();
        if self.compiled_problem.problem.submission_rules.counts_stderr_as_output {
            output_size += execution.stderr_size;
        }
        let mut early_result =
            classify_termination(&execution, output_size, &limits, out_of_memory_message);
        if self.solution.is_debug
            && let Some(result) = &mut early_result
            && let Some(FailureReason::Crash { location, .. }) = &mut result.reason
        {
            let stderr = String::from_utf8_lossy(&execution.stderr);
            *location = find_crash_location(&stderr, &self.solution.source);
        }
        if let Some(name) = early_result
            .as_ref()
            .and_then(find_missing_module)
            .filter(|name| self.solution.provided_libraries.contains(name))
        {
            let reason = format!(
                "the site has the module `{name}`, but this machine lacks it; install it with pip"
            );
            early_result = Some(TestResult::from_judge_error(FailureReason::Unsupported(reason)));
        }
        if let Some(line) = find_startup_error(&execution) {
            let reason = format!("this machine cannot start the program: {line}");
            early_result = Some(TestResult::from_judge_error(FailureReason::Unsupported(reason)));
        }
        FinishedRun {
            keep_stderr: self.keep_stderr,
            unexpected_output_file: None,
            system_error: detect_system_error(&execution, directory),
            execution,
            output,
            early_result,
        }
    }
}

impl FinishedRun {
    /// Adds this run's resource usage to `result` and, for a failure, its stdout and stderr.
    pub fn into_result(self, mut result: TestResult) -> TestResult {
        if let Some(error) = self.system_error.filter(|_| !result.verdict.is_passing()) {
            result = TestResult::from_judge_error(FailureReason::SystemError(error));
        }
        result.usage = self.execution.usage;
        if matches!(result.verdict, Verdict::WrongAnswer | Verdict::Presentation) {
            result.hint = self
                .unexpected_output_file
                .map(|name| Box::new(Hint::WroteFile(name)))
                .or(result.hint);
        }
        if result.can_lose_points() {
            let details = result.details.get_or_insert_default();
            details.is_output_complete = self.output.is_complete();
            details.output = self.output.into_bytes();
            details.stderr = self.execution.stderr;
        } else if self.keep_stderr && !self.execution.stderr.is_empty() {
            let details = FailureDetails {
                stderr: self.execution.stderr,
                is_passing_test: true,
                ..FailureDetails::default()
            };
            result.details = Some(Box::new(details));
        }
        result
    }
}

/// The stderr line in which the dynamic loader or the JVM reports that it cannot start the program.
fn find_startup_error(execution: &Execution) -> Option<String> {
    let message = match execution.exit {
        Termination::Exited(127) => "error while loading shared libraries",
        Termination::Exited(1) => "java.lang.UnsupportedClassVersionError",
        _ => return None,
    };
    let stderr = String::from_utf8_lossy(&execution.stderr);
    stderr.lines().take(2).find(|line| line.contains(message)).map(|line| line.trim().to_owned())
}
