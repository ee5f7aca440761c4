//! Interactive tests, with a verdict that does not depend on which process exits first.
//!
//! The interactor receives EOF only after it has read all of the solution's output and is blocked.
//! A rejection before EOF is based on that output, so it takes precedence over the solution's
//! termination. A rejection after EOF may be caused by the termination, so the solution's failure
//! takes precedence.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::relay::{RelayPipe, Transcript};
use crate::check::protocol::{self, CheckerFiles, CheckerOutput};
use crate::engine::jury_calls::{self, JuryCall};
use crate::engine::test_bytes::TestBytes;
use crate::engine::test_run::TestRun;
use crate::model::{FailureReason, JuryProgram, JuryRole, Termination, TestResult, Verdict};
use crate::process::{
    AsHandle, Execution, Handle, Interest, Launcher, Stopwatch, wait_until_ready,
};
use crate::util::platform;

/// The interval for checking whether the interactor is blocked after the solution has exited.
const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// If the process state is unavailable, the interactor counts as blocked after this idle time.
const IDLE_THRESHOLD: Duration = Duration::from_millis(200);
/// An interactor that times out after a longer idle time is hung rather than overloaded.
const MAX_REPLY_DELAY: Duration = Duration::from_millis(500);
/// A long interaction takes far more wall time than CPU time. Idle time is limited separately.
const WALL_FACTOR: u32 = 10;

pub fn run_test(test_run: &TestRun, interactor: &JuryProgram) -> Result<TestResult> {
    let worker = test_run.worker;
    worker.jury_directory.with_empty_directory(|jury_directory| {
        worker.run_directory.with_empty_directory(|run_directory| {
            run_interaction(test_run, interactor, run_directory, jury_directory)
        })
    })
}

