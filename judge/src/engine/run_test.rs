//! Runs a program on an input and returns the result. All commands use this entry point.

use std::io;

use anyhow::{Result, bail, ensure};

use super::tasks;
use super::test_run::TestRun;
use crate::check::protocol::has_crashed;
use crate::model::{FailureReason, TestResult, Usage, Verdict, messages};
use crate::process::get_resume_count;
use crate::util::text::{clean, escape_lines};

/// The maximum number of runs of a test that system pauses disturb. The last result is final.
const MAX_RUN_COUNT: usize = 3;

pub fn run_test(test_run: &TestRun) -> Result<TestResult> {
    let mut run_count = 1;
    loop {
        let initial_resume_count = get_resume_count();
        let was_script_changed = test_run.solution.is_script_changed();
        let result = tasks::run_task(test_run);
        if !was_script_changed && test_run.solution.is_script_changed() {
            // The script changed during the run. The retry executes its snapshot.
            continue;
        }
        let result = result?;
        if let Some(file) = test_run.solution.find_changed_file() {
            return Ok(TestResult::from_judge_error(FailureReason::ModifiedDuringRun(
                file.to_owned(),
            )));
        }
        if result.verdict == Verdict::OutputLimit {
            check_answer_size(test_run)?;
        }
        // A timeout is unreliable if the system was frozen or the judge suspended meanwhile.
        let was_paused = test_run.was_frozen.take() || get_resume_count() != initial_resume_count;
        let is_pause_sensitive = matches!(result.verdict, Verdict::TimeLimit | Verdict::JudgeError);
        if !(was_paused && is_pause_sensitive) || run_count == MAX_RUN_COUNT {
            return Ok(result);
        }
        run_count += 1;
    }
}

/// Fails if the answer itself exceeds the output limit, which is an error in the problem.
fn check_answer_size(test_run: &TestRun) -> Result<()> {
    let Some(answer) = test_run.test_input.answer else { return Ok(()) };
    let size = io::copy(&mut answer.open_reader()?, &mut io::sink())?;
    let limit = test_run.limits.output;
    ensure!(
        size <= limit,
        "the answer has {size} bytes, over the output limit of {limit} bytes; raise the problem's output limit"
    );
    Ok(())
}

/// Runs a trusted program on the input of `test_run`, and returns its stdout.
pub fn generate_answer(test_run: &TestRun) -> Result<Vec<u8>> {
    run_trusted_program(test_run).map(|(output, _)| output)
}

/// Returns the program's stdout and resource usage. Any failure is an error.
pub(super) fn run_trusted_program(test_run: &TestRun) -> Result<(Vec<u8>, Usage)> {
    let was_script_changed = test_run.solution.is_script_changed();
    let (finished_run, answer) =
        tasks::batch::execute_solution(test_run, |output| clean::read_all(output))?;
    if !was_script_changed && test_run.solution.is_script_changed() {
        return run_trusted_program(test_run);
    }
    if let Some(file) = test_run.solution.find_changed_file() {
        bail!(messages::format_reason(&FailureReason::ModifiedDuringRun(file.to_owned())));
    }
    let stderr = escape_lines(finished_run.execution.stderr.trim_ascii());
    if let Some(failure) = &finished_run.early_result {
        let message = messages::format_message(failure).unwrap_or_default();
        bail!("{}", format!("{}, {message}\n{stderr}", failure.verdict).trim_end());
    }
    ensure!(!has_crashed(&finished_run.execution), "one of its threads crashed\n{stderr}");
    Ok((answer, finished_run.execution.usage))
}
