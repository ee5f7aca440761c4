//! Reads CMS's Italian format with task-maker's extensions: `task.yaml`, `gen/`, `sol/` and
//! `check/`.

mod plan;
mod scoring;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::olympiad::{self, Subtask, TestSpec, find_graders, find_program};
use super::problem_builder::ProblemBuilder;
use super::sources::is_program_file;
use super::yaml::Yaml;
use crate::config::Config;
use crate::model::{
    Communication, ExampleSolution, Expectation, Group, JuryProgram, NamedFiles, Problem, Protocol,
    ROOT, TaskKind, TestOptions, Verdict,
};
use crate::util::MIB;
use crate::util::paths::{get_file_name, get_file_stem, list_directory, list_directory_matching};
use crate::util::text::clean;
use plan::Plan;

const MODEL_SOLUTION_STEMS: [&str; 2] = ["solution", "soluzione"];

pub fn detect(directory: &Path) -> bool {
    find_settings_file(directory).is_some()
        && ["gen", "input", "sol"].iter().any(|name| directory.join(name).is_dir())
}

/// Prefers `task.yaml.orig` if `task.yaml` contains `tm-allow-delete`: task-maker regenerates such
/// a file on each run, so it may be stale.
fn find_settings_file(directory: &Path) -> Option<PathBuf> {
    let mut files = ["task.yaml", "task.yaml.orig"].map(|name| directory.join(name));
    let is_generated = |text: Vec<u8>| memchr::memmem::find(&text, b"tm-allow-delete").is_some();
    if files[0].is_file() && clean::read_prefix(&files[0], MIB).is_ok_and(is_generated) {
        files.reverse();
    }
    files.into_iter().find(|file| file.is_file())
}

pub fn load(directory: &Path, config: &Config) -> Result<Problem> {
    let yaml = Yaml::read(&find_settings_file(directory).unwrap_or_default())?;
    let is_orig_file = yaml.file.ends_with(".orig");
    let uses_task_maker =
        ["task.yaml.orig", "gen/cases.gen"].iter().any(|name| directory.join(name).exists());
    for key in ["output_only_testcases", "output_optional_testcases"] {
        ensure!(yaml.get(key).to_tokens().is_empty(), "{}: `{key}` is not supported", yaml.file);
    }
    let mut problem = olympiad::create_package_problem(directory, "cms");
    problem.title = yaml.get_string("title").or(yaml.get_string("nome"));
    let get_named_file = |key: &str, default_name: &str| {
        yaml.get_string(key)
            .or((!is_orig_file).then(|| default_name.to_owned()))
            .filter(|name| !name.is_empty())
            .map(|name| get_file_name(Path::new(&name)))
    };
    problem.named_files = NamedFiles {
        input: get_named_file("infile", "input.txt"),
        output: get_named_file("outfile", "output.txt"),
        are_optional: false,
    };
    read_programs(directory, &yaml, config, &mut problem)?;
    if !matches!(problem.task, TaskKind::OutputOnly) {
        let get_aliased_number = |key: &str, legacy_key: &str| {
            anyhow::Ok(yaml.get_number(key)?.or(yaml.get_number(legacy_key)?))
        };
        olympiad::set_limits(
            &mut problem,
            get_aliased_number("time_limit", "timeout")?,
            get_aliased_number("memory_limit", "memlimit")?,
            &yaml.file,
        )?;
    }

    let mut plan = Plan::read(directory, config)?;
    let stored_count = list_directory_matching(&directory.join("input"), |name| {
        name.starts_with("input") && name.ends_with(".txt")
    })
    .len();
    let test_count = if plan.inputs.is_empty() || scoring::is_score_type_explicit(&yaml) {
        yaml.get_number("n_input")?.map_or(stored_count, |count| count as usize)
    } else {
        plan.inputs.len()
    };
    olympiad::check_plan_size(0, test_count).with_context(|| yaml.file.clone())?;
    let mut inputs = std::mem::take(&mut plan.inputs).into_iter();
    let create_test_spec = |number: usize| {
        let files =
            ["input", "output"].map(|kind| directory.join(format!("{kind}/{kind}{number}.txt")));
        let planned_input = inputs.next().flatten();
        let get_planned_input = || planned_input.context("the task has no generator");
        let (input, answer) = olympiad::resolve_test_data(
            files,
            get_planned_input,
            problem.solutions.first(),
            problem.task.requires_answers(),
        )?;
        let output_names = vec![format!("output_{number:03}.txt"), format!("output{number}.txt")];
        Ok(TestSpec {
            name: format!("{number:03}"),
            input,
            answer,
            options: TestOptions { output_names, ..olympiad::create_white_diff_options() },
        })
    };
    let tests = (0..test_count).map(create_test_spec).collect::<Result<Vec<_>>>()?;
    let mut subtasks = scoring::build_subtasks(
        &yaml,
        &plan,
        test_count,
        uses_task_maker,
        problem.iter_required_jury_programs().next().is_some(),
    )?;
    let score_precision = olympiad::read_score_precision(&yaml, 0)?;
    for Subtask { group, test_indices, .. } in &mut subtasks {
        group.score_precision = Some(score_precision);
        // Task-maker awards the points of an empty subtask; CMS does not.
        group.allows_empty = uses_task_maker || group.points == Some(0.0);
        if test_indices.is_empty() && group.allows_empty {
            accept_empty_subtask(group, &mut problem);
        }
    }
    problem.groups[ROOT] =
        Group::new_sum_root(subtasks.iter().map(|subtask| subtask.group.points).sum());
    problem.default_options = olympiad::create_white_diff_options().into();
    let mut builder = ProblemBuilder::new(problem);
    for name in ["input", "output"] {
        builder.add_denied_path(&directory.join(name));
    }
    olympiad::add_subtasks(&mut builder, &tests, subtasks);
    Ok(builder.finish())
}

