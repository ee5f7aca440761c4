//! The gradebook as CSV, for spreadsheets.

use std::io::{self, Write};

use csv::{QuoteStyle, Terminator, WriterBuilder};

use super::messages;
use crate::model::Gradebook;
use crate::util::text::escape_person_name;

pub fn write(out: &mut dyn Write, gradebook: &Gradebook) -> io::Result<()> {
    // Without a byte order mark, Excel decodes the file with the legacy system code page.
    out.write_all("\u{feff}".as_bytes())?;
    // Spreadsheets may split at semicolons too, so all text is quoted.
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::NonNumeric)
        .terminator(Terminator::CRLF)
        .from_writer(out);
    let ids = gradebook.problems.iter().map(|(id, _)| id.as_str());
    writer.write_record(
        ["student"].into_iter().chain(ids).chain(["total", "notes"]).map(escape_text_cell),
    )?;
    for student in &gradebook.students {
        let grades = student.grades.iter().map(|grade| messages::format_grade(grade, ""));
        let notes = escape_text_cell(&messages::format_notes(gradebook, student).join("; "));
        writer.write_record(
            [escape_text_cell(&student.name)]
                .into_iter()
                .chain(grades)
                .chain([messages::format_total(student), notes]),
        )?;
    }
    writer.flush()
}

/// Prefixes an apostrophe if a spreadsheet would parse `text` as a formula, or would alter it by
/// parsing it as a number (`007` becomes 7).
fn escape_text_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_lossy = |number: f64| number.to_string() != text || text.len() > 15;
    let is_lossy_number =
        text.starts_with(|first: char| first.is_ascii_digit()) && text.parse().is_ok_and(is_lossy);
    format!("{}{}", if is_formula || is_lossy_number { "'" } else { "" }, escape_person_name(text))
}
