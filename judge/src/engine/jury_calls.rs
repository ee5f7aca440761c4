//! Runs jury programs: checkers, generators, visualizers and scorers.
//!
//! They may read any file. Like solutions, they can write only to their working directory and have
//! no network access.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::access_tracing::AccessContext;
use super::compiled_problem::CompiledProblem;
use super::test_bytes::TestBytes;
use super::test_run::{TestInput, TestRun};
use super::worker::Worker;
use crate::build::Program;
use crate::check::protocol::{self, CheckerFiles, CheckerOutput};
use crate::check::{self};
use crate::model::{
    FailureReason, JuryError, JuryProgram, JuryRole, TestResult, Verdict, messages,
};
use crate::process::{Command, Environment, Execution, ResourceLimits, Stderr};
use crate::score::Subtotal;
use crate::util::MIB;
use crate::util::text::{clean, escape_lines, truncate};

const OUTPUT_LIMIT: u64 = 2048 * MIB;

/// One invocation of a jury program.
pub struct JuryCall<'a> {
    pub compiled_problem: &'a CompiledProblem<'a>,
    pub worker: &'a Worker,
    pub program: &'a Program,
    pub args: Vec<OsString>,
    pub directory: &'a Path,
    pub access_context: AccessContext<'a>,
}

impl<'a> JuryCall<'a> {
    pub fn new(
        compiled_problem: &'a CompiledProblem<'a>,
        worker: &'a Worker,
        program: &'a Program,
        args: Vec<OsString>,
        directory: &'a Path,
    ) -> Self {
        Self {
            compiled_problem,
            worker,
            program,
            args,
            directory,
            access_context: AccessContext::default(),
        }
    }

    /// Records file accesses, and fails if the program was modified while running. Call this after
    /// every execution of `create_command`'s result.
    pub fn finish(&self, execution: &Execution) -> Result<()> {
        self.compiled_problem.engine.record_accesses(self.program, execution, self.access_context);
        if let Some(file) = self.program.find_changed_file() {
            bail!(messages::format_reason(&FailureReason::ModifiedDuringRun(file.to_owned())));
        }
        Ok(())
    }

    pub fn create_command(&self) -> Command {
        Command {
            args: [&self.program.args[..], &self.args].concat(),
            environment: Environment::default(),
            working_directory: self.directory.to_owned(),
            limits: ResourceLimits::from_timeout(
                self.compiled_problem.get_jury_time_limit(),
                2048 * MIB,
            ),
            stderr: Stderr::Captured,
        }
    }

    /// Runs `command`, and returns its execution and its stdout.
    pub fn run(&self, command: Command, stdin: &File) -> Result<(Execution, Vec<u8>)> {
        let (execution, _, stdout) =
            self.worker.run_program(self.program, command, stdin, OUTPUT_LIMIT, |output| {
                clean::read_all(output)
            })?;
        self.finish(&execution)?;
        Ok((execution, stdout))
    }

    /// Runs the program and returns its stdout. A non-zero exit status or a crash is an error.
    pub fn capture_output(&self, stdin: &[u8]) -> Result<Vec<u8>> {
        let (execution, stdout) =
            self.run(self.create_command(), &TestBytes::Memory(stdin).as_stdin()?.0)?;
        let stderr = escape_lines(execution.stderr.trim_ascii());
        let termination = messages::describe_termination(execution.get_termination());
        ensure!(execution.is_success(), "{}", format!("it {termination}\n{stderr}").trim_end());
        ensure!(!protocol::has_crashed(&execution), "one of its threads crashed\n{stderr}");
        Ok(stdout)
    }
}

/// The arguments of a checker or an interactor.
pub fn get_checker_args(
    jury_program: &JuryProgram,
    files: &CheckerFiles,
    test_input: TestInput,
) -> Vec<OsString> {
    let extra_args = test_input.options.checker_args.iter().map(OsString::from);
    protocol::get_checker_protocol(&jury_program.protocol)
        .get_file_args(files)
        .into_iter()
        .chain(extra_args)
        .collect()
}

/// Judges the file `output`, or copies it to `test_run.answer_path` if that is set.
pub fn judge_output(test_run: &TestRun, output: &Path, directory: &Path) -> Result<TestResult> {
    if let Some(answer) = test_run.answer_path {
        return Ok(fs::copy(output, answer).map(|_| TestResult::new(Verdict::Accepted))?);
    }
    judge_file(test_run.compiled_problem, test_run.worker, test_run.test_input, output, directory)
}

/// Judges the file `output` with the problem's checkers, or else with the built-in comparison.
pub fn judge_file(
    compiled_problem: &CompiledProblem,
    worker: &Worker,
    test_input: TestInput,
    output: &Path,
    directory: &Path,
) -> Result<TestResult> {
    if !compiled_problem.problem.programs.checkers.is_empty() {
        return check_output(compiled_problem, worker, test_input, output, directory);
    }
    let mut answer = test_input.answer.map(TestBytes::open_reader).transpose()?;
    Ok(compare_with_answer(&mut File::open(output)?, answer.as_deref_mut(), test_input)?)
}

