//! Validates the names of problems, groups and tests.

use anyhow::{Result, ensure};

use crate::util::paths::is_ignored_file;
use crate::util::text::escape_control_chars;

/// Fails if `name` is not a valid single path component, or is an ignored file name.
pub fn check_name(name: &str) -> Result<()> {
    let is_valid_component = !name.is_empty()
        && !name.contains(['/', '\\'])
        && escape_control_chars(name) == name
        && name.len() <= 200;
    ensure!(is_valid_component && !is_ignored_file(name), "`{name}` cannot be used as a name");
    Ok(())
}
