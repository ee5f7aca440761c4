//! Builds groups from `testdata.yaml`: every directory is a group, and a grader scores it. The
//! format's "grader" corresponds to `Scorer`.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::metadata::Metadata;
use super::test_options::read_test_options;
use crate::formats::pairing::TestFiles;
use crate::formats::problem_builder::ProblemBuilder;
use crate::formats::yaml::Yaml;
use crate::model::{
    Group, GroupId, ROOT, Rule, ScoreMode, Scorer, Scoring, StopPolicy, VerdictMode,
};
use crate::util::paths::{get_file_name, list_directory_matching};
use crate::util::text::format_path;

const ALLOWED_KEYS: [&str; 10] = [
    "on_reject",
    "grading",
    "grader_flags",
    "input_validator_flags",
    "input_validator_args",
    "output_validator_flags",
    "output_validator_args",
    "accept_score",
    "reject_score",
    "range",
];

pub fn add_groups(
    builder: &mut ProblemBuilder,
    metadata: &Metadata,
    data_directory: &Path,
    pairs: &[TestFiles],
) -> Result<()> {
    GroupTreeBuilder { builder, metadata, data_directory }
        .add_group(None, "", &Yaml::default(), pairs)
        .map(drop)
}

struct GroupTreeBuilder<'a> {
    builder: &'a mut ProblemBuilder,
    metadata: &'a Metadata,
    data_directory: &'a Path,
}

impl GroupTreeBuilder<'_> {
    /// Returns the score of a fully accepted solution, if it can be computed without running one.
    fn add_group(
        &mut self,
        parent: Option<GroupId>,
        name: &str,
        parent_settings: &Yaml,
        pairs: &[TestFiles],
    ) -> Result<Option<f64>> {
        let local_settings = Yaml::read_preprocessed(
            &self.data_directory.join(name).join("testdata.yaml"),
            |text| self.metadata.constants.substitute(text),
        )?;
        local_settings.reject_unknown_keys(&ALLOWED_KEYS)?;
        let settings = local_settings.inherit_keys(parent_settings, &ALLOWED_KEYS);
        let scoring = self.read_scoring(&settings, parent.is_none())?;
        let group = Group {
            stop_policy: read_stop_policy(&settings)?,
            ..Group::new(name, Rule::Scored(scoring.clone()), None)
        };
        let group_id = match parent {
            Some(parent) => self.builder.add_group(parent, group),
            None => {
                self.builder.problem.groups[ROOT] = group;
                ROOT
            }
        };

        let options = Arc::new(read_test_options(self.metadata, &settings)?);
        let prefix_length = if name.is_empty() { 0 } else { name.len() + 1 };
        let get_subgroup = |pair: &TestFiles| {
            pair.label[prefix_length..]
                .find('/')
                .map(|end| pair.label[..prefix_length + end].to_owned())
        };
        let mut item_scores = Vec::new();
        for chunk in
            pairs.chunk_by(|a, b| get_subgroup(a).is_some() && get_subgroup(a) == get_subgroup(b))
        {
            item_scores.push(match get_subgroup(&chunk[0]) {
                Some(child) => self.add_group(Some(group_id), &child, &settings, chunk)?,
                None => {
                    self.builder.add_files(group_id, chunk[0].clone(), &options);
                    (!self.metadata.has_checker_scores).then_some(scoring.accept_score)
                }
            });
        }
        if parent.is_some() {
            reject_empty_subgroups(&self.data_directory.join(name), name, pairs)?;
        }

        let max_score = match scoring.scorer {
            Scorer::BuiltIn { score, only_last_item, .. } => {
                let counted_scores =
                    &item_scores[if only_last_item { item_scores.len() - 1 } else { 0 }..];
                counted_scores
                    .iter()
                    .copied()
                    .collect::<Option<Vec<_>>>()
                    .map(|scores| score.apply(scores.into_iter()))
            }
            Scorer::Custom { .. } => None,
        };
        let declared_max_score =
            read_upper_bound(&local_settings)?.filter(|_| self.metadata.is_scoring);
        let points = declared_max_score.or(max_score).or(read_upper_bound(&settings)?);
        self.builder.problem.groups[group_id].points =
            points.filter(|_| !self.metadata.minimizes_score);
        Ok(max_score)
    }

    fn read_scoring(&self, settings: &Yaml, is_root: bool) -> Result<Scoring> {
        let flags = settings.get("grader_flags").to_tokens();
        let mut scorer = match settings.get_string("grading").as_deref() {
            None | Some("default") => parse_built_in_scorer(&flags, is_root),
            Some("custom") => {
                ensure!(
                    self.builder.problem.programs.scorer.is_some(),
                    "{}: `grading: custom` needs a program in graders/",
                    settings.file
                );
                Scorer::Custom { args: flags }
            }
            Some(other) => {
                bail!("{}: `grading` must be default or custom, not `{other}`", settings.file)
            }
        };
        if self.metadata.is_scoring {
            let accept_score = settings.get_number("accept_score")?.unwrap_or(1.0);
            return Ok(Scoring {
                accept_score,
                reject_score: settings.get_number("reject_score")?.unwrap_or(0.0),
                scorer,
            });
        }
        let Scorer::BuiltIn { score, .. } = &mut scorer else {
            bail!("{}: a custom grader is for scoring problems only", settings.file);
        };
        *score = ScoreMode::Fixed(if is_root { 100.0 } else { 0.0 });
        Ok(Scoring { accept_score: 0.0, reject_score: 0.0, scorer })
    }
}

