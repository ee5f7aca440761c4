//! Collects the error messages of solutions that could not be judged, for stderr.

use crate::model::{Report, Verdict, messages};
use crate::util::text::format_path;

/// If `report_shows_failures` is set, omits the per-test failures, which the report already
/// contains.
pub fn collect_judge_errors<'a>(
    reports: impl IntoIterator<Item = &'a Report>,
    report_shows_failures: bool,
) -> Vec<String> {
    let mut errors = Vec::new();
    let unjudged_reports =
        reports.into_iter().filter(|report| report.verdict == Verdict::JudgeError);
    for (index, report) in unjudged_reports.enumerate() {
        // Test errors are identical in every report, so only the first report contributes them.
        if index == 0 {
            errors.extend(report.iter_tests().filter_map(|test| test.test.error.clone()));
        }
        if let Some(reason) = report.reason.as_ref().map(messages::format_reason)
            && !errors.contains(&reason)
        {
            errors.push(reason);
        }
        if report_shows_failures {
            continue;
        }
        for failure in &report.failures {
            if failure.result.verdict == Verdict::JudgeError {
                let message = messages::format_message(&failure.result).unwrap_or_default();
                errors.push(format!(
                    "{} on {}: {message}",
                    format_path(&report.solution),
                    failure.label
                ));
            }
        }
    }
    errors
}
