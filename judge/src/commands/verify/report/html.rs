//! The HTML report of `verify`: each problem's solutions table, findings and solution reports.

use std::io::{self, Write};

use maud::{Html, html};

use super::messages::{format_audit, format_findings, format_summary};
use super::table::create_expectation_cells;
use crate::model::Verification;
use crate::report::html::{render_page, render_runs, render_solutions_table};
use crate::util::text::escape_control_chars;

pub fn write(out: &mut dyn Write, verifications: &[Verification]) -> io::Result<()> {
    let body = html! {
        @for (index, verification) in verifications.iter().enumerate() {
            (render_problem(index, verification))
        }
    };
    out.write_all(render_page("judge verify", body).as_bytes())
}

fn render_problem(problem_index: usize, verification: &Verification) -> Html {
    let reports: Vec<_> = verification.iter_reports().collect();
    html! {
        article {
            h1 { (escape_control_chars(&verification.problem)) }
            (render_solutions_table(problem_index, &reports, create_expectation_cells(verification)))
            ul {
                @for error in &verification.errors { li { b { "error" } " " (escape_control_chars(error)) } }
                @for line in format_findings(verification).into_iter().chain(format_audit(verification)) { li { (escape_control_chars(line)) } }
            }
            p { (escape_control_chars(format_summary(verification))) }
        }
        (render_runs(problem_index, &reports))
    }
}
