//! Reads the Jutge format: `NAME.inp`, `NAME.cor`, `handler.yml` and `scores.yml`.

mod checker;
mod compiler;
mod limits;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Error, Result, anyhow, ensure};

use super::olympiad::check_plan_size;
use super::pairing::{self, NamingScheme, Role, TestFiles};
use super::problem_builder::ProblemBuilder;
use super::sources::find_conventional_solutions;
use super::yaml::Yaml;
use crate::config::Config;
use crate::model::{Group, Problem, ROOT, Rule, TestData, UNGROUPED};
use crate::util::paths::{
    self, get_file_name, get_file_stem, has_extension, list_directory, list_directory_matching,
};
use crate::util::text::format_path;
use compiler::Compilers;

pub fn detect(directory: &Path) -> bool {
    ["handler.yml", "scores.yml"].iter().any(|name| directory.join(name).exists())
        || !find_translations(directory).is_empty()
        || list_directory(directory).iter().any(|path| has_extension(path, &["cor"]))
}

pub fn load(directory: &Path, config: &Config) -> Result<Problem> {
    if let Some(translation) = find_translations(directory).first()
        && list_directory_matching(directory, |name| name.ends_with(".inp")).is_empty()
    {
        let mut problem = Problem { id: get_file_stem(directory), ..load(translation, config)? };
        problem.diagnostics.push(format!(
            "judging the translation in {}; pass another translation's directory to judge it instead",
            format_path(translation)
        ));
        return Ok(problem);
    }
    let scores = Yaml::read(&directory.join("scores.yml"))?;
    let parts = read_parts(&scores)?;
    let total_points = parts.iter().map(|(_, group)| group.points).sum();
    let root = if parts.is_empty() {
        Group::new_all_or_nothing_root()
    } else {
        Group { accepts_full_score: true, ..Group::new_sum_root(total_points) }
    };
    let mut problem = Problem::new(get_file_name(directory), root);
    problem.site = Some("jutge".to_owned());
    (problem.is_official, problem.has_explicit_comparison) = (true, true);
    problem.directories = vec![directory.to_owned()];
    let handler = Yaml::read(&directory.join("handler.yml"))?;
    ensure!(
        handler.get_string("handler").is_none_or(|kind| kind == "std"),
        build_unsupported_error(&handler, "handler")
    );
    let compilers = Compilers::read(&handler, config)?;
    compilers.configure_problem(directory, &mut problem)?;
    let options = checker::read_options(directory, &handler, config, &mut problem)?;
    problem.reference_time_limits = limits::read_time_limits(directory, &handler, config)?;
    problem.reference_time_limits.retain(|_, limit| compilers.accepts_file(&limit.reference.path));
    let model_solution = compilers.find_model_solution(directory);
    let tests = find_tests(directory, model_solution.is_some(), &mut problem.diagnostics)?;
    let tests = limits::attach_options(directory, tests, &options)?;

    let mut builder = ProblemBuilder::new(problem);
    let mut solutions = find_conventional_solutions(directory, &[], config);
    for solution in &solutions {
        builder.add_denied_path(solution);
    }
    solutions.retain(|solution| compilers.accepts_file(solution));
    builder.set_solutions(solutions);
    let mut groups = Vec::new();
    let is_ungrouped =
        |test: &TestFiles| !parts.iter().any(|(prefix, _)| test.label.starts_with(prefix));
    let ungrouped_tests: Vec<_> = tests.iter().filter(|(test, _)| is_ungrouped(test)).collect();
    let mut test_count = ungrouped_tests.len();
    if !ungrouped_tests.is_empty() {
        let points = if parts.is_empty() { 100.0 } else { 0.0 };
        groups.push((Group::new(UNGROUPED, Rule::PassFail, Some(points)), ungrouped_tests));
    }
    for (prefix, group) in parts {
        let group_tests: Vec<_> =
            tests.iter().filter(|(test, _)| test.label.starts_with(&prefix)).collect();
        test_count += group_tests.len();
        groups.push((group, group_tests));
        check_plan_size(groups.len(), test_count).with_context(|| scores.file.clone())?;
    }
    for (group, group_tests) in groups {
        let group = builder.add_group(ROOT, group);
        for (test, options) in group_tests {
            builder.add_files(group, test.clone(), options);
        }
    }
    for test in builder.problem.tests.iter_mut().filter(|test| test.answer.is_none()) {
        Arc::make_mut(test).answer = model_solution.as_ref().map(TestData::from_model_output);
    }
    Ok(builder.finish())
}

