//! atcoder-cli: `contest.acc.json` names each task's directory, and the directory of its samples.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::listings::ListingCache;
use super::tester_data::{TesterData, read_json};
use crate::config::Config;

#[derive(Deserialize)]
struct Contest {
    tasks: Vec<Task>,
}

#[derive(Deserialize)]
struct Task {
    title: Option<String>,
    url: Option<String>,
    directory: Option<Directory>,
}

#[derive(Deserialize)]
struct Directory {
    path: String,
    testdir: Option<String>,
}

pub fn read(source: &Path, listings: &ListingCache, _: &Config) -> Result<Option<TesterData>> {
    let Some(path) = listings.find_in_ancestors(source, "contest.acc.json") else {
        return Ok(None);
    };
    for Task { title, url, directory } in read_json::<Contest>(&path)?.tasks {
        let Some(directory) = directory else { continue };
        let task_directory = path.with_file_name(directory.path.replace('\\', "/"));
        if source.starts_with(&task_directory) {
            // Users often rename the directory to `test`, the default of `oj`.
            let names = directory.testdir.iter().map(String::as_str).chain(["tests", "test"]);
            let Some(sample_directory) = names
                .map(|name| task_directory.join(name))
                .find(|sample_directory| sample_directory.is_dir())
            else {
                break;
            };
            let files = listings.find_tests(&sample_directory, ["*.in", "*.out"], false)?;
            return Ok(Some(TesterData {
                title,
                url,
                files,
                has_dedicated_directory: true,
                ..TesterData::default()
            }));
        }
    }
    Ok(None)
}
