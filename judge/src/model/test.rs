//! A test: its input, its answer and its judging options.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::{Comparison, GroupId, JutgeComparison, Limits, Source, TestId};
use crate::util::text::clean;

/// One occurrence of a test in a group. A shared test has one occurrence in each of its groups.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    /// The name that `--test` takes, which is usually `GROUP/NAME`.
    pub label: String,
    pub group: GroupId,
    pub input: TestData,
    pub answer: Option<TestData>,
    pub options: Arc<TestOptions>,
    /// The error that prevents judging this test, including the suggested fix.
    pub error: Option<String>,
    /// The first occurrence of the same test, which is the only one that runs.
    pub original: TestId,
}

/// Where a test's input or answer comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum TestData {
    File(PathBuf),
    Text(Arc<EmbeddedText>),
    /// Data that is generated into a file before judging starts.
    Generated(Arc<Generated>),
}

#[derive(Debug, PartialEq)]
pub enum Generated {
    Call(GeneratorCall),
    /// The concatenation of these parts.
    Concatenated(Vec<TestData>),
    /// The answer is the output of this solution.
    ModelOutput(Source),
}

#[derive(Clone, Debug, PartialEq)]
pub struct GeneratorCall {
    pub program: Source,
    pub args: Vec<String>,
    /// The file to which the generator writes the input, or `None` for stdout.
    pub file: Option<String>,
}

/// A test that is specified by a `generate` line in `problem.toml`.
#[derive(Clone, Debug, PartialEq)]
pub struct GeneratedTestSpec {
    pub label: String,
    pub group: String,
    /// The generator's command line, for display.
    pub line: String,
    pub call: GeneratorCall,
}

/// Data on which `verify` checks the problem's validators. No solution runs on it.
#[derive(Clone, Debug, PartialEq)]
pub struct ValidatorTest {
    pub test: Test,
    /// The output to validate, or `None` to validate the input.
    pub output: Option<PathBuf>,
    pub is_valid: bool,
}

/// An input or an answer that is stored inside another file.
#[derive(Debug, PartialEq)]
pub struct EmbeddedText {
    pub file: PathBuf,
    /// Normalized to LF line endings, without a byte-order mark.
    pub text: Vec<u8>,
}

/// The settings that may differ from one test to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TestOptions {
    pub comparison: Comparison,
    /// This replaces the problem's time limit.
    pub time_limit: Option<Duration>,
    /// This replaces the problem's memory limit, in bytes.
    pub memory_limit: Option<u64>,
    /// This replaces the problem's output limit, in bytes.
    pub output_limit: Option<u64>,
    /// Overrides `comparison`, except for its `presentation_error` setting.
    pub jutge_comparison: Option<JutgeComparison>,
    /// The test's maximum score, in a group that sums tests with unequal weights.
    pub points: Option<f64>,
    /// A directory whose files are copied into the solution's directory.
    pub files: Option<PathBuf>,
    /// The names that the test's file may have among the outputs of an output-only task.
    pub output_names: Vec<String>,
    pub solution_args: Vec<String>,
    pub checker_args: Vec<String>,
    pub validator_args: ValidatorArguments,
}

/// The arguments for all input validators, and additional ones by validator name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct ValidatorArguments {
    pub common: Vec<String>,
    pub by_name: BTreeMap<String, Vec<String>>,
    /// The package's explicit validator calls for this test, which replace the default calls.
    pub calls: Option<Vec<ValidatorCall>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct ValidatorCall {
    pub source: Source,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
}

impl ValidatorCall {
    /// If `args` contains this name, the validator reads the input from a file with that name.
    pub const INPUT_FILE: &str = "input.txt";
}

impl Test {
    /// The label without the `group` prefix.
    pub fn get_relative_name(&self, group: &str) -> &str {
        strip_directory_prefix(&self.label, group).unwrap_or(&self.label)
    }

    /// The files that contain the input and the answer.
    pub fn iter_files(&self) -> impl Iterator<Item = &Path> {
        [&self.input].into_iter().chain(&self.answer).map(TestData::get_file)
    }
}

impl TestData {
    /// The file that a user would open to see or change this data.
    pub fn get_file(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Text(embedded) => &embedded.file,
            Self::Generated(generated) => {
                generated.list_files().first().copied().unwrap_or(Path::new(""))
            }
        }
    }

    /// Creates data from `text` that is embedded in `file`, normalized like a test file.
    pub fn from_embedded_text(file: &Path, text: &str) -> anyhow::Result<Self> {
        let mut normalized = Vec::new();
        clean::create_reader(text.as_bytes(), true).read_to_end(&mut normalized)?;
        Ok(Self::Text(Arc::new(EmbeddedText { file: file.to_owned(), text: normalized })))
    }

    pub fn from_generator_call(program: Source, args: Vec<String>, file: Option<String>) -> Self {
        Self::Generated(Arc::new(Generated::Call(GeneratorCall { program, args, file })))
    }

    pub fn from_model_output(model: &Source) -> Self {
        Self::Generated(Arc::new(Generated::ModelOutput(model.clone())))
    }
}

impl Generated {
    /// The programs and the files that the data is generated from.
    pub fn list_files(&self) -> Vec<&Path> {
        match self {
            Self::Call(GeneratorCall { program, .. }) | Self::ModelOutput(program) => {
                vec![&program.path]
            }
            Self::Concatenated(parts) => parts.iter().map(TestData::get_file).collect(),
        }
    }

    pub fn list_calls(&self) -> Vec<&GeneratorCall> {
        match self {
            Self::Call(call) => vec![call],
            Self::Concatenated(parts) => parts
                .iter()
                .flat_map(|part| {
                    if let TestData::Generated(generated) = part {
                        generated.list_calls()
                    } else {
                        Vec::new()
                    }
                })
                .collect(),
            Self::ModelOutput(_) => Vec::new(),
        }
    }
}

impl TestOptions {
    /// Applies this test's overrides to `problem_limits`.
    pub fn override_limits(&self, problem_limits: Limits) -> Limits {
        Limits {
            time: self.time_limit.unwrap_or(problem_limits.time),
            memory: self.memory_limit.unwrap_or(problem_limits.memory),
            output: self.output_limit.unwrap_or(problem_limits.output),
        }
    }

    /// Whether `self` and `other` give the same result on the same files, so one run can be shared.
    pub fn is_equivalent_for_judging(&self, other: &Self) -> bool {
        let validator_args = self.validator_args.clone();
        *self == Self { validator_args, points: self.points, ..other.clone() }
    }
}

/// Returns `label` relative to `directory`, or `None` if it is not under `directory`.
pub fn strip_directory_prefix<'a>(label: &'a str, directory: &str) -> Option<&'a str> {
    label.strip_prefix(directory)?.strip_prefix('/')
}
