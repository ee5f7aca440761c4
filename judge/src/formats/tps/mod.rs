//! Reads the IOI's tps format: a source directory with `subtasks.json`, or an exported archive.

mod plan;
mod programs;

use std::path::Path;

use anyhow::{Context, Result};

use super::olympiad::{self, Subtask, TestSpec, find_program, resolve_package_path};
use super::problem_builder::ProblemBuilder;
use super::yaml::Yaml;
use crate::config::Config;
use crate::model::{
    ExampleSolution, Expectation, Group, Problem, ROOT, Rule, Source, TaskKind, TestOptions,
    ValidatorCall, Verdict,
};
use crate::util::MIB;
use crate::util::paths::{get_file_name, get_file_stem, list_directory, list_directory_matching};
use crate::util::text::{clean, format_path};
use plan::Plan;

pub fn detect(directory: &Path) -> bool {
    let is_exported = directory.join("tests").is_dir()
        && !list_directory_matching(&directory.join("subtasks"), |name| name.ends_with(".json"))
            .is_empty();
    is_exported
        || ["problem.json", "subtasks.json"].iter().all(|name| directory.join(name).is_file())
}

pub fn load(directory: &Path, config: &Config) -> Result<Problem> {
    load_with_printed_plan(directory, None, config)
}

/// `printed_plan` is the stdout of the problem's `plan_printer`, or `None` if that has not run yet.
pub fn load_with_printed_plan(
    directory: &Path,
    printed_plan: Option<&str>,
    config: &Config,
) -> Result<Problem> {
    let settings = Yaml::read_json(&directory.join("problem.json"))?;
    let is_exported = !directory.join("subtasks.json").exists();
    let mut problem = olympiad::create_package_problem(directory, "cms");
    problem.title = settings.get_string("title").or(settings.get_string("name"));
    let units_per_mib = if is_exported { MIB as f64 } else { 1.0 };
    olympiad::set_limits(
        &mut problem,
        settings.get_number("time_limit")?,
        settings.get_number("memory_limit")?.map(|size| size / units_per_mib),
        &settings.file,
    )?;
    programs::read_programs(directory, &settings, is_exported, config, &mut problem)?;
    read_solutions(directory, &mut problem)?;

    let subtask_settings = Yaml::read_json(&directory.join("subtasks.json"))?;
    let read_text = |name: &str| clean::read_config_text(&directory.join(name));
    let plan_text = read_text("gen/data")?.or(printed_plan.map(str::to_owned));
    let is_output_only = matches!(problem.task, TaskKind::OutputOnly);
    let (mut plan, scores) = match (plan_text, read_text("tests/mapping")?) {
        _ if is_exported => Plan::from_export(directory)?,
        (Some(plan_text), _) => (
            Plan::from_data(&plan_text, directory, is_output_only, config)?,
            read_subtask_scores(&subtask_settings)?,
        ),
        (None, Some(mapping)) => {
            (Plan::from_mapping(&mapping)?, read_subtask_scores(&subtask_settings)?)
        }
        (None, None) => {
            let format_missing_plan = || {
                format!(
                    "{} is missing, so the tests are not known; run the package's `tps gen`",
                    format_path(&directory.join("gen/data"))
                )
            };
            problem.plan_printer = Some(
                find_program(&directory.join("gen"), "data", config)
                    .with_context(format_missing_plan)?,
            );
            return Ok(problem);
        }
    };
    let needs_answers = problem.task.requires_answers() || !problem.programs.checkers.is_empty();
    let create_test_spec = |(name, input): (String, Option<Result<_>>)| {
        let files = [
            resolve_package_path(directory, &format!("tests/{name}.in"))?,
            resolve_package_path(directory, &format!("tests/{name}.out"))?,
        ];
        let get_planned_input = || input.context("the package specifies no generator for it")?;
        let (input, answer) = olympiad::resolve_test_data(
            files,
            get_planned_input,
            problem.solutions.first(),
            needs_answers,
        )?;
        let output_names = vec![format!("{name}.out"), format!("output_{name}.txt")];
        Ok(TestSpec {
            name,
            input,
            answer,
            options: TestOptions { output_names, ..olympiad::create_white_diff_options() },
        })
    };
    let tests = std::mem::take(&mut plan.tests)
        .into_iter()
        .map(create_test_spec)
        .collect::<Result<Vec<_>>>()?;
    olympiad::check_plan_size(scores.len(), 0).context("the subtasks")?;
    let score_precision = Some(olympiad::read_score_precision(&settings, 2)?);
    let create_subtask = |(name, score): &(String, f64)| Subtask {
        group: Group { score_precision, ..Group::new(name, Rule::WorstTest, Some(*score)) },
        test_indices: plan.get_test_indices(name).to_vec(),
        validators: Some(read_validator_calls(directory, &subtask_settings, name, config)),
    };
    problem.groups[ROOT] = Group::new_sum_root(Some(scores.iter().map(|(_, score)| score).sum()));
    problem.default_options = olympiad::create_white_diff_options().into();
    let mut builder = ProblemBuilder::new(problem);
    builder.add_denied_path(&directory.join("tests"));
    olympiad::add_subtasks(&mut builder, &tests, scores.iter().map(create_subtask).collect());
    Ok(builder.finish())
}

/// Each subtask's name and score, sorted by `index`.
fn read_subtask_scores(settings: &Yaml) -> Result<Vec<(String, f64)>> {
    let mut indexed_scores = Vec::new();
    for (name, subtask) in settings.get("subtasks").iter_entries() {
        let index = subtask.get_number("index")?.unwrap_or(0.0);
        let score = subtask.get_number("score")?.unwrap_or(0.0);
        indexed_scores.push((index, name.clone(), score));
    }
    indexed_scores.sort_by(|(left, ..), (right, ..)| left.total_cmp(right));
    Ok(indexed_scores.into_iter().map(|(_, name, score)| (name, score)).collect())
}

