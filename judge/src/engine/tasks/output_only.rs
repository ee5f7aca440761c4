//! Output-only tests: the solution is a directory with one output file per test, and is not
//! executed.

use anyhow::Result;

use super::batch;
use crate::engine::jury_calls;
use crate::engine::test_bytes::TestBytes;
use crate::engine::test_run::TestRun;
use crate::model::{FailureReason, TestResult, Verdict};

pub fn run_test(test_run: &TestRun) -> Result<TestResult> {
    let directories = &test_run.solution.output_directories;
    if directories.is_empty() {
        return batch::run_test(test_run);
    }
    let names = &test_run.test_input.options.output_names;
    let Some(file) = directories
        .iter()
        .flat_map(|directory| names.iter().map(|name| directory.join(name)))
        .find(|file| file.is_file())
    else {
        return Ok(TestResult::with_reason(
            Verdict::WrongAnswer,
            FailureReason::NoOutputFile(names.first().cloned().unwrap_or_default()),
        ));
    };
    test_run.worker.jury_directory.with_empty_directory(|directory| {
        let output = directory.join("output");
        TestBytes::File { path: &file, add_final_newline: false }.write_to(&output)?;
        jury_calls::judge_output(test_run, &output, directory)
    })
}
