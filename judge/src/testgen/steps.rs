//! Runs generators to produce inputs and a model solution to produce answers. Shared by cached
//! package tests and `judge generate`.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::build::{BuildRequest, Profile, Role};
use crate::engine::compiled_problem::CompiledProblem;
use crate::engine::jury_calls::JuryCall;
use crate::engine::run_test::run_test;
use crate::engine::solution_requests::create_solution_requests;
use crate::engine::tasks::batch::open_output_file;
use crate::engine::test_bytes::open_decompressed;
use crate::engine::test_run::{TestInput, TestRun};
use crate::engine::worker::link_files;
use crate::engine::worker_pool::Engine;
use crate::model::{Generated, GeneratorCall, Problem, Source, TestData, messages};
use crate::util::paths::{get_file_name, get_file_stem, list_directory};
use crate::util::text::{escape_control_chars, format_path, join_shell_args};

pub fn create_generator_requests<'a>(
    engine: &Engine,
    generators: impl IntoIterator<Item = &'a Source>,
) -> Vec<BuildRequest> {
    let mut requests = Vec::new();
    for generator in generators.into_iter().collect::<HashSet<_>>() {
        let mut request = BuildRequest::from_generator(generator, &engine.config);
        // Forks of one interpreter share a hash seed, which would mask nondeterministic output.
        request.extras.starts_cold = true;
        requests.push(request);
    }
    requests
}

pub fn create_model_request(engine: &Engine, problem: &Problem, model: &Source) -> BuildRequest {
    create_solution_requests(engine, problem, std::slice::from_ref(model), Profile::default())
        .remove(0)
}

/// Writes each of `inputs` to its path. All paths must be in one directory, which is also used for
/// temporary files.
pub fn generate_inputs(
    compiled_problem: &CompiledProblem,
    inputs: &[(PathBuf, Arc<Generated>)],
) -> Result<()> {
    let Some(directory) = inputs.first().and_then(|(path, _)| path.parent()) else { return Ok(()) };
    // One call may write the files of several tests.
    let (mut calls, mut call_indexes) = (Vec::<Vec<&GeneratorCall>>::new(), HashMap::new());
    for (path, generated) in inputs {
        for call in generated.list_calls() {
            let identity = (&call.program, &call.args, call.file.is_none().then_some(path));
            let index = *call_indexes.entry(identity).or_insert(calls.len());
            calls.resize(calls.len().max(index + 1), Vec::new());
            calls[index].push(call);
        }
    }
    let get_output_path = |call: &GeneratorCall| directory.join(format!("{call:p}"));
    compiled_problem.engine.map_parallel("generating", &calls, |worker, identical_calls| {
        let GeneratorCall { program, args, .. } = identical_calls[0];
        let result = worker.jury_directory.with_empty_directory(|scratch_directory| {
            let source_directory = program.path.with_file_name("");
            link_files(&list_directory(&source_directory), scratch_directory);
            link_files(
                &find_package_entries(identical_calls[0], compiled_problem.problem),
                scratch_directory,
            );
            let args = args.iter().map(Into::into).collect();
            let generator = compiled_problem.get_jury_program(program)?;
            let mut jury_call =
                JuryCall::new(compiled_problem, worker, generator, args, scratch_directory);
            jury_call.access_context.linked_directory =
                Some((&source_directory, scratch_directory));
            let stdout = jury_call.capture_output(b"")?;
            for call in identical_calls {
                save_call_output(call, &stdout, scratch_directory, &get_output_path(call))?;
            }
            Ok(())
        });
        result.with_context(|| {
            format!(
                "cannot generate the tests: `{}` failed",
                join_shell_args([get_file_stem(&program.path)].iter().chain(args))
            )
        })
    })?;
    for (path, generated) in inputs {
        match &**generated {
            Generated::Call(call) => fs::rename(get_output_path(call), path)?,
            Generated::Concatenated(parts) => {
                let mut file = File::create(path)?;
                for part in parts {
                    match part {
                        TestData::Text(embedded) => file.write_all(&embedded.text)?,
                        TestData::File(path) => {
                            io::copy(&mut open_decompressed(path)?, &mut file)?;
                        }
                        TestData::Generated(generated) => {
                            for call in generated.list_calls() {
                                io::copy(&mut File::open(get_output_path(call))?, &mut file)?;
                                fs::remove_file(get_output_path(call))?;
                            }
                        }
                    }
                }
            }
            Generated::ModelOutput(_) => bail!("a model solution cannot generate an input"),
        }
    }
    Ok(())
}

/// Writes the output of `call` to `output_path`: the file `call.file` in `working_directory` if
/// that is set, and otherwise `stdout`.
fn save_call_output(
    call: &GeneratorCall,
    stdout: &[u8],
    working_directory: &Path,
    output_path: &Path,
) -> Result<()> {
    if let Some(name) = &call.file {
        let mut file = open_output_file(&working_directory.join(name))
            .with_context(|| format!("it wrote no file `{name}`"))?;
        io::copy(&mut file, &mut File::create(output_path)?)?;
        return Ok(());
    }
    if stdout.is_empty()
        && let Some(file) =
            list_directory(working_directory).into_iter().find(|path| !path.is_symlink())
    {
        bail!(
            "it printed nothing and wrote the file `{}`, but the input has to be on stdout",
            escape_control_chars(get_file_name(&file))
        );
    }
    Ok(fs::write(output_path, stdout)?)
}

/// Returns the package's top-level entries that contain the files named in `call.args`, as in `gen
/// statement/input0.txt`.
fn find_package_entries(call: &GeneratorCall, problem: &Problem) -> Vec<PathBuf> {
    let find_entry = |arg: &String| {
        let package = problem.directories.first().filter(|package| package.join(arg).is_file())?;
        let name = Path::new(arg).components().find(|part| matches!(part, Component::Normal(_)))?;
        Some(package.join(name))
    };
    call.args.iter().filter_map(find_entry).collect()
}

/// Runs `model` on each `(answer path, label, input)` in `tests`, and writes its output to the
/// answer path. The label identifies the test in error messages.
pub fn generate_answers(
    compiled_problem: &CompiledProblem,
    model: &Source,
    tests: &[(PathBuf, &str, TestInput)],
) -> Result<()> {
    let program = compiled_problem.get_program(model, Role::Solution)?;
    compiled_problem.engine.map_parallel(
        "generating answers",
        tests,
        |worker, (answer, label, input)| {
            File::create(answer)?;
            let input = TestInput { answer: None, ..*input };
            let mut test_run = TestRun::new(
                compiled_problem,
                worker,
                program,
                input,
                compiled_problem.get_brute_limits(),
            );
            test_run.answer_path = Some(answer);
            let result = run_test(&test_run)?;
            let (name, message) =
                (format_path(&model.path), messages::format_message(&result).unwrap_or_default());
            ensure!(
                result.verdict.is_passing(),
                "cannot generate the answers: {name} gets {} on {label}: {message}",
                result.verdict
            );
            Ok(())
        },
    )?;
    Ok(())
}
