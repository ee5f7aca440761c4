//! A complete stress run: searches for a failing input, shrinks it, and saves it.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::brute_check::check_brute;
use super::generator::{Arguments, Generator, MAX_SIZE};
use super::input_judge::{Counterexample, InputJudge, STRESS_GROUP};
use super::parallel_search::find_first_match;
use super::{multi_case, shrink};
use crate::build::{BuildFailure, BuildRequest, Role};
use crate::engine::{CompiledProblem, Event, TestInput, judging, time_limit};
use crate::formats::native::scaffold;
use crate::model::{Failure, FailureReason, Problem, Source, messages};
use crate::session::Session;

/// If this many cases all have the same input, the generator is assumed to ignore its seed.
const MIN_CASES_FOR_DIVERSITY_CHECK: u64 = 10;

struct SearchSummary {
    case_count: u64,
    distinct_count: usize,
    /// The generator arguments and the counterexample of the first failing case.
    first_failure: Option<(Arguments, Counterexample)>,
}

pub struct StressOptions {
    pub seed: u64,
    pub max_cases: u64,
    pub timeout: Duration,
}

pub enum StressOutcome {
    /// The solution does not compile. Contains the compiler log.
    CompileError(String),
    Completed {
        case_count: u64,
        distinct_count: usize,
        elapsed: Duration,
        failure: Option<Box<StressFailure>>,
    },
}

pub struct StressFailure {
    /// The command line that generated the first failing input.
    pub generator_command: String,
    /// The size in bytes of that input, before shrinking.
    pub generated_size: usize,
    pub failure: Failure,
    /// Whether the saved test is new, or `None` if the problem has no test directory. An error is
    /// stored here so that `failure` is still reported.
    pub saved: Result<Option<bool>>,
}

pub fn run_stress_test(
    session: &Session,
    problem: &Problem,
    solution: &Source,
    options: &StressOptions,
) -> Result<StressOutcome> {
    let (engine, programs) = (&session.engine, &problem.programs);
    let format_missing_generator_error = || {
        format!(
            "{} has no generator; name one with --generator, or write generator.* next to the solution or its problem.toml",
            problem.id
        )
    };
    let generator = programs.generator.as_ref().with_context(format_missing_generator_error)?;
    let brute = programs.brute.as_ref().filter(|_| problem.task.requires_answers());
    if brute.is_none() && problem.task.requires_answers() {
        let consequence = if programs.checkers.is_empty() {
            "only crashes and limits count"
        } else {
            "the checker gets the output as its answer too"
        };
        engine.emit_event(Event::Diagnostic(format!("there is no brute, so {consequence}")));
    }
    let validators = programs.validators.iter().map(|validator| &validator.source);
    let mut requests = session.create_build_requests(problem, std::slice::from_ref(solution));
    requests.push(BuildRequest::from_generator(generator, &engine.config));
    requests
        .extend(brute.into_iter().chain(validators.clone()).map(BuildRequest::from_jury_program));
    let compiled_problem = CompiledProblem::new(engine, problem, requests)?;
    if let Err(BuildFailure(FailureReason::CompilerLog(log))) =
        compiled_problem.get_build_result(solution, Role::Solution)?
    {
        return Ok(StressOutcome::CompileError(log.clone()));
    }
    for validator in validators {
        compiled_problem.get_jury_program(validator)?;
    }
    let judge = InputJudge {
        compiled_problem: &compiled_problem,
        solution: compiled_problem.get_program(solution, Role::Solution)?,
        brute: brute.map(|brute| compiled_problem.get_jury_program(brute)).transpose()?,
        limits: time_limit::resolve_limits(engine, problem)?,
    };
    if let Some(brute) = judge.brute {
        check_brute(&compiled_problem, brute)?;
    }
    let generator = Generator::new(
        &compiled_problem,
        compiled_problem.get_jury_program(generator)?,
        options.get_generator_arguments(0),
    )?;

    let start_time = Instant::now();
    let search_result = find_failure(&judge, &generator, options);
    let elapsed = start_time.elapsed();
    engine.cache.check_open_entries()?;
    let SearchSummary { case_count, distinct_count, first_failure } = search_result?;
    ensure!(
        first_failure.is_some() || distinct_count > 1 || case_count < MIN_CASES_FOR_DIVERSITY_CHECK,
        "the generator printed the same input {case_count} times, which proves nothing; seed it from its first argument"
    );
    let stress_failure = first_failure.map(|(arguments, counterexample)| {
        let generated_size = counterexample.input.len();
        let smallest =
            shrink::shrink_counterexample(&judge, &generator, arguments, counterexample)?;
        let smallest = multi_case::extract_failing_case(&judge, smallest)?;
        engine.cache.check_open_entries()?;
        let (failure, saved) = save_counterexample(&compiled_problem, smallest)?;
        anyhow::Ok(StressFailure {
            generator_command: generator.format_command(arguments),
            generated_size,
            failure,
            saved,
        })
    });
    Ok(StressOutcome::Completed {
        case_count,
        distinct_count,
        elapsed,
        failure: stress_failure.transpose()?.map(Box::new),
    })
}

