//! The output directory with one feedback page per student.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::report::render_feedback_page;
use super::students::Student;
use crate::atomic_write;
use crate::model::Gradebook;
use crate::report::is_generated_page;
use crate::util::text::format_path;

/// In characters: a file name has at most 255 bytes, and a character up to 4.
const MAX_NAME_LENGTH: usize = 56;

pub struct FeedbackDirectory {
    /// The path of each student's page, in the order of the students.
    pages: Vec<PathBuf>,
}

impl FeedbackDirectory {
    /// Fails if a page would overwrite a file that `judge` did not generate. This is checked before
    /// grading, which is slow.
    pub fn new(directory: &Path, students: &[Student]) -> Result<Self> {
        std::fs::create_dir_all(directory)
            .with_context(|| format!("cannot create {}", format_path(directory)))?;
        let (mut pages, mut used_names) = (Vec::new(), HashSet::new());
        for student in students {
            let sanitize_char = |character: char| {
                if character.is_control() || r#"/\:*?"<>|"#.contains(character) {
                    '_'
                } else {
                    character
                }
            };
            let name: String = student
                .name
                .trim_start_matches(['.', '-'])
                .chars()
                .map(sanitize_char)
                .take(MAX_NAME_LENGTH)
                .collect();
            let mut candidates = (1..).map(|number| {
                if number == 1 && !name.is_empty() {
                    name.clone()
                } else {
                    format!("{name} ({number})")
                }
            });
            let name = candidates
                .find(|candidate| used_names.insert(candidate.to_lowercase()))
                .unwrap_or_default();
            let page = directory.join(format!("{name}.html"));
            let is_replaceable = page.symlink_metadata().is_err() || is_generated_page(&page);
            ensure!(
                is_replaceable,
                "{} was not written by the judge, so it is not replaced; name another directory",
                format_path(&page)
            );
            pages.push(page);
        }
        Ok(Self { pages })
    }

    pub fn write_pages(&self, gradebook: &Gradebook) -> Result<()> {
        for (student, path) in gradebook.students.iter().zip(&self.pages) {
            atomic_write::replace(path, render_feedback_page(gradebook, student).as_bytes())?;
        }
        Ok(())
    }
}
