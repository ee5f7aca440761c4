//! Code shared by the olympiad formats: stored or generated tests, subtasks with shared tests,
//! limits and graders.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::native::settings::MAX_GROUPS;
use super::problem_builder::ProblemBuilder;
use super::sources::find_sources_by_stem;
use super::yaml::Yaml;
use crate::config::Config;
use crate::model::{
    Comparison, Grader, Group, GroupId, JuryProgram, Limits, Problem, Protocol, ROOT, Source,
    Spacing, Test, TestData, TestOptions, TimeLimit, UNGROUPED, ValidatorCall,
};
use crate::util::MIB;
use crate::util::paths::{ScannedFile, get_file_name, has_extension, list_directory};
use crate::util::text::format_path;

const MAX_TEST_COUNT: usize = 200_000;
/// CMS stores scores as doubles, so more decimal places have no effect.
const MAX_SCORE_PRECISION: f64 = 15.0;

pub struct TestSpec {
    pub name: String,
    pub input: TestData,
    pub answer: Option<TestData>,
    pub options: TestOptions,
}

pub struct Subtask {
    pub group: Group,
    /// Indices into the problem's list of `TestSpec`s.
    pub test_indices: Vec<usize>,
    /// The calls that validate this subtask's inputs. `None` runs every validator with its default
    /// arguments.
    pub validators: Option<Vec<ValidatorCall>>,
}

impl Subtask {
    pub fn new(group: Group, test_indices: Vec<usize>) -> Self {
        Self { group, test_indices, validators: None }
    }
}

/// Creates a problem with the defaults for a package, which its settings then override.
pub fn create_package_problem(directory: &Path, site: &str) -> Problem {
    let mut problem = Problem::new(get_file_name(directory), Group::new_all_or_nothing_root());
    problem.site = Some(site.to_owned());
    problem.has_explicit_comparison = true;
    problem.directories = vec![directory.to_owned()];
    problem.jury_time_limit = Duration::from_secs(60);
    problem.output_limit = 1024 * MIB;
    problem
}

/// Options for CMS's white-diff comparison: line by line, and token by token within a line.
pub fn create_white_diff_options() -> TestOptions {
    TestOptions {
        comparison: Comparison {
            spacing: Spacing::Lines,
            collapse_whitespace: true,
            ..Comparison::default()
        },
        ..TestOptions::default()
    }
}

pub fn set_limits(
    problem: &mut Problem,
    seconds: Option<f64>,
    mebibytes: Option<f64>,
    file: &str,
) -> Result<()> {
    ensure!(
        seconds.is_none_or(|seconds| Limits::TIME_RANGE_SECONDS.contains(&seconds)),
        "{file}: the time limit must be from 0.001 to 3600 seconds"
    );
    ensure!(
        mebibytes.is_none_or(|mebibytes| Limits::MEMORY_RANGE_MIB.contains(&mebibytes)),
        "{file}: the memory limit must be from 1 MiB to 1 TiB"
    );
    if let Some(seconds) = seconds {
        problem.time_limit = TimeLimit::Fixed(Duration::from_secs_f64(seconds));
    }
    if let Some(mebibytes) = mebibytes {
        problem.memory_limit = (mebibytes * MIB as f64) as u64;
    }
    if seconds.is_none() || mebibytes.is_none() {
        problem.diagnostics.push(format!(
            "{file} omits the time or memory limit, so the default is used; set --time-limit and --memory-limit"
        ));
    }
    Ok(())
}

/// Fails if `group_count` or `test_count` exceeds its limit. `test_count` counts a test once for
/// each group that contains it.
pub fn check_plan_size(group_count: usize, test_count: usize) -> Result<()> {
    ensure!(group_count <= MAX_GROUPS, "over the limit of {MAX_GROUPS} groups");
    ensure!(
        test_count <= MAX_TEST_COUNT,
        "over the limit of {MAX_TEST_COUNT} tests, where a test counts once in each of its groups"
    );
    Ok(())
}

/// The number of decimal places to which CMS rounds each subtask's score.
pub fn read_score_precision(settings: &Yaml, default: usize) -> Result<usize> {
    let Some(precision) = settings.get_number("score_precision")? else { return Ok(default) };
    ensure!(
        precision >= 0.0 && precision.fract() == 0.0,
        "{}: `score_precision` must be a non-negative integer, not {precision}",
        settings.file
    );
    Ok(precision.min(MAX_SCORE_PRECISION) as usize)
}