/// Warns if the empty `group` has points, and removes the expectations that are vacuously true for
/// it, such as `@check-accepted`, because no report lists an empty subtask.
fn accept_empty_subtask(group: &Group, problem: &mut Problem) {
    if let Some(points) = group.points.filter(|points| *points > 0.0) {
        problem.diagnostics.push(format!(
            "the subtask `{}` has no tests, so every solution gets its {points} points",
            group.name
        ));
    }
    let is_vacuous = |expectation: &Expectation| {
        expectation.get_scope() == Some(&group.name)
            && matches!(
                expectation,
                Expectation::Permitted { .. } | Expectation::AllAccepted { is_expected: true, .. }
            )
    };
    for expectations in problem.examples.iter_mut().flat_map(|example| &mut example.expectations) {
        expectations.retain(|expectation| !is_vacuous(expectation));
    }
}

fn read_programs(
    directory: &Path,
    yaml: &Yaml,
    config: &Config,
    problem: &mut Problem,
) -> Result<()> {
    let find_jury_program = |candidates: &[(&str, &str)]| {
        let source = candidates.iter().find_map(|(subdirectory, stem)| {
            find_program(&directory.join(subdirectory), stem, config)
        })?;
        Some(JuryProgram { source, protocol: Protocol::Cms })
    };
    ensure!(
        find_jury_program(&[("check", "controller"), ("cor", "controller")]).is_none(),
        "{}: tasks with a controller are not supported",
        yaml.file
    );
    let solution_directory = directory.join("sol");
    let task_name = yaml
        .get_string("name")
        .or(yaml.get_string("nome_breve"))
        .map_or(problem.id.clone(), |name| get_file_name(Path::new(&name)));
    let manager = find_jury_program(&[("check", "manager"), ("cor", "manager")]);
    // `stub` is the legacy name. If a language has both, the first stem takes precedence.
    let stems = if manager.is_some() { ["stub", "grader"] } else { ["grader", "stub"] };
    problem.programs.graders = stems
        .iter()
        .flat_map(|stem| find_graders(&solution_directory, stem, &task_name, config))
        .collect();
    if let Some(manager) = manager {
        let process_count = yaml.get_number("num_processes")?.unwrap_or(1.0);
        ensure!(
            (1.0..=64.0).contains(&process_count),
            "{}: `num_processes` must be from 1 to 64",
            yaml.file
        );
        let uses_stdio = match yaml.get_string("user_io").as_deref() {
            Some("std_io") => true,
            Some("fifo_io") => false,
            _ => problem.programs.graders.is_empty() || yaml.file.ends_with(".orig"),
        };
        problem.task = TaskKind::Communication(Communication {
            manager,
            instance_count: process_count as usize,
            uses_stdio,
        });
        problem.named_files = NamedFiles::default();
    } else {
        problem
            .programs
            .checkers
            .extend(find_jury_program(&[("check", "checker"), ("cor", "correttore")]));
        if yaml.get_bool("output_only") == Some(true) {
            problem.task = TaskKind::OutputOnly;
        }
    }
    problem.solutions.extend(
        MODEL_SOLUTION_STEMS
            .iter()
            .find_map(|stem| find_program(&solution_directory, stem, config)),
    );
    for path in list_directory(&solution_directory)
        .into_iter()
        .filter(|path| is_program_file(path) && path.extension().is_some())
    {
        let stem = get_file_stem(&path);
        if !["grader", "stub"].contains(&&*stem) && !stem.starts_with("template") {
            // An unreadable file is reported when it is built.
            let mut expectations = parse_check_comments(&String::from_utf8_lossy(
                &clean::read_prefix(&path, MIB).unwrap_or_default(),
            ));
            if expectations == Ok(Vec::new()) && MODEL_SOLUTION_STEMS.contains(&&*stem) {
                expectations =
                    Ok(vec![Expectation::Verdict { group: None, verdict: Verdict::Accepted }]);
            }
            problem.examples.push(ExampleSolution { source: path.into(), expectations });
        }
    }
    Ok(())
}

