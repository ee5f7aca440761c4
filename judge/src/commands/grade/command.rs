//! The arguments and the output of `judge grade`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueHint};

use super::report::GradebookFormat;
use super::{GradeOptions, grade_class};
use crate::commands::completions::create_problem_id_completer;
use crate::commands::judging_flags::JudgingFlags;
use crate::commands::status::Status;
use crate::console;
use crate::model::StudentGrades;
use crate::process::TrustLevel;
use crate::util::text::{format_path, pluralize};

const EXAMPLES: &str = "\
Examples:
  judge grade class/                        class/ann/sum.cpp is Ann's solution of `sum`
  judge grade moodle.zip --format csv > marks.csv
  judge grade class/ -p sum -p tree --feedback pages/

Exit status: 0 if every submission has a mark, however low, and 2 if not.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A directory or a zip with a directory or a zip for each student, or an export of Moodle's or Canvas's
    #[arg(value_name = "DIRECTORY", value_hint = ValueHint::AnyPath)]
    class: PathBuf,
    /// Grade only this problem; may be repeated [default: every problem in the workspace]
    #[arg(short = 'p', long = "problem", value_name = "P", add = create_problem_id_completer())]
    problems: Vec<String>,
    /// The format of the gradebook
    #[arg(long = "format", value_enum, default_value_t = GradebookFormat::Text)]
    format: GradebookFormat,
    /// Write a feedback page for each student to this directory, with details of the samples only
    #[arg(long = "feedback", value_name = "DIR", value_hint = ValueHint::DirPath)]
    feedback: Option<PathBuf>,
    /// Grade even if this system cannot confine the students' programs
    #[arg(long = "unconfined")]
    unconfined: bool,
    #[command(flatten)]
    judging: JudgingFlags,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let session = arguments.judging.start_session_with_trust(TrustLevel::Untrusted)?;
    let Arguments { class, problems, format, feedback, unconfined, .. } = arguments;
    let gradebook = grade_class(
        &session,
        &GradeOptions {
            class_path: class,
            problems,
            feedback_directory: feedback.as_deref(),
            allow_unsandboxed: *unconfined,
        },
    )?;
    console::print_report(*format == GradebookFormat::Text, |out| format.write(out, &gradebook))?;
    let count_students = |predicate: fn(&StudentGrades) -> bool| {
        gradebook.students.iter().filter(|student| predicate(student)).count()
    };
    if let Some(directory) = feedback {
        console::print_note(format!(
            "wrote {} in {}",
            pluralize(gradebook.students.len(), "page"),
            format_path(directory)
        ));
    }
    if let unmatched_count @ 1.. = count_students(|student| !student.unmatched_files.is_empty()) {
        console::print_note(format!(
            "some files of {} match no problem; the report names them",
            pluralize(unmatched_count, "student")
        ));
    }
    Ok(match count_students(|student| !student.is_complete()) {
        0 => Status::Accepted,
        incomplete_count => {
            console::print_error(format!(
                "the marks of {} are incomplete; the report says why",
                pluralize(incomplete_count, "student")
            ));
            Status::JudgeError
        }
    })
}
