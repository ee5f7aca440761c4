//! Grades all students on one problem.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::matching::{Match, format_file_name};
use super::multi_file::{create_combined_request, explain_ambiguous_compile_error};
use super::submitted_files::SubmissionFiles;
use super::{sandbox_policy, toolchains};
use crate::engine::{Event, JudgeOptions, judging, time_limit};
use crate::formats::{SAMPLE_GROUP, filter_tests};
use crate::model::{
    FailureReason, Grade, Problem, Report, Source, Submission, Substitutions, TaskKind, Test,
    Verdict, messages,
};
use crate::report::judge_errors::collect_judge_errors;
use crate::session::Session;
use crate::util::text::{format_path, pluralize};

#[derive(Clone, Copy, PartialEq)]
pub enum TestSelection {
    Samples,
    All,
}

pub struct ClassGrader<'a> {
    pub session: &'a Session,
    pub class_path: &'a Path,
    pub feedback_directory: Option<&'a Path>,
    /// Each student's files. `matches` is indexed by student and then by problem.
    pub submissions: &'a [SubmissionFiles],
    pub matches: &'a [Vec<Match>],
}

impl ClassGrader<'_> {
    /// Returns each student's grade for the problem at `problem_index`.
    pub fn grade_problem(
        &self,
        problem_index: usize,
        name: &str,
        tests: TestSelection,
    ) -> Result<Vec<Grade>> {
        let (engine, full_problem) = (&self.session.engine, self.session.open_problem(name)?);
        let options = JudgeOptions::new(time_limit::resolve_limits(engine, &full_problem)?);
        let samples =
            (tests == TestSelection::Samples).then(|| filter_tests(&full_problem, is_sample));
        let problem = samples.as_ref().unwrap_or(&full_problem);
        let mut grades = Vec::new();
        let mut jobs = Vec::new();
        for (student_index, (matches, files)) in
            self.matches.iter().zip(self.submissions).enumerate()
        {
            match select_file_to_judge(&matches[problem_index], problem) {
                Ok(file) => {
                    jobs.push(GradingJob {
                        student_index,
                        files,
                        file,
                        matched: &matches[problem_index],
                    });
                    grades.push(Grade::NotSubmitted);
                }
                Err(grade) => grades.push(grade),
            }
        }
        let sources: Vec<Source> =
            jobs.iter().map(|job| job.files.directory.path.join(job.file).into()).collect();
        if tests == TestSelection::All {
            engine.emit_event(Event::Diagnostic(format!(
                "{}: judging {}",
                problem.id,
                pluralize(sources.len(), "submission")
            )));
        }

        let mut requests = self.session.create_build_requests(problem, &sources);
        let current_directory = std::env::current_dir()?;
        let workspace = self
            .session
            .resolver
            .workspace
            .as_ref()
            .map_or(&current_directory, |workspace| &workspace.root);
        let private_directories: Vec<_> = problem
            .directories
            .iter()
            .chain([workspace])
            .map(|directory| &**directory)
            .chain([self.class_path])
            .chain(self.feedback_directory)
            .collect();
        if let Some(first) = requests.first() {
            let shared_policy =
                sandbox_policy::create_read_policy(&first.read_policy, &private_directories);
            for (request, job) in requests.iter_mut().zip(&jobs) {
                sandbox_policy::sandbox_request(
                    request,
                    &shared_policy,
                    &job.files.directory.path,
                    workspace,
                );
            }
        }
        let mut reports = judging::judge_solutions(engine, problem, &requests, options)?;

        let mut retried_indices = Vec::new();
        for (index, job) in jobs.iter().enumerate() {
            let Match::Source { related_sources, unmatched_sources, .. } = job.matched else {
                continue;
            };
            let extra_sources = [&related_sources[..], unmatched_sources].concat();
            if let Some(combined) = create_combined_request(
                &engine.config,
                &requests[index],
                &reports[index],
                job.files,
                &extra_sources,
            ) {
                requests[index] = combined;
                retried_indices.push(index);
            }
        }
        let combined_requests: Vec<_> =
            retried_indices.iter().map(|&index| requests[index].clone()).collect();
        for (index, report) in retried_indices.into_iter().zip(judging::judge_solutions(
            engine,
            problem,
            &combined_requests,
            options,
        )?) {
            reports[index] = report;
        }
        if tests == TestSelection::Samples {
            judging::visualize_reports(engine, problem, &mut reports)?;
        }

        let toolchain_errors =
            toolchains::find_toolchain_errors(engine, problem, &requests, &reports);
        for (index, report) in reports.into_iter().enumerate() {
            let GradingJob { student_index, files, file, matched } = jobs[index];
            let ambiguity = match matched {
                Match::Source { unmatched_sources, .. } => explain_ambiguous_compile_error(
                    &engine.config,
                    &requests[index],
                    &report,
                    files,
                    unmatched_sources,
                ),
                _ => None,
            };
            grades[student_index] = match (&toolchain_errors[index], ambiguity) {
                (Some(error), _) if report.verdict != Verdict::JudgeError => {
                    Grade::JudgeFailed(error.clone())
                }
                (_, Some(reason)) => {
                    Grade::Rejected(format!("{}: {reason}", format_file_name(file)))
                }
                _ => create_grade(report, &files.directory.path, file),
            };
        }
        Ok(grades)
    }
}

