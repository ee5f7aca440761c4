//! Probes a checker with outputs whose verdict is known: the answer, an empty output and garbage.

use std::collections::HashSet;

use anyhow::Result;

use crate::engine::{CompiledProblem, ResultCache, RunPurpose, TestBytes, TestInput, jury_calls};
use crate::model::{CheckerDefect, CheckerScore, ProbeOutput, TaskKind, Verdict};

const GARBAGE: &[u8] = b"?! no solution prints this ~ -98765432109876543210 0x\n";

/// Probes with the answer of every test, and with wrong outputs on the first test of each group.
pub fn find_checker_defects(
    compiled_problem: &CompiledProblem,
    result_cache: &ResultCache,
) -> Result<Vec<CheckerDefect>> {
    let problem = compiled_problem.problem;
    // In other task kinds, the checker's input does not have the format of an answer file.
    let checks_outputs =
        matches!(problem.task, TaskKind::Batch | TaskKind::TwoSteps | TaskKind::OutputOnly);
    let Some(checker) = problem.programs.checkers.first().filter(|_| checks_outputs) else {
        return Ok(Vec::new());
    };
    let (mut probes, mut probed_groups) = (Vec::new(), HashSet::new());
    for test in problem.iter_distinct_tests() {
        let input = TestInput::from_test(test, problem);
        // An empty answer file is often a placeholder for a checker that computes the answer
        // itself.
        let answer =
            input.answer.filter(|answer| !answer.read_prefix(4096).trim_ascii().is_empty());
        if let Some(answer) = answer {
            probes.push((test, ProbeOutput::Answer, answer));
        }
        if probed_groups.insert(test.group) {
            if answer.is_some() {
                probes.push((test, ProbeOutput::Empty, TestBytes::Memory(b"")));
            }
            probes.push((test, ProbeOutput::Garbage, TestBytes::Memory(GARBAGE)));
        }
    }
    let program = compiled_problem.get_jury_program(&checker.source)?;
    let defects = compiled_problem.engine.map_parallel(
        "probing the checker",
        &probes,
        |worker, &(test, output, bytes)| {
            let input = TestInput::from_test(test, problem);
            let result = result_cache.get_or_run(
                compiled_problem,
                program,
                input,
                RunPurpose::CheckerProbe(output),
                || {
                    worker.jury_directory.with_empty_directory(|directory| {
                        bytes.write_to(&directory.join("output"))?;
                        jury_calls::check_output(
                            compiled_problem,
                            worker,
                            input,
                            &directory.join("output"),
                            directory,
                        )
                    })
                },
            )?;
            let has_zero_score = matches!(
                result.checker_score,
                Some(CheckerScore::Points(0.0) | CheckerScore::Fraction(0.0))
            );
            let is_expected = match output {
                ProbeOutput::Answer => result.verdict.is_passing(),
                _ => {
                    has_zero_score
                        || matches!(result.verdict, Verdict::WrongAnswer | Verdict::Presentation)
                }
            };
            Ok((!is_expected).then(|| CheckerDefect { test: test.label.clone(), output, result }))
        },
    )?;
    Ok(defects.into_iter().flatten().collect())
}