impl StressOptions {
    fn get_generator_arguments(&self, case_index: u64) -> Arguments {
        Arguments { seed: self.seed.wrapping_add(case_index), size: 1 + case_index % MAX_SIZE }
    }
}

/// Returns the failure with the lowest case index, so the result is independent of the worker
/// count.
fn find_failure(
    judge: &InputJudge,
    generator: &Generator,
    options: &StressOptions,
) -> Result<SearchSummary> {
    let engine = judge.compiled_problem.engine;
    let deadline = Instant::now() + options.timeout;
    let (hasher, input_hashes) = (RandomState::new(), Mutex::new(HashSet::new()));
    let mut case_count = 0;
    engine.emit_event(Event::Started("stressing", 0));
    let first_failure = loop {
        let search = find_first_match(
            engine,
            case_count..options.max_cases,
            deadline,
            |worker, case_index| {
                engine.emit_event(Event::StepCompleted);
                let arguments = options.get_generator_arguments(case_index);
                let result = generator.generate_input(worker, arguments).and_then(|input| {
                    input_hashes
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .insert(hasher.hash_one(&input));
                    judge.judge_input(worker, input).with_context(|| {
                        format!("on the input from `{}`", generator.format_command(arguments))
                    })
                });
                result.transpose()
            },
        )?;
        case_count = search.next_index;
        let Some(counterexample) = search.first_match.transpose()? else {
            break None;
        };
        let arguments = options.get_generator_arguments(case_count - 1);
        if let Some(reason) =
            judge.find_validation_error(engine.get_current_worker()?, &counterexample.input)?
        {
            bail!(
                "`{}` generated an invalid input: {}",
                generator.format_command(arguments),
                messages::format_reason(&reason)
            );
        }
        if let Some(counterexample) = judge.confirm_failure(counterexample)? {
            break Some((arguments, counterexample));
        }
    };
    engine.emit_event(Event::Idle);
    let distinct_count = input_hashes.into_inner().unwrap_or_else(PoisonError::into_inner).len();
    Ok(SearchSummary { case_count, distinct_count, first_failure })
}

fn save_counterexample(
    compiled_problem: &CompiledProblem,
    counterexample: Counterexample,
) -> Result<(Failure, Result<Option<bool>>)> {
    let problem = compiled_problem.problem;
    let answer =
        counterexample.answer.as_deref().or((!problem.task.requires_answers()).then_some(b""));
    let saved = problem.test_directory.as_ref().map(|directory| {
        let (label, is_new) =
            scaffold::save_numbered_test(directory, STRESS_GROUP, &counterexample.input, answer)?;
        anyhow::Ok((directory.join(format!("{label}.in")), label, is_new))
    });
    let (file, label) = match &saved {
        Some(Ok((file, label, _))) => (file.clone(), label.clone()),
        _ => ("(not saved)".into(), STRESS_GROUP.to_owned()),
    };
    let test_input = TestInput::from_bytes(&counterexample.input, answer, problem);
    let mut failure =
        judging::create_failure(label, &file, test_input, Arc::new(counterexample.result));
    judging::visualize_failures(
        compiled_problem.engine,
        problem,
        vec![(&mut failure, test_input)],
    )?;
    Ok((failure, saved.map(|saved| saved.map(|(.., is_new)| is_new)).transpose()))
}
