//! Fingerprints of a problem's parts, for use in cache keys.

use std::ffi::OsString;
use std::time::Duration;

use serde::Serialize;

use super::compiled_problem::CompiledProblem;
use crate::build::{Program, list_program_files};
use crate::cache::{Dependencies, FileFingerprint, Fingerprint};
use crate::model::{
    Generated, JuryProgram, NamedFiles, Problem, Source, SubmissionRules, TaskKind, Test, TestData,
    TestOptions,
};

/// Identifies a problem in the keys of its cache records.
#[derive(Serialize)]
pub struct ProblemId {
    id: String,
    directories: Vec<OsString>,
}

impl From<&Problem> for ProblemId {
    fn from(problem: &Problem) -> Self {
        Self {
            id: problem.id.clone(),
            directories: problem.directories.iter().map(Into::into).collect(),
        }
    }
}

/// The settings that affect every run, excluding the programs, the tests and the time limit.
#[derive(Serialize)]
struct Rules<'a> {
    judge: Option<FileFingerprint>,
    task: &'a TaskKind,
    named_files: &'a NamedFiles,
    submission_rules: &'a SubmissionRules,
    memory_limit: u64,
    output_limit: u64,
    jury_time_limit: Duration,
    is_official: bool,
    checkers: &'a [JuryProgram],
    validators: &'a [JuryProgram],
}

#[derive(Serialize)]
enum DataIdentity<'a> {
    File(Option<FileFingerprint>),
    Text(&'a [u8]),
    Call {
        generator: Fingerprint,
        args: &'a [String],
        output_file: &'a Option<String>,
    },
    Concatenated(Vec<Fingerprint>),
    /// Covered by the cache key of the model solution's answers.
    ModelOutput,
}

impl CompiledProblem<'_> {
    pub fn get_rules_fingerprint(&self) -> Fingerprint {
        let problem = self.problem;
        *self.rules_fingerprint.get_or_init(|| {
            Fingerprint::from_value(&Rules {
                judge: std::env::current_exe().ok().and_then(|path| FileFingerprint::read(&path)),
                task: &problem.task,
                named_files: &problem.named_files,
                submission_rules: &problem.submission_rules,
                memory_limit: problem.memory_limit,
                output_limit: problem.output_limit,
                jury_time_limit: self.get_jury_time_limit(),
                is_official: problem.is_official,
                checkers: &problem.programs.checkers,
                validators: &problem.programs.validators,
            })
        })
    }

    pub fn get_jury_fingerprints<'s>(
        &self,
        sources: impl IntoIterator<Item = &'s Source>,
    ) -> Vec<Fingerprint> {
        sources.into_iter().map(|source| self.get_jury_fingerprint(source)).collect()
    }

    /// A program that did not build has a unique fingerprint.
    pub fn get_jury_fingerprint(&self, source: &Source) -> Fingerprint {
        self.get_jury_program(source)
            .map_or_else(|_| Fingerprint::create_unique(), Program::get_fingerprint)
    }

    /// Uses the metadata of the test's files, not their contents, so it changes on every save.
    pub fn compute_test_fingerprint(&self, test: &Test) -> Fingerprint {
        let input = self.compute_data_fingerprint(&test.input);
        let answer = test.answer.as_ref().map(|answer| self.compute_data_fingerprint(answer));
        let extra_files = compute_extra_files_fingerprint(&test.options);
        Fingerprint::from_value(&(
            test.original,
            &test.label,
            input,
            answer,
            &test.options,
            extra_files,
        ))
    }

    pub fn compute_data_fingerprint(&self, data: &TestData) -> Fingerprint {
        Fingerprint::from_value(&match data {
            TestData::File(path) => DataIdentity::File(FileFingerprint::read(path)),
            TestData::Text(embedded) => DataIdentity::Text(&embedded.text),
            TestData::Generated(generated) => match &**generated {
                Generated::Call(call) => DataIdentity::Call {
                    generator: self.get_jury_fingerprint(&call.program),
                    args: &call.args,
                    output_file: &call.file,
                },
                Generated::Concatenated(parts) => DataIdentity::Concatenated(
                    parts.iter().map(|part| self.compute_data_fingerprint(part)).collect(),
                ),
                Generated::ModelOutput(_) => DataIdentity::ModelOutput,
            },
        })
    }
}

/// Fingerprints the files in `options.files`, or returns `None` if that is unset.
pub fn compute_extra_files_fingerprint(options: &TestOptions) -> Option<Fingerprint> {
    let mut dependencies = Dependencies::default();
    for file in list_program_files(options.files.as_ref()?).unwrap_or_default() {
        dependencies.add_file(&file);
    }
    Some(dependencies.compute_fingerprint())
}
