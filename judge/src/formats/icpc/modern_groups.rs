//! Builds groups from `test_group.yaml`: `sample`, `secret` and the direct children of `secret`.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::metadata::Metadata;
use super::test_options::read_test_options;
use crate::formats::olympiad::check_plan_size;
use crate::formats::pairing::TestFiles;
use crate::formats::problem_builder::ProblemBuilder;
use crate::formats::yaml::Yaml;
use crate::model::{CheckerScoreMode, Group, GroupId, ROOT, Rule};
use crate::util::paths::{get_file_name, list_directory};
use crate::util::test_file::replace_extension;
use crate::util::text::{format_path, format_suggestion};

const GROUP_FILE: &str = "test_group.yaml";
pub const INHERITED_KEYS: [&str; 6] = [
    "args",
    "input_validator_args",
    "output_validator_args",
    "input_visualizer_args",
    "output_visualizer_args",
    "full_feedback",
];
const SCORING_KEYS: [&str; 4] = ["max_score", "score_aggregation", "score_mode", "require_pass"];

pub fn add_groups(
    builder: &mut ProblemBuilder,
    metadata: &Metadata,
    data_directory: &Path,
    pairs: &[TestFiles],
) -> Result<()> {
    let mut tree_builder = GroupTreeBuilder { builder, metadata, data_directory, pairs };
    let root_settings = tree_builder.read_settings("", &Yaml::default())?;
    if pairs.iter().any(|pair| pair.is_in_directory("sample")) {
        let sample = Group {
            checker_score_mode: Some(CheckerScoreMode::Ignored),
            ..Group::new_unscored("sample")
        };
        let sample = tree_builder.builder.add_group(ROOT, sample);
        tree_builder.add_tests(
            sample,
            "sample",
            &tree_builder.read_settings("sample", &root_settings)?,
        )?;
    }
    let settings = tree_builder.read_settings("secret", &root_settings)?;
    let secret = tree_builder.add_group(ROOT, "secret", &settings)?;
    let points = tree_builder.builder.problem.groups[secret].points;
    if metadata.is_scoring {
        let root = &mut tree_builder.builder.problem.groups[ROOT];
        (root.rule, root.points) = (Rule::Sum, points);
    }

    let directories = list_directory(&data_directory.join("secret"))
        .into_iter()
        .filter(|directory| directory.join(GROUP_FILE).exists());
    let mut names: Vec<_> =
        directories.map(|directory| format!("secret/{}", get_file_name(&directory))).collect();
    names.sort();
    check_plan_size(names.len(), 0).with_context(|| format_path(&data_directory.join("secret")))?;
    ensure!(
        names.is_empty() || !settings.has_key("score_mode"),
        "{}: `score_mode` belongs in each group, as `secret` has groups",
        settings.file
    );
    if names.is_empty() {
        tree_builder.add_tests(secret, "secret", &settings)?;
    } else if let Some(ungrouped_pair) = pairs.iter().find(|pair| {
        !pair.is_in_directory("sample") && !names.iter().any(|name| pair.is_in_directory(name))
    }) {
        bail!(
            "{} is in no group, but data/secret has groups; each needs a {GROUP_FILE}",
            format_path(&ungrouped_pair.input.path)
        );
    }
    for name in &names {
        let settings = tree_builder.read_settings(name, &settings)?;
        let group = tree_builder.add_group(secret, name, &settings)?;
        let is_bounded = tree_builder.builder.problem.groups[group].points.is_some();
        ensure!(
            is_bounded || points.is_none(),
            "{}: `max_score` is needed, as `secret` has one",
            settings.file
        );
        tree_builder.add_tests(group, name, &settings)?;
    }
    set_default_checker_score_modes(&mut builder.problem.groups.raw[usize::from(secret)..]);
    Ok(())
}

/// Sets the default `checker_score_mode` where it is unset. If no group sets `score_mode`, the
/// package may predate that key, so its validator may write either score file.
fn set_default_checker_score_modes(groups: &mut [Group]) {
    if groups.iter().all(|group| group.checker_score_mode.is_none()) {
        return;
    }
    for group in groups {
        let default = if group.points.is_some() {
            CheckerScoreMode::Forbidden
        } else {
            CheckerScoreMode::Points
        };
        group.checker_score_mode.get_or_insert(default);
    }
}

