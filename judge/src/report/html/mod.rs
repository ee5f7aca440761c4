//! Self-contained HTML reports without scripts.

mod parts;
mod run;
mod table;

use std::io::{self, Write};

use maud::{Html, html};

use super::section::Section;
use super::solutions_table::create_solutions_table;
use super::table::Cell;
use crate::model::{ProblemOutcome, Report, Verdict, figures};
use crate::util::text::escape_control_chars;
pub use parts::{is_generated_page, render_failure, render_page, render_section, render_verdict};
pub use run::render_runs;
pub use table::render_table;

pub fn write(out: &mut dyn Write, outcomes: &[ProblemOutcome]) -> io::Result<()> {
    let title = match (outcomes, outcomes.first().map(ProblemOutcome::get_reports)) {
        ([_], Some([report])) => {
            format!("judge: {} {}", escape_control_chars(&report.problem), report.verdict)
        }
        _ => "judge".to_owned(),
    };
    let body = html! { @for (problem_index, outcome) in outcomes.iter().enumerate() { (render_outcome(problem_index, outcome)) } };
    out.write_all(render_page(&title, body).as_bytes())
}

/// Renders the limits and the solutions table. See `create_solutions_table` for the parameters.
pub fn render_solutions_table(
    problem_index: usize,
    reports: &[&Report],
    expectation_cells: Vec<Cell>,
) -> Html {
    let Some(first) = reports.first() else { return html! {} };
    html! {
        p.quiet { (figures::format_limits(first)) }
        (render_table(&create_solutions_table(problem_index, reports, expectation_cells)))
    }
}

fn render_outcome(problem_index: usize, outcome: &ProblemOutcome) -> Html {
    match outcome {
        ProblemOutcome::Judged(reports) => {
            let reports: Vec<_> = reports.iter().collect();
            html! {
                @if let [first, _, ..] = reports[..] {
                    article { h1 { (escape_control_chars(&first.problem)) } (render_solutions_table(problem_index, &reports, Vec::new())) }
                }
                (render_runs(problem_index, &reports))
            }
        }
        ProblemOutcome::Failed { problem, error } => html! {
            article {
                h1 { (escape_control_chars(problem)) " " (render_verdict(Verdict::JudgeError)) }
                (render_section(&Section::from_excerpt("error", error.as_bytes(), 200, 0)))
            }
        },
    }
}
