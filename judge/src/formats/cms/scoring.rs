//! Builds a CMS task's subtasks from its plan or from the `score_type` in `task.yaml`.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::plan::Plan;
use crate::formats::olympiad::{Subtask, check_plan_size};
use crate::formats::yaml::Yaml;
use crate::model::{Group, Rule, UNGROUPED};

/// Whether the settings override the plan's tests and subtasks.
pub fn is_score_type_explicit(yaml: &Yaml) -> bool {
    !yaml.file.ends_with(".orig")
        && ["score_type", "score_type_parameters", "n_input"].iter().all(|key| yaml.has_key(key))
}

/// If the plan has a single subtask, task-maker sums its tests' scores, whereas CMS takes the
/// minimum.
pub fn build_subtasks(
    yaml: &Yaml,
    plan: &Plan,
    test_count: usize,
    uses_task_maker: bool,
    has_partial_scores: bool,
) -> Result<Vec<Subtask>> {
    let build_sum_subtask = |name: &str, points: f64| {
        let subtask =
            Subtask::new(Group::new(name, Rule::Sum, Some(points)), (0..test_count).collect());
        Ok(vec![Subtask {
            validators: Some(plan.create_validator_calls((plan.subtasks.len() == 1).then_some(0))),
            ..subtask
        }])
    };
    let is_explicit = is_score_type_explicit(yaml);
    let score_type = yaml.get_string("score_type").filter(|_| is_explicit || uses_task_maker);
    match (score_type.as_deref(), &plan.subtasks[..]) {
        (Some("GroupMul"), _) if has_partial_scores => {
            bail!(
                "{}: `score_type: GroupMul` with a checker or a manager is not supported",
                yaml.file
            )
        }
        (Some("Sum"), _) if is_explicit => build_sum_subtask(
            UNGROUPED,
            yaml.get_number("score_type_parameters")?.unwrap_or(0.0) * test_count as f64,
        ),
        (Some("GroupMin" | "GroupMul"), _) if is_explicit => {
            read_explicit_groups(yaml, plan, test_count)
                .with_context(|| format!("{}: `score_type_parameters`", yaml.file))
        }
        (Some(other), _) if !["Sum", "GroupMin", "GroupMul"].contains(&other) => {
            bail!("{}: `score_type: {other}` is not supported", yaml.file)
        }
        (_, []) => build_sum_subtask(UNGROUPED, yaml.get_number("total_value")?.unwrap_or(100.0)),
        (None | Some("Sum"), [subtask]) if uses_task_maker => {
            build_sum_subtask(&subtask.name, subtask.points)
        }
        _ => {
            let build_subtask = |(index, test_indices): (usize, Vec<usize>)| {
                let subtask_spec = &plan.subtasks[index];
                Subtask {
                    group: Group::new(
                        &subtask_spec.name,
                        Rule::WorstTest,
                        Some(subtask_spec.points),
                    ),
                    test_indices,
                    validators: Some(plan.create_validator_calls(Some(index))),
                }
            };
            Ok(plan.expand_dependencies()?.into_iter().enumerate().map(build_subtask).collect())
        }
    }
}

/// Parses `score_type_parameters`. Each entry has points, and a test count, a list of test names or
/// a regex that matches test names.
fn read_explicit_groups(yaml: &Yaml, plan: &Plan, test_count: usize) -> Result<Vec<Subtask>> {
    const FORMAT_ERROR: &str =
        "expected points with a test count, a pattern or a list of test names";
    let entries = yaml.value["score_type_parameters"].as_array().context(FORMAT_ERROR)?;
    let names: Vec<_> = (0..test_count).map(|index| format!("{index:03}")).collect();
    let (mut next_test_index, mut member_count, mut subtasks) = (0, 0, Vec::new());
    for (index, entry) in entries.iter().enumerate() {
        let [points, members] = if entry.is_array() {
            [&entry[0], &entry[1]]
        } else {
            [&entry["max_score"], &entry["testcases"]]
        };
        let test_indices: Vec<_> = match members {
            Value::String(pattern) => {
                let pattern = regex_lite::Regex::new(&format!("^(?:{pattern})"))?;
                (0..test_count).filter(|&test_index| pattern.is_match(&names[test_index])).collect()
            }
            Value::Array(_) => {
                let find_test = |name: String| {
                    let test_index =
                        name.parse::<usize>().ok().filter(|test_index| *test_index < test_count);
                    test_index.with_context(|| format!("no test is named `{name}`"))
                };
                yaml.with_value(members)
                    .to_tokens()
                    .into_iter()
                    .map(find_test)
                    .collect::<Result<_>>()?
            }
            count => {
                let count = usize::try_from(count.as_u64().context(FORMAT_ERROR)?)?;
                ensure!(count <= test_count - next_test_index, "the counts exceed `n_input`");
                next_test_index += count;
                (next_test_index - count..next_test_index).collect()
            }
        };
        member_count += test_indices.len();
        check_plan_size(entries.len(), member_count)?;
        let subtask_spec = plan.subtasks.get(index);
        let name = subtask_spec.map_or(index.to_string(), |subtask_spec| subtask_spec.name.clone());
        subtasks.push(Subtask {
            group: Group::new(&name, Rule::WorstTest, Some(points.as_f64().context(FORMAT_ERROR)?)),
            test_indices,
            validators: Some(plan.create_validator_calls(subtask_spec.map(|_| index))),
        });
    }
    Ok(subtasks)
}
