//! The parts that all pages are made of.

use std::path::Path;
use std::time::Duration;

use maud::{DOCTYPE, Html, html};

use crate::model::{Failure, Verdict, messages};
use crate::report::failure;
use crate::report::section::{RowKind, Section};
use crate::util::text::{clean, escape_control_chars};

pub fn render_page(title: &str, body: Html) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="generator" content="judge";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (Html::from_already_escaped_const(include_str!("page.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string() + "\n"
}

/// Whether this file was made by `page`.
pub fn is_generated_page(file: &Path) -> bool {
    let mark = br#"<meta name="generator" content="judge">"#;
    file.is_file()
        && clean::read_prefix(file, 1024)
            .is_ok_and(|start| memchr::memmem::find(&start, mark).is_some())
}

pub fn render_time_meter(time: Duration, limit: Duration) -> Html {
    let share = format!("{:.4}", time.div_duration_f64(limit));
    html! { meter value=(share) low="0.5" high="0.99" optimum="0" title="CPU time against the limit" {} }
}

/// The id of the part about a solution, by its problem's and its own position on the page.
pub fn format_anchor(problem: usize, solution: usize) -> String {
    format!("run-{problem}-{solution}")
}

pub fn render_failure(failure: &Failure, id: Option<String>) -> Html {
    html! {
        section.failure id=[id] {
            h2 { (render_verdict(failure.result.verdict)) " " (escape_control_chars(&failure.label)) }
            @if let Some(message) = messages::format_message(&failure.result) { p { (escape_control_chars(message)) } }
            @for shown in failure::create_sections(failure) { (render_section(&shown)) }
            @if let Some(command) = &failure.rerun_command { h3 { "rerun" } pre { (escape_control_chars(command)) } }
        }
    }
}

pub fn render_section(section: &Section) -> Html {
    html! {
        h3 { (section.title) }
        pre {
            @for row in &section.rows {
                span.expected[row.kind == RowKind::Expected].got[row.kind == RowKind::Actual] {
                    @if let Some(line) = row.line_number { span.quiet { (format!("{line:>4} {} ", row.kind.get_marker())) } }
                    @for piece in &row.segments { @if piece.changed { mark { (piece.text) } } @else { (piece.text) } }
                }
                "\n"
            }
        }
    }
}

pub fn render_verdict(verdict: Verdict) -> Html {
    html! { b class=(verdict.as_code()) { (verdict) } }
}
