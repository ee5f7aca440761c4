//! Two-step tests: `solution 0 FILE` reads the input and writes FILE, and then `solution 1 FILE`
//! sees only that file and prints the output. The limits hold for each step.

use std::fs::File;
use std::io;

use anyhow::Result;

use super::batch::execute_solution;
use crate::engine::jury_calls;
use crate::engine::test_bytes::{TestBytes, copy_all};
use crate::engine::test_run::{TestInput, TestRun};
use crate::model::{FailureReason, NamedFiles, TestOptions, TestResult};

const INTERMEDIATE_FILE: &str = "intermediate.data";

pub fn run_test(test_run: &TestRun) -> Result<TestResult> {
    let run_step =
        |step_number: &str,
         input,
         named_files: NamedFiles,
         consume: &mut dyn FnMut(&mut dyn io::Read) -> io::Result<()>| {
            let options = TestOptions {
                solution_args: vec![step_number.to_owned(), INTERMEDIATE_FILE.to_owned()],
                ..test_run.test_input.options.clone()
            };
            let mut step_run =
                test_run.with_input(TestInput { input, answer: None, options: &options });
            step_run.named_files = &named_files;
            execute_solution(&step_run, consume).map(|(run, ())| run)
        };
    let mut intermediate_data = Vec::new();
    let first_step_files =
        NamedFiles { output: Some(INTERMEDIATE_FILE.to_owned()), ..NamedFiles::default() };
    let mut first_run = run_step("0", test_run.test_input.input, first_step_files, &mut |file| {
        file.read_to_end(&mut intermediate_data).map(drop)
    })?;
    if let Some(early_result) = first_run
        .early_result
        .take()
        .filter(|early_result| !matches!(early_result.reason, Some(FailureReason::NoOutputFile(_))))
    {
        return Ok(first_run.into_result(early_result));
    }
    test_run.worker.jury_directory.with_empty_directory(|directory| {
        let output = directory.join("output");
        let mut file = File::create(&output)?;
        let second_step_files =
            NamedFiles { input: Some(INTERMEDIATE_FILE.to_owned()), ..NamedFiles::default() };
        let mut second_run = run_step(
            "1",
            TestBytes::Memory(&intermediate_data),
            second_step_files,
            &mut |reader| copy_all(reader, &mut file),
        )?;
        second_run.execution.usage = second_run.execution.usage.max(first_run.execution.usage);
        let result = match second_run.early_result.take() {
            Some(early_result) => early_result,
            None => jury_calls::judge_output(test_run, &output, directory)?,
        };
        Ok(second_run.into_result(result))
    })
}
