//! The gradebook in each format, and the feedback page for each student.

mod csv;
mod feedback;
mod html;
mod json;
mod messages;
mod table;
mod text;

use std::io::{self, Write};

use crate::model::Gradebook;
pub use feedback::render_feedback_page;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum GradebookFormat {
    #[value(name = "text")]
    Text,
    #[value(name = "csv")]
    Csv,
    #[value(name = "json")]
    Json,
    #[value(name = "html")]
    Html,
}

impl GradebookFormat {
    pub fn write(self, out: &mut dyn Write, gradebook: &Gradebook) -> io::Result<()> {
        match self {
            Self::Text => out.write_all(text::format_gradebook(gradebook).as_bytes()),
            Self::Csv => csv::write(out, gradebook),
            Self::Json => json::write(out, gradebook),
            Self::Html => out.write_all(html::render_gradebook(gradebook).as_bytes()),
        }
    }
}