/// Joins `relative_path` to the package's `directory`. Fails if it is absolute or escapes
/// `directory`.
pub fn resolve_package_path(directory: &Path, relative_path: &str) -> Result<PathBuf> {
    let relative_path = relative_path.trim().replace('\\', "/");
    let depths = relative_path.split('/').scan(0, |depth, component| {
        *depth += match component {
            ".." => -1,
            "." | "" => 0,
            _ => 1,
        };
        Some(*depth)
    });
    ensure!(
        !relative_path.starts_with('/') && depths.min() >= Some(0),
        "`{relative_path}` is outside {}",
        format_path(directory)
    );
    Ok(directory.join(relative_path))
}

/// The program named `stem` in `directory`. Prefers C++, then any other source, then a binary.
pub fn find_program(directory: &Path, stem: &str, config: &Config) -> Option<Source> {
    let candidates = find_sources_by_stem(&list_directory(directory), stem).into_iter();
    candidates
        .min_by_key(|file| (!has_extension(file, &["cpp", "cc"]), !config.is_source(file)))
        .map(Source::from)
}

/// A grader for each source named `stem` in `directory`, with all headers in that directory.
pub fn find_graders(
    directory: &Path,
    stem: &str,
    solution_stem: &str,
    config: &Config,
) -> Vec<Grader> {
    let files = list_directory(directory);
    let headers = files.iter().filter(|file| has_extension(file, &["h", "hpp"]));
    let create_grader = |source: PathBuf| {
        Some(Grader {
            language: Some((*config.detect_languages(&source).first()?).to_owned()),
            files: headers.clone().cloned().chain([source]).collect(),
            entry_point: Some(stem.to_owned()),
            solution_stem: Some(solution_stem.to_owned()),
            ..Grader::default()
        })
    };
    find_sources_by_stem(&files, stem).into_iter().filter_map(create_grader).collect()
}

/// Returns a test's input and answer, preferring the stored files. A generator's output may differ
/// between machines, so a stored answer is never paired with a generated input.
pub fn resolve_test_data(
    [input, answer]: [PathBuf; 2],
    generate_input: impl FnOnce() -> Result<TestData>,
    model_solution: Option<&Source>,
    needs_answer: bool,
) -> Result<(TestData, Option<TestData>)> {
    let is_stored = input.exists();
    let input = if is_stored {
        TestData::File(input)
    } else {
        generate_input().with_context(|| {
            format!("{} is missing, and cannot be generated", format_path(&input))
        })?
    };
    let answer = if is_stored && answer.exists() {
        Some(TestData::File(answer))
    } else if needs_answer {
        let model_solution = model_solution.with_context(|| {
            format!(
                "there is no model solution that can run here to generate {}",
                format_path(&answer)
            )
        })?;
        Some(TestData::from_model_output(model_solution))
    } else {
        None
    };
    Ok((input, answer))
}

/// Adds `subtasks` as children of the root group, in order, and returns their ids.
pub fn add_subtasks(
    builder: &mut ProblemBuilder,
    tests: &[TestSpec],
    subtasks: Vec<Subtask>,
) -> Vec<GroupId> {
    let mut original_ids = HashMap::new();
    let mut group_ids = Vec::new();
    for Subtask { group, test_indices, validators } in subtasks {
        for ValidatorCall { source, .. } in validators.iter().flatten() {
            let registered_validators = &mut builder.problem.programs.validators;
            if registered_validators.iter().all(|validator| validator.source != *source) {
                registered_validators
                    .push(JuryProgram { source: source.clone(), protocol: Protocol::Cms });
            }
        }
        let label_prefix =
            if group.name == UNGROUPED { String::new() } else { format!("{}/", group.name) };
        let group = builder.add_group(ROOT, group);
        for index in test_indices {
            let TestSpec { name, input, answer, options } = &tests[index];
            let mut options = options.clone();
            options.validator_args.calls.clone_from(&validators);
            let stored_files =
                [input].into_iter().chain(answer).filter(|data| matches!(data, TestData::File(_)));
            builder.add_test(Test {
                label: format!("{label_prefix}{name}"),
                group,
                input: input.clone(),
                answer: answer.clone(),
                options: Arc::new(options),
                error: stored_files
                    .map(|data| ScannedFile::from_path(data.get_file()))
                    .find_map(|file| file.identity.err()),
                original: *original_ids.entry(index).or_insert(builder.problem.tests.next_key()),
            });
        }
        group_ids.push(group);
    }
    group_ids
}
