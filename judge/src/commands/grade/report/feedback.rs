//! The feedback page for one student.
//!
//! A program can leak a hidden test through its output, exit code, time or memory usage. From the
//! run on all tests, this module therefore reads only the compiler log and each group's verdict and
//! score.

use maud::{Html, html};

use super::messages;
use crate::model::messages::format_message;
use crate::model::{
    Failure, FailureReason, Grade, Gradebook, Report, StudentGrades, Submission, figures,
};
use crate::report::html::{render_failure, render_page, render_section, render_verdict};
use crate::report::section::Section;
use crate::util::text::{escape_control_chars, escape_person_name};

const LEGEND: &str = "AC: accepted. PARTIAL: a part of the points. WA: wrong answer. PE: wrong spacing. \
    TLE, MLE, OLE: too much time, memory or output. RE: it crashed. CE: it does not compile. \
    SKIP: not run, as a group that it requires failed.";

pub fn render_feedback_page(gradebook: &Gradebook, student: &StudentGrades) -> String {
    let name = escape_person_name(&student.name);
    let body = html! {
        h1 { bdi { (name) } }
        p { "Total: " strong { (messages::format_total(student)) } @if let Some(max_total) = gradebook.compute_max_total() { " of " (figures::format_points(max_total)) } }
        @if let Some(note) = messages::format_unmatched_files(student) { p.quiet { "Not graded: " (escape_control_chars(note)) "." } }
        @for ((id, _), grade) in gradebook.problems.iter().zip(&student.grades) {
            article {
                @match grade {
                    Grade::Judged(submission) => (render_submission(id, submission)),
                    Grade::NotSubmitted => { h2 { (escape_control_chars(id)) } p { "No file has this problem's name." } },
                    Grade::Rejected(reason) => { h2 { (escape_control_chars(id)) } p { "Not judged: " (escape_control_chars(reason)) "." } },
                    Grade::JudgeFailed(_) => { h2 { (escape_control_chars(id)) } p { "Not judged, as the judge failed. Ask your teacher." } },
                }
            }
        }
        p.quiet { (LEGEND) }
    };
    render_page(&name, body)
}

fn render_submission(id: &str, Submission { file, report, samples }: &Submission) -> Html {
    html! {
        h2 { (escape_control_chars(id)) " " (render_verdict(report.verdict)) " " (figures::format_score(report.score, report.max_score)) }
        p.quiet { code { (escape_control_chars(file)) } " · " (figures::format_limits(report)) }
        @if let Some(FailureReason::CompilerLog(log)) = &report.reason {
            (render_section(&Section::from_excerpt("compiler", log.as_bytes(), 60, 2)))
        } @else {
            table {
                tr { th { "Group" } th { "Verdict" } th.figure { "Points" } }
                @for group in &report.groups {
                    tr {
                        td { (escape_control_chars(&group.name)) }
                        td { (render_verdict(group.verdict)) }
                        td.figure { (figures::format_score(group.score, group.max_score)) }
                    }
                }
            }
            @if let Some(sample_report) = samples.as_ref().filter(|sample_report| sample_report.iter_tests().next().is_some()) { (render_sample_results(sample_report)) }
        }
    }
}

fn render_sample_results(report: &Report) -> Html {
    // The label replaces `input_file`, so that the page does not reveal the teacher's paths.
    let hide_input_path =
        |failure: &Failure| Failure { input_file: failure.label.clone().into(), ..failure.clone() };
    html! {
        h3 { "samples" }
        table {
            @for test in report.iter_tests() {
                tr {
                    td { (escape_control_chars(&test.test.label)) }
                    td { (render_verdict(test.result.verdict)) }
                    td.quiet { (escape_control_chars(format_message(&test.result).unwrap_or_default())) }
                }
            }
        }
        @for failure in &report.failures { (render_failure(&hide_input_path(failure), None)) }
    }
}
