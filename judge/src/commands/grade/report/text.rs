//! The gradebook as text: the table, followed by the notes.

use super::messages;
use super::table::create_gradebook_table;
use crate::model::{Grade, Gradebook};
use crate::util::text::{escape_person_name, pluralize};

pub fn format_gradebook(gradebook: &Gradebook) -> String {
    let notes: String = gradebook
        .students
        .iter()
        .flat_map(|student| {
            messages::format_notes(gradebook, student)
                .into_iter()
                .map(|note| format!("  {}: {note}\n", escape_person_name(&student.name)))
        })
        .collect();
    let unjudged_count = gradebook
        .students
        .iter()
        .flat_map(|student| &student.grades)
        .filter_map(Grade::get_error)
        .count();
    let suffix = if unjudged_count > 0 {
        format!(", {} {}", pluralize(unjudged_count, "submission"), messages::NOT_JUDGED)
    } else {
        String::new()
    };
    let table = create_gradebook_table(gradebook).format_text();
    format!("{table}\n{notes}{}{suffix}\n", pluralize(gradebook.students.len(), "student"))
}