/// The calls that validate the inputs of `subtask`. A command that is not in `validator/` is
/// skipped.
fn read_validator_calls(
    directory: &Path,
    settings: &Yaml,
    subtask: &str,
    config: &Config,
) -> Vec<ValidatorCall> {
    let lists = [
        settings.get("global_validators"),
        settings.get("subtask_sensitive_validators"),
        settings.get("subtasks").get(subtask).get("validators"),
    ];
    let parse_call = |line: String| {
        let mut tokens = line.split_whitespace().map(|token| token.replace("{subtask}", subtask));
        let source = find_program(
            &directory.join("validator"),
            &get_file_stem(tokens.next()?.as_ref()),
            config,
        )?;
        Some(ValidatorCall { source, args: tokens.collect(), env: Vec::new() })
    };
    lists.iter().flat_map(Yaml::to_tokens).filter_map(parse_call).collect()
}

fn read_solutions(directory: &Path, problem: &mut Problem) -> Result<()> {
    let mut solution_entries = Vec::new();
    for (name, settings) in Yaml::read_json(&directory.join("solutions.json"))?.iter_entries() {
        solution_entries.push((
            resolve_package_path(directory, &format!("solution/{name}"))?,
            settings.get_string("verdict").unwrap_or_default(),
            settings.get("except"),
        ));
    }
    for verdict_directory in list_directory(&directory.join("solutions")) {
        solution_entries.extend(
            list_directory(&verdict_directory)
                .into_iter()
                .map(|path| (path, get_file_name(&verdict_directory), Yaml::default())),
        );
    }
    for (path, verdict, exceptions) in solution_entries {
        let source = Source::from(path);
        if verdict == "model_solution" {
            problem.solutions.push(source.clone());
        }
        let exceptions: Vec<_> = exceptions
            .iter_entries()
            .map(|(subtask, verdict)| (subtask.clone(), verdict.to_tokens().concat()))
            .collect();
        let is_correct = ["model_solution", "correct"].contains(&&*verdict);
        let overall_expectations = if is_correct && !exceptions.is_empty() {
            Ok(Vec::new())
        } else {
            parse_expectations(&verdict, None)
        };
        let expectation_lists = exceptions
            .iter()
            .map(|(subtask, verdict)| parse_expectations(verdict, Some(subtask)))
            .chain([overall_expectations]);
        problem.examples.push(ExampleSolution {
            source,
            expectations: expectation_lists
                .collect::<Result<Vec<_>, _>>()
                .map(|lists| lists.concat()),
        });
    }
    Ok(())
}

/// The expectations that a `verdict` in `solutions.json` implies, for `subtask` or for the whole
/// problem.
fn parse_expectations(verdict: &str, subtask: Option<&str>) -> Result<Vec<Expectation>, String> {
    use Verdict::{Accepted, RuntimeError, TimeLimit, WrongAnswer};
    let scope = subtask.map(globset::escape);
    let require_verdicts = |verdicts: &[Verdict]| Expectation::Required {
        scope: scope.clone(),
        verdicts: verdicts.to_vec(),
    };
    Ok(vec![match verdict {
        "model_solution" | "correct" => {
            Expectation::Verdict { group: subtask.map(str::to_owned), verdict: Accepted }
        }
        "partially_correct" | "failed" | "protocol_violation" => {
            Expectation::AllAccepted { scope, is_expected: false }
        }
        "incorrect" => require_verdicts(&[WrongAnswer]),
        "time_limit" => require_verdicts(&[TimeLimit]),
        "memory_limit" | "runtime_error" => require_verdicts(&[RuntimeError]),
        "time_limit_and_runtime_error" => require_verdicts(&[TimeLimit, RuntimeError]),
        other => return Err(format!("unknown verdict `{other}`")),
    }])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::fixture::{Fixture, list_group_points, list_test_labels};

    #[test]
    fn subtasks_are_sorted_by_index_and_expand_includes() {
        let package = Fixture::new(&[
            ("problem.json", r#"{"time_limit": 1, "memory_limit": 64, "has_checker": false}"#),
            (
                "subtasks.json",
                r#"{"subtasks": {"large": {"index": 1, "score": 70},
                                 "small": {"index": 0, "score": 30}}}"#,
            ),
            ("solutions.json", r#"{"model.cpp": {"verdict": "model_solution"}}"#),
            ("gen/data", "@subtask small\ngen 1\n@subtask large\n@include small\ngen 2"),
            ("gen/gen.cpp", ""),
        ]);
        assert!(detect(&package.root));
        let problem = package.load_problem(load).unwrap();
        assert_eq!(list_group_points(&problem), [("small", Some(30.0)), ("large", Some(70.0))]);
        assert_eq!(list_test_labels(&problem), ["small/0-01", "large/0-01", "large/1-01"]);
    }

    #[test]
    fn exported_archive_specifies_memory_limit_in_bytes() {
        let package = Fixture::new(&[
            ("problem.json", r#"{"time_limit": 1, "memory_limit": 67108864}"#),
            ("subtasks/all.json", r#"{"score": 100, "testcases": ["01"]}"#),
            ("tests/01.in", ""),
            ("tests/01.out", ""),
        ]);
        assert!(detect(&package.root));
        assert_eq!(package.load_problem(load).unwrap().memory_limit, 64 * MIB);
    }
}
