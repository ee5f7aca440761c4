//! Parses a tps problem's tests and their subtask membership.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::config::Config;
use crate::formats::olympiad::{check_plan_size, find_program, resolve_package_path};
use crate::formats::yaml::Yaml;
use crate::model::{Generated, TestData};
use crate::util::paths::{get_file_stem, list_directory_matching};
use crate::util::text::format_path;

#[derive(Default)]
pub struct Plan {
    /// Each test's name, and its input if `gen/data` specifies one.
    pub tests: Vec<(String, Option<Result<TestData>>)>,
    /// The index in `tests` of each stored test, by name.
    indices: HashMap<String, usize>,
    /// The tests of each subtask or test set, by name.
    sets: HashMap<String, TestSet>,
    /// The sum of the sets' sizes.
    member_count: usize,
}

/// Indices of tests, in order and without duplicates.
#[derive(Default)]
struct TestSet {
    ordered: Vec<usize>,
    members: HashSet<usize>,
}

impl Plan {
    pub fn get_test_indices(&self, name: &str) -> &[usize] {
        self.sets.get(name).map_or(&[], |set| &set.ordered)
    }

    /// Parses `tests/mapping`, in which each line has a subtask name and a test name.
    pub fn from_mapping(text: &str) -> Result<Self> {
        let mut plan = Self::default();
        for (subtask, test) in text.lines().filter_map(|line| line.trim().split_once(' ')) {
            plan.add_stored_test(subtask, test.trim()).context("tests/mapping")?;
        }
        Ok(plan)
    }

    /// Reads an exported archive's `subtasks/`, and returns each subtask's name and score too.
    pub fn from_export(directory: &Path) -> Result<(Self, Vec<(String, f64)>)> {
        let (mut plan, mut scores) = (Self::default(), Vec::new());
        for file in
            list_directory_matching(&directory.join("subtasks"), |name| name.ends_with(".json"))
        {
            let (settings, name) = (Yaml::read_json(&file)?, get_file_stem(&file));
            for test in settings.get("testcases").to_tokens() {
                plan.add_stored_test(&name, &test).with_context(|| settings.file.clone())?;
            }
            scores.push((
                name,
                settings
                    .get_number("score")?
                    .with_context(|| format!("{} has no `score`", settings.file))?,
            ));
        }
        Ok((plan, scores))
    }

    fn add_stored_test(&mut self, subtask: &str, test: &str) -> Result<()> {
        let index = *self.indices.entry(test.to_owned()).or_insert(self.tests.len());
        if index == self.tests.len() {
            self.tests.push((test.to_owned(), None));
        }
        self.extend_set(subtask, &[index])
    }

    /// Creates the set if it does not exist.
    fn extend_set(&mut self, name: &str, tests: &[usize]) -> Result<()> {
        let set = self.sets.entry(name.to_owned()).or_default();
        set.ordered.extend(tests.iter().filter(|&&test| set.members.insert(test)));
        // Duplicates count too, which bounds the work of repeated `@include` lines.
        self.member_count += tests.len();
        check_plan_size(self.sets.len(), self.member_count)
    }

    /// Reads `gen/data`.
    pub fn from_data(
        text: &str,
        directory: &Path,
        is_output_only: bool,
        config: &Config,
    ) -> Result<Self> {
        let path = directory.join("gen/data");
        let mut plan = Self::default();
        let mut current_set = None;
        let mut label_prefix = String::new();
        let (mut subtask_count, mut set_test_count) = (0, 0);
        for (line_number, line) in (1..).zip(text.lines()) {
            let format_location = || format!("{}:{line_number}", format_path(&path));
            let format_no_subtask_error =
                || format!("{}: this line comes before the first subtask", format_location());
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [] => {}
                [first, ..] if first.starts_with('#') => {}
                [kind @ ("@subtask" | "@testset"), name, ..] => {
                    let is_subtask = kind == "@subtask";
                    label_prefix =
                        if is_subtask { subtask_count.to_string() } else { name.to_owned() };
                    subtask_count += usize::from(is_subtask);
                    (current_set, set_test_count) = (Some(name), 0);
                    plan.extend_set(name, &[]).with_context(format_location)?;
                }
                ["@include", ref names @ ..] => {
                    for name in names {
                        let set = plan.sets.get(*name).with_context(|| {
                            format!("{}: there is no test set `{name}`", format_location())
                        })?;
                        plan.extend_set(
                            current_set.with_context(format_no_subtask_error)?,
                            &set.ordered.clone(),
                        )
                        .with_context(format_location)?;
                    }
                }
                [other, ..] if other.starts_with('@') => {
                    bail!("{}: unknown directive `{other}`", format_location())
                }
                ref tokens => {
                    set_test_count += 1;
                    plan.extend_set(
                        current_set.with_context(format_no_subtask_error)?,
                        &[plan.tests.len()],
                    )
                    .with_context(format_location)?;
                    let name = if is_output_only {
                        format!("{:02}", plan.tests.len() + 1)
                    } else {
                        format!("{label_prefix}-{set_test_count:02}")
                    };
                    let input = parse_input_command(tokens, directory, config)
                        .with_context(format_location);
                    plan.tests.push((name, Some(input)));
                }
            }
        }
        Ok(plan)
    }
}

/// `input.header` and `input.footer` are added to every input, including manual ones.
fn parse_input_command(tokens: &[&str], directory: &Path, config: &Config) -> Result<TestData> {
    let generator_directory = directory.join("gen");
    let body = match tokens {
        ["manual", name] => {
            TestData::File(resolve_package_path(directory, &format!("gen/manual/{name}"))?)
        }
        ["copy", path] => TestData::File(resolve_package_path(directory, &format!("gen/{path}"))?),
        _ => {
            ensure!(
                !tokens.iter().any(|token| token.contains(['|', '<', '>', '$', '`'])),
                "a line that needs a shell is not supported"
            );
            let stem = get_file_stem(Path::new(tokens[0]));
            let generator = find_program(&generator_directory, &stem, config)
                .with_context(|| format!("there is no generator `{stem}`"))?;
            TestData::from_generator_call(
                generator,
                tokens[1..].iter().map(ToString::to_string).collect(),
                None,
            )
        }
    };
    let [header, footer] = ["input.header", "input.footer"].map(|name| {
        let path = generator_directory.join(name);
        path.is_file().then_some(TestData::File(path))
    });
    if header.is_none() && footer.is_none() {
        return Ok(body);
    }
    Ok(TestData::Generated(Arc::new(Generated::Concatenated(
        header.into_iter().chain([body]).chain(footer).collect(),
    ))))
}
