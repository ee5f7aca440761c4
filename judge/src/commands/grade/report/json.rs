//! JSON Lines output with one object per student. `docs/grading.md` specifies the schema.

use std::io::{self, Write};

use serde::Serialize;

use crate::model::{Grade, Gradebook, StudentGrades};
use crate::util::text::Number;

#[derive(Serialize)]
struct StudentJson<'a> {
    #[serde(rename = "version")]
    version: u32,
    #[serde(rename = "student")]
    student: &'a str,
    #[serde(rename = "total")]
    total: Option<Number>,
    #[serde(rename = "max_total")]
    max_total: Option<Number>,
    #[serde(rename = "unmatched")]
    unmatched_files: &'a [String],
    #[serde(rename = "problems")]
    grades: Vec<GradeJson<'a>>,
}

#[derive(Serialize)]
struct GradeJson<'a> {
    #[serde(rename = "problem")]
    problem: &'a str,
    #[serde(rename = "status")]
    status: GradeStatus,
    #[serde(rename = "file")]
    file: Option<&'a str>,
    #[serde(rename = "verdict")]
    verdict: Option<&'static str>,
    #[serde(rename = "score")]
    score: Option<Number>,
    #[serde(rename = "max_score")]
    max_score: Option<Number>,
    #[serde(rename = "message")]
    message: Option<&'a str>,
}

#[derive(Serialize)]
enum GradeStatus {
    #[serde(rename = "judged")]
    Judged,
    #[serde(rename = "missing")]
    NotSubmitted,
    #[serde(rename = "not judged")]
    NotJudged,
}

pub fn write(out: &mut dyn Write, gradebook: &Gradebook) -> io::Result<()> {
    for student in &gradebook.students {
        serde_json::to_writer(&mut *out, &convert_student(gradebook, student))?;
        writeln!(out)?;
    }
    Ok(())
}

fn convert_student<'a>(gradebook: &'a Gradebook, student: &'a StudentGrades) -> StudentJson<'a> {
    let grades = gradebook.problems.iter().zip(&student.grades);
    StudentJson {
        version: 1,
        student: &student.name,
        total: student.is_complete().then(|| Number(student.compute_total())),
        max_total: gradebook.compute_max_total().map(Number),
        unmatched_files: &student.unmatched_files,
        grades: grades.map(|((id, points), grade)| convert_grade(id, *points, grade)).collect(),
    }
}

fn convert_grade<'a>(problem: &'a str, max_score: Option<f64>, grade: &'a Grade) -> GradeJson<'a> {
    GradeJson {
        problem,
        status: match grade {
            Grade::Judged(_) => GradeStatus::Judged,
            Grade::NotSubmitted => GradeStatus::NotSubmitted,
            Grade::Rejected(_) | Grade::JudgeFailed(_) => GradeStatus::NotJudged,
        },
        file: grade.get_submission().map(|submission| submission.file.as_str()),
        verdict: grade.get_verdict().map(|verdict| verdict.as_code()),
        score: grade.get_score().map(Number),
        max_score: max_score.map(Number),
        message: grade.get_error(),
    }
}
