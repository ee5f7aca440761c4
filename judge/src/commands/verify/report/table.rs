//! The `expected` column that `verify` adds to the solutions table.

use crate::model::{Verdict, Verification, messages};
use crate::report::table::{Cell, CellStyle};

/// One cell per solution: `ok`, or its first failed expectation.
pub fn create_expectation_cells(verification: &Verification) -> Vec<Cell> {
    let cells = verification.solutions.iter().map(|(_, failure)| match failure {
        None => Cell::align_left("ok").with_style(CellStyle::Muted),
        Some(failure) => {
            Cell::align_left(format!("MISMATCH: {}", messages::format_expectation_failure(failure)))
                .with_style(CellStyle::Verdict(Verdict::WrongAnswer))
        }
    });
    cells.collect()
}
