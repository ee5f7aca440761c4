//! CompetiTest for Neovim: `STEM_inputN.txt` and `STEM_outputN.txt`, or one `STEM.testcases`, unless
//! the nearest `.competitest.lua` names other files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::competitest_settings::{FILE_NAME, Settings};
use super::listings::ListingCache;
use super::tester_data::{StoredCase, TesterData, parse_file};
use crate::config::Config;
use crate::model::{Comparison, Spacing};
use crate::util::paths::{get_file_name, get_file_stem, path_exists};

const NUMBER_MODIFIER: &str = "$(TCNUM)";

pub fn read(source: &Path, listings: &ListingCache, _: &Config) -> Result<Option<TesterData>> {
    let Some(path) = listings.find_in_ancestors(source, FILE_NAME) else {
        return read_tests(source, &Settings::default(), listings);
    };
    let settings = Settings::read(&path)?;
    // Falls back to the default names, for tests that predate the settings.
    let data = match read_tests(source, &settings, listings)? {
        None => read_tests(source, &Settings::default(), listings)?,
        data => data,
    };
    let Some(data) = data else { return Ok(None) };
    let comparison = match settings.get_value("output_compare_method", "squish")? {
        "squish" => None,
        "exact" => Some(Comparison { spacing: Spacing::Identical, ..Comparison::default() }),
        method => bail!("{}: unknown `output_compare_method` `{method}`", settings.file),
    };
    Ok(Some(TesterData { comparison, ..data }))
}

fn read_tests(
    source: &Path,
    settings: &Settings,
    listings: &ListingCache,
) -> Result<Option<TesterData>> {
    let subdirectory = settings.get_value("testcases_directory", ".")?;
    let directory: PathBuf =
        source.with_file_name("").join(subdirectory.trim_start_matches('/')).components().collect();
    let get_name = |key: &str, default: &str| {
        expand_format(settings.get_value(key, default)?, source)
            .with_context(|| format!("{}: `{key}`", settings.file))
    };
    let read_text_files = || {
        let inputs = get_name("testcases_input_file_format", "$(FNOEXT)_input$(TCNUM).txt")?;
        let answers = get_name("testcases_output_file_format", "$(FNOEXT)_output$(TCNUM).txt")?;
        let mut files = listings.find_tests(&directory, [&inputs, &answers], true)?;
        files.retain(|test| test.label.parse::<u32>().is_ok());
        Ok(TesterData { files, ..TesterData::default() })
    };
    let read_single_file = || {
        let name = get_name("testcases_single_file_format", "$(FNOEXT).testcases")?;
        read_message_pack(&directory.join(name.trim_start_matches('/')))
    };
    let mut readers: Vec<&dyn Fn() -> Result<TesterData>> =
        vec![&read_text_files, &read_single_file];
    if settings.get_value("testcases_use_single_file", "false")? == "true" {
        readers.reverse();
    }
    if settings.get_value("testcases_auto_detect_storage", "true")? == "false" {
        readers.pop();
    }
    for read in readers {
        let data = read()?;
        if !data.files.is_empty() || !data.embedded_tests.is_empty() {
            return Ok(Some(data));
        }
    }
    Ok(None)
}

/// Replaces the modifiers in a file name format. The test's number becomes `*`.
fn expand_format(format: &str, source: &Path) -> Result<String> {
    ensure!(
        format
            .split_once(NUMBER_MODIFIER)
            .is_none_or(|(_, rest)| !rest.contains('/') && !rest.contains(NUMBER_MODIFIER)),
        "{NUMBER_MODIFIER} is supported only once, and only in the file name"
    );
    let mut segments = format.split("$(");
    let mut name = segments.next().unwrap_or_default().to_owned();
    for segment in segments {
        let (modifier, rest) = segment.split_once(')').context("`$(` is not closed")?;
        name += &match modifier {
            "" => "$".to_owned(),
            "FNAME" => get_file_name(source),
            "FNOEXT" => get_file_stem(source),
            "FEXT" => source.extension().unwrap_or_default().display().to_string(),
            "TCNUM" => "*".to_owned(),
            _ => bail!("the modifier $({modifier}) is not supported"),
        };
        name += rest;
    }
    Ok(name)
}

fn read_message_pack(path: &Path) -> Result<TesterData> {
    let mut data = TesterData::default();
    if !path_exists(path)? {
        return Ok(data);
    }
    // A Lua table is encoded as an array if its keys are 1, 2, 3 and so on.
    let cases = parse_file(
        path,
        |file| file,
        |bytes| match rmp_serde::from_slice::<Vec<StoredCase>>(bytes) {
            Ok(cases) => Ok((1..).zip(cases).collect()),
            Err(_) => Ok(rmp_serde::from_slice::<BTreeMap<u32, StoredCase>>(bytes)?),
        },
    )?;
    for (number, case) in cases {
        data.add_stored_case(number, path, &case)?;
    }
    Ok(data)
}