/// Parses task-maker's `@check-KIND: SUBTASKS` comments in `source` into expectations.
fn parse_check_comments(source: &str) -> Result<Vec<Expectation>, String> {
    use Verdict::{Accepted, RuntimeError, TimeLimit, WrongAnswer};
    let mut expectations = Vec::new();
    for (kind, names) in
        source.lines().filter_map(|line| line.split_once("@check-")?.1.split_once(':'))
    {
        for name in names.trim_end().trim_end_matches("*/").split_whitespace() {
            let scope = Some(name.to_owned());
            let verdicts = match kind {
                "accepted" | "partial-score" => {
                    expectations.extend([
                        Expectation::Permitted { scope: scope.clone(), verdicts: vec![Accepted] },
                        Expectation::AllAccepted { scope, is_expected: kind == "accepted" },
                    ]);
                    continue;
                }
                "wrong-answer" => vec![WrongAnswer],
                "time-limit-exceeded" | "wall-time-limit-exceeded" => vec![TimeLimit],
                "memory-limit-exceeded" | "runtime-error" => vec![RuntimeError],
                "zero" => vec![WrongAnswer, TimeLimit, RuntimeError],
                other => return Err(format!("`@check-{other}` is not a known check")),
            };
            expectations.push(Expectation::Required { scope, verdicts });
        }
    }
    Ok(expectations)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::fixture::{Fixture, list_group_points, list_test_labels};
    use crate::model::TestId;

    #[test]
    fn subtask_shares_tests_of_its_dependencies() {
        let package = Fixture::new(&[
            ("task.yaml", "time_limit: 1\nmemory_limit: 64"),
            ("gen/GEN", "#ST: 30\n#STNAME: small\n1\n#ST: 70\n#STNAME: large\n#STDEP: small\n2"),
            ("gen/generator.py", ""),
            ("sol/solution.cpp", ""),
        ]);
        assert!(detect(&package.root));
        let problem = package.load_problem(load).unwrap();
        assert_eq!(problem.memory_limit, 64 * MIB);
        assert_eq!(list_group_points(&problem), [("small", Some(30.0)), ("large", Some(70.0))]);
        assert_eq!(list_test_labels(&problem), ["small/000", "large/001", "large/000"]);
        assert_eq!(problem.tests.last().unwrap().original, TestId::from(0));
    }

    #[test]
    fn check_comment_yields_one_expectation_per_subtask() {
        let expected = ["small", "large"].map(|name| Expectation::Required {
            scope: Some(name.to_owned()),
            verdicts: vec![Verdict::WrongAnswer],
        });
        assert_eq!(
            parse_check_comments("/* @check-wrong-answer: small large */").unwrap(),
            expected
        );
        assert!(parse_check_comments("// @check-unknown: small").is_err());
    }
}
