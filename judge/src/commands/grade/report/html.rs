//! The gradebook as one HTML page, for the teacher.

use maud::html;

use super::table::create_gradebook_table;
use crate::model::Gradebook;
use crate::report::html::{render_page, render_table};
use crate::util::text::pluralize;

pub fn render_gradebook(gradebook: &Gradebook) -> String {
    let body = html! {
        h1 { "Marks" }
        p.quiet { (pluralize(gradebook.students.len(), "student")) }
        (render_table(&create_gradebook_table(gradebook)))
    };
    render_page("Marks", body)
}