fn read_checker_score_mode(settings: &Yaml, group: &Group) -> Result<Option<CheckerScoreMode>> {
    let Some(name) = settings.get_string("score_mode") else { return Ok(None) };
    let file = &settings.file;
    let mode = match name.as_str() {
        "none" => CheckerScoreMode::Forbidden,
        "absolute" => CheckerScoreMode::Points,
        "relative" => CheckerScoreMode::Fraction,
        _ => bail!("{file}: `score_mode` must be none, absolute or relative, not `{name}`"),
    };
    ensure!(
        group.rule != Rule::PassFail,
        "{file}: `score_mode` needs a `score_aggregation` of sum or min"
    );
    ensure!(
        group.points.is_some() || mode == CheckerScoreMode::Points,
        "{file}: `score_mode: {name}` needs a bounded `max_score`"
    );
    Ok(Some(mode))
}

struct GroupTreeBuilder<'a> {
    builder: &'a mut ProblemBuilder,
    metadata: &'a Metadata,
    data_directory: &'a Path,
    pairs: &'a [TestFiles],
}

impl GroupTreeBuilder<'_> {
    fn read_settings(&self, name: &str, parent: &Yaml) -> Result<Yaml> {
        let local_settings =
            Yaml::read_preprocessed(&self.data_directory.join(name).join(GROUP_FILE), |text| {
                self.metadata.constants.substitute(text)
            })?;
        local_settings.reject_unknown_keys(&[&INHERITED_KEYS[..], &SCORING_KEYS].concat())?;
        let is_scored = self.metadata.is_scoring && name.starts_with("secret");
        if let Some(key) = SCORING_KEYS.iter().find(|key| local_settings.has_key(key) && !is_scored)
        {
            bail!(
                "{}: `{key}` is only for the secret data of a scoring problem",
                local_settings.file
            );
        }
        Ok(local_settings.inherit_keys(parent, &INHERITED_KEYS))
    }

    fn add_group(&mut self, parent: GroupId, name: &str, settings: &Yaml) -> Result<GroupId> {
        if !self.metadata.is_scoring {
            return Ok(self.builder.add_group(parent, Group::new_unscored(name)));
        }
        let is_secret = name == "secret";
        let rule = match settings.get_string("score_aggregation").as_deref() {
            Some("sum") => Rule::Sum,
            Some("min") => Rule::Min,
            None if is_secret => Rule::Sum,
            None | Some("pass-fail") => Rule::PassFail,
            Some(other) => bail!(
                "{}: `score_aggregation` must be pass-fail, sum or min, not `{other}`",
                settings.file
            ),
        };
        let points = match settings.get_string("max_score").as_deref() {
            Some("unbounded") => None,
            _ => settings.get_number("max_score")?.or(is_secret.then_some(100.0)),
        };
        ensure!(
            points.is_none_or(|points| points >= 0.0),
            "{}: `max_score` cannot be negative",
            settings.file
        );
        ensure!(
            points.is_some() || !matches!(rule, Rule::PassFail),
            "{}: a pass-fail group needs `max_score`",
            settings.file
        );
        let mut group = Group::new(name, rule, points);
        group.checker_score_mode = read_checker_score_mode(settings, &group)?;
        for required in settings.get("require_pass").to_tokens() {
            let required_id = self
                .builder
                .problem
                .iter_test_groups()
                .find(|(_, group)| group.name == required)
                .map(|(id, _)| id);
            // A package may have no samples, in which case `require_pass: sample` is trivially
            // satisfied.
            if required_id.is_some() || required != "sample" {
                let names = self.builder.problem.iter_test_groups().map(|(_, group)| &group.name);
                let error_message = format!(
                    "{}: no earlier group is `{required}`{}",
                    settings.file,
                    format_suggestion(&required, names)
                );
                group.requires.push(required_id.context(error_message)?);
            }
        }
        Ok(self.builder.add_group(parent, group))
    }

    fn add_tests(&mut self, group: GroupId, name: &str, settings: &Yaml) -> Result<()> {
        let group_options = Arc::new(read_test_options(self.metadata, settings)?);
        for pair in self.pairs.iter().filter(|pair| pair.is_in_directory(name)) {
            let local_settings = Yaml::read(&replace_extension(&pair.input.path, "yaml"))?;
            local_settings
                .reject_unknown_keys(&[&INHERITED_KEYS[..], &["hint", "description"]].concat())?;
            let options = if local_settings.value.is_null() {
                group_options.clone()
            } else {
                Arc::new(read_test_options(
                    self.metadata,
                    &local_settings.inherit_keys(settings, &INHERITED_KEYS),
                )?)
            };
            self.builder.add_files(group, pair.clone(), &options);
        }
        Ok(())
    }
}
