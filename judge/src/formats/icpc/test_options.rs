//! Reads a test's solution and validator arguments, and the default output validator's flags.

use anyhow::{Context, Result, bail};

use super::metadata::Metadata;
use crate::formats::yaml::Yaml;
use crate::model::{Comparison, Spacing, TestOptions, ValidatorArguments};

/// `settings` contains the keys of a test or a group, as either `*_args` or the legacy `*_flags`.
pub fn read_test_options(metadata: &Metadata, settings: &Yaml) -> Result<TestOptions> {
    let get_args = |stem: &str| {
        let args_key = format!("{stem}_args");
        settings.get(&if settings.has_key(&args_key) { args_key } else { format!("{stem}_flags") })
    };
    let test_flags = get_args("output_validator");
    if test_flags.value.is_object() {
        bail!("{}: choosing an output validator by name is not supported", settings.file);
    }
    let flags = [metadata.validator_flags.clone(), test_flags.to_tokens()].concat();
    let solution_args = settings.get("args").to_tokens();
    let mut validator_args = read_validator_arguments(&get_args("input_validator"));
    validator_args.common.extend(solution_args.iter().cloned());
    let (comparison, checker_args) = if metadata.has_checker {
        (Comparison::default(), flags)
    } else {
        (parse_default_validator_flags(&flags).with_context(|| settings.file.clone())?, Vec::new())
    };
    Ok(TestOptions {
        comparison,
        solution_args,
        checker_args,
        validator_args,
        ..TestOptions::default()
    })
}

fn read_validator_arguments(setting: &Yaml) -> ValidatorArguments {
    let by_name = match setting.get_string("name") {
        Some(name) => [(name, setting.get("flags").to_tokens())].into(),
        None => {
            setting.iter_entries().map(|(name, args)| (name.clone(), args.to_tokens())).collect()
        }
    };
    ValidatorArguments { common: setting.to_tokens(), by_name, calls: None }
}

fn parse_default_validator_flags(flags: &[String]) -> Result<Comparison> {
    let mut comparison = Comparison { ignore_case: true, ..Comparison::default() };
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        match flag.as_str() {
            "case_sensitive" => comparison.ignore_case = false,
            "space_change_sensitive" => comparison.spacing = Spacing::Identical,
            "float_tolerance" | "float_absolute_tolerance" | "float_relative_tolerance" => {
                let bound = flags
                    .next()
                    .and_then(|bound| bound.parse::<f64>().ok())
                    .filter(|bound| bound.is_finite());
                let bound = bound.with_context(|| format!("`{flag}` needs a number after it"))?;
                let tolerance = comparison.tolerance.get_or_insert_default();
                if flag != "float_relative_tolerance" {
                    tolerance.absolute = bound;
                }
                if flag != "float_absolute_tolerance" {
                    tolerance.relative = bound;
                }
            }
            other => bail!("the default output validator has no flag `{other}`"),
        }
    }
    Ok(comparison)
}
