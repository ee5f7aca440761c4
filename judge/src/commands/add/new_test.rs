//! `judge add`: validates an input, computes its answer if none is provided, and saves the test.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::build::BuildRequest;
use crate::engine::{CompiledProblem, Event, TestInput, TestRun, generate_answer, validation};
use crate::formats::native::scaffold;
use crate::formats::{BRUTE_NAMES, find_sibling_program};
use crate::model::{Group, Problem, ROOT, Rule, messages};
use crate::session::Session;
use crate::util::text::{format_path, format_suggestion};

/// Returns the paths of the saved files. `read_test_data` returns the input and an optional answer.
/// It is called only after `label` is known to be unused, because it may prompt the user.
pub fn add_test(
    session: &Session,
    name: &str,
    label: &str,
    solution: Option<&PathBuf>,
    read_test_data: impl FnOnce() -> Result<(Vec<u8>, Option<Vec<u8>>)>,
) -> Result<Vec<PathBuf>> {
    let problem = session.open_problem(name)?;
    let format_no_directory_error = || {
        format!(
            "tests can be added only to a workspace or a plain directory, and {} is in neither",
            problem.id
        )
    };
    let directory = problem.test_directory.as_ref().with_context(format_no_directory_error)?;
    let label = label.strip_suffix(".in").unwrap_or(label);
    label.split('/').try_for_each(scaffold::check_name).context("a test is named GROUP/NAME")?;
    let create_duplicate_error =
        || anyhow!("{} has a test {label} already; choose another name", problem.id);
    ensure!(problem.tests.iter().all(|test| test.label != label), create_duplicate_error());

    let (input, provided_answer) = read_test_data()?;
    let group = Group::find_name_for_label(label, problem.iter_subgroups());
    validate_input(session, &problem, &input, group)?;
    let answer = match provided_answer {
        Some(answer) => answer,
        None if !problem.task.requires_answers() => Vec::new(),
        None => compute_answer(session, &problem, solution, &input)?,
    };
    let saved_files = scaffold::save_test(directory, label, &input, Some(&answer))?
        .ok_or_else(create_duplicate_error)?;

    let group_names = problem.iter_subgroups().map(|group| &group.name);
    if matches!(problem.groups[ROOT].rule, Rule::Sum)
        && !group_names.clone().any(|name| name == group)
    {
        let suggestion = format_suggestion(label.split('/').next().unwrap_or(label), group_names);
        session.engine.emit_event(Event::Diagnostic(format!(
            "this test is in no [[group]], so it carries no points{suggestion}"
        )));
    }
    Ok(saved_files)
}

fn validate_input(session: &Session, problem: &Problem, input: &[u8], group: &str) -> Result<()> {
    let (engine, validators) = (&session.engine, &problem.programs.validators);
    if validators.is_empty() {
        return Ok(());
    }
    let requests =
        validators.iter().map(|validator| BuildRequest::from_jury_program(&validator.source));
    let compiled_problem = CompiledProblem::new(engine, problem, requests.collect())?;
    match validation::validate_input(
        &compiled_problem,
        engine.get_current_worker()?,
        TestInput::from_bytes(input, None, problem),
        group,
    )? {
        Some(reason) => {
            bail!(
                "the input is invalid, so nothing was saved: {}",
                messages::format_reason(&reason)
            )
        }
        None => Ok(()),
    }
}

/// Returns the output on `input` of `solution`, or else of the brute, or else of the problem's only
/// solution.
fn compute_answer(
    session: &Session,
    problem: &Problem,
    solution: Option<&PathBuf>,
    input: &[u8],
) -> Result<Vec<u8>> {
    let find_sibling = || {
        find_sibling_program(&problem.solutions.first()?.path, &BRUTE_NAMES, &session.engine.config)
    };
    let brute = problem.programs.brute.clone().or_else(|| find_sibling().map(Into::into));
    let request = match &brute {
        Some(brute) if solution.is_none() => BuildRequest::from_jury_program(brute),
        _ => {
            let source = session
                .resolve_single_solution(problem, solution)
                .context("the answer has to come from --answer, --solution or a brute")?;
            session.create_build_requests(problem, &[source]).remove(0)
        }
    };
    let compiled_problem = CompiledProblem::new(&session.engine, problem, vec![request.clone()])?;
    let (program, name) = (
        compiled_problem.get_program(&request.source, request.role)?,
        format_path(&request.source.path),
    );
    let test_input = TestInput::from_bytes(input, None, problem);
    let answer = generate_answer(&TestRun::new(
        &compiled_problem,
        session.engine.get_current_worker()?,
        program,
        test_input,
        compiled_problem.get_brute_limits(),
    ))
    .with_context(|| format!("{name} gave no answer, so nothing was saved"))?;
    session.engine.cache.check_open_entries()?;
    let warning = if brute.is_some() || solution.is_some() {
        ""
    } else {
        ", the solution itself, as there is no brute: check it"
    };
    let subject = if answer.is_empty() { "the answer, which is empty," } else { "the answer" };
    session.engine.emit_event(Event::Diagnostic(format!("{subject} comes from {name}{warning}")));
    Ok(answer)
}