fn find_tests(
    directory: &Path,
    has_model_solution: bool,
    diagnostics: &mut Vec<String>,
) -> Result<Vec<TestFiles>> {
    let mut files = paths::list_files_recursively(directory, &[], diagnostics)?;
    // Subdirectories contain translations, and Jutge does not search them for tests.
    files.retain(|file| !file.relative_path.contains('/'));
    let classify_file = |file: &paths::ScannedFile| {
        if file.relative_path.to_ascii_lowercase().ends_with(".in") {
            return (Role::Misnamed, file.relative_path.clone());
        }
        pairing::classify_by_extension(file, "inp", "cor")
    };
    let naming_scheme = NamingScheme {
        classify_file: &classify_file,
        input_extension: "inp",
        answer_extension: "cor",
        answers_optional: has_model_solution,
    };
    let (mut pairs, _) = pairing::pair_files(files, &naming_scheme)?;
    pairs.sort_by_key(|pair| !pair.label.starts_with("sample"));
    Ok(pairs)
}

/// The test name prefix and the group of each part in `scores`.
fn read_parts(scores: &Yaml) -> Result<Vec<(String, Group)>> {
    ensure!(
        scores.value.is_array() || scores.value.is_null(),
        "{}: expected a list of parts",
        scores.file
    );
    let read_part = |entry: Yaml| {
        let format_missing_key = |key: &str| format!("{}: every part needs `{key}`", entry.file);
        let prefix = entry.get_string("prefix").with_context(|| format_missing_key("prefix"))?;
        let points = entry
            .get_number("points")?
            .filter(|points| *points >= 0.0)
            .with_context(|| format_missing_key("points"))?;
        let group = Group::new(
            entry.get_string("part").unwrap_or(prefix.clone()),
            Rule::PassFail,
            Some(points),
        );
        Ok((prefix, group))
    };
    scores
        .value
        .as_array()
        .into_iter()
        .flatten()
        .map(|entry| read_part(scores.with_value(entry)))
        .collect()
}

fn build_unsupported_error(handler: &Yaml, key: &str) -> Error {
    anyhow!(
        "{}: `{key}: {}` is not supported, so this problem cannot be judged",
        handler.file,
        handler.get(key).to_tokens().join(" ")
    )
}

/// The translation directories of a multilingual problem, English first. Each is a complete
/// problem.
fn find_translations(directory: &Path) -> Vec<PathBuf> {
    let is_language_code = |name: &str| name.len() == 2 && has_extension(directory, &["pbm"]);
    let mut translations = list_directory_matching(directory, is_language_code);
    translations.retain(|translation| translation.join("handler.yml").exists());
    translations.sort_by_key(|translation| !translation.ends_with("en"));
    translations
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::fixture::{Fixture, list_group_points, list_test_labels};

    #[test]
    fn parts_select_tests_by_name_prefix() {
        let package = Fixture::new(&[
            ("scores.yml", "- {part: Easy, prefix: easy, points: 40}"),
            ("easy-1.inp", ""),
            ("easy-1.cor", ""),
            ("sample.inp", ""),
            ("sample.cor", ""),
        ]);
        assert!(detect(&package.root));
        let problem = package.load_problem(load).unwrap();
        assert_eq!(list_group_points(&problem), [(UNGROUPED, Some(0.0)), ("Easy", Some(40.0))]);
        assert_eq!(list_test_labels(&problem), ["sample", "easy-1"]);
    }

    #[test]
    fn unsupported_handler_is_rejected() {
        let package = Fixture::new(&[("handler.yml", "handler: graphic")]);
        let error = package.load_problem(load).unwrap_err().to_string();
        assert!(error.contains("`handler: graphic` is not supported"), "{error}");
    }
}
