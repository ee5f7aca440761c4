//! The gradebook table, with a row for each student and a column for each problem.

use super::messages;
use crate::model::{Grade, Gradebook, Verdict, figures};
use crate::report::table::{Cell, CellStyle, Column, Table};

pub fn create_gradebook_table(gradebook: &Gradebook) -> Table {
    let format_max_points =
        |points: Option<f64>| points.map(|points| format!("/{}", figures::format_points(points)));
    let mut columns = vec![Column::from_label("student")];
    for (id, points) in &gradebook.problems {
        columns.push(Column::from_name(id).with_heading_suffix(format_max_points(*points)));
    }
    let max_total = format_max_points(gradebook.compute_max_total());
    columns.push(Column::from_label("total").with_heading_suffix(max_total));
    // The text report lists the notes after the table, because its cells cannot wrap.
    columns.push(Column::from_label("notes").with_css_class("notes").hide_in_text());

    let mut rows = Vec::new();
    for student in &gradebook.students {
        let notes = messages::format_notes(gradebook, student).join("; ");
        let mut row = vec![Cell::from_person_name(&student.name)];
        row.extend(student.grades.iter().map(create_grade_cell));
        row.push(Cell::align_right(messages::format_total(student)).with_style(CellStyle::Strong));
        row.push(Cell::align_left(notes).with_style(CellStyle::Muted));
        rows.push(row);
    }
    Table { columns, rows }
}

fn create_grade_cell(grade: &Grade) -> Cell {
    let text = messages::format_grade(grade, "-");
    match (grade.get_verdict(), grade.get_error()) {
        (Some(verdict), _) => Cell::align_right(format!("{verdict} {text:>3}"))
            .with_style(CellStyle::Verdict(verdict)),
        (None, Some(_)) => {
            Cell::align_right(text).with_style(CellStyle::Verdict(Verdict::JudgeError))
        }
        (None, None) => Cell::align_right(text).with_style(CellStyle::Muted),
    }
}
