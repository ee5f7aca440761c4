//! Checks the tests against the model solution before any student is graded.

use anyhow::{Result, bail};

use crate::commands::verify::is_expected_to_pass;
use crate::engine::{Event, JudgeOptions, judging, time_limit};
use crate::model::{FailureReason, Problem, Verdict, messages};
use crate::session::Session;
use crate::util::text::format_path;

/// Fails if the problem has model solutions that can run here, and none is accepted.
pub fn check_model_solution(session: &Session, problem: &Problem) -> Result<()> {
    let engine = &session.engine;
    let mut models: Vec<_> = problem.solutions.iter().collect();
    if models.is_empty() {
        models.extend(
            problem
                .examples
                .iter()
                .filter(|example| is_expected_to_pass(example))
                .map(|example| &example.source),
        );
    }
    let mut first_failure = None;
    for model in models {
        let options = JudgeOptions::new(time_limit::resolve_limits(engine, problem)?);
        let requests = session.create_build_requests(problem, std::slice::from_ref(model));
        let report = judging::judge_solutions(engine, problem, &requests, options)?.remove(0);
        match &report.reason {
            _ if report.verdict == Verdict::Accepted => return Ok(()),
            Some(reason @ FailureReason::Unsupported(_)) => {
                engine.emit_event(Event::Diagnostic(format!(
                    "a model solution is not checked: {}",
                    messages::format_reason(reason)
                )));
            }
            // A JE is reported in each student's grade, and the other tests still count.
            _ if report.verdict == Verdict::JudgeError => {}
            _ => _ = first_failure.get_or_insert(report),
        }
    }
    let Some(report) = first_failure else { return Ok(()) };
    let test_suffix =
        report.failures.first().map(|failure| format!(" on {}", failure.label)).unwrap_or_default();
    bail!(
        "the model solution {} gets {}{test_suffix}, so the tests of {} may be wrong and nobody was graded; fix the tests or the solution, or remove the solution",
        format_path(&report.solution),
        report.verdict,
        problem.id
    )
}
