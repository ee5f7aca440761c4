//! Judges solutions on one problem for `judge run`.

use std::path::PathBuf;

use anyhow::Result;

use crate::engine::{JudgeOptions, judging, time_limit};
use crate::formats::{self, Filter};
use crate::model::Report;
use crate::report::RunFormat;
use crate::score::SkipPolicy;
use crate::session::Session;

pub struct RunOptions<'a> {
    /// If empty, the problem's default solutions are judged.
    pub solutions: &'a [PathBuf],
    pub filter: Filter<'a>,
    pub skip_policy: SkipPolicy,
    pub keep_stderr: bool,
    /// Determines whether visualizations and test events are produced.
    pub format: RunFormat,
}

pub fn judge_problem(session: &Session, name: &str, options: &RunOptions) -> Result<Vec<Report>> {
    let engine = &session.engine;
    let full_problem = session.open_problem(name)?;
    let filtered_problem = formats::apply_filter(&full_problem, options.filter)?;
    let problem = filtered_problem.as_ref().unwrap_or(&full_problem);
    let solutions = session.resolve_solutions(problem, options.solutions)?;
    let judge_options = JudgeOptions {
        skip_policy: options.skip_policy,
        keep_stderr: options.keep_stderr,
        emits_test_events: options.format == RunFormat::Events,
        ..JudgeOptions::new(time_limit::resolve_limits(engine, &full_problem)?)
    };
    let mut reports = judging::judge_solutions(
        engine,
        problem,
        &session.create_build_requests(problem, &solutions),
        judge_options,
    )?;
    if options.format.get_report_format().has_failure_details(reports.len()) {
        judging::visualize_reports(engine, problem, &mut reports)?;
    }
    Ok(reports)
}
