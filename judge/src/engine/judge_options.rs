//! Options for judging a set of solutions.

use super::result_cache::ResultCache;
use crate::model::Limits;
use crate::score::SkipPolicy;

#[derive(Clone, Copy)]
pub struct JudgeOptions<'a> {
    pub limits: Limits,
    pub skip_policy: SkipPolicy,
    /// Solutions are killed at this multiple of the time limit, so that slow ones can be measured.
    pub timeout_factor: f64,
    /// Whether to keep the stderr of passing tests too.
    pub keep_stderr: bool,
    /// Whether a run that reaches the timeout extended by `timeout_factor` is final without an
    /// exclusive rerun.
    pub skips_timeout_rerun: bool,
    /// Whether to emit `Event::TestFinished`.
    pub emits_test_events: bool,
    pub result_cache: Option<&'a ResultCache>,
}

impl JudgeOptions<'_> {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            skip_policy: SkipPolicy::default(),
            timeout_factor: 1.0,
            keep_stderr: false,
            skips_timeout_rerun: false,
            emits_test_events: false,
            result_cache: None,
        }
    }
}
