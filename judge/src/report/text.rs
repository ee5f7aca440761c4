//! The text report of a run. Failures precede the score table, so that the table stays on screen.

use std::fmt::Write;
use std::io;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::failure;
use super::section::{Row, RowKind, Section};
use super::solutions_table::create_solutions_table;
use super::style::{BOLD, DIM, get_verdict_style};
use super::table::{Cell, CellStyle, Column, Table};
use crate::model::{
    Failure, FailureReason, ProblemOutcome, Report, TestReport, TestResult, Verdict, figures,
    messages,
};
use crate::util::text::{escape_control_chars, escape_lines, format_path, pluralize, truncate};

/// The maximum line count of the report of one solution, unless `verbose` is set.
const MAX_LINES: usize = 60;
const MAX_GROUP_ROWS: usize = 20;
const MAX_BRIEF_FAILURES: usize = 10;

pub fn write(
    out: &mut dyn io::Write,
    outcomes: &[ProblemOutcome],
    verbose: bool,
) -> io::Result<()> {
    for outcome in outcomes {
        let text = match outcome.get_reports() {
            [report] => format_report(report, verbose),
            reports => format_solutions_table(&reports.iter().collect::<Vec<_>>(), Vec::new()),
        };
        out.write_all(text.as_bytes())?;
    }
    Ok(())
}

/// Formats the heading and the solutions table. See `create_solutions_table` for the parameters.
pub fn format_solutions_table(reports: &[&Report], expectation_cells: Vec<Cell>) -> String {
    let Some(first) = reports.first() else { return String::new() };
    format_heading(first, &pluralize(reports.len(), "solution"))
        + &create_solutions_table(0, reports, expectation_cells).format_text()
}

fn format_heading(report: &Report, subject: &str) -> String {
    format!(
        "{BOLD}{}{BOLD:#}  {subject}  {DIM}{}{DIM:#}\n",
        escape_control_chars(&report.problem),
        figures::format_limits(report)
    )
}

pub fn format_report(report: &Report, verbose: bool) -> String {
    let mut text = format_heading(report, &format_path(&report.solution));
    if let Some(FailureReason::CompilerLog(log)) = &report.reason {
        text += &format_section(&Section::from_excerpt(
            "compiler",
            log.as_bytes(),
            if verbose { 1000 } else { 30 },
            2,
        ));
    }
    for test in report.iter_tests().filter(|test| test.result.verdict == Verdict::Accepted) {
        if let Some(details) =
            test.result.details.as_ref().filter(|details| details.is_passing_test)
        {
            text += &format_section(&Section::from_excerpt(
                format!("stderr of {}", escape_control_chars(&test.test.label)),
                &details.stderr,
                200,
                200,
            ));
        }
    }
    let scores = format_warnings(report, verbose)
        + &format_score_table(report, verbose)
        + &format_unscored_failure(report);
    match report.find_main_failure() {
        None => return text + &scores,
        Some(_) if verbose => text
            .extend(report.failures.iter().map(|failure| format!("\n{}", format_failure(failure)))),
        Some(main_index) => {
            let other_failures = format_other_failures(report, main_index);
            let max_lines = MAX_LINES - 3 - other_failures.lines().count() - scores.lines().count();
            let _ = write!(
                text,
                "\n{}{other_failures}",
                format_truncated_failure(&report.failures[main_index], max_lines)
            );
        }
    }
    format!("{text}\n{scores}")
}

/// The summary that `judge try` prints after the program exits.
pub fn format_single_run(result: &TestResult) -> String {
    let (verdict, style) = (result.verdict, get_verdict_style(result.verdict));
    let usage = format!(
        "{DIM}time {}, memory {}{DIM:#}\n",
        figures::format_time(result.usage.cpu),
        figures::format_memory(result.usage.memory)
    );
    match messages::format_message(result).map(escape_lines) {
        Some(log) if verdict == Verdict::CompileError => {
            format!("{}\n{style}{verdict}{style:#}\n", log.trim_end())
        }
        Some(message) => format!("{style}{verdict}{style:#}  {message}\n{usage}"),
        None => usage,
    }
}

pub fn format_failure(failure: &Failure) -> String {
    format_truncated_failure(failure, usize::MAX)
}

/// Shortens the longest section repeatedly until the text has at most `max_lines` lines.
fn format_truncated_failure(failure: &Failure, max_lines: usize) -> String {
    let mut sections = failure::create_sections(failure);
    let rerun = failure
        .rerun_command
        .as_ref()
        .map(|command| format!("  {DIM}rerun:{DIM:#} {}\n", escape_control_chars(command)));
    loop {
        let body: String = sections.iter().map(format_section).collect();
        let text = format!(
            "{}{body}{}",
            format_failure_line(failure, usize::MAX),
            rerun.as_deref().unwrap_or_default()
        );
        match sections.iter_mut().max_by_key(|section| section.rows.len()) {
            Some(longest) if text.lines().count() > max_lines && longest.rows.len() > 2 => {
                longest.shorten()
            }
            _ => return text,
        }
    }
}

fn format_failure_line(failure: &Failure, max_columns: usize) -> String {
    let (verdict, style) = (failure.result.verdict, get_verdict_style(failure.result.verdict));
    let message = messages::format_message(&failure.result)
        .map(|message| format!("  {}", truncate(&escape_control_chars(message), max_columns)));
    format!(
        "{style}{verdict}{style:#} {BOLD}{}{BOLD:#}{}\n",
        escape_control_chars(&failure.label),
        message.unwrap_or_default()
    )
}

