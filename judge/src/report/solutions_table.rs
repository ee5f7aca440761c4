//! The table with a row for each solution and a column for each group of a problem.

use std::path::Path;

use super::anchor::{format_failure_anchor, format_report_anchor};
use super::table::{Cell, CellStyle, Column, Table};
use crate::model::{GroupReport, Report, TestReport, figures};

/// `problem_index` is the problem's position on the HTML page, and affects only the links.
/// `expectation_cells` is either empty or has one cell per report, for a last column.
pub(super) fn create_solutions_table(
    problem_index: usize,
    reports: &[&Report],
    expectation_cells: Vec<Cell>,
) -> Table {
    let mut columns = vec![Column::from_label("solution").pin_in_html()];
    if let Some(first) = reports.first() {
        columns.extend(first.groups.iter().map(|group| Column::from_name(&group.short_name)));
    }
    columns.extend([
        Column::from_label("verdict").pin_in_html(),
        Column::from_label("score").pin_in_html(),
        Column::from_label("time").with_html_heading("Slowest test"),
    ]);
    if !expectation_cells.is_empty() {
        columns.push(Column::from_label("expected").with_css_class("remark"));
    }

    let mut expectation_cells = expectation_cells.into_iter();
    let mut rows = Vec::new();
    for (index, (report, name)) in reports.iter().zip(get_solution_names(reports)).enumerate() {
        let mut row = create_row(report, name, &format_report_anchor(problem_index, index));
        row.extend(expectation_cells.next());
        rows.push(row);
    }
    Table { columns, rows }
}

fn create_row(report: &Report, name: &Path, report_anchor: &str) -> Vec<Cell> {
    let peak_time = TestReport::compute_peak_usage(report.iter_tests()).cpu;
    let mut row = vec![Cell {
        link: Some(report_anchor.to_owned()),
        ..Cell::align_left(name.as_os_str().as_encoded_bytes())
    }];
    row.extend(report.groups.iter().map(|group| create_group_cell(report, group, report_anchor)));
    row.extend([
        Cell::from_verdict(report.verdict),
        Cell::align_right(figures::format_score(report.score, report.max_score)),
        Cell {
            time_ratio: Some(peak_time.div_duration_f64(report.limits.time)),
            ..Cell::align_right(figures::format_time(peak_time))
        },
    ]);
    row
}

fn create_group_cell(report: &Report, group: &GroupReport, report_anchor: &str) -> Cell {
    let text = if group.score == 0.0 {
        group.verdict.to_string()
    } else {
        format!("{} {}", group.verdict, figures::format_points(group.score))
    };
    let link = match find_failure_index(report, group) {
        Some(index) => Some(format_failure_anchor(report_anchor, index)),
        None => report.reason.is_some().then(|| report_anchor.to_owned()),
    };
    Cell {
        link,
        tooltip: Some(figures::format_time(TestReport::compute_peak_usage(&group.tests).cpu)),
        ..Cell::align_left(text).with_style(CellStyle::Verdict(group.verdict))
    }
}

/// The index in `report.failures` of the first failed test of `group`. A test that several groups
/// share is listed once, under its label in the first of them.
fn find_failure_index(report: &Report, group: &GroupReport) -> Option<usize> {
    let failed_test = group.tests.iter().find(|test| test.has_failed())?;
    let labels: Vec<_> = report
        .iter_tests()
        .filter(|test| test.test.original == failed_test.test.original)
        .map(|test| &test.test.label)
        .collect();
    report.failures.iter().position(|failure| labels.contains(&&failure.label))
}

/// Each solution's path relative to the common ancestor directory of all solutions.
pub fn get_solution_names<'a>(reports: &[&'a Report]) -> Vec<&'a Path> {
    let is_common_ancestor =
        |directory: &&Path| reports.iter().all(|report| report.solution.starts_with(directory));
    let common_ancestor = reports
        .first()
        .and_then(|first| first.solution.ancestors().skip(1).find(is_common_ancestor));
    let get_name = |report: &&'a Report| {
        common_ancestor
            .and_then(|directory| report.solution.strip_prefix(directory).ok())
            .unwrap_or(&report.solution)
    };
    reports.iter().map(get_name).collect()
}
