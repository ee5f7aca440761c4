//! Distinguishes a toolchain that fails in the sandbox from submissions that all fail.

use std::collections::HashMap;

use crate::build::BuildRequest;
use crate::engine::{Engine, run_template};
use crate::model::{Problem, Report};

/// Returns the toolchain error for each request, if any. A language is probed with its template
/// only if no submission in that language passed a test.
pub fn find_toolchain_errors(
    engine: &Engine,
    problem: &Problem,
    requests: &[BuildRequest],
    reports: &[Report],
) -> Vec<Option<String>> {
    let get_extension =
        |request: &'_ BuildRequest| request.source.path.extension().unwrap_or_default().to_owned();
    let has_passing_test =
        |report: &Report| report.iter_tests().any(|test| test.result.verdict.is_passing());
    let passing_submissions =
        requests.iter().zip(reports).filter(|(_, report)| has_passing_test(report));
    let mut errors_by_extension: HashMap<_, _> =
        passing_submissions.map(|(request, _)| (get_extension(request), None)).collect();
    let find_error = |request: &BuildRequest| {
        let probe_toolchain = || {
            run_template(engine, problem, request).err().map(|error| {
                format!("its language does not work under confinement here: {error:#}")
            })
        };
        errors_by_extension.entry(get_extension(request)).or_insert_with(probe_toolchain).clone()
    };
    requests.iter().map(find_error).collect()
}
