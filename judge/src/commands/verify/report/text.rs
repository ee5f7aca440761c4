//! The text report of `judge verify` for one problem.

use super::messages::{format_audit, format_findings, format_summary};
use super::table::create_expectation_cells;
use crate::model::Verification;
use crate::report::text::format_solutions_table;
use crate::util::text::escape_lines;

pub fn format_verification(verification: &Verification) -> String {
    let reports: Vec<_> = verification.iter_reports().collect();
    let lines = format_findings(verification)
        .into_iter()
        .chain(format_audit(verification))
        .map(|line| format!("  {line}"))
        .chain([format_summary(verification)]);
    format_solutions_table(&reports, create_expectation_cells(verification))
        + &lines.map(|line| escape_lines(line) + "\n").collect::<String>()
}
