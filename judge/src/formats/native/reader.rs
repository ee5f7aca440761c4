//! Reads the native format: `problem.toml`, jury programs found by name, and a test directory per
//! group. Workspaces and plain directories differ only in their `ProblemDirectories`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::jury_programs::find_jury_programs;
use super::manifest::GenerationManifest;
use super::settings::{self, SAMPLE_GROUP, Settings};
use super::wrong_solutions::find_wrong_solutions;
use crate::config::Config;
use crate::config::problem_file::PROBLEM_FILE;
use crate::formats::pairing::{self, FileClassifier, NamingScheme, Role, TestFiles};
use crate::formats::problem_builder::ProblemBuilder;
use crate::formats::sources::is_program_file;
use crate::model::{Group, Problem, ROOT, Rule, TaskKind, TestOptions, UNGROUPED};
use crate::util::paths::{self, ScannedFile, get_file_name};
use crate::util::text::{compare_natural, format_path};

/// The directories that a problem is loaded from.
pub struct ProblemDirectories<'a> {
    /// Contains `problem.toml` and the jury programs.
    pub programs: &'a Path,
    pub tests: &'a Path,
    /// The tests of a built-in problem, which are merged with those in `tests`.
    pub built_in_tests: Option<&'a Path>,
    /// Directories that solutions must not read.
    pub denied_paths: Vec<PathBuf>,
}

/// `find_solutions` receives the problem, so that it can exclude the jury programs.
pub fn load(
    id: &str,
    directories: ProblemDirectories,
    find_solutions: impl FnOnce(&Problem) -> Vec<PathBuf>,
    config: &Config,
) -> Result<Problem> {
    let mut builder = ProblemBuilder::new(Problem::new(id, Group::new_all_or_nothing_root()));
    populate_problem(&mut builder, directories, config)?;
    builder.set_solutions(find_solutions(&builder.problem));
    Ok(finalize_problem(builder))
}

/// Finishes the problem. If its only group is undeclared, that group gets the root's points.
pub fn finalize_problem(mut builder: ProblemBuilder) -> Problem {
    if let [root, only_group] = builder.problem.groups.raw.as_mut_slice()
        && !matches!(root.rule, Rule::Sum)
    {
        only_group.points = root.points;
    }
    builder.finish()
}

/// Adds the settings, jury programs and tests in `directories` to a problem without groups.
pub fn populate_problem(
    builder: &mut ProblemBuilder,
    directories: ProblemDirectories,
    config: &Config,
) -> Result<()> {
    for directory in &directories.denied_paths {
        builder.add_denied_path(directory);
    }
    let problem = &mut builder.problem;
    let settings = settings::read(&directories.programs.join(PROBLEM_FILE), config, problem)?;
    find_jury_programs(directories.programs, &settings, config, problem)?;
    let is_dedicated_directory = directories.tests != directories.programs;
    if is_dedicated_directory {
        reject_misplaced_files(&directories)?;
    }
    problem.directories = vec![directories.programs.to_owned(), directories.tests.to_owned()];
    problem.test_directory = Some(directories.tests.to_owned());
    problem.examples.extend(find_wrong_solutions(&directories.programs.join("wrong"), config));
    let mut tests = find_tests(directories.tests, is_dedicated_directory, problem)?;
    if let Some(directory) = directories.built_in_tests {
        tests = merge_tests(find_tests(directory, true, problem)?, tests);
        // The built-in tests are pregenerated, and `judge generate` must not regenerate them.
        problem.plan.clear();
    } else {
        problem.outdated_reason = GenerationManifest::read(directories.tests)?
            .find_outdated_reason(&problem.plan, directories.tests, &problem.id);
    }
    add_groups(builder, settings, tests);
    Ok(())
}

/// Fails if the test directory contains a `problem.toml`, a checker or an interactor, which would
/// be ignored there and cause wrong verdicts.
fn reject_misplaced_files(directories: &ProblemDirectories) -> Result<()> {
    let is_misplaced = |path: &PathBuf| {
        let affects_verdicts =
            path.file_stem().is_some_and(|stem| stem == "checker" || stem == "interactor");
        path.ends_with(PROBLEM_FILE) || (affects_verdicts && is_program_file(path))
    };
    let entries = std::fs::read_dir(directories.tests).into_iter().flatten().flatten();
    if let Some(path) = entries.map(|entry| entry.path()).find(is_misplaced) {
        let root = directories.tests.ancestors().nth(2).unwrap_or(directories.tests);
        let destination = root.join("problems").join(get_file_name(directories.tests));
        bail!(
            "{} has no effect there: move it to {}",
            format_path(&path),
            format_path(&destination)
        );
    }
    Ok(())
}

