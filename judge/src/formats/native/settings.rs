//! Reads a problem's limits, comparison and groups from `problem.toml`.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use toml::Spanned;

use crate::config::problem_file::{
    CheckerProtocolName, GroupScoring, GroupTable, ProblemFile, Task,
};
use crate::config::{ComparisonName, Config, Site, TomlFile};
use crate::model::{
    Comparison, Group, GroupId, Limits, NamedFiles, Problem, Rule, Spacing, TestOptions, TimeLimit,
    Tolerance,
};
use crate::util::MIB;
use crate::util::text::{Number, format_suggestion};

/// The directory name for the sample tests from a problem's statement.
pub const SAMPLE_GROUP: &str = "sample";
pub const MAX_GROUPS: usize = 1000;

/// The keys that `Problem` has no field for.
#[derive(Default)]
pub struct Settings {
    pub interactive: bool,
    pub checker_protocol: Option<CheckerProtocolName>,
    pub task: Option<Task>,
    pub process_count: Option<f64>,
    pub max_passes: Option<f64>,
    /// The options for the samples, if they differ from those for the other tests.
    pub sample_options: Option<Arc<TestOptions>>,
    /// The ids in `requires` assume that `groups[i]` gets the `GroupId` `i + 1`.
    pub groups: Vec<Group>,
}

/// Applies the file at `path` to `problem`, and returns the settings that it has no fields for.
pub fn read(path: &Path, config: &Config, problem: &mut Problem) -> Result<Settings> {
    let Some(file) = TomlFile::read(path)? else {
        return Ok(Settings::default());
    };
    let problem_file: ProblemFile = file.parse()?;
    if let Some(seconds) = read_bounded_number(
        &file,
        "time_limit",
        &problem_file.time_limit,
        Limits::TIME_RANGE_SECONDS,
    )? {
        problem.time_limit = TimeLimit::Fixed(Duration::from_secs_f64(seconds));
    }
    if let Some(mebibytes) = read_bounded_number(
        &file,
        "memory_limit",
        &problem_file.memory_limit,
        Limits::MEMORY_RANGE_MIB,
    )? {
        problem.memory_limit = (mebibytes * MIB as f64) as u64;
    }
    let output_range_mib = 0.001..=*Limits::MEMORY_RANGE_MIB.end();
    if let Some(mebibytes) =
        read_bounded_number(&file, "output_limit", &problem_file.output_limit, output_range_mib)?
    {
        problem.output_limit = (mebibytes * MIB as f64) as u64;
    }
    problem.named_files = NamedFiles {
        input: read_file_name(&file, problem_file.input_file)?,
        output: read_file_name(&file, problem_file.output_file)?,
        are_optional: problem_file.files_optional == Some(true),
    };
    problem.title = problem_file.title.or(problem.title.take());
    let site = problem_file.site.as_ref().map(|name| {
        config.get_site(name.get_ref()).map_err(|error| file.create_error(name.span(), error))
    });
    let (site_name, site) = site.transpose()?.unzip();
    problem.site = site_name.cloned().or(problem.site.take());

    problem.has_explicit_comparison |=
        problem_file.compare.is_some() || problem_file.ignore_case.is_some();
    let overrides_comparison = problem_file.compare.is_some() || site.is_some();
    let mut comparison = if overrides_comparison {
        resolve_comparison(problem_file.compare, site)
    } else {
        problem.default_options.comparison
    };
    comparison.exact_decimals |= problem_file.tolerance.is_some();
    comparison.ignore_case = problem_file.ignore_case.unwrap_or(comparison.ignore_case);
    comparison.tolerance =
        read_bounded_number(&file, "tolerance", &problem_file.tolerance, 0.0..=1e9)?
            .map(create_tolerance)
            .or(comparison.tolerance);
    let create_options =
        |comparison| Arc::new(TestOptions { comparison, ..TestOptions::default() });
    problem.default_options = create_options(comparison);
    let has_trimmed_samples =
        problem_file.trimmed_samples == Some(true) && comparison.spacing == Spacing::Trimmable;
    if has_trimmed_samples {
        problem.diagnostics.push(format!(
            "{}'s samples lost their trailing blanks and blank lines on import, so those are not \
             checked; save the site's own files over them, and remove `trimmed_samples`",
            problem.id
        ));
    }
    problem.plan = super::plan::read(&file, &problem_file.group, &path.with_file_name(""), config)?;
    Ok(Settings {
        interactive: problem_file.interactive == Some(true),
        checker_protocol: problem_file.checker_protocol,
        task: problem_file.task,
        process_count: read_bounded_number(&file, "copies", &problem_file.copies, 1.0..=64.0)?,
        max_passes: read_bounded_number(&file, "passes", &problem_file.passes, 2.0..=1000.0)?,
        sample_options: has_trimmed_samples
            .then(|| create_options(Comparison { spacing: Spacing::Lines, ..comparison })),
        groups: read_groups(&file, &problem_file.group)?,
    })
}

