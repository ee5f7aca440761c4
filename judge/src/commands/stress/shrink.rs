//! Shrinks a failing input while preserving its verdict.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::edits::{ShrinkableInput, Unit};
use super::generator::{Arguments, Generator};
use super::input_judge::{Counterexample, InputJudge};
use super::parallel_search::find_first_match;
use crate::engine::Event;

const SHRINK_TIMEOUT: Duration = Duration::from_secs(20);
/// The maximum number of additional inputs to generate if the problem has no validator.
const MAX_REGENERATED_CASES: u64 = 200;
const REGENERATION_TIMEOUT: Duration = Duration::from_secs(5);

/// `arguments` are the generator arguments that produced `counterexample`.
pub fn shrink_counterexample(
    judge: &InputJudge,
    generator: &Generator,
    arguments: Arguments,
    counterexample: Counterexample,
) -> Result<Counterexample> {
    let engine = judge.compiled_problem.engine;
    engine.emit_event(Event::Started("shrinking", 0));
    // Without a validator, an edited input could be invalid, so only generated inputs are used.
    let smallest = if judge.compiled_problem.problem.programs.validators.is_empty() {
        shrink_by_regenerating(judge, generator, arguments, counterexample)
    } else {
        shrink_by_editing(judge, counterexample)
    };
    engine.emit_event(Event::Idle);
    smallest
}

/// Removes chunks of lines, columns and tokens of decreasing length, until a full pass removes
/// nothing.
fn shrink_by_editing(judge: &InputJudge, mut best: Counterexample) -> Result<Counterexample> {
    let deadline = Instant::now() + SHRINK_TIMEOUT;
    loop {
        let previous_size = best.input.len();
        for unit in [Unit::Lines, Unit::Columns, Unit::Tokens] {
            for length in ShrinkableInput::parse(&best.input).list_chunk_lengths(unit) {
                best = remove_chunks(judge, best, unit, length, deadline)?;
            }
        }
        if best.input.len() == previous_size {
            return Ok(best);
        }
    }
}

fn remove_chunks(
    judge: &InputJudge,
    mut best: Counterexample,
    unit: Unit,
    length: usize,
    deadline: Instant,
) -> Result<Counterexample> {
    let engine = judge.compiled_problem.engine;
    let mut first_line = 0;
    while Instant::now() < deadline {
        let parsed_input = ShrinkableInput::parse(&best.input);
        let edits = parsed_input.list_edits(unit, length, first_line);
        let search = find_first_match(engine, 0..edits.len() as u64, deadline, |worker, index| {
            engine.emit_event(Event::StepCompleted);
            let input = parsed_input.apply_edit(&edits[index as usize]);
            let is_valid = matches!(judge.find_validation_error(worker, &input), Ok(None));
            if is_valid { judge.reproduce_failure(worker, input, &best) } else { None }
        })?;
        let Some(candidate) = search.first_match else { break };
        let Some(smaller) = judge.confirm_failure(candidate)? else { break };
        first_line = edits[search.next_index as usize - 1].get_first_line();
        best = smaller;
    }
    Ok(best)
}

fn shrink_by_regenerating(
    judge: &InputJudge,
    generator: &Generator,
    first_arguments: Arguments,
    mut best: Counterexample,
) -> Result<Counterexample> {
    let engine = judge.compiled_problem.engine;
    let deadline = Instant::now() + REGENERATION_TIMEOUT;
    let mut next_index = 0;
    loop {
        let search = find_first_match(
            engine,
            next_index..MAX_REGENERATED_CASES,
            deadline,
            |worker, case_index| {
                engine.emit_event(Event::StepCompleted);
                let arguments = Arguments {
                    seed: first_arguments.seed.wrapping_add(1 + case_index),
                    size: 1 + case_index % first_arguments.size,
                };
                judge.reproduce_failure(
                    worker,
                    generator.generate_input(worker, arguments).ok()?,
                    &best,
                )
            },
        )?;
        let Some(counterexample) = search.first_match else {
            return Ok(best);
        };
        next_index = search.next_index;
        best = judge.confirm_failure(counterexample)?.unwrap_or(best);
    }
}
