//! Shared fixtures for packages whose task is to double a number.

use crate::support::{SHELL_LANGUAGE, TestWorkspace};

pub const CORRECT_SOLUTION: &str = "read n; echo $((2 * n))";
/// This is correct only for inputs less than 5.
pub const PARTIAL_SOLUTION: &str = "read n; echo $((2 * (n % 5)))";

pub fn create_task(files: &[(&str, &str)]) -> TestWorkspace {
    let workspace = TestWorkspace::with_private_cache();
    workspace
        .write_config(SHELL_LANGUAGE)
        .write("right.sh", CORRECT_SOLUTION)
        .write("small.sh", PARTIAL_SOLUTION);
    for (name, text) in files {
        workspace.write(&format!("task/{name}"), text);
    }
    workspace
}
