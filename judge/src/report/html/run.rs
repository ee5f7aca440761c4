//! The HTML report of one solution: its groups, failures and tests.

use maud::{Html, html};

use super::parts::{render_failure, render_section, render_time_meter, render_verdict};
use crate::model::{GroupReport, Report, TestReport, figures, messages};
use crate::report::anchor::{format_failure_anchor, format_report_anchor};
use crate::report::section::Section;
use crate::util::text::{escape_control_chars, format_path};

/// A group with more tests starts collapsed, which also saves layout time in the browser.
const MAX_EXPANDED_TESTS: usize = 200;

/// `problem_index` is the problem's position on the page.
pub fn render_runs(problem_index: usize, reports: &[&Report]) -> Html {
    html! {
        @for (index, report) in reports.iter().enumerate() {
            (render_report(report, &format_report_anchor(problem_index, index), reports.len() == 1))
        }
    }
}

fn render_report(report: &Report, anchor: &str, is_only_report: bool) -> Html {
    html! {
        article id=(anchor) {
            @let name = if is_only_report { escape_control_chars(&report.problem) } else { escape_control_chars(report.solution.file_name().unwrap_or_default().as_encoded_bytes()) };
            h1 { (name) " " (render_verdict(report.verdict)) " " (figures::format_score(report.score, report.max_score)) }
            p.quiet {
                code { (format_path(&report.solution)) }
                " · " (figures::format_limits(report))
            }
            div.wide { table {
                tr { th { "Group" } th { "Verdict" } @for heading in ["Tests", "Points", "Time", "Memory"] { th.figure { (heading) } } }
                @for group in &report.groups {
                    @let peak = TestReport::compute_peak_usage(&group.tests);
                    tr {
                        td { (escape_control_chars(&group.name)) }
                        td { (render_verdict(group.verdict)) }
                        td.figure { (figures::format_pass_count(&group.tests)) }
                        td.figure { (figures::format_score(group.score, group.max_score)) }
                        td.figure { (figures::format_time(peak.cpu)) }
                        td.figure { (figures::format_memory(peak.memory)) }
                    }
                }
            } }
            @if let Some(reason) = messages::describe_unscored_failure(report) { p { (escape_control_chars(reason)) } }
            @if let Some(reason) = &report.reason { (render_section(&Section::from_excerpt("message", messages::format_reason(reason).as_bytes(), 200, 0))) }
            @for (index, failure) in report.failures.iter().enumerate() { (render_failure(failure, Some(format_failure_anchor(anchor, index)))) }
            h2 { "Tests" }
            @for group in &report.groups { (render_tests(report, group, is_only_report)) }
        }
    }
}

fn render_tests(report: &Report, group: &GroupReport, is_only_report: bool) -> Html {
    html! {
        details open[is_only_report && group.tests.len() <= MAX_EXPANDED_TESTS] {
            summary { (escape_control_chars(&group.name)) }
            table.tests {
                @for test in &group.tests {
                    tr {
                        td { (escape_control_chars(test.test.get_relative_name(&group.name))) }
                        td { (render_verdict(test.result.verdict)) }
                        td { (render_time_meter(test.result.usage.cpu.div_duration_f64(report.limits.time))) }
                        td.figure { (figures::format_time(test.result.usage.cpu)) }
                        td.figure { (figures::format_memory(test.result.usage.memory)) }
                        td.quiet { (escape_control_chars(messages::format_message(&test.result).unwrap_or_default())) }
                    }
                }
            }
        }
    }
}