pub(super) fn run_interaction(
    test_run: &TestRun,
    interactor: &JuryProgram,
    run_directory: &Path,
    directory: &Path,
) -> Result<TestResult> {
    let TestRun { compiled_problem, worker, test_input, .. } = *test_run;
    let answer =
        test_input.answer.unwrap_or(TestBytes::Memory(b"")).as_path(directory.join("answer"))?;
    let (input, interactor_log) =
        (test_input.input.as_path(directory.join("input"))?, directory.join("output"));
    File::create(&interactor_log)?;
    let files = CheckerFiles {
        input: &input,
        output: &interactor_log,
        answer: &answer,
        feedback_directory: directory,
    };
    let (program, args) = (
        compiled_problem.get_jury_program(&interactor.source)?,
        jury_calls::get_checker_args(interactor, &files, test_input),
    );
    let named_files = &compiled_problem.problem.named_files;
    for (name, stream) in [(&named_files.input, "/dev/stdin"), (&named_files.output, "/dev/stdout")]
    {
        if let Some(name) = name {
            platform::symlink(stream, run_directory.join(name))?;
        }
    }

    let mut solution_command = test_run.create_solution_command(run_directory)?;
    solution_command.limits.wall =
        WALL_FACTOR * test_run.compute_wall_limit() + compiled_problem.get_jury_time_limit();
    let test_files = [input.as_path(), &answer];
    let mut call = JuryCall::new(compiled_problem, worker, program, args, directory);
    call.access_context.test_files = &test_files;
    let mut interactor_command = call.create_command();
    interactor_command.limits.wall += solution_command.limits.wall;
    let solution_launcher = worker.get_launcher(test_run.solution, 0)?;
    let interactor_launcher = worker.get_launcher(program, 1)?;
    let (solution_sandbox, interactor_sandbox) = (
        worker.get_sandbox(test_run.solution, run_directory)?,
        worker.get_sandbox(program, directory)?,
    );
    let (mut queries, interactor_stdin) = RelayPipe::new(b"> ")?;
    let (mut replies, solution_stdin) = RelayPipe::new(b"< ")?;
    queries.source = Some(solution_launcher.start(
        solution_command,
        solution_stdin.as_handle(),
        &solution_sandbox,
    )?);
    replies.source = Some(interactor_launcher.start(
        interactor_command,
        interactor_stdin.as_handle(),
        &interactor_sandbox,
    )?);
    drop((solution_stdin, interactor_stdin));
    let mut interaction = Interaction {
        solution: Peer { launcher: &solution_launcher, execution: None },
        interactor: Peer { launcher: &interactor_launcher, execution: None },
        queries,
        replies,
        transcript: Transcript::new(),
        interactor_result: None,
        has_received_eof: false,
        is_stalled: false,
        is_interactor_overloaded: false,
    };
    interaction.relay_streams(test_run, |execution, transcript| {
        let interactor_output = CheckerOutput {
            execution,
            stdout: b"",
            feedback_directory: directory,
            is_in_output: &|text| transcript.contains(text),
        };
        protocol::parse_checker_output(
            &interactor.protocol,
            JuryRole::Interactor,
            &interactor_output,
        )
    })?;

    let interactor_execution = interaction.interactor.take_execution()?;
    call.finish(&interactor_execution)?;
    let is_interactor_error = protocol::get_checker_protocol(&interactor.protocol)
        .is_error_after_early_exit(&interactor_execution);
    let mut run = test_run.finish_run(
        interaction.solution.take_execution()?,
        interaction.queries.transferred,
        run_directory,
    );
    let interactor_result =
        interaction.interactor_result.unwrap_or_else(|| TestResult::new(Verdict::JudgeError));
    let is_rejected = !interactor_result.verdict.is_passing();
    let mut result = match run.early_result.take() {
        _ if interaction.is_interactor_overloaded => {
            TestResult::with_reason(Verdict::TimeLimit, FailureReason::InteractorOverload)
        }
        _ if is_rejected && !interaction.has_received_eof => interactor_result,
        _ if interaction.is_stalled => TestResult::with_reason(
            Verdict::TimeLimit,
            if is_rejected { FailureReason::Deadlock } else { FailureReason::NoExit },
        ),
        Some(early_result) => early_result,
        None if is_rejected && !is_interactor_error => {
            TestResult { verdict: Verdict::WrongAnswer, ..interactor_result }
        }
        None if interactor_result.verdict == Verdict::Accepted
            && !compiled_problem.problem.programs.checkers.is_empty() =>
        {
            jury_calls::judge_output(test_run, &interactor_log, directory)?
        }
        None => interactor_result,
    };
    if result.can_lose_points() {
        result.details.get_or_insert_default().transcript = interaction.transcript.into_bytes();
    }
    Ok(run.into_result(result))
}

/// The solution or the interactor.
struct Peer<'a> {
    launcher: &'a Launcher,
    /// An error means that the program could not be started.
    execution: Option<std::io::Result<Execution>>,
}

impl Peer<'_> {
    fn get_poll_interest(&self) -> Option<(Handle<'_>, Interest)> {
        self.execution.is_none().then(|| (self.launcher.as_handle(), Interest::Readable))
    }

    fn is_busy(&self) -> bool {
        self.launcher.is_sleeping() == Some(false)
    }

    fn take_execution(&mut self) -> std::io::Result<Execution> {
        self.execution.take().unwrap_or_else(|| self.launcher.finish())
    }
}

struct Interaction<'a> {
    solution: Peer<'a>,
    interactor: Peer<'a>,
    queries: RelayPipe,
    replies: RelayPipe,
    transcript: Transcript,
    interactor_result: Option<TestResult>,
    /// The interactor received EOF on the solution's output before it exited.
    has_received_eof: bool,
    /// The solution was stopped because neither peer sent data within the idle timeout.
    is_stalled: bool,
    /// The solution was stopped because the interactor could not keep up with its output.
    is_interactor_overloaded: bool,
}