/// One line for each failure except the one at `main_index`.
fn format_other_failures(report: &Report, main_index: usize) -> String {
    let other_failures =
        report.failures.iter().enumerate().filter(|(index, _)| *index != main_index);
    let lines: String = other_failures
        .take(MAX_BRIEF_FAILURES)
        .map(|(_, other)| format_failure_line(other, 200))
        .collect();
    match report.failures.len() - 1 {
        0 => String::new(),
        count => format!(
            "\n{lines}  {DIM}--verbose shows {} in full{DIM:#}\n",
            pluralize(count, "other failure")
        ),
    }
}

fn format_score_table(report: &Report, verbose: bool) -> String {
    let has_group_rows = report.groups.len() > 1 && report.verdict != Verdict::CompileError;
    let mut groups: Vec<_> =
        if has_group_rows { report.groups.iter().collect() } else { Vec::new() };
    let group_count = groups.len();
    if group_count > MAX_GROUP_ROWS && !verbose {
        groups.retain(|group| group.verdict != Verdict::Accepted);
        groups.truncate(MAX_GROUP_ROWS - 1);
    }
    let mut rows: Vec<_> = groups
        .iter()
        .map(|group| {
            create_score_row(
                Cell::align_left(&group.name),
                group.verdict,
                (group.score, group.max_score),
                group.tests.iter(),
            )
        })
        .collect();
    if groups.len() < group_count {
        rows.push(vec![
            Cell::align_left(format!("{} more", group_count - groups.len()))
                .with_style(CellStyle::Muted),
        ]);
    }
    let total = Cell::align_left("total").with_style(CellStyle::Strong);
    rows.push(create_score_row(
        total,
        report.verdict,
        (report.score, report.max_score),
        report.iter_tests(),
    ));
    let columns = ["group", "verdict", "tests", "points", "time", "memory"].map(Column::from_label);
    Table { columns: columns.into(), rows }.format_text()
}

fn create_score_row<'a>(
    name: Cell,
    verdict: Verdict,
    (score, max_score): (f64, Option<f64>),
    tests: impl Iterator<Item = &'a TestReport> + Clone,
) -> Vec<Cell> {
    let peak = TestReport::compute_peak_usage(tests.clone());
    let values = [
        figures::format_pass_count(tests),
        figures::format_score(score, max_score),
        figures::format_time(peak.cpu),
        figures::format_memory(peak.memory),
    ];
    [name, Cell::from_verdict(verdict)].into_iter().chain(values.map(Cell::align_right)).collect()
}

/// One line per compiler warning, only for a failing solution, where a warning often locates the
/// bug.
fn format_warnings(report: &Report, verbose: bool) -> String {
    let lines: Vec<_> = report.warnings.lines().collect();
    let format_warning = |(index, line): (usize, &&str)| match lines
        .get(index + 1)
        .and_then(|next| next.trim().strip_prefix("--> "))
    {
        Some(location) if line.starts_with("warning") => Some(format!("{location}: {line}\n")),
        _ => (line.contains(": warning") && !line.contains("-Wunused-result"))
            .then(|| format!("{line}\n")),
    };
    let warnings: String = lines.iter().enumerate().filter_map(format_warning).collect();
    if warnings.is_empty() || report.failures.is_empty() {
        return String::new();
    }
    format_section(&Section::from_excerpt(
        "compiler's warnings",
        warnings.as_bytes(),
        if verbose { 200 } else { 4 },
        0,
    )) + "\n"
}

fn format_unscored_failure(report: &Report) -> String {
    messages::describe_unscored_failure(report)
        .map(|reason| format!("  {}\n", escape_control_chars(reason)))
        .unwrap_or_default()
}

fn format_section(section: &Section) -> String {
    let max_line_number = section.rows.iter().filter_map(|row| row.line_number).max();
    let gutter_width = max_line_number.map_or(0, |last| last.to_string().len()).max(3);
    let rows: String = section.rows.iter().map(|row| format_row(row, gutter_width)).collect();
    format!("  {DIM}{}{DIM:#}\n{rows}", section.title)
}

fn format_row(row: &Row, gutter_width: usize) -> String {
    let style = match row.kind {
        RowKind::Unchanged => Style::new(),
        RowKind::Expected => AnsiColor::Green.on_default(),
        RowKind::Actual => AnsiColor::Red.on_default(),
    };
    let number = row.line_number.map(|line| line.to_string()).unwrap_or_default();
    let mut text = format!("  {DIM}{number:>gutter_width$} {}{DIM:#} ", row.kind.get_marker());
    // Carets identify the changed words when the output has no color.
    let mut carets = String::new();
    for segment in &row.segments {
        let style = if segment.changed { style.bold() } else { style };
        let _ = write!(text, "{style}{}{style:#}", segment.text);
        carets.extend(segment.text.chars().map(|character| {
            let marker = if segment.changed && character != ' ' { "^" } else { " " };
            marker.repeat(character.to_string().width())
        }));
    }
    if carets.contains('^') && row.segments.len() > 1 {
        let _ = write!(text, "\n  {:gutter_width$}   {style}{}{style:#}", "", carets.trim_end());
    }
    format!("{}\n", text.trim_end())
}
