//! `judge try`: runs a solution once, with its output attached to the user's streams.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::build::{BuildFailure, Profile, Role};
use crate::engine::{
    CompiledProblem, Event, TestBytes, TestInput, TestRun, create_solution_requests,
    open_output_file, prepare_input, time_limit,
};
use crate::formats::{self, Filter};
use crate::model::{FailureReason, Problem, Programs, Source, TaskKind, TestResult, Verdict};
use crate::process::{AsHandle, unsandboxed};
use crate::session::Session;
use crate::util::MIB;
use crate::util::text::{HeadTail, clean, quote_shell_arg};

/// Effectively unlimited, because the user may be typing the input.
const INTERACTIVE_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

pub struct TryOptions<'a> {
    /// A test name or a file path. If `None`, the input is stdin.
    pub input: Option<&'a str>,
    pub use_debugger: bool,
}

/// Returns AC for a successful exit within the limits, as the output is not checked, and `None`
/// under the debugger. `show_warnings` is called before the program starts.
pub fn run_solution_once(
    session: &Session,
    problem: Problem,
    solution: &Source,
    options: TryOptions,
    show_warnings: impl FnOnce(&str),
) -> Result<Option<TestResult>> {
    let engine = &session.engine;
    let limits = time_limit::resolve_limits(engine, &problem)?;
    let input_name = options.input.filter(|input| *input != "-");
    let test = input_name.map(|name| find_test_by_name(&problem, name)).transpose()?.flatten();
    let profile =
        Profile { debug: session.get_profile().debug || options.use_debugger, local: true };
    let requests =
        create_solution_requests(engine, &problem, std::slice::from_ref(solution), profile);
    // The user acts as the checker or interactor, so no jury program is built.
    let problem = Problem {
        task: TaskKind::Batch,
        programs: Programs::default(),
        unsupported_reason: None,
        ..problem
    };
    let compiled_problem = CompiledProblem::new(engine, &problem, requests)?;
    if let Err(failure @ BuildFailure(FailureReason::CompilerLog(_))) =
        compiled_problem.get_build_result(solution, Role::Solution)?
    {
        return Ok(Some(TestResult::with_reason(failure.get_verdict(), failure.0.clone())));
    }
    let program = compiled_problem.get_program(solution, Role::Solution)?;
    show_warnings(&program.warnings);

    let stdin = io::stdin();
    let is_stdin_regular_file = stdin.as_handle().is_regular_file()?;
    if input_name.is_none() && stdin.is_terminal() && !options.use_debugger {
        engine.emit_event(Event::Diagnostic("type the input; Ctrl-D ends it".to_owned()));
    }
    // Stdin is streamed, unless it must be written to a file or may need normalization.
    let must_buffer_stdin = is_stdin_regular_file
        || problem.named_files.input.is_some()
        || (options.use_debugger && !stdin.is_terminal());
    let input_bytes = match input_name {
        Some(file) if test.is_none() => {
            Some(clean::read_all(File::open(file).with_context(|| format!("cannot read {file}"))?)?)
        }
        None if must_buffer_stdin => Some(clean::read_all(stdin.lock())?),
        _ => None,
    };
    let test_input = match &test {
        Some(test) => TestInput::from_test(test, &problem),
        None => TestInput::from_bytes(input_bytes.as_deref().unwrap_or_default(), None, &problem),
    };
    let test_run = TestRun::new(
        &compiled_problem,
        engine.get_current_worker()?,
        program,
        test_input,
        test_input.options.override_limits(limits),
    );
    let input = (test.is_some() || input_bytes.is_some()).then_some(test_input.input);
    test_run.worker.run_directory.with_empty_directory(|directory| {
        let input =
            input.map(|input| prepare_input(input, &problem.named_files, directory)).transpose()?;
        if options.use_debugger {
            run_debugger(&test_run, input, directory).map(|()| None)
        } else {
            run_attached(&test_run, input, directory).map(Some)
        }
    })
}

/// Returns the test that matches `name`, or `None` if no label equals `name` and it is a file path.
fn find_test_by_name(
    problem: &Problem,
    name: &str,
) -> Result<Option<std::sync::Arc<crate::model::Test>>> {
    if let Some(test) = problem.tests.iter().find(|test| test.label == name) {
        return Ok(Some(test.clone()));
    }
    if Path::new(name).exists() && !Path::new(name).is_dir() {
        return Ok(None);
    }
    let filtered_problem =
        formats::apply_filter(problem, Filter { groups: &[], tests: &[name.to_owned()] })
            .with_context(|| format!("there is no file `{name}`"))?;
    let tests = &filtered_problem.as_ref().unwrap_or(problem).tests;
    let labels: Vec<_> = tests.iter().take(6).map(|test| test.label.as_str()).collect();
    ensure!(tests.len() == 1, "`{name}` could be any of {}", labels.join(", "));
    Ok(tests.first().cloned())
}

fn run_attached(
    test_run: &TestRun,
    input: Option<TestBytes>,
    directory: &Path,
) -> Result<TestResult> {
    let mut command = test_run.create_solution_command(directory)?;
    (command.limits.wall, command.limits.file_size) = (INTERACTIVE_TIMEOUT, u64::MAX / MIB);
    let (input_file, stdin, stdout, stderr) =
        (input.map(TestBytes::as_stdin).transpose()?, io::stdin(), io::stdout(), io::stderr());
    let streams = [
        input_file.as_ref().map_or(stdin.as_handle(), |(file, _)| file.as_handle()),
        stdout.as_handle(),
        stderr.as_handle(),
    ];
    let sandbox = test_run.solution.create_sandbox(directory)?;
    let execution = test_run.worker.launcher.run_attached(command, streams, &sandbox)?;
    test_run.compiled_problem.engine.cache.check_open_entries()?;
    let named_output = test_run.compiled_problem.problem.named_files.output.as_ref();
    if let Some(mut file) = named_output.and_then(|name| open_output_file(&directory.join(name))) {
        io::copy(&mut file, &mut stdout.lock())?;
    }
    let mut run = test_run.finish_run(execution, HeadTail::new(0, 0), directory);
    let result = run.early_result.take().unwrap_or(TestResult::new(Verdict::Accepted));
    Ok(run.into_result(result))
}

fn run_debugger(test_run: &TestRun, input: Option<TestBytes>, directory: &Path) -> Result<()> {
    let command = test_run.create_solution_command(directory)?;
    ensure!(
        test_run.solution.args.len() == 1,
        "--gdb is for languages that compile to a binary, such as C, C++ and Rust"
    );
    let mut shell_args: Vec<_> =
        test_run.test_input.options.solution_args.iter().map(|arg| quote_shell_arg(arg)).collect();
    if let Some(input) = input {
        input.write_to(&directory.join("stdin"))?;
        shell_args.push("< stdin".to_owned());
    }
    let mut debugger_args =
        ["-q", "-ex", &format!("set args {}", shell_args.join(" ")), "-ex", "run"]
            .map(OsString::from)
            .to_vec();
    debugger_args.push(command.args[0].clone());
    unsandboxed::run_debugger(&debugger_args, directory, command.limits.stack)
        .context("cannot start gdb; is it installed?")
        .map(drop)
}