/// A student's file to judge on one problem.
#[derive(Clone, Copy)]
struct GradingJob<'a> {
    student_index: usize,
    files: &'a SubmissionFiles,
    file: &'a Path,
    matched: &'a Match,
}

/// Jutge has no test directories, and marks samples with the name prefix `sample`.
fn is_sample(test: &Test) -> bool {
    let first = test.label.split('/').next().unwrap_or_default().to_lowercase();
    let is_jutge_test =
        test.input.get_file().extension().is_some_and(|extension| extension == "inp");
    first.strip_prefix(SAMPLE_GROUP).is_some_and(|suffix| {
        is_jutge_test || (test.label.contains('/') && ["", "s"].contains(&suffix))
    })
}

/// If there is no file to judge, returns the resulting grade as the error.
fn select_file_to_judge<'a>(file_match: &'a Match, problem: &Problem) -> Result<&'a Path, Grade> {
    match file_match {
        Match::Source { file, .. } => Ok(file),
        Match::Directory(directory) if matches!(problem.task, TaskKind::OutputOnly) => {
            Ok(directory)
        }
        Match::Directory(directory) => Err(Grade::Rejected(format!(
            "{} contains no source in a known language",
            format_file_name(directory)
        ))),
        Match::Rejected(reason) => Err(Grade::Rejected(reason.clone())),
        Match::NotFound => Err(Grade::NotSubmitted),
    }
}

fn create_grade(mut report: Report, directory: &Path, file: &Path) -> Grade {
    // Compiler logs and tracebacks contain paths of the cached copies. Stripping `directory`
    // restores the student's paths.
    let substitutions = Substitutions(
        [directory.display().to_string(), format_path(directory)]
            .map(|name| (name + "/", String::new()))
            .into(),
    );
    let strip_cache_paths =
        |text: String| String::from_utf8_lossy(&substitutions.apply(text.into())).into_owned();
    if let Some(FailureReason::CompilerLog(log)) = &mut report.reason {
        *log = strip_cache_paths(std::mem::take(log));
    }
    for failure in &mut report.failures {
        if let Some(details) = &mut Arc::make_mut(&mut failure.result).details {
            details.stderr = substitutions.apply(std::mem::take(&mut details.stderr));
        }
    }
    match (&report.reason, report.verdict) {
        (Some(reason @ FailureReason::Unsupported(_)), _) => {
            Grade::Rejected(strip_cache_paths(messages::format_reason(reason)))
        }
        (_, Verdict::JudgeError) => Grade::JudgeFailed(strip_cache_paths(
            collect_judge_errors([&report], false).into_iter().next().unwrap_or("JE".to_owned()),
        )),
        _ => Grade::Judged(Box::new(Submission {
            file: file.to_string_lossy().into_owned(),
            report,
            samples: None,
        })),
    }
}
