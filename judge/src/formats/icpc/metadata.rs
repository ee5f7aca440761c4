//! Reads `problem.yaml`, and finds the jury programs that it requires.

use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::constants::Constants;
use super::submission_rules::read_submission_rules;
use crate::formats::yaml::Yaml;
use crate::model::{
    JuryProgram, Limits, Problem, Protocol, ScoreFiles, Source, TaskKind, TimeLimit, TimeMargins,
};
use crate::util::MIB;
use crate::util::paths::{get_file_name, list_directory};
use crate::util::text::clean;

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Legacy,
    Draft,
    Modern,
}

impl Version {
    /// Whether the file at the relative `path` is part of the package. Version 2025-09 ignores
    /// names that start with `-` or contain characters other than letters, digits, `_`, `.` and
    /// `-`.
    pub fn allows_path(self, path: &str) -> bool {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-/".contains(&byte);
        self != Self::Modern
            || (path.bytes().all(is_allowed) && !path.split('/').any(|name| name.starts_with('-')))
    }
}

pub struct Metadata {
    pub version: Version,
    pub is_scoring: bool,
    pub minimizes_score: bool,
    pub has_checker: bool,
    pub has_checker_scores: bool,
    /// Passed to the output validator on every test.
    pub validator_flags: Vec<String>,
    pub constants: Constants,
}

impl Metadata {
    /// Also sets the title, limits, task kind and programs of `problem`.
    pub fn read(directory: &Path, problem: &mut Problem) -> Result<Self> {
        let yaml = Yaml::read(&directory.join("problem.yaml"))?;
        let version = match yaml.get_string("problem_format_version").as_deref() {
            None | Some("legacy" | "legacy-icpc") => Version::Legacy,
            Some("2023-07-draft" | "2023-07") => Version::Draft,
            Some("2025-09" | "2025-09-draft") => Version::Modern,
            Some(other) => {
                bail!("{}: problem_format_version `{other}` is not supported", yaml.file)
            }
        };
        let has_problem_yaml = directory.join("problem.yaml").exists();
        let problem_types = if has_problem_yaml {
            [yaml.get("type").to_tokens(), yaml.get("validation").to_tokens()].concat()
        } else {
            infer_problem_types(directory, problem)?
        };
        reject_unsupported_features(directory, &yaml, &problem_types)?;
        let has_type = |name: &str| problem_types.iter().any(|problem_type| problem_type == name);
        problem.title = yaml.get_string("name").or_else(|| yaml.get("name").get_string("en"));
        read_limits(directory, &yaml.get("limits"), version, problem)?;

        problem.submission_rules =
            read_submission_rules(&yaml, version, has_type("submit-answer"))?;
        let constants = Constants::read(&yaml.get("constants"));
        constants.check_expansion(directory)?;

        let mut validators = find_output_validators(directory);
        if version == Version::Legacy
            && !has_type("custom")
            && !has_type("interactive")
            && !has_type("multi-pass")
        {
            validators.clear();
        }
        let has_checker = !validators.is_empty();
        ensure!(
            has_checker || !(has_type("custom") || has_type("interactive")),
            "{} requires an output validator, but there is none",
            yaml.file
        );
        ensure!(
            !has_type("interactive") || validators.len() == 1,
            "{}: an interactive problem takes one output validator",
            yaml.file
        );
        let allows_scores = if version == Version::Legacy && has_problem_yaml {
            has_type("score")
        } else {
            has_type("scoring")
        };
        let list_sources =
            |name: &str| list_directory(&directory.join(name)).into_iter().map(Source::from);
        let protocol = Protocol::Icpc(ScoreFiles {
            allowed: allows_scores,
            required: has_type("score"),
            tolerated_on_rejection: version != Version::Modern,
        });
        let create_jury_program = |source| JuryProgram { source, protocol };
        if has_type("interactive") {
            problem.task =
                TaskKind::Interactive { interactor: create_jury_program(validators.remove(0)) };
        }
        if has_type("submit-answer") {
            ensure!(
                !has_type("interactive") && !has_type("multi-pass"),
                "{}: a submit-answer problem has no interaction and no passes",
                yaml.file
            );
            problem.task = TaskKind::OutputOnly;
        }
        if has_type("multi-pass") {
            ensure!(has_checker, "{}: a multi-pass problem needs an output validator", yaml.file);
            let max_passes =
                yaml.get("limits").get_number("validation_passes")?.unwrap_or(2.0) as u32;
            problem.task = TaskKind::MultiPass {
                max_passes,
                interactor: problem.task.get_interactor_or_manager().cloned(),
            };
        }
        let programs = &mut problem.programs;
        programs.checkers = validators.into_iter().map(create_jury_program).collect();
        let input_validators =
            list_sources("input_validators").chain(list_sources("input_format_validators"));
        let is_used = |source: &Source| {
            is_program(source) && version.allows_path(&get_file_name(&source.path))
        };
        programs.validators = input_validators.filter(is_used).map(create_jury_program).collect();
        programs.scorer = list_sources("graders").find(is_program);
        Ok(Self {
            version,
            is_scoring: has_type("scoring"),
            minimizes_score: ["grading", "scoring"]
                .iter()
                .any(|key| yaml.get(key).get_string("objective").as_deref() == Some("min")),
            has_checker,
            has_checker_scores: allows_scores && has_checker,
            validator_flags: yaml.get("validator_flags").to_tokens(),
            constants,
        })
    }
}

