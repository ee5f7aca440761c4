//! Reads ICPC problem packages: the legacy version, the 2023-07 draft and 2025-09.

mod constants;
mod generators;
mod include;
mod legacy_groups;
mod metadata;
mod modern_groups;
mod submission_rules;
mod submissions;
mod test_options;
mod validator_tests;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::pairing::{self, NamingScheme, TestFiles, list_output_names};
use super::problem_builder::ProblemBuilder;
use crate::config::Config;
use crate::model::{Group, Problem, TaskKind, TestData};
use crate::util::paths::{self, ScannedFile, get_file_name};
use crate::util::test_file::replace_extension;
use crate::util::text::format_path;
use generators::GeneratedTestSpec;
use metadata::{Metadata, Version};

pub fn detect(directory: &Path) -> bool {
    ["problem.yaml", "data/secret"].iter().any(|name| directory.join(name).exists())
}

pub fn load(directory: &Path, config: &Config) -> Result<Problem> {
    let mut problem = Problem::new(get_file_name(directory), Group::new_all_or_nothing_root());
    problem.site = Some("kattis".to_owned());
    (problem.is_official, problem.has_explicit_comparison) = (true, true);
    problem.directories = vec![directory.to_owned()];
    let metadata = Metadata::read(directory, &mut problem)?;
    problem.programs.graders = include::read_graders(directory, config)?;

    let data_directory = directory.join("data");
    let files = paths::list_files_recursively(
        &data_directory,
        &validator_tests::DIRECTORIES,
        &mut problem.diagnostics,
    )?;
    let (files, ignored_files): (Vec<_>, Vec<_>) = files
        .into_iter()
        .filter(|file| !file.relative_path.contains(".files/"))
        .partition(|file| metadata.version.allows_path(&file.relative_path));
    let ignored_inputs = ignored_files.iter().filter(|file| file.relative_path.ends_with(".in"));
    problem.diagnostics.extend(ignored_inputs.map(|file| {
        format!("ignoring {}, as its format does not allow that name", format_path(&file.path))
    }));
    let has_file = |name: &str| files.iter().any(|file| get_file_name(&file.path) == name);
    // Scoring changed between revisions of the draft, so the group file name determines the rules.
    let has_legacy_groups = match metadata.version {
        Version::Legacy => true,
        Version::Draft => has_file("testdata.yaml"),
        Version::Modern => false,
    };
    let unused_group_file = if has_legacy_groups { "test_group.yaml" } else { "testdata.yaml" };
    ensure!(
        !has_file(unused_group_file),
        "{} contains a {unused_group_file}, which its problem_format_version does not use",
        format_path(&data_directory)
    );

    let is_too_deep = |file: &&paths::ScannedFile| {
        let components: Vec<_> = file.relative_path.split('/').collect();
        matches!(
            components[..],
            ["sample", _, .., "test_group.yaml"] | ["secret", _, _, .., "test_group.yaml"]
        )
    };
    if let Some(file) = files.iter().find(is_too_deep) {
        bail!("{}: groups must be directly in data/secret", format_path(&file.path));
    }

    let classify_file = |file: &_| pairing::classify_by_extension(file, "in", "ans");
    let naming_scheme = NamingScheme {
        classify_file: &classify_file,
        input_extension: "in",
        answer_extension: "ans",
        answers_optional: false,
    };
    let (mut pairs, _) = pairing::pair_files(files, &naming_scheme)?;
    let test_specs = generators::read_test_specs(directory, &pairs, &metadata.constants)?;
    if let Some(test_specs) = &test_specs {
        // Groups are built from the paths that the generated tests would have.
        let create_pending_files = |test: &GeneratedTestSpec| TestFiles {
            label: test.label.clone(),
            input: ScannedFile::from_pending_path(
                data_directory.join(format!("{}.in", test.label)),
            ),
            answer: None,
            error: None,
        };
        pairs = test_specs.iter().map(create_pending_files).collect();
    }
    // problemtools sorts by full file name, which puts `1-b` before `1`.
    let sort_suffix = if has_legacy_groups { ".ans" } else { "" };
    pairs.sort_by_cached_key(|pair| pair.label.replace('/', "\0") + sort_suffix);
    ensure!(
        pairs.iter().any(|pair| pair.is_in_directory("secret")),
        "{} has no tests",
        format_path(&data_directory.join("secret"))
    );
    if let Some(ignored_pair) =
        pairs.iter().find(|pair| !pair.is_in_directory("secret") && !pair.is_in_directory("sample"))
    {
        problem.diagnostics.push(format!(
            "ignoring {}: only data/sample and data/secret are judged",
            format_path(&ignored_pair.input.path)
        ));
    }
    pairs.retain(|pair| pair.is_in_directory("secret") || pair.is_in_directory("sample"));

    let group_file = if has_legacy_groups { "testdata.yaml" } else { "test_group.yaml" };
    problem.validator_tests = validator_tests::read_tests(&data_directory, group_file, &metadata)?;

    let mut builder = ProblemBuilder::new(problem);
    builder.add_denied_path(&data_directory);
    submissions::add_submissions(
        &mut builder,
        &directory.join("submissions"),
        &metadata,
        has_legacy_groups,
    )?;
    let add_groups =
        if has_legacy_groups { legacy_groups::add_groups } else { modern_groups::add_groups };
    add_groups(&mut builder, &metadata, &data_directory, &pairs)?;
    metadata.constants.apply_to_programs(&mut builder.problem);
    apply_test_specs(&mut builder.problem, &test_specs.unwrap_or_default())?;
    for test in &mut builder.problem.tests {
        if matches!(builder.problem.task, TaskKind::OutputOnly) {
            let names = list_output_names(&test.label);
            Arc::make_mut(&mut Arc::make_mut(test).options).output_names = names;
        }
        let files_directory = replace_extension(test.input.get_file(), "files");
        if files_directory.is_dir() {
            Arc::make_mut(&mut Arc::make_mut(test).options).files = Some(files_directory);
        }
    }
    Ok(builder.finish())
}

