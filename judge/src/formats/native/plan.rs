//! Expands the `generate` lines of `problem.toml` into test specs.

use std::collections::HashSet;
use std::iter::repeat_n;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::jury_programs::find_unique_program;
use crate::config::problem_file::GroupTable;
use crate::config::{Config, TomlFile};
use crate::model::{GeneratedTestSpec, GeneratorCall};
use crate::util::paths::{get_file_stem, list_directory};
use crate::util::text::{format_path, format_suggestion, join_shell_args};

const MAX_CALLS: usize = 2000;
/// Bounds memory use, because each expanded call copies the line's arguments.
const MAX_EXPANDED_LINE_SIZE: usize = 4096;
const MAX_NAME_LENGTH: usize = 48;

/// `directory` contains the generators.
pub fn read(
    file: &TomlFile,
    groups: &[GroupTable],
    directory: &Path,
    config: &Config,
) -> Result<Vec<GeneratedTestSpec>> {
    let (mut plan, mut labels) = (Vec::new(), HashSet::new());
    for group in groups {
        for line in &group.generate {
            let tests =
                parse_generate_line(line.get_ref(), group.name.get_ref(), directory, config);
            for test in tests.map_err(|error| file.create_error(line.span(), error))? {
                let format_duplicate_error =
                    || format!("`{}` is in this group twice; give it another seed", test.line);
                ensure!(
                    labels.insert(test.label.clone()),
                    file.create_error(line.span(), format_duplicate_error())
                );
                ensure!(
                    plan.len() < MAX_CALLS,
                    file.create_error(line.span(), format_call_limit_error())
                );
                plan.push(test);
            }
        }
    }
    Ok(plan)
}

fn parse_generate_line(
    line: &str,
    group: &str,
    directory: &Path,
    config: &Config,
) -> Result<Vec<GeneratedTestSpec>> {
    let tokens = shlex::split(line).context("a quote is not closed")?;
    let (name, args) = tokens.split_first().context("this call names no program")?;
    let is_shell_operator =
        |token: &&str| ["|", "||", "&&", ";", "<"].contains(token) || token.starts_with('>');
    ensure!(
        !line.split_whitespace().any(|token| is_shell_operator(&token)),
        "a call is a program and its arguments, and no shell reads it; the test is what the program prints"
    );
    // Also accepts shell syntax for the program, such as `./gen` or `gen.py`.
    let name = name.trim_start_matches("./");
    let name = &if config.is_source(name.as_ref()) && !name.contains('/') {
        get_file_stem(name.as_ref())
    } else {
        name.to_owned()
    };
    let files = list_directory(directory);
    let format_unknown_error = || {
        let program_names =
            files.iter().filter(|file| config.is_source(file)).map(|file| get_file_stem(file));
        format!(
            "there is no program `{name}` in {}{}",
            format_path(directory),
            format_suggestion(name, program_names)
        )
    };
    let program = find_unique_program(&files, name, config)?.with_context(format_unknown_error)?;
    let create_spec = |args: Vec<String>| {
        let tokens = [std::slice::from_ref(name), &args].concat();
        GeneratedTestSpec {
            label: format!("{group}/{}", create_test_name(&tokens)),
            group: group.to_owned(),
            line: join_shell_args(&tokens),
            call: GeneratorCall { program: program.clone(), args, file: None },
        }
    };
    Ok(expand_ranges(args)?.into_iter().map(create_spec).collect())
}

/// Returns an argument list for each combination of the ranges, such as `{1..10}`, in `args`.
fn expand_ranges(args: &[String]) -> Result<Vec<Vec<String>>> {
    let line_size: usize = args.iter().map(|arg| arg.len() + 1).sum();
    let mut calls = vec![Vec::new()];
    for arg in args {
        for call in &mut calls {
            call.push(String::new());
        }
        let mut rest = arg.as_str();
        while let Some((prefix, range, suffix)) = split_at_range(rest) {
            ensure!(
                line_size <= MAX_EXPANDED_LINE_SIZE,
                "a line with a range exceeds the limit of {MAX_EXPANDED_LINE_SIZE} bytes"
            );
            let numbers = parse_range(range)?;
            ensure!(calls.len() * numbers.len() <= MAX_CALLS, format_call_limit_error());
            calls = calls.into_iter().flat_map(|call| repeat_n(call, numbers.len())).collect();
            for (call, number) in calls.iter_mut().zip(numbers.iter().cycle()) {
                if let Some(last_arg) = call.last_mut() {
                    last_arg.extend([prefix, number]);
                }
            }
            rest = suffix;
        }
        for last_arg in calls.iter_mut().filter_map(|call| call.last_mut()) {
            *last_arg += rest;
        }
    }
    Ok(calls)
}

/// Splits `text` at the first `{A..B}` into the prefix, `A..B` and the suffix.
fn split_at_range(text: &str) -> Option<(&str, &str, &str)> {
    let mut offset = 0;
    loop {
        let closing_index = offset + text[offset..].find('}')?;
        if let Some((_, range)) = text[offset..closing_index].split_once('{')
            && range.contains("..")
        {
            return Some((
                &text[..closing_index - range.len() - 1],
                range,
                &text[closing_index + 1..],
            ));
        }
        offset = closing_index + 1;
    }
}

/// Expands `A..B`. The result is truncated to `MAX_CALLS + 1` numbers.
fn parse_range(range: &str) -> Result<Vec<String>> {
    let (first, last) = range
        .split_once("..")
        .and_then(|(first, last)| first.parse::<i128>().ok().zip(last.parse::<i128>().ok()))
        .filter(|(first, last)| first <= last)
        .context("a range is two whole numbers, the lower one first, as in {1..10}")?;
    // As in a shell, `{01..10}` is zero-padded.
    let width = range.find("..").filter(|_| range.starts_with('0')).unwrap_or(0);
    Ok((first..=last).take(MAX_CALLS + 1).map(|number| format!("{number:0width$}")).collect())
}

fn format_call_limit_error() -> String {
    format!("over the limit of {MAX_CALLS} calls")
}

/// Derives the name from `tokens`, so that it is stable when other lines change. A hash is appended
/// if the conversion is lossy.
fn create_test_name(tokens: &[String]) -> String {
    let is_allowed = |character: char| {
        character.is_ascii_lowercase() || character.is_ascii_digit() || character == '_'
    };
    let joined = tokens.join("-");
    if joined.len() <= MAX_NAME_LENGTH
        && tokens.iter().all(|token| !token.is_empty() && token.chars().all(is_allowed))
    {
        return joined;
    }
    let lowercase = joined.to_lowercase();
    let parts: Vec<_> = lowercase
        .split(|character| !is_allowed(character))
        .filter(|part| !part.is_empty())
        .collect();
    let slug: String = parts.join("-").chars().take(MAX_NAME_LENGTH).collect();
    format!("{slug}-{}", &blake3::hash(tokens.join("\0").as_bytes()).to_hex()[..6])
}
