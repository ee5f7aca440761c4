//! The ids of the HTML elements that table cells link to.

/// The id of a solution's report. Both indices are positions on the page.
pub fn format_report_anchor(problem_index: usize, report_index: usize) -> String {
    format!("run-{problem_index}-{report_index}")
}

/// The id of the failure at `failure_index` in `Report::failures`.
pub fn format_failure_anchor(report_anchor: &str, failure_index: usize) -> String {
    format!("{report_anchor}-{failure_index}")
}