fn find_tests(
    directory: &Path,
    is_dedicated_directory: bool,
    problem: &mut Problem,
) -> Result<Vec<TestFiles>> {
    let files = paths::list_files_recursively(directory, &[], &mut problem.diagnostics)?;
    let classifier = FileClassifier::new(&files);
    let classify_file = |file: &ScannedFile| match classifier.classify_file(file) {
        // The target of a broken symlink may have been a test directory.
        (Role::Unknown, label)
            if is_dedicated_directory && file.is_link && file.identity.is_err() =>
        {
            (Role::Misnamed, label)
        }
        other => other,
    };
    let answers_optional = !problem.task.requires_answers();
    let naming = NamingScheme {
        classify_file: &classify_file,
        input_extension: "in",
        answer_extension: "out",
        answers_optional,
    };
    let (tests, mut unknown_files) = pairing::pair_files(files, &naming)?;
    // A plain directory contains unrelated files, so only test-like names are reported.
    unknown_files.retain(|file| {
        is_dedicated_directory || pairing::is_test_like_name(&get_file_name(&file.path))
    });
    if let Some(first_path) = unknown_files.iter().map(|file| &file.path).min() {
        let count_suffix = if unknown_files.len() > 1 {
            format!(" and {} more", unknown_files.len() - 1)
        } else {
            String::new()
        };
        problem.diagnostics.push(format!(
            "ignoring {}{count_suffix}: a test is NAME.in with NAME.out",
            format_path(first_path)
        ));
    }
    Ok(tests)
}

/// On a label collision, the built-in test is dropped if it is identical, and renamed otherwise.
fn merge_tests(mut built_in: Vec<TestFiles>, user_tests: Vec<TestFiles>) -> Vec<TestFiles> {
    let by_label: HashMap<_, _> = user_tests.iter().map(|test| (&test.label, test)).collect();
    built_in.retain_mut(|test| match by_label.get(&test.label) {
        Some(user_test) if user_test.has_same_content(test) => false,
        Some(_) => {
            test.label += " (built-in)";
            true
        }
        None => true,
    });
    built_in.extend(user_tests);
    built_in.sort_by(|a, b| compare_natural(&a.label, &b.label));
    built_in
}

/// Assigns each test to the declared group of its directory, or else to an unscored group.
fn add_groups(builder: &mut ProblemBuilder, settings: Settings, tests: Vec<TestFiles>) {
    let mut groups = settings.groups;
    let declared_count = groups.len();
    let mut group_tests: Vec<Vec<TestFiles>> = vec![Vec::new(); declared_count];
    let mut undeclared: Vec<(String, TestFiles)> = Vec::new();
    for test in tests {
        let name = Group::find_name_for_label(&test.label, &groups);
        match groups.iter().position(|group| group.name == name && name != UNGROUPED) {
            Some(index) => group_tests[index].push(test),
            None => undeclared.push((name.to_owned(), test)),
        }
    }
    undeclared.sort_by(|(a, _), (b, _)| compare_natural(a, b));
    for (name, test) in undeclared {
        if groups[declared_count..].last().is_none_or(|group| group.name != name) {
            groups.push(Group::new_unscored(name));
            group_tests.push(Vec::new());
        }
        group_tests[groups.len() - 1].push(test);
    }
    if declared_count > 0 {
        builder.problem.groups[ROOT] =
            Group::new_sum_root(groups.iter().map(|group| group.points).sum());
    }
    let default_options = builder.problem.default_options.clone();
    for (group, tests) in groups.into_iter().zip(group_tests) {
        let group = builder.add_group(ROOT, group);
        for test in tests {
            let is_sample = test.is_in_directory(SAMPLE_GROUP);
            let options = settings.sample_options.as_ref().filter(|_| is_sample);
            let mut options = options.unwrap_or(&default_options).clone();
            if matches!(builder.problem.task, TaskKind::OutputOnly) {
                let output_names = pairing::list_output_names(&test.label);
                options = Arc::new(TestOptions { output_names, ..TestOptions::clone(&options) });
            }
            builder.add_files(group, test, &options);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::formats::fixture::Fixture;
    use crate::formats::from_plain_directory;
    use crate::model::TimeLimit;

    #[test]
    fn loads_settings_groups_and_programs() {
        let settings = "time_limit = 1.5\n[[group]]\nname = 'small'\npoints = 30\n";
        let fixture = Fixture::new(&[
            ("problem.toml", settings),
            ("checker.py", ""),
            ("solution.cpp", ""),
            ("sample/1.in", "1"),
            ("sample/1.out", "1"),
            ("small/10.in", "10"),
            ("small/10.out", "10"),
            ("small/2.in", "2"),
            ("small/2.out", "2"),
        ]);
        let problem = from_plain_directory(&fixture.root, &fixture.config).unwrap();
        assert_eq!(problem.time_limit, TimeLimit::Fixed(Duration::from_millis(1500)));
        assert_eq!(problem.groups[ROOT].points, Some(30.0));
        let labels: Vec<_> = problem.tests.iter().map(|test| &test.label).collect();
        assert_eq!(labels, ["small/2", "small/10", "sample/1"]);
        assert_eq!(problem.programs.checkers[0].source.path, fixture.root.join("checker.py"));
        assert_eq!(problem.solutions, [fixture.root.join("solution.cpp").into()]);
        assert!(problem.denied_paths.contains(&fixture.root.join("small/2.out")));
    }

    #[test]
    fn rejects_invalid_settings() {
        for (settings, expected_error) in [
            ("time_limit = 0", "`time_limit` must be from"),
            ("[[group]]\nname = 'a'\n[[group]]\nname = 'a'", "declared twice"),
            ("[[group]]\nname = 'a'\nrequires = ['a']", "a cycle of `requires`"),
        ] {
            let fixture = Fixture::new(&[("problem.toml", settings)]);
            let error = from_plain_directory(&fixture.root, &fixture.config).unwrap_err();
            assert!(format!("{error:#}").contains(expected_error), "{error:#}");
        }
    }
}
