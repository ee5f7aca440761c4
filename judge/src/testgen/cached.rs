//! Generates, into the cache, the tests that a package specifies but does not store.
//!
//! All inputs form one cache entry and all answers another, so a problem is never partly generated.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Serialize;

use super::steps::{
    create_generator_requests, create_model_request, generate_answers, generate_inputs,
};
use crate::build::BuildRequest;
use crate::cache::{CacheEntry, CacheKey, Fingerprint};
use crate::engine::compiled_problem::CompiledProblem;
use crate::engine::event::Event;
use crate::engine::jury_calls;
use crate::engine::test_run::TestInput;
use crate::engine::worker_pool::Engine;
use crate::model::{Generated, Problem, Source, Test, TestData, TestId};
use crate::util::text::{format_path, pluralize};

#[derive(Serialize)]
struct InputsKey {
    inputs: Vec<(TestId, Fingerprint)>,
}

impl CacheKey for InputsKey {
    const KIND: &'static str = "generated inputs";
}

#[derive(Serialize)]
struct AnswersKey {
    rules: Fingerprint,
    model: Fingerprint,
    /// The interactor or the manager, if there is one.
    jury_programs: Vec<Fingerprint>,
    tests: Vec<Fingerprint>,
}

impl CacheKey for AnswersKey {
    const KIND: &'static str = "generated answers";
}

#[derive(Serialize)]
struct PrintedPlanKey {
    printer: Fingerprint,
}

impl CacheKey for PrintedPlanKey {
    const KIND: &'static str = "printed plan";
}

/// Returns the cache entries that contain the generated files. The files may be evicted once the
/// entries are dropped.
pub fn generate_tests(engine: &Engine, problem: &mut Problem) -> Result<Vec<CacheEntry>> {
    let mut entries = Vec::new();
    if problem.unsupported_reason.is_some() {
        return Ok(entries);
    }
    engine.trace_accesses(|| {
        if let Some(entry) = open_inputs(engine, problem)? {
            for test in problem.tests.iter_mut().filter(|test| as_generated(&test.input).is_some())
            {
                Arc::make_mut(test).input =
                    TestData::File(get_test_path(&entry.path, test.original, "in"));
            }
            entries.push(entry);
        }
        while let Some((model, tests)) = find_unanswered_tests(problem) {
            let entry = open_answers(engine, problem, &model, &tests)?;
            let (test_count, name) = (pluralize(tests.len(), "test"), format_path(&model.path));
            problem.diagnostics.push(format!("the answers of {test_count} come from {name}"));
            for test in problem.tests.iter_mut().filter(|test| get_model(test) == Some(&model)) {
                Arc::make_mut(test).answer =
                    Some(TestData::File(get_test_path(&entry.path, test.original, "ans")));
            }
            entries.push(entry);
        }
        Ok(entries)
    })
}

fn open_inputs(engine: &Engine, problem: &Problem) -> Result<Option<CacheEntry>> {
    let inputs: Vec<_> = problem
        .iter_distinct_tests()
        .filter_map(|test| Some((test, as_generated(&test.input)?)))
        .collect();
    if inputs.is_empty() {
        return Ok(None);
    }
    let calls = inputs.iter().flat_map(|(_, generated)| generated.list_calls());
    let requests = create_generator_requests(engine, calls.map(|call| &call.program));
    let compiled_problem = CompiledProblem::new(engine, problem, requests)?;
    let compute_input_key = |(test, _): &(&Arc<Test>, _)| {
        (test.original, compiled_problem.compute_data_fingerprint(&test.input))
    };
    let key = InputsKey { inputs: inputs.iter().map(compute_input_key).collect() };
    let entry = engine.cache.open_or_create(&key, |directory| {
        let test_count = pluralize(inputs.len(), "test");
        engine.emit_event(Event::Diagnostic(format!("generating {test_count} into the cache")));
        let outputs: Vec<_> = inputs
            .iter()
            .map(|&(test, generated)| {
                (get_test_path(directory, test.original, "in"), generated.clone())
            })
            .collect();
        generate_inputs(&compiled_problem, &outputs)?;
        engine.commit_dependencies()
    })?;
    Ok(Some(entry))
}

fn open_answers(
    engine: &Engine,
    problem: &Problem,
    model: &Source,
    tests: &[Arc<Test>],
) -> Result<CacheEntry> {
    let request = create_model_request(engine, problem, model);
    let compiled_problem = CompiledProblem::new(engine, problem, vec![request.clone()])?;
    let program = compiled_problem.get_program(model, request.role)?;
    let key = AnswersKey {
        rules: compiled_problem.get_rules_fingerprint(),
        model: program.get_fingerprint(),
        jury_programs: compiled_problem.get_jury_fingerprints(
            problem.task.get_interactor_or_manager().map(|jury| &jury.source),
        ),
        tests: tests.iter().map(|test| compiled_problem.compute_test_fingerprint(test)).collect(),
    };
    engine.cache.open_or_create(&key, |directory| {
        let outputs: Vec<_> = tests
            .iter()
            .map(|test| {
                (
                    get_test_path(directory, test.original, "ans"),
                    test.label.as_str(),
                    TestInput::from_test(test, problem),
                )
            })
            .collect();
        generate_answers(&compiled_problem, model, &outputs)?;
        engine.commit_dependencies()
    })
}

/// Runs `printer`, a package's program that prints its list of tests, and returns the output.
pub fn run_plan_printer(engine: &Engine, problem: &Problem, printer: &Source) -> Result<String> {
    let entry = engine.trace_accesses(|| {
        let compiled_problem =
            CompiledProblem::new(engine, problem, vec![BuildRequest::from_jury_program(printer)])?;
        let program = compiled_problem.get_jury_program(printer)?;
        let key = PrintedPlanKey { printer: program.get_fingerprint() };
        engine.cache.open_or_create(&key, |directory| {
            let plan = jury_calls::run_generator(
                &compiled_problem,
                engine.get_current_worker()?,
                program,
                &[],
            )
            .with_context(|| format!("{} failed", format_path(&printer.path)))?;
            fs::write(directory.join("plan"), plan)?;
            engine.commit_dependencies()
        })
    })?;
    Ok(String::from_utf8_lossy(&fs::read(entry.path.join("plan"))?).into_owned())
}

fn as_generated(data: &TestData) -> Option<&Arc<Generated>> {
    if let TestData::Generated(generated) = data { Some(generated) } else { None }
}

fn get_model(test: &Test) -> Option<&Source> {
    match &**as_generated(test.answer.as_ref()?)? {
        Generated::ModelOutput(model) => Some(model),
        _ => None,
    }
}

/// Returns a model solution and the tests whose answers it has not generated yet.
fn find_unanswered_tests(problem: &Problem) -> Option<(Source, Vec<Arc<Test>>)> {
    let model = problem.iter_distinct_tests().find_map(|test| get_model(test))?;
    let tests = problem.iter_distinct_tests().filter(|test| get_model(test) == Some(model));
    Some((model.clone(), tests.cloned().collect()))
}

fn get_test_path(directory: &Path, test_id: TestId, extension: &str) -> PathBuf {
    directory.join(format!("{}.{extension}", usize::from(test_id)))
}
