//! Communication tests: instances of the solution run concurrently, each connected to the manager
//! by two FIFOs. Time accounting and verdict attribution follow CMS.
//!
//! Named FIFOs are required, because older tasks use them in the opposite directions. Opening one
//! blocks until the peer opens it, so after a peer exits the judge repeatedly opens its FIFOs to
//! unblock the other side.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use crate::check::protocol::{self, CheckerOutput};
use crate::engine::jury_calls::{self, JuryCall};
use crate::engine::test_run::{FinishedRun, TestRun};
use crate::model::{
    Communication, FailureReason, JuryRole, Signal, Termination, TestResult, Verdict,
};
use crate::process::{
    AsHandle, Execution, Launcher, StopReason, Stopwatch, create_anonymous_file, create_fifo,
    open_fifo, wait_until_readable,
};
use crate::util::text::HeadTail;

const POLL_INTERVAL: Duration = Duration::from_millis(1);

const IDLE_SAMPLE_INTERVAL: Duration = Duration::from_millis(20);
/// A program that waits for a busy peer is not idle, so `wait_for_all` tracks idle time for all of
/// them.
const NO_WALL_LIMIT: Duration = Duration::from_hours(24);

/// One running instance of the solution.
struct SolutionInstance {
    launcher: Arc<Launcher>,
    directory: PathBuf,
    /// The FIFO to the manager, then the FIFO from it.
    fifos: [PathBuf; 2],
    execution: Option<io::Result<Execution>>,
}

pub fn run_test(test_run: &TestRun, task: &Communication) -> Result<TestResult> {
    let worker = test_run.worker;
    worker.jury_directory.with_empty_directory(|directory| {
        worker.run_directory.with_empty_directory(|run_directory| {
            run_communication(test_run, task, run_directory, directory)
        })
    })
}

fn run_communication(
    test_run: &TestRun,
    task: &Communication,
    run_directory: &Path,
    directory: &Path,
) -> Result<TestResult> {
    let TestRun { compiled_problem, worker, test_input, .. } = *test_run;
    let (input, output) = (directory.join("input.txt"), directory.join("output"));
    test_input.input.write_to(&input)?;
    let mut output_file = File::options().read(true).write(true).create_new(true).open(&output)?;
    let fifos: Vec<_> = (0..task.instance_count)
        .map(|index| {
            ["to", "from"].map(|direction| directory.join(format!("{index}_{direction}_manager")))
        })
        .collect();
    for fifo in fifos.iter().flatten() {
        create_fifo(fifo)?;
    }

    let args = fifos.iter().flatten().map(OsString::from).collect();
    let program = compiled_problem.get_jury_program(&task.manager.source)?;
    let call = JuryCall::new(compiled_problem, worker, program, args, directory);
    let mut command = call.create_command();
    command.limits.wall = NO_WALL_LIMIT;
    let launcher = worker.get_launcher(program, 0)?;

    let mut instances = Vec::new();
    let start_result = fifos.into_iter().enumerate().try_for_each(|(index, fifos)| {
        start_instance(test_run, task, index, fifos, run_directory)
            .map(|instance| instances.push(instance))
    });
    let manager_execution = start_result.and_then(|()| {
        launcher.start_with_stdio(
            command,
            [File::open(&input)?.as_handle(), output_file.as_handle()],
            &*worker.get_sandbox(program, directory)?,
        )?;
        wait_for_all(test_run, &launcher, &mut instances)
    });
    // A launcher has to finish one program before it can start the next, even after an error.
    let mut runs = Vec::new();
    for SolutionInstance { launcher, directory, execution, .. } in instances {
        let execution =
            execution.unwrap_or_else(|| launcher.stop().and_then(|()| launcher.finish()));
        runs.push(execution.map(|execution| {
            test_run.finish_run(execution, HeadTail::with_output_capacity(), &directory)
        }));
    }
    let (manager_execution, mut runs) =
        (manager_execution?, runs.into_iter().collect::<io::Result<Vec<_>>>()?);

    call.finish(&manager_execution)?;

    let manager_result = if manager_execution.exit == Termination::Signal(Signal::BrokenPipe) {
        TestResult::with_reason(Verdict::WrongAnswer, FailureReason::BrokenPipe)
    } else if manager_execution.is_success()
        && !compiled_problem.problem.programs.checkers.is_empty()
    {
        jury_calls::judge_output(test_run, &output, directory)?
    } else {
        let mut stdout = Vec::new();
        output_file.rewind().and_then(|()| output_file.take(4096).read_to_end(&mut stdout))?;
        let manager_output = CheckerOutput {
            execution: &manager_execution,
            stdout: &stdout,
            feedback_directory: directory,
            is_in_output: &|_| false,
        };
        protocol::parse_checker_output(&task.manager.protocol, JuryRole::Manager, &manager_output)
    };
    // An instance that failed with a broken pipe after the manager rejected it gets the manager's
    // verdict.
    let has_failed = |run: &FinishedRun| {
        run.early_result.is_some()
            && !(manager_result.verdict == Verdict::WrongAnswer && has_broken_pipe(&run.execution))
    };
    let (cpu, memory) = runs.iter().fold((Duration::ZERO, 0), |(cpu, memory), run| {
        (cpu + run.execution.usage.cpu, memory.max(run.execution.usage.memory))
    });
    let failed_index = runs.iter().position(has_failed);
    let mut run = runs.swap_remove(failed_index.unwrap_or(0));
    (run.execution.usage.cpu, run.execution.usage.memory) = (cpu, memory);
    let result = match run.early_result.take().filter(|_| failed_index.is_some()) {
        Some(early_result) => early_result,
        None if cpu > test_run.limits.time => TestResult::with_reason(
            Verdict::TimeLimit,
            FailureReason::TimeLimitExceeded(test_run.limits.time),
        ),
        None => manager_result,
    };
    Ok(run.into_result(result))
}

