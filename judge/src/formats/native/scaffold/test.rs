//! Saves a test as `NAME.in` and `NAME.out`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::atomic_write::FileTransaction;
use crate::formats::NO_ANSWER_EXTENSION;
use crate::util::paths::list_directory;
use crate::util::text::clean;

/// Returns the input path and the answer path, or `None` if a test with `label` already exists.
pub fn save_test(
    directory: &Path,
    label: &str,
    input: &[u8],
    answer: Option<&[u8]>,
) -> Result<Option<Vec<PathBuf>>> {
    let get_path = |extension: &str| directory.join(format!("{label}.{extension}"));
    if ["in", "out", "ans", NO_ANSWER_EXTENSION]
        .iter()
        .any(|extension| get_path(extension).symlink_metadata().is_ok())
    {
        return Ok(None);
    }
    let mut transaction = FileTransaction::default();
    transaction.add_file(&get_path("in"), input)?;
    transaction.add_file(
        &get_path(if answer.is_some() { "out" } else { NO_ANSWER_EXTENSION }),
        answer.unwrap_or_default(),
    )?;
    transaction.commit().map(Some)
}

/// Saves the test as `GROUP/N` for the first free N, unless the group has this input already.
/// Returns its label, and whether it is new.
pub fn save_numbered_test(
    directory: &Path,
    group: &str,
    input: &[u8],
    answer: Option<&[u8]>,
) -> Result<(String, bool)> {
    let has_same_input = |path: &PathBuf| {
        let read_prefix = || clean::read_prefix(path, input.len() as u64 + 1);
        path.extension().is_some_and(|extension| extension == "in")
            && path.is_file()
            && read_prefix().is_ok_and(|prefix| prefix == input)
    };
    if let Some(duplicate) = list_directory(&directory.join(group)).into_iter().find(has_same_input)
    {
        return Ok((
            format!("{group}/{}", duplicate.file_stem().unwrap_or_default().display()),
            false,
        ));
    }
    let mut number = 1;
    while save_test(directory, &format!("{group}/{number}"), input, answer)?.is_none() {
        number += 1;
    }
    Ok((format!("{group}/{number}"), true))
}
