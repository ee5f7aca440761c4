//! The format-independent representation of a problem.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use typed_index_collections::{TiVec, ti_vec};

use super::{
    ExampleSolution, GeneratedTestSpec, Group, GroupId, Limits, NamedFiles, Programs,
    ReferenceTimeLimit, Source, SubmissionRules, TaskKind, Test, TestId, TestOptions, TimeLimit,
    TimeMargins, ValidatorTest,
};
use crate::util::MIB;

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub id: String,
    pub title: Option<String>,
    pub site: Option<String>,
    pub task: TaskKind,
    pub named_files: NamedFiles,
    pub submission_rules: SubmissionRules,
    pub time_limit: TimeLimit,
    /// By the solution's language name, the limits that replace `time_limit`.
    pub reference_time_limits: BTreeMap<String, ReferenceTimeLimit>,
    pub time_margins: Option<TimeMargins>,
    pub memory_limit: u64,
    pub output_limit: u64,
    /// The minimum time limit for each jury program.
    pub jury_time_limit: Duration,
    /// The groups form a tree, whose root comes first.
    pub groups: TiVec<GroupId, Group>,
    /// The tests, in traversal order of the group tree.
    pub tests: TiVec<TestId, Arc<Test>>,
    /// The options for a new test that `add` or `stress` creates.
    pub default_options: Arc<TestOptions>,
    /// The problem configures its comparison explicitly, so a site's default does not override it.
    pub has_explicit_comparison: bool,
    /// The test files are a site's official data, so their exact bytes are significant.
    pub is_official: bool,
    pub programs: Programs,
    /// `judge run` judges these when no solution is named.
    pub solutions: Vec<Source>,
    /// `judge verify` judges these.
    pub examples: Vec<ExampleSolution>,
    pub validator_tests: Vec<ValidatorTest>,
    /// The directories that the problem was read from.
    pub directories: Vec<PathBuf>,
    /// The directory for new tests, or `None` if the format does not support adding tests.
    pub test_directory: Option<PathBuf>,
    /// The canonical paths of the files and directories that would leak answers to a solution.
    pub denied_paths: Vec<PathBuf>,
    /// The tests that `judge generate` writes to `test_directory`.
    pub plan: Vec<GeneratedTestSpec>,
    /// Why the stored tests are out of date relative to `plan`, which makes any score on them
    /// invalid.
    pub outdated_reason: Option<String>,
    /// The program that prints the test list. The problem has no tests until it has run.
    pub plan_printer: Option<Source>,
    /// Why the problem can be listed but not yet judged.
    pub unsupported_reason: Option<String>,
    /// Non-fatal warnings for the user.
    pub diagnostics: Vec<String>,
}

impl Problem {
    /// A batch problem with no tests and default settings.
    pub fn new(id: impl Into<String>, root: Group) -> Self {
        Self {
            id: id.into(),
            title: None,
            site: None,
            task: TaskKind::Batch,
            named_files: NamedFiles::default(),
            submission_rules: SubmissionRules::default(),
            time_limit: TimeLimit::Fixed(Duration::from_secs(2)),
            reference_time_limits: BTreeMap::new(),
            time_margins: None,
            memory_limit: 256 * MIB,
            output_limit: 64 * MIB,
            jury_time_limit: Duration::from_secs(10),
            groups: ti_vec![root],
            tests: TiVec::new(),
            default_options: Arc::default(),
            has_explicit_comparison: false,
            is_official: false,
            programs: Programs::default(),
            solutions: Vec::new(),
            examples: Vec::new(),
            validator_tests: Vec::new(),
            directories: Vec::new(),
            test_directory: None,
            denied_paths: Vec::new(),
            plan: Vec::new(),
            outdated_reason: None,
            plan_printer: None,
            unsupported_reason: None,
            diagnostics: Vec::new(),
        }
    }

    /// The problem's limits, with `time` as the resolved time limit.
    pub fn get_limits(&self, time: Duration) -> Limits {
        Limits { time, memory: self.memory_limit, output: self.output_limit }
    }

    /// `group` and its ancestors, ending with the root.
    pub fn iter_ancestors(&self, group: GroupId) -> impl Iterator<Item = GroupId> {
        std::iter::successors(Some(group), |&child| self.groups[child].parent)
    }

    /// Every group but the root.
    pub fn iter_subgroups(&self) -> impl Iterator<Item = &Group> + Clone {
        self.groups.iter().skip(1)
    }

    /// The groups that directly contain tests.
    pub fn iter_test_groups(&self) -> impl Iterator<Item = (GroupId, &Group)> {
        self.groups.iter_enumerated().filter(|(_, group)| group.iter_tests().next().is_some())
    }

    /// The tests that can be judged. A shared test occurs once.
    pub fn iter_distinct_tests(&self) -> impl Iterator<Item = &Arc<Test>> {
        let originals = self.tests.iter_enumerated().filter(|(id, test)| test.original == *id);
        originals.map(|(_, test)| test).filter(|test| test.error.is_none())
    }

    /// The jury programs that are required to judge a solution.
    pub fn iter_required_jury_programs(&self) -> impl Iterator<Item = &Source> {
        let verdict_programs =
            self.programs.checkers.iter().chain(self.task.get_interactor_or_manager());
        verdict_programs.map(|program| &program.source).chain(&self.programs.scorer)
    }

    /// All jury programs, including validators, generators, the brute and the visualizer.
    pub fn iter_jury_programs(&self) -> impl Iterator<Item = &Source> {
        let Programs { validators, generator, brute, visualizer, .. } = &self.programs;
        self.iter_required_jury_programs()
            .chain(validators.iter().map(|validator| &validator.source))
            .chain([generator, brute, visualizer].into_iter().flatten())
            .chain(self.list_planned_generators())
    }

    /// The distinct generators in `plan`.
    pub fn list_planned_generators(&self) -> Vec<&Source> {
        let mut programs: Vec<_> = self.plan.iter().map(|test| &test.call.program).collect();
        programs.sort_by_key(|program| &program.path);
        programs.dedup();
        programs
    }
}