/// Starts instance `index` in a separate directory, with access to no FIFOs other than `fifos`.
fn start_instance(
    test_run: &TestRun,
    task: &Communication,
    index: usize,
    fifos: [PathBuf; 2],
    run_directory: &Path,
) -> Result<SolutionInstance> {
    let directory = run_directory.join(index.to_string());
    fs::create_dir(&directory)?;
    let sandbox = test_run.solution.create_sandbox(&directory)?;
    for fifo in &fifos {
        sandbox.allow_reading_and_writing(&open_fifo(fifo)?);
    }
    let mut command = test_run.create_solution_command(&directory)?;
    command.limits.wall = NO_WALL_LIMIT;
    let paths = fifos.iter().rev().map(OsString::from);
    if task.uses_stdio {
        // A shell opens the FIFOs, because `open` blocks until the manager opens them.
        let shell_args =
            ["/bin/sh", "-c", r#"exec <"$1" >"$2"; shift 2; exec "$@""#, "sh"].map(OsString::from);
        command.args.splice(..0, shell_args.into_iter().chain(paths));
    } else {
        command.args.extend(paths);
    }
    if task.instance_count > 1 {
        command.args.push(index.to_string().into());
    }
    let launcher = test_run.worker.get_launcher(test_run.solution, 1 + index)?;
    launcher.start_with_stdio(
        command,
        [create_anonymous_file()?.as_handle(), create_anonymous_file()?.as_handle()],
        &sandbox,
    )?;
    Ok(SolutionInstance { launcher, directory, fifos, execution: None })
}

/// Waits for all `instances` and for the manager on `launcher`. Returns the manager's execution.
fn wait_for_all(
    test_run: &TestRun,
    launcher: &Launcher,
    instances: &mut [SolutionInstance],
) -> Result<Execution> {
    let wait_for_exit = |launcher: &Launcher, timeout| {
        wait_until_readable([Some(launcher.as_handle())], Some(timeout)).map(|[is_ready]| is_ready)
    };
    let mut manager_execution = None;
    let (mut idle_time, mut sample_stopwatch) = (Duration::ZERO, Stopwatch::start());
    loop {
        let interval = sample_stopwatch.elapsed();
        if interval >= IDLE_SAMPLE_INTERVAL {
            let mut launchers =
                instances.iter().map(|instance| &*instance.launcher).chain([launcher]);
            if launchers.all(|launcher| launcher.is_sleeping() != Some(false)) {
                idle_time += interval;
            }
            sample_stopwatch = Stopwatch::start();
        }
        if idle_time > test_run.compute_wall_limit() {
            for instance in instances.iter_mut().filter(|instance| instance.execution.is_none()) {
                instance.execution = Some(stop_idle_process(&instance.launcher));
            }
        }
        if idle_time
            > test_run.compute_wall_limit() + test_run.compiled_problem.get_jury_time_limit()
            && manager_execution.is_none()
        {
            manager_execution = Some(stop_idle_process(launcher)?);
        }
        let mut timeout = POLL_INTERVAL;
        if manager_execution.is_none() && wait_for_exit(launcher, std::mem::take(&mut timeout))? {
            manager_execution = Some(launcher.finish()?);
        }
        for instance in instances.iter_mut() {
            if instance.execution.is_none()
                && wait_for_exit(&instance.launcher, std::mem::take(&mut timeout))?
            {
                instance.execution = Some(instance.launcher.finish());
            }
            if instance.execution.is_some() != manager_execution.is_some() {
                for fifo in &instance.fifos {
                    drop(open_fifo(fifo));
                }
            }
        }
        if instances.iter().all(|instance| instance.execution.is_some()) {
            let has_failed = |instance: &SolutionInstance| !matches!(&instance.execution, Some(Ok(execution)) if execution.is_success());
            match manager_execution {
                Some(manager_execution) => return Ok(manager_execution),
                // The test has failed regardless of the manager's output.
                None if instances.iter().any(has_failed) => launcher.stop()?,
                None => {}
            }
        }
    }
}

fn stop_idle_process(launcher: &Launcher) -> io::Result<Execution> {
    launcher.stop()?;
    let execution = launcher.finish()?;
    Ok(Execution {
        stop_reason: execution.stop_reason.and(Some(StopReason::WallLimit)),
        ..execution
    })
}

fn has_broken_pipe(execution: &Execution) -> bool {
    execution.exit == Termination::Signal(Signal::BrokenPipe)
        || (execution.stop_reason.is_none()
            && String::from_utf8_lossy(&execution.stderr).contains("Broken pipe"))
}