/// Fails on a subgroup without tests, which would otherwise silently lower every score.
fn reject_empty_subgroups(directory: &Path, name: &str, pairs: &[TestFiles]) -> Result<()> {
    let children = list_directory_matching(directory, |name| {
        !name.ends_with(".in") && !name.ends_with(".ans")
    });
    for child in children.iter().filter(|child| child.join("testdata.yaml").exists()) {
        let group = format!("{name}/{}", get_file_name(child));
        ensure!(
            pairs.iter().any(|pair| pair.is_in_directory(&group)),
            "the group {} has no tests",
            format_path(child)
        );
    }
    Ok(())
}

fn read_stop_policy(settings: &Yaml) -> Result<StopPolicy> {
    match settings.get_string("on_reject").as_deref() {
        None | Some("break") => Ok(StopPolicy::AfterRejection),
        Some("continue") => Ok(StopPolicy::Never),
        Some(other) => {
            bail!("{}: `on_reject` must be break or continue, not `{other}`", settings.file)
        }
    }
}

fn read_upper_bound(settings: &Yaml) -> Result<Option<f64>> {
    let bounds: Result<Vec<f64>, _> =
        settings.get("range").to_tokens().iter().map(|bound| bound.parse()).collect();
    match bounds.as_deref() {
        Ok([]) => Ok(None),
        Ok(&[low, high]) if low <= high => Ok(high.is_finite().then_some(high)),
        _ => bail!("{}: `range` must be two numbers, the lower one first", settings.file),
    }
}

/// As in problemtools, the last of conflicting `flags` takes precedence, and unknown ones are
/// ignored.
fn parse_built_in_scorer(flags: &[String], is_root: bool) -> Scorer {
    let (mut verdict, mut score) = (VerdictMode::WorstError, ScoreMode::Sum);
    for flag in flags {
        match flag.as_str() {
            "worst_error" | "no_errors" => verdict = VerdictMode::WorstError,
            "first_error" => verdict = VerdictMode::FirstError,
            "always_accept" => verdict = VerdictMode::AlwaysAccept,
            "sum" => score = ScoreMode::Sum,
            "avg" => score = ScoreMode::Average,
            "min" => score = ScoreMode::Min,
            "max" => score = ScoreMode::Max,
            _ => {}
        }
    }
    let has_flag = |name: &str| flags.iter().any(|flag| flag == name);
    let only_last_item = is_root && has_flag("ignore_sample");
    Scorer::BuiltIn {
        verdict,
        score,
        only_last_item,
        accept_if_any_accepted: has_flag("accept_if_any_accepted"),
    }
}
