//! Competitive Programming Helper for VS Code: `.cph/.NAME_HASH.prob` in the source's directory.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::listings::ListingCache;
use super::tester_data::{
    StoredCase, TesterData, convert_time_limit_ms, read_json, resolve_relocated_path,
};
use crate::config::Config;
use crate::model::{JuryProgram, Protocol};
use crate::util::paths::get_file_name;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ProblemFile {
    name: Option<String>,
    url: Option<String>,
    interactive: Option<bool>,
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    tests: Vec<StoredCase>,
    src_path: String,
    local: bool,
    custom_checker_path: Option<String>,
}

pub fn read(source: &Path, listings: &ListingCache, _: &Config) -> Result<Option<TesterData>> {
    let (directory, source_name) = (source.with_file_name(".cph"), get_file_name(source));
    // HASH is ignored: it depends on the source's path, which changes if the directory is moved.
    let matches_source = |path: &PathBuf| {
        let name = get_file_name(path);
        let stem =
            name.strip_suffix(".prob").and_then(|name| name.rsplit_once('_')).map(|(stem, _)| stem);
        stem.is_some_and(|stem| stem == source_name || stem.strip_prefix('.') == Some(&source_name))
    };
    let mut candidates = Vec::new();
    for prefix in ["", "."].map(|dot| format!("{dot}{source_name}_")) {
        for path in listings.find_by_prefix(&directory, &prefix)?.into_iter().filter(matches_source)
        {
            candidates.push((read_json::<ProblemFile>(&path)?, path));
        }
    }
    let rank_candidate = |(problem_file, path): &(ProblemFile, PathBuf)| {
        let common_suffix = problem_file
            .src_path
            .rsplit(['/', '\\'])
            .zip(source.iter().rev())
            .take_while(|(stored_component, component)| stored_component == component);
        (
            common_suffix.count(),
            path.metadata().and_then(|metadata| metadata.modified()).ok(),
            path.clone(),
        )
    };
    let Some((problem_file, path)) = candidates.into_iter().max_by_key(rank_candidate) else {
        return Ok(None);
    };

    let checker = problem_file.custom_checker_path.filter(|path| !path.trim().is_empty());
    // A `local` problem was created manually, and its name and limits are placeholders.
    let mut data = TesterData {
        title: problem_file.name.filter(|_| !problem_file.local),
        url: problem_file.url,
        time_limit: convert_time_limit_ms(problem_file.time_limit).filter(|_| !problem_file.local),
        memory_limit: problem_file.memory_limit.filter(|_| !problem_file.local),
        is_from_browser: !problem_file.local,
        is_interactive: problem_file.interactive == Some(true),
        checker: checker.map(|checker| JuryProgram {
            source: resolve_relocated_path(checker.trim(), &problem_file.src_path, source).into(),
            protocol: Protocol::Cph,
        }),
        ..TesterData::default()
    };
    for (index, case) in problem_file.tests.iter().enumerate() {
        data.add_stored_case(index + 1, &path, case)?;
    }
    Ok(Some(data))
}