impl Interaction<'_> {
    /// Relays bytes in both directions until both programs have terminated.
    fn relay_streams(
        &mut self,
        test_run: &TestRun,
        parse_result: impl Fn(&Execution, &Transcript) -> TestResult,
    ) -> Result<()> {
        let idle_timeout = test_run.compute_wall_limit();
        let mut idle_stopwatch = Stopwatch::start();
        let mut was_waiting = false;
        let mut is_interactor_hung = false;
        let mut overload_stopwatch = None;
        loop {
            // The interactor gets at most `idle_timeout` to process a backlog or a failed
            // solution's output.
            let is_overloaded = self.interactor.execution.is_none()
                && match &self.solution.execution {
                    None => self.queries.has_backlog(),
                    Some(execution) => !execution.as_ref().is_ok_and(Execution::is_success),
                };
            if !is_overloaded {
                overload_stopwatch = None;
            } else if overload_stopwatch.get_or_insert_with(Stopwatch::start).elapsed()
                > idle_timeout
                && !self.has_received_eof
            {
                self.is_interactor_overloaded = self.solution.execution.is_none();
                self.has_received_eof = true;
                self.queries.close();
                self.interactor.launcher.stop()?;
            }
            let is_solution_done = self.solution.execution.is_some() && self.queries.is_drained();
            if is_solution_done && self.interactor.execution.is_some() && self.replies.is_drained()
            {
                self.has_received_eof &= !is_interactor_hung;
                return Ok(());
            }
            let is_eof_deferred = is_solution_done && self.queries.is_open();
            let timeout =
                if is_eof_deferred { POLL_INTERVAL } else { Stopwatch::MAX_POLL_INTERVAL };
            let [query_source, query_sink] = self.queries.get_poll_interests();
            let [reply_source, reply_sink] = self.replies.get_poll_interests();
            let interests = [
                query_source,
                reply_source,
                self.solution.get_poll_interest(),
                self.interactor.get_poll_interest(),
                query_sink,
                reply_sink,
            ];
            let readiness @ [has_query, has_reply, has_solution_exited, has_interactor_exited, ..] =
                wait_until_ready(interests, Some(timeout))?;
            for (pipe, is_ready) in [(&mut self.queries, has_query), (&mut self.replies, has_reply)]
            {
                if is_ready {
                    pipe.read_source(&mut self.transcript)?;
                }
                pipe.write_pending();
            }
            if has_query && self.queries.transferred.total() > test_run.limits.output {
                self.solution.launcher.stop()?;
            }
            if has_solution_exited {
                self.solution.execution = Some(self.solution.launcher.finish());
                self.replies.close();
            }
            if has_interactor_exited {
                let execution = self.interactor.launcher.finish();
                self.interactor_result = execution
                    .as_ref()
                    .ok()
                    .map(|execution| parse_result(execution, &self.transcript));
                // An interactor that times out while exchanging data is overloaded, not hung.
                let has_timed_out = execution.as_ref().is_ok_and(|execution| {
                    matches!(execution.get_termination(), Termination::TimedOut(_))
                });
                self.is_interactor_overloaded |= has_timed_out
                    && self.solution.execution.is_none()
                    && idle_stopwatch.elapsed() < MAX_REPLY_DELAY;
                self.interactor.execution = Some(execution);
                self.queries.close();
                if !self
                    .interactor_result
                    .as_ref()
                    .is_some_and(|result| result.verdict.is_passing())
                {
                    self.solution.launcher.stop()?;
                }
            }
            if self.replies.source.is_none() && self.replies.is_drained() {
                self.replies.close();
            }
            if readiness.contains(&true) {
                (idle_stopwatch, was_waiting) = (Stopwatch::start(), false);
                continue;
            }
            let idle_time = idle_stopwatch.elapsed();
            if is_eof_deferred {
                let is_waiting =
                    self.interactor.launcher.is_sleeping().unwrap_or(idle_time > IDLE_THRESHOLD);
                let is_waiting = is_waiting && self.queries.is_consumed();
                if std::mem::replace(&mut was_waiting, is_waiting) && is_waiting
                    || idle_time > idle_timeout
                {
                    self.queries.close();
                    (self.has_received_eof, idle_stopwatch) = (true, Stopwatch::start());
                }
            } else if idle_time <= idle_timeout
                || self.solution.is_busy()
                || self.interactor.is_busy()
            {
                // A busy peer eventually reaches its CPU limit, regardless of system load.
            } else if self.solution.execution.is_none() {
                self.is_stalled = true;
                self.solution.launcher.stop()?;
            } else {
                is_interactor_hung = true;
                self.interactor.launcher.stop()?;
            }
        }
    }
}
