//! The grades of a class, by student and problem.

use super::{Report, Verdict};

pub struct Gradebook {
    /// Each problem's id and its points.
    pub problems: Vec<(String, Option<f64>)>,
    pub students: Vec<StudentGrades>,
}

pub struct StudentGrades {
    pub name: String,
    /// One grade for each element of `Gradebook::problems`.
    pub grades: Vec<Grade>,
    /// The files that match no problem.
    pub unmatched_files: Vec<String>,
}

pub enum Grade {
    NotSubmitted,
    Judged(Box<Submission>),
    /// The submission is invalid, for the given reason.
    Rejected(String),
    /// An error in the judge, the system or the problem. The message may reveal a hidden test.
    JudgeFailed(String),
}

pub struct Submission {
    /// The name of the source file within the student's submission.
    pub file: String,
    pub report: Report,
    /// The report of a samples-only run, which precedes all hidden tests.
    pub samples: Option<Report>,
}

impl Gradebook {
    pub fn compute_max_total(&self) -> Option<f64> {
        self.problems.iter().map(|(_, points)| *points).sum()
    }
}

impl StudentGrades {
    /// The sum of the scores of the judged submissions.
    pub fn compute_total(&self) -> f64 {
        super::round_score(self.grades.iter().filter_map(Grade::get_score).sum())
    }

    /// Whether the total is final: every submission has a score.
    pub fn is_complete(&self) -> bool {
        self.grades.iter().all(|grade| grade.get_error().is_none())
    }
}

impl Grade {
    pub fn get_submission(&self) -> Option<&Submission> {
        if let Self::Judged(submission) = self { Some(submission) } else { None }
    }

    pub fn get_score(&self) -> Option<f64> {
        self.get_submission().map(|submission| submission.report.score)
    }

    pub fn get_verdict(&self) -> Option<Verdict> {
        self.get_submission().map(|submission| submission.report.verdict)
    }

    /// The reason that a submission has no score.
    pub fn get_error(&self) -> Option<&str> {
        match self {
            Self::Rejected(reason) | Self::JudgeFailed(reason) => Some(reason),
            Self::NotSubmitted | Self::Judged(_) => None,
        }
    }
}
