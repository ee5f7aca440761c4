//! A problem's constraints on a solution, other than its output and its resource limits.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SubmissionRules {
    /// The names of the languages that the problem accepts, or `None` for all of them.
    pub languages: Option<Vec<String>>,
    /// The largest total size of a solution's source files, in bytes.
    pub source_limit: Option<u64>,
    /// By language name, the flags that replace the site's.
    pub flags: BTreeMap<String, Vec<String>>,
    /// The output limit applies to stdout and stderr together.
    pub counts_stderr_as_output: bool,
    /// The solution's working directory is read-only.
    pub forbids_file_writing: bool,
}