/// With no answer, any output passes.
pub fn compare_with_answer(
    output: &mut dyn Read,
    answer: Option<&mut (dyn Read + '_)>,
    test_input: TestInput,
) -> io::Result<TestResult> {
    answer.map_or(Ok(TestResult::new(Verdict::Accepted)), |mut answer| {
        check::compare_with_options(output, &mut answer, test_input.options)
    })
}

/// Runs the checkers on the file `output` in order, until one rejects it.
pub fn check_output(
    compiled_problem: &CompiledProblem,
    worker: &Worker,
    test_input: TestInput,
    output: &Path,
    directory: &Path,
) -> Result<TestResult> {
    let input = &test_input.input.as_path(directory.join("input"))?;
    let run_checkers = |answer: &Path| -> Result<TestResult> {
        let files = CheckerFiles { input, output, answer, feedback_directory: directory };
        let is_in_output = |text: &str| {
            fs::read(output)
                .is_ok_and(|output| memchr::memmem::find(&output, text.as_bytes()).is_some())
        };
        let mut result = TestResult::new(Verdict::Accepted);
        for checker in &compiled_problem.problem.programs.checkers {
            let (program, args) = (
                compiled_problem.get_jury_program(&checker.source)?,
                get_checker_args(checker, &files, test_input),
            );
            let test_files = [input.as_path(), output, answer];
            let mut call = JuryCall::new(compiled_problem, worker, program, args, directory);
            call.access_context.test_files = &test_files;
            let (execution, stdout) = call.run(call.create_command(), &File::open(output)?)?;
            let checker_output = CheckerOutput {
                execution: &execution,
                stdout: &stdout,
                feedback_directory: directory,
                is_in_output: &is_in_output,
            };
            result = protocol::parse_checker_output(
                &checker.protocol,
                JuryRole::Checker,
                &checker_output,
            );
            if !result.verdict.is_passing() {
                break;
            }
        }
        Ok(result)
    };
    let answer = test_input
        .answer
        .or((!compiled_problem.problem.task.requires_answers()).then_some(TestBytes::Memory(b"")));
    if let Some(answer) = answer {
        return run_checkers(&answer.as_path(directory.join("answer"))?);
    }
    // With no answer, `output` is passed as the answer too. A checker that then reports an invalid
    // answer has rejected the output.
    let result = run_checkers(output)?;
    Ok(match result.reason {
        Some(FailureReason::JuryError {
            error: JuryError::ReportedFailure, stderr_tail, ..
        }) => TestResult {
            reason: stderr_tail.map(FailureReason::JuryMessage),
            ..TestResult::new(Verdict::WrongAnswer)
        },
        _ => result,
    })
}

/// Runs the generator `program` with `args`, and returns its stdout.
pub fn run_generator(
    compiled_problem: &CompiledProblem,
    worker: &Worker,
    program: &Program,
    args: &[String],
) -> Result<Vec<u8>> {
    let args = args.iter().map(OsString::from).collect();
    worker.jury_directory.with_empty_directory(|directory| {
        JuryCall::new(compiled_problem, worker, program, args, directory).capture_output(b"")
    })
}

/// Whether `result` is WA or partial and has the complete output, which a visualizer requires.
pub fn is_visualizable(result: &TestResult) -> bool {
    matches!(result.verdict, Verdict::WrongAnswer | Verdict::Partial)
        && result.details.as_ref().is_some_and(|details| details.is_output_complete)
}

/// Returns the visualization of a failure, or the error message if the visualizer fails.
pub fn run_visualizer(
    compiled_problem: &CompiledProblem,
    worker: &Worker,
    program: &Program,
    test_input: TestInput,
    result: &TestResult,
) -> Option<Vec<u8>> {
    let details = result.details.as_ref().filter(|_| is_visualizable(result))?;
    let visualization = worker.jury_directory.with_empty_directory(|directory| {
        let answer = test_input.answer.unwrap_or(TestBytes::Memory(b""));
        let files = [
            (test_input.input, "input"),
            (TestBytes::Memory(&details.output), "output"),
            (answer, "answer"),
        ];
        let paths = files
            .into_iter()
            .map(|(data, name)| data.as_path(directory.join(name)).map(OsString::from));
        JuryCall::new(compiled_problem, worker, program, paths.collect::<Result<_>>()?, directory)
            .capture_output(b"")
    });
    Some(
        visualization
            .unwrap_or_else(|error| format!("the visualizer failed: {error:#}").into_bytes()),
    )
}

/// Runs the problem's scorer on `items`, and returns the group's verdict and score.
pub fn score_group(
    compiled_problem: &CompiledProblem,
    args: &[String],
    items: &[Subtotal],
) -> Result<(Verdict, f64)> {
    let program = compiled_problem.get_jury_program(
        compiled_problem.problem.programs.scorer.as_ref().context("the problem has no scorer")?,
    )?;
    let format_item = |item: &Subtotal| match item.verdict.to_coarse() {
        Verdict::RuntimeError => format!("RTE {}\n", item.score),
        Verdict::Skipped => "WA 0\n".to_owned(),
        verdict => format!("{verdict} {}\n", item.score),
    };
    let input: String = items.iter().map(format_item).collect();
    let (worker, args) =
        (compiled_problem.engine.get_current_worker()?, args.iter().map(OsString::from).collect());
    let stdout = worker.jury_directory.with_empty_directory(|directory| {
        JuryCall::new(compiled_problem, worker, program, args, directory)
            .capture_output(input.as_bytes())
    })?;
    let stdout = String::from_utf8_lossy(&stdout);
    let parsed = stdout.trim().split_once(char::is_whitespace).and_then(|(verdict, score)| {
        let verdict =
            Verdict::from_code(verdict).filter(|verdict| *verdict != Verdict::JudgeError)?;
        Some((verdict, score.trim().parse().ok().filter(|score: &f64| score.is_finite())?))
    });
    parsed.ok_or_else(|| anyhow!("it printed `{}`", truncate(stdout.trim(), 100)))
}
