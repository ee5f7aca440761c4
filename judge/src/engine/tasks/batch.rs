//! Batch tests: the solution reads the input, and its output is compared or given to a checker.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result};

use crate::engine::jury_calls;
use crate::engine::test_bytes::{TestBytes, copy_all};
use crate::engine::test_run::{FinishedRun, TestRun};
use crate::model::{FailureReason, NamedFiles, TestResult, Verdict};
use crate::process::{create_anonymous_file, open_without_following_symlink};
use crate::util::paths::{get_file_name, list_directory};
use crate::util::text::HeadTail;

pub fn run_test(test_run: &TestRun) -> Result<TestResult> {
    let test_input = test_run.test_input;
    if test_run.compiled_problem.problem.programs.checkers.is_empty()
        && test_run.answer_path.is_none()
    {
        // The output is compared as a stream, so it is never stored.
        let mut answer = test_input.answer.map(TestBytes::open_reader).transpose()?;
        let (mut run, comparison_result) = execute_solution(test_run, |output| {
            jury_calls::compare_with_answer(output, answer.as_deref_mut(), test_input)
        })?;
        let result = run.early_result.take().unwrap_or(comparison_result);
        return Ok(run.into_result(result));
    }
    test_run
        .worker
        .jury_directory
        .with_empty_directory(|directory| run_and_check(test_run, directory))
}

/// Runs the solution, stores its output in the jury's `directory`, and checks it.
pub(super) fn run_and_check(test_run: &TestRun, directory: &Path) -> Result<TestResult> {
    let output = directory.join("output");
    let mut file = File::create(&output)?;
    let (mut run, ()) = execute_solution(test_run, |reader| copy_all(reader, &mut file))?;
    let result = match run.early_result.take() {
        Some(early_result) => early_result,
        None => jury_calls::judge_output(test_run, &output, directory)?,
    };
    Ok(run.into_result(result))
}

/// Runs the solution while `consume` reads its output from stdout or the named output file.
pub(in crate::engine) fn execute_solution<T>(
    test_run: &TestRun,
    mut consume: impl FnMut(&mut dyn Read) -> io::Result<T>,
) -> Result<(FinishedRun, T)> {
    let (worker, named_files) = (test_run.worker, test_run.named_files);
    let output_limit = test_run.limits.output;
    worker.run_directory.with_empty_directory(|directory| {
        let input = prepare_input(test_run.test_input.input, named_files, directory)?;
        // Through `/proc`, a descriptor of the stored file would reveal the hidden test's name.
        let (stdin, is_stored) = if test_run.solution.read_policy.hides_names {
            (copy_to_memory(input)?, false)
        } else {
            input.as_stdin()?
        };
        if is_stored {
            worker.get_sandbox(test_run.solution, directory)?.allow_reading(&stdin);
        }
        let command = test_run.create_solution_command(directory)?;
        let run_solution = |consume: &mut dyn FnMut(&mut dyn Read) -> io::Result<()>| {
            worker.run_program(test_run.solution, command, &stdin, output_limit, consume)
        };
        let Some(name) = &named_files.output else {
            let mut consumer_result = None;
            let (execution, captured_stdout, ()) = run_solution(&mut |output| {
                consume(output).map(|value| consumer_result = Some(value))
            })?;
            let unexpected_output_file = if captured_stdout.total() == 0 {
                find_unexpected_output_file(directory, named_files)
            } else {
                None
            };
            let mut run = test_run.finish_run(execution, captured_stdout, directory);
            run.unexpected_output_file = unexpected_output_file;
            return Ok((run, consumer_result.context("the output was not read")?));
        };
        let mut stdout = create_anonymous_file()?;
        let (execution, captured_stdout, ()) =
            run_solution(&mut |output| copy_all(output, &mut stdout))?;
        let output_file =
            open_output_file(&directory.join(name)).or(named_files.are_optional.then_some(stdout));
        let Some(mut file) = output_file.filter(|_| captured_stdout.total() <= output_limit) else {
            let mut run = test_run.finish_run(execution, captured_stdout, directory);
            run.early_result.get_or_insert(TestResult::with_reason(
                Verdict::WrongAnswer,
                FailureReason::NoOutputFile(name.clone()),
            ));
            return Ok((run, consume(&mut io::empty())?));
        };
        let mut captured_output = HeadTail::with_output_capacity();
        file.rewind()
            .and_then(|()| io::copy(&mut file, &mut captured_output))
            .and_then(|_| file.rewind())?;
        Ok((test_run.finish_run(execution, captured_output, directory), consume(&mut file)?))
    })
}

fn copy_to_memory(input: TestBytes) -> Result<File> {
    let mut file = create_anonymous_file()?;
    copy_all(&mut input.open_reader()?, &mut file)?;
    file.rewind()?;
    Ok(file)
}

/// Writes `input` to the named input file in `directory`, if any. Returns the bytes for stdin.
pub fn prepare_input<'a>(
    input: TestBytes<'a>,
    named_files: &NamedFiles,
    directory: &Path,
) -> Result<TestBytes<'a>> {
    if let Some(name) = &named_files.input {
        input.write_to(&directory.join(name))?;
    }
    Ok(if named_files.input.is_none() || named_files.are_optional {
        input
    } else {
        TestBytes::Memory(b"")
    })
}

/// Returns the name of a file that the solution created, possibly as its intended output.
fn find_unexpected_output_file(directory: &Path, named_files: &NamedFiles) -> Option<String> {
    let regular_files =
        list_directory(directory).into_iter().filter(|file| !file.is_symlink() && file.is_file());
    regular_files
        .map(|file| get_file_name(&file))
        .find(|name| Some(name) != named_files.input.as_ref())
}

/// Opens a regular file that a program wrote. Returns `None` for a symlink, which could point to
/// the answer, and for a FIFO, which could block.
pub fn open_output_file(path: &Path) -> Option<File> {
    let file = open_without_following_symlink(path).ok()?;
    file.metadata().ok()?.is_file().then_some(file)
}