/// Sets the input and the answer of each test that has an entry in `test_specs`.
fn apply_test_specs(problem: &mut Problem, test_specs: &[GeneratedTestSpec]) -> Result<()> {
    let specs_by_label: HashMap<_, _> =
        test_specs.iter().map(|test| (test.label.clone(), test)).collect();
    for test in &mut problem.tests {
        let Some(GeneratedTestSpec { input, answer, solution, .. }) =
            specs_by_label.get(&test.label)
        else {
            continue;
        };
        let needs_answer = matches!(problem.task, TaskKind::Batch | TaskKind::OutputOnly);
        let model_solution =
            solution.as_ref().or(problem.solutions.first()).filter(|_| needs_answer);
        let test = Arc::make_mut(test);
        (test.input, test.answer) =
            (input.clone(), answer.clone().or(model_solution.map(TestData::from_model_output)));
        if test.answer.is_none() {
            ensure!(
                !needs_answer,
                "there is no accepted solution to generate the answer of {}",
                test.label
            );
            test.answer = Some(TestData::from_embedded_text(input.get_file(), "")?);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::fixture::{Fixture, list_group_points, list_test_labels};

    #[test]
    fn legacy_group_points_are_derived_from_inherited_accept_score() {
        let package = Fixture::new(&[
            ("problem.yaml", "type: scoring"),
            ("data/secret/testdata.yaml", "accept_score: 20"),
            ("data/secret/large/testdata.yaml", "grader_flags: min"),
            ("data/secret/large/1.in", ""),
            ("data/secret/large/1.ans", ""),
            ("data/secret/large/2.in", ""),
            ("data/secret/large/2.ans", ""),
            ("data/secret/small/1.in", ""),
            ("data/secret/small/1.ans", ""),
        ]);
        assert!(detect(&package.root));
        let problem = package.load_problem(load).unwrap();
        assert_eq!(
            list_test_labels(&problem),
            ["secret/large/1", "secret/large/2", "secret/small/1"]
        );
        assert_eq!(
            list_group_points(&problem),
            [("secret", Some(40.0)), ("secret/large", Some(20.0)), ("secret/small", Some(20.0))]
        );
    }

    #[test]
    fn modern_package_rejects_legacy_group_file() {
        let package = Fixture::new(&[
            ("problem.yaml", "problem_format_version: 2025-09"),
            ("data/secret/testdata.yaml", ""),
        ]);
        let error = package.load_problem(load).unwrap_err().to_string();
        assert!(error.contains("contains a testdata.yaml"), "{error}");
    }
}