/// Returns the comparison for `compare`, or else for `site`. `compare` also overrides the site's
/// `ignore_case`.
pub fn resolve_comparison(compare: Option<ComparisonName>, site: Option<&Site>) -> Comparison {
    let site_defaults = site.map(|site| (site.compare, site.ignore_case)).unwrap_or_default();
    let (compare, ignore_case) = compare.map_or(site_defaults, |compare| (compare, false));
    let spacing = match compare {
        ComparisonName::Tokens => Spacing::Free,
        ComparisonName::Lines => Spacing::Lines,
        ComparisonName::Exact => Spacing::Trimmable,
    };
    Comparison {
        spacing,
        ignore_case,
        exact_decimals: true,
        presentation_error: compare == ComparisonName::Exact,
        ..Comparison::default()
    }
}

/// Uses `bound`, the value of the `tolerance` key or flag, as both the absolute and relative bound.
pub fn create_tolerance(bound: f64) -> Tolerance {
    Tolerance { absolute: bound, relative: bound }
}

fn read_bounded_number(
    file: &TomlFile,
    key: &str,
    value: &Option<Spanned<Number>>,
    range: RangeInclusive<f64>,
) -> Result<Option<f64>> {
    match value {
        Some(value) if !range.contains(&value.get_ref().0) => Err(file.create_error(
            value.span(),
            format!("`{key}` must be from {} to {}", range.start(), range.end()),
        )),
        _ => Ok(value.as_ref().map(|value| value.get_ref().0)),
    }
}

fn read_file_name(file: &TomlFile, name: Option<Spanned<String>>) -> Result<Option<String>> {
    match name {
        Some(name) if Path::new(name.get_ref()).file_name() != Some(name.get_ref().as_ref()) => {
            Err(file.create_error(name.span(), "this must be a file's name, without a directory"))
        }
        _ => Ok(name.map(Spanned::into_inner)),
    }
}

fn read_groups(file: &TomlFile, tables: &[GroupTable]) -> Result<Vec<Group>> {
    let names: Vec<&str> = tables.iter().map(|group| group.name.get_ref().as_str()).collect();
    let mut groups: Vec<Group> = Vec::new();
    for (index, table) in tables.iter().enumerate() {
        let name = names[index];
        if names[..index].contains(&name) {
            return Err(file
                .create_error(table.name.span(), format!("the group `{name}` is declared twice")));
        }
        if index == MAX_GROUPS {
            return Err(file.create_error(
                table.name.span(),
                format!("over the limit of {MAX_GROUPS} groups"),
            ));
        }
        let rule = match table.scoring {
            None | Some(GroupScoring::Min) => Rule::WorstTest,
            Some(GroupScoring::Sum) => Rule::Sum,
        };
        let points = read_bounded_number(file, "points", &table.points, 0.0..=1e9)?;
        groups.push(Group::new(name, rule, points.or(Some(0.0))));
        for required in &table.requires {
            let required_name = required.get_ref();
            let Some(required_index) = names.iter().position(|name| name == required_name) else {
                let message = format!(
                    "no [[group]] is named `{required_name}`{}",
                    format_suggestion(required_name, &names)
                );
                return Err(file.create_error(required.span(), message));
            };
            groups[index].requires.push(GroupId::from(required_index + 1));
            if depends_on(&groups, required_index, index) {
                let message = format!(
                    "a cycle of `requires`: `{name}` needs `{required_name}`, which needs `{name}`"
                );
                return Err(file.create_error(required.span(), message));
            }
        }
    }
    Ok(groups)
}

fn depends_on(groups: &[Group], start: usize, target: usize) -> bool {
    let mut visited = vec![false; groups.len()];
    let mut pending = vec![start];
    while let Some(index) = pending.pop() {
        if index == target {
            return true;
        }
        if index < groups.len() && !std::mem::replace(&mut visited[index], true) {
            pending.extend(groups[index].requires.iter().map(|id| usize::from(*id) - 1));
        }
    }
    false
}
