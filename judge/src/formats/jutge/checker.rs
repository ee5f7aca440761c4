//! Reads the `checker` key of `handler.yml` and its options.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::build_unsupported_error;
use crate::config::Config;
use crate::formats::olympiad::{find_program, resolve_package_path};
use crate::formats::yaml::Yaml;
use crate::model::{
    Comparison, JuryProgram, JutgeChecker, JutgeComparison, Limits, Problem, Protocol, Spacing,
    TestOptions,
};
use crate::util::paths::get_file_stem;

const DEFAULT_TIMEOUT_SECONDS: f64 = 5.0;

/// Returns the output comparison options. An external checker is added to `problem`.
pub fn read_options(
    directory: &Path,
    handler: &Yaml,
    config: &Config,
    problem: &mut Problem,
) -> Result<TestOptions> {
    // Jutge reads outputs in text mode, which converts their line endings.
    let base_comparison = Comparison { any_line_ending: true, ..Comparison::default() };
    let presentation_error = handler.get_bool("presentation_error").unwrap_or(true);
    let mut comparison =
        Comparison { spacing: Spacing::Identical, presentation_error, ..base_comparison };
    let jutge_comparison = match handler.get_string("checker").as_deref() {
        None | Some("std") => JutgeComparison::Standard,
        Some("loosy") => {
            comparison = Comparison { ignore_case: true, ..base_comparison };
            JutgeComparison::Standard
        }
        Some("elastic" | "elastic1") if !handler.has_key("separator") => {
            JutgeComparison::Elastic { separator: "\n".to_owned() }
        }
        Some("elastic" | "elastic1") => {
            JutgeComparison::Elastic { separator: read_separator(handler, "separator")? }
        }
        Some("elastic2") => JutgeComparison::DoubleElastic {
            separators: [
                read_separator(handler, "separator1")?,
                read_separator(handler, "separator2")?,
            ],
            brackets: [
                read_required_value(handler, "starting")?,
                read_required_value(handler, "ending")?,
            ],
        },
        Some("epsilon") => JutgeComparison::Epsilon {
            error: handler
                .get_number("epsilon")?
                .with_context(|| format_missing_key_error(handler, "epsilon"))?,
            is_relative: handler.get_bool("relative") == Some(true),
        },
        Some("external") => {
            add_external_checker(directory, handler, config, problem)?;
            JutgeComparison::Standard
        }
        Some(_) => bail!(build_unsupported_error(handler, "checker")),
    };
    Ok(TestOptions {
        comparison,
        jutge_comparison: Some(jutge_comparison),
        ..TestOptions::default()
    })
}

fn add_external_checker(
    directory: &Path,
    handler: &Yaml,
    config: &Config,
    problem: &mut Problem,
) -> Result<()> {
    let path = resolve_package_path(directory, &read_required_value(handler, "external_program")?)?;
    let source =
        find_program(directory, &get_file_stem(&path), config).filter(|_| !config.is_source(&path));
    let seconds = handler.get_number("external_timeout")?.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    ensure!(
        Limits::TIME_RANGE_SECONDS.contains(&seconds),
        "{}: `external_timeout` must be from 0.001 to 3600 seconds, not {seconds}",
        handler.file
    );
    let timeout = Duration::from_secs_f64(seconds);
    problem.jury_time_limit = problem.jury_time_limit.max(timeout);
    problem.programs.checkers.push(JuryProgram {
        source: source.unwrap_or(path.into()),
        protocol: Protocol::Jutge(JutgeChecker { timeout }),
    });
    Ok(())
}

fn read_separator(handler: &Yaml, key: &str) -> Result<String> {
    let separator = read_required_value(handler, key)?;
    ensure!(!separator.is_empty(), "{}: `{key}` is empty", handler.file);
    Ok(separator)
}

fn read_required_value(handler: &Yaml, key: &str) -> Result<String> {
    handler.get_string(key).with_context(|| format_missing_key_error(handler, key))
}

fn format_missing_key_error(handler: &Yaml, key: &str) -> String {
    format!("{}: its checker needs `{key}`", handler.file)
}