/// Infers `type` and `validation` when `problem.yaml` is missing, because some archives publish
/// only `data/` and `submissions/`.
fn infer_problem_types(directory: &Path, problem: &mut Problem) -> Result<Vec<String>> {
    let secret_directory = directory.join("data/secret");
    let mut is_scoring = false;
    for group in list_directory(&secret_directory)
        .iter()
        .chain([&secret_directory])
        .filter(|group| group.is_dir())
    {
        let settings = Yaml::read(&group.join("testdata.yaml"))?;
        is_scoring |= settings.has_key("accept_score") || settings.has_key("range");
    }
    let problem_type = if is_scoring { "scoring" } else { "pass-fail" };
    let validation =
        if find_output_validators(directory).is_empty() { "default" } else { "custom" };
    problem.diagnostics.push(format!("{} has no problem.yaml; assuming `type: {problem_type}`, `validation: {validation}` and no tolerance", problem.id));
    Ok(vec![problem_type.to_owned(), validation.to_owned()])
}

/// Whether `source` is a program, rather than a header or documentation in the same directory.
pub fn is_program(source: &Source) -> bool {
    let is_auxiliary = source.path.extension().is_some_and(|extension| {
        ["h", "hpp", "md", "txt", "yaml"].iter().any(|auxiliary| extension == *auxiliary)
    });
    !is_auxiliary && !source.path.ends_with("README")
}

fn reject_unsupported_features(
    directory: &Path,
    yaml: &Yaml,
    problem_types: &[String],
) -> Result<()> {
    let supported_types = [
        "pass-fail",
        "scoring",
        "interactive",
        "default",
        "custom",
        "score",
        "multi-pass",
        "submit-answer",
    ];
    let has_entries = |name: &str| !list_directory(&directory.join(name)).is_empty();
    let feature = if let Some(unknown) =
        problem_types.iter().find(|name| !supported_types.contains(&name.as_str()))
    {
        format!("{unknown} problems")
    } else if has_entries("static_validator") {
        "packages with a static validator".to_owned()
    } else {
        return Ok(());
    };
    bail!("{}: {feature} are not supported, so this one cannot be judged", yaml.file)
}

fn find_output_validators(directory: &Path) -> Vec<Source> {
    let validator_directory = directory.join("output_validator");
    let paths = match &list_directory(&validator_directory)[..] {
        [] => list_directory(&directory.join("output_validators")),
        [subdirectory] if subdirectory.is_dir() => vec![subdirectory.clone()],
        _ => vec![validator_directory],
    };
    paths.into_iter().map(Source::from).filter(is_program).collect()
}

fn read_limits(
    directory: &Path,
    limits: &Yaml,
    version: Version,
    problem: &mut Problem,
) -> Result<()> {
    let read_bounded_number = |yaml: &Yaml, key: &str, range: RangeInclusive<f64>| {
        let value = yaml.get_number(key)?;
        ensure!(
            value.is_none_or(|value| range.contains(&value)),
            "{}: `{key}` must be from {} to {}",
            yaml.file,
            range.start(),
            range.end()
        );
        Ok(value)
    };
    let read_size_limit = |key: &str, default: f64| {
        read_bounded_number(limits, key, Limits::MEMORY_RANGE_MIB)
            .map(|value| (value.unwrap_or(default) * MIB as f64) as u64)
    };
    problem.memory_limit =
        read_size_limit("memory", if version == Version::Modern { 2048.0 } else { 1024.0 })?;
    problem.output_limit = read_size_limit("output", 8.0)?;
    let validation_time =
        read_bounded_number(limits, "validation_time", Limits::TIME_RANGE_SECONDS)?;
    problem.jury_time_limit = Duration::from_secs_f64(validation_time.unwrap_or(60.0));
    let multipliers = limits.get("time_multipliers");
    let margins = TimeMargins {
        fast: read_bounded_number(&multipliers, "ac_to_time_limit", 1.0..=1000.0)?.unwrap_or(2.0),
        slow: read_bounded_number(&multipliers, "time_limit_to_tle", 1.0..=1000.0)?.unwrap_or(1.5),
    };
    problem.time_margins = (version == Version::Modern).then_some(margins);
    if let Some(seconds) = read_bounded_number(limits, "time_limit", Limits::TIME_RANGE_SECONDS)?
        .or(read_domjudge_time_limit(directory)?)
    {
        problem.time_limit = TimeLimit::Fixed(Duration::from_secs_f64(seconds));
        return Ok(());
    }
    let multiplier = match version {
        Version::Legacy => {
            read_bounded_number(limits, "time_multiplier", 1.0..=1000.0)?.unwrap_or(5.0)
        }
        _ => margins.fast,
    };
    let resolution =
        read_bounded_number(limits, "time_resolution", Limits::TIME_RANGE_SECONDS)?.unwrap_or(1.0);
    problem.time_limit = TimeLimit::Derived { multiplier, resolution };
    Ok(())
}

/// The time limit in seconds from DOMjudge's `.timelimit` or `domjudge-problem.ini`.
fn read_domjudge_time_limit(directory: &Path) -> Result<Option<f64>> {
    let settings =
        clean::read_config_text(&directory.join("domjudge-problem.ini"))?.unwrap_or_default();
    let setting =
        settings.lines().find_map(|line| Some(line.trim().strip_prefix("timelimit")?.to_owned()));
    let limit_text = clean::read_config_text(&directory.join(".timelimit"))?.or(setting);
    let seconds =
        limit_text.and_then(|text| text.trim_matches([' ', '=', '\'', '"', '\n']).parse().ok());
    Ok(seconds.filter(|seconds| Limits::TIME_RANGE_SECONDS.contains(seconds)))
}
