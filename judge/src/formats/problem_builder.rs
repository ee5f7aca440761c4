//! Builds a problem's tree of groups and tests, for every format.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pairing::{TestFiles, is_possible_answer_file};
use crate::model::{
    ExampleSolution, Expectation, Group, GroupId, Item, Problem, Source, Test, TestData, TestId,
    TestOptions, Verdict,
};
use crate::util::platform::FileId;
use crate::util::text::pluralize;

/// A file's device and inode, which are the same for all links to it.
type FileIdentity = FileId;

/// Add groups and tests in the order in which they are to be judged.
pub struct ProblemBuilder {
    pub problem: Problem,
    originals: HashMap<(FileIdentity, Option<FileIdentity>), TestId>,
    /// The canonical targets of the test files that are symlinks.
    link_targets: Vec<PathBuf>,
}

impl ProblemBuilder {
    pub fn new(problem: Problem) -> Self {
        Self { problem, originals: HashMap::new(), link_targets: Vec::new() }
    }

    /// Sets the problem's solutions to `paths`, each with the expected verdict AC.
    pub fn set_solutions(&mut self, paths: Vec<PathBuf>) {
        self.problem.solutions = paths.into_iter().map(Source::from).collect();
        let expectations =
            Ok(vec![Expectation::Verdict { group: None, verdict: Verdict::Accepted }]);
        let create_example = |source: &Source| ExampleSolution {
            source: source.clone(),
            expectations: expectations.clone(),
        };
        self.problem.examples.splice(..0, self.problem.solutions.iter().map(create_example));
    }

    /// Denies solutions read access to `path`, recursively.
    pub fn add_denied_path(&mut self, path: &Path) {
        self.problem.denied_paths.extend(path.canonicalize());
    }

    pub fn add_group(&mut self, parent: GroupId, group: Group) -> GroupId {
        let id = self.problem.groups.push_and_get_key(Group { parent: Some(parent), ..group });
        self.problem.groups[parent].items.push(Item::Group(id));
        id
    }

    /// Adds a test that is stored as files. If an earlier test has the same files, only that runs.
    pub fn add_files(&mut self, group: GroupId, files: TestFiles, options: &Arc<TestOptions>) {
        let links = [&files.input].into_iter().chain(&files.answer).filter(|file| file.is_link);
        self.link_targets.extend(links.flat_map(|link| link.path.canonicalize()));
        let id = self.problem.tests.next_key();
        let original = match (&files.error, &files.input.identity) {
            (None, Ok(input)) => {
                let answer = files.answer.as_ref().and_then(|answer| answer.identity.clone().ok());
                *self.originals.entry((*input, answer)).or_insert(id)
            }
            _ => id,
        };
        let is_shared = original < id
            && self.problem.tests[original].options.is_equivalent_for_judging(options);
        self.add_test(Test {
            label: files.label,
            group,
            input: TestData::File(files.input.path),
            answer: files.answer.map(|answer| TestData::File(answer.path)),
            options: options.clone(),
            error: files.error,
            original: if is_shared { original } else { id },
        });
    }

    pub fn add_test(&mut self, test: Test) {
        self.problem.groups[test.group].items.push(Item::Test(self.problem.tests.next_key()));
        self.problem.tests.push(Arc::new(test));
    }

    /// Adds to `denied_paths` every test file outside the denied directories, and its siblings that
    /// may contain answers. Other siblings, such as the user's libraries, stay readable.
    pub fn finish(mut self) -> Problem {
        let is_denied = |path: &PathBuf| {
            self.problem.denied_paths.iter().any(|denied_path| path.starts_with(denied_path))
        };
        let mut allowed_directories: HashMap<&Path, Option<PathBuf>> = HashMap::new();
        let mut exposed_files = Vec::new();
        let test_files = self.problem.tests.iter().flat_map(|test| test.iter_files());
        for file in test_files.chain(self.link_targets.iter().map(PathBuf::as_path)) {
            let (Some(directory), Some(name)) = (file.parent(), file.file_name()) else { continue };
            let canonical_directory = allowed_directories.entry(directory).or_insert_with(|| {
                directory.canonicalize().ok().filter(|canonical| !is_denied(canonical))
            });
            exposed_files
                .extend(canonical_directory.as_ref().map(|directory| directory.join(name)));
        }
        let siblings =
            allowed_directories.into_values().flatten().flat_map(fs::read_dir).flatten().flatten();
        let possible_answers = siblings.filter(|entry| {
            entry.file_type().is_ok_and(|file_type| file_type.is_file())
                && is_possible_answer_file(&entry.file_name().to_string_lossy())
        });
        exposed_files.extend(possible_answers.map(|entry| entry.path()));
        exposed_files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        exposed_files.dedup();
        self.problem.denied_paths.extend(exposed_files);
        let problem = &mut self.problem;
        let missing_answer_count = problem
            .tests
            .iter()
            .filter(|test| test.answer.is_none() && test.error.is_none())
            .count();
        if missing_answer_count > 0
            && problem.task.requires_answers()
            && problem.programs.checkers.is_empty()
        {
            let tests = pluralize(missing_answer_count, "test");
            problem
                .diagnostics
                .push(format!("{}: on {tests} with no answer, any output passes", problem.id));
        }
        self.problem
    }
}
