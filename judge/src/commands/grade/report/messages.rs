//! The grade messages that all gradebook formats share.

use crate::model::{Grade, Gradebook, StudentGrades, Verdict, figures};
use crate::util::text::{escape_control_chars, truncate_list};

pub const NOT_JUDGED: &str = "not judged";
const MAX_LISTED_FILES: usize = 5;

/// The score, `not_submitted_text` or `NOT_JUDGED`.
pub fn format_grade(grade: &Grade, not_submitted_text: &str) -> String {
    match grade {
        Grade::Judged(submission) => figures::format_points(submission.report.score),
        Grade::NotSubmitted => not_submitted_text.to_owned(),
        Grade::Rejected(_) | Grade::JudgeFailed(_) => NOT_JUDGED.to_owned(),
    }
}

/// An incomplete total has the suffix ` + ?`, so that it cannot be mistaken for a final grade.
pub fn format_total(student: &StudentGrades) -> String {
    figures::format_points(student.compute_total())
        + if student.is_complete() { "" } else { " + ?" }
}

/// The issues that the teacher may need to review for `student`.
pub fn format_notes(gradebook: &Gradebook, student: &StudentGrades) -> Vec<String> {
    let format_note = |((id, _), grade): (&(String, _), &Grade)| match grade.get_error() {
        Some(reason) => {
            Some(format!("{id} is {NOT_JUDGED}: {}", reason.lines().next().unwrap_or_default()))
        }
        None => (grade.get_verdict() == Some(Verdict::CompileError))
            .then(|| format!("{id} does not compile")),
    };
    let mut notes: Vec<_> = gradebook
        .problems
        .iter()
        .zip(&student.grades)
        .filter_map(format_note)
        .chain(format_unmatched_files(student))
        .collect();
    if notes.is_empty() && student.grades.iter().all(|grade| matches!(grade, Grade::NotSubmitted)) {
        notes.push("nothing was submitted".to_owned());
    }
    notes.into_iter().map(escape_control_chars).collect()
}

pub fn format_unmatched_files(student: &StudentGrades) -> Option<String> {
    (!student.unmatched_files.is_empty()).then(|| {
        format!(
            "no problem matches {}",
            truncate_list(student.unmatched_files.clone(), MAX_LISTED_FILES).join(", ")
        )
    })
}
