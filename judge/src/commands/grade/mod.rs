//! `judge grade`: grades each student's files on a set of problems.

mod command;
mod feedback;
mod grading;
mod matching;
mod model_check;
mod multi_file;
mod report;
mod sandbox_policy;
mod students;
mod submitted_files;
mod toolchains;

pub use command::{Arguments, run};

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::engine::Event;
use crate::formats::{self, Filter};
use crate::model::{Grade, Gradebook, ROOT, StudentGrades};
use crate::session::Session;
use crate::util::text::format_path;
use feedback::FeedbackDirectory;
use grading::{ClassGrader, TestSelection};

struct GradeOptions<'a> {
    /// The directory or zip that contains all submissions of the class.
    class_path: &'a Path,
    /// If empty, every problem in the workspace is graded.
    problems: &'a [String],
    feedback_directory: Option<&'a Path>,
    /// Grade even if the system cannot sandbox programs.
    allow_unsandboxed: bool,
}

fn grade_class(session: &Session, options: &GradeOptions) -> Result<Gradebook> {
    let engine = &session.engine;
    if let Some(limitations) = engine
        .get_current_worker()?
        .launcher
        .get_sandbox_limitations()
        .filter(|_| !options.allow_unsandboxed)
    {
        bail!(
            "this system cannot sandbox students' programs, which could {limitations}; grade on Linux 6.12 or later with Landlock, or pass --unconfined on a machine that you can throw away"
        );
    }
    let names = resolve_problem_names(session, options.problems)?;
    let mut problems: Vec<(String, _)> = Vec::new();
    for name in &names {
        let problem = session.open_problem(name)?;
        formats::apply_filter(&problem, Filter::default())?;
        if let Some(reason) = &problem.unsupported_reason {
            bail!("{reason}");
        }
        ensure!(
            problems.iter().all(|(id, _)| id.to_lowercase() != problem.id.to_lowercase()),
            "two problems have the id {}",
            problem.id
        );
        problems.push((problem.id.clone(), problem.groups[ROOT].points));
    }
    // The other workspace ids follow the graded ones, so that a file for an ungraded problem is not
    // reported as unmatched.
    let workspace_ids =
        session.resolver.workspace.iter().flat_map(formats::Workspace::list_problem_ids);
    let ids: Vec<_> = problems
        .iter()
        .map(|(id, _)| id.clone())
        .chain(workspace_ids)
        .map(|id| id.to_lowercase())
        .collect();

    let class =
        students::load_class(options.class_path, options.feedback_directory, &engine.cache)?;
    for file_name in &class.unmatched_files {
        engine.emit_event(Event::Diagnostic(format!(
            "{file_name} is in no student's directory, so it is not graded"
        )));
    }
    ensure!(
        !class.students.is_empty(),
        "found no students in {}; each needs a directory or a zip there",
        format_path(options.class_path)
    );
    for name in &names {
        model_check::check_model_solution(session, &session.open_problem(name)?)?;
    }
    let feedback = options
        .feedback_directory
        .map(|directory| FeedbackDirectory::new(directory, &class.students))
        .transpose()?;
    let submissions = engine.map_parallel("reading", &class.students, |_, student| {
        submitted_files::collect_files(student, &ids, &engine.cache)
    })?;
    let (matches, unmatched): (Vec<_>, Vec<_>) =
        submissions.iter().map(|files| matching::match_files(files, &ids, &engine.config)).unzip();

    let grader = ClassGrader {
        session,
        class_path: options.class_path,
        feedback_directory: options.feedback_directory,
        submissions: &submissions,
        matches: &matches,
    };
    let grade_problems = |tests| {
        names
            .iter()
            .enumerate()
            .map(|(index, name)| grader.grade_problem(index, name, tests))
            .collect::<Result<Vec<_>>>()
    };
    // Samples run first, so that a program cannot leak hidden test data into the sample feedback.
    let mut sample_grades_by_problem =
        if feedback.is_some() { grade_problems(TestSelection::Samples)? } else { Vec::new() };
    let mut grades_by_problem = grade_problems(TestSelection::All)?;
    for (grades, sample_grades) in grades_by_problem.iter_mut().zip(&mut sample_grades_by_problem) {
        for (grade, sample_grade) in grades.iter_mut().zip(sample_grades.drain(..)) {
            if let (Grade::Judged(submission), Grade::Judged(sample_grade)) = (grade, sample_grade)
            {
                submission.samples = Some(sample_grade.report);
            }
        }
    }

    let mut columns: Vec<_> = grades_by_problem.into_iter().map(Vec::into_iter).collect();
    let create_student_grades = |(student, unmatched): (&students::Student, _)| StudentGrades {
        name: student.name.clone(),
        grades: columns.iter_mut().flat_map(Iterator::next).collect(),
        unmatched_files: unmatched,
    };
    let gradebook = Gradebook {
        problems,
        students: class.students.iter().zip(unmatched).map(create_student_grades).collect(),
    };
    if let Some(feedback) = &feedback {
        feedback.write_pages(&gradebook)?;
    }
    Ok(gradebook)
}

fn resolve_problem_names(session: &Session, requested_names: &[String]) -> Result<Vec<String>> {
    if !requested_names.is_empty() {
        return Ok(requested_names
            .iter()
            .map(|name| session.list_problem_names(Some(name)))
            .collect::<Result<Vec<_>>>()?
            .concat());
    }
    // Only workspace problems are listed, because the class directory may be inside the workspace
    // and its sources are not problems.
    let ids = session
        .resolver
        .workspace
        .iter()
        .flat_map(formats::Workspace::list_problem_ids)
        .collect::<Vec<_>>();
    ensure!(
        !ids.is_empty(),
        "there are no problems here; grade in their workspace, or name each with --problem"
    );
    Ok(ids)
}
