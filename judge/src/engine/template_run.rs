//! Runs a language's template, to check that its runtime works and to measure its startup time.

use std::time::Duration;

use anyhow::Result;

use super::compiled_problem::CompiledProblem;
use super::run_test::run_trusted_program;
use super::test_run::{TestInput, TestRun};
use super::worker_pool::Engine;
use crate::build::{self, BuildRequest, ExtraSettings};
use crate::cache::FileMode;
use crate::model::{NamedFiles, Problem};

/// Builds the template as `similar_request` would be built, and returns its CPU time on an empty
/// input. That is zero for a language with no template.
pub fn run_template(
    engine: &Engine,
    problem: &Problem,
    similar_request: &BuildRequest,
) -> Result<Duration> {
    let language = build::resolve_language(&engine.config, similar_request);
    let Some(language) = language.filter(|language| !language.template.is_empty()) else {
        return Ok(Duration::ZERO);
    };
    let name = format!("template.{}", language.extensions[0]);
    let entry = engine.cache.store_files(&[(&name, &language.template)], FileMode::Regular)?;
    let request = BuildRequest {
        source: entry.path.join(name).into(),
        read_policy: similar_request.read_policy.clone().with_allowed_path(&entry.path),
        graders: Vec::new(),
        rules: Default::default(),
        extras: ExtraSettings { sources: Vec::new(), ..similar_request.extras.clone() },
        ..similar_request.clone()
    };
    // The template writes no file, even if the problem requires one.
    let problem = &Problem { named_files: NamedFiles::default(), ..problem.clone() };
    let compiled_problem = CompiledProblem::new(engine, problem, vec![request.clone()])?;
    let program = compiled_problem.get_program(&request.source, request.role)?;
    let test_input = TestInput::from_bytes(b"", None, problem);
    let limits = problem.get_limits(compiled_problem.get_jury_time_limit());
    let (_, usage) = run_trusted_program(&TestRun::new(
        &compiled_problem,
        engine.get_current_worker()?,
        program,
        test_input,
        limits,
    ))?;
    Ok(usage.cpu)
}
