//! Command-line flags that override a problem's settings.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use crate::config::Config;
use crate::formats::native::settings::{create_tolerance, resolve_comparison};
use crate::model::{Comparison, Problem, TestOptions, TimeLimit};

/// The factor applied to time and memory limits in a debug build, to allow for sanitizer overhead.
const DEBUG_LIMIT_MULTIPLIER: u32 = 4;

#[derive(Clone, Default)]
pub struct Overrides {
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    pub tolerance: Option<f64>,
    pub ignore_case: bool,
    pub site: Option<String>,
    pub debug: bool,
    /// `--plain`: skips package format detection and loads a directory as plain tests.
    pub plain: bool,
}

impl Overrides {
    pub fn apply(&self, problem: &mut Problem, config: &Config) -> Result<()> {
        let limit_factor = if self.debug { DEBUG_LIMIT_MULTIPLIER } else { 1 };
        problem.time_limit = match (self.time_limit, problem.time_limit) {
            (Some(limit), _) => TimeLimit::Fixed(limit),
            (None, TimeLimit::Fixed(limit)) => TimeLimit::Fixed(limit * limit_factor),
            (None, TimeLimit::Derived { multiplier, resolution }) => TimeLimit::Derived {
                multiplier: multiplier * f64::from(limit_factor),
                resolution: resolution * f64::from(limit_factor),
            },
        };
        if self.time_limit.is_some() {
            problem.reference_time_limits.clear();
        }
        for limit in problem.reference_time_limits.values_mut() {
            limit.factor *= f64::from(limit_factor);
            limit.constant *= limit_factor;
        }
        problem.memory_limit =
            self.memory_limit.unwrap_or(problem.memory_limit * u64::from(limit_factor));
        let site = self.site.as_deref().map(|name| config.get_site(name)).transpose()?;
        problem.site = site.map(|(name, _)| name.clone()).or(problem.site.take());
        let site_comparison = site
            .filter(|_| !problem.has_explicit_comparison)
            .map(|(_, site)| resolve_comparison(None, Some(site)));
        let overrides_comparison = self.tolerance.is_some() || self.ignore_case;
        if overrides_comparison && !problem.programs.checkers.is_empty() {
            problem.diagnostics.push(format!(
                "{} has a checker, so --tolerance and --ignore-case do nothing",
                problem.id
            ));
        }

        let override_options = |options: &TestOptions| {
            let original = options.comparison;
            let base = site_comparison.map_or(original, |site_comparison| Comparison {
                tolerance: original.tolerance,
                ..site_comparison
            });
            let comparison = Comparison {
                tolerance: self.tolerance.map(create_tolerance).or(base.tolerance),
                exact_decimals: self.tolerance.is_some() || base.exact_decimals,
                ignore_case: self.ignore_case || base.ignore_case,
                ..base
            };
            let time_limit = options
                .time_limit
                .filter(|_| self.time_limit.is_none())
                .map(|limit| limit * limit_factor);
            let memory_limit = options
                .memory_limit
                .filter(|_| self.memory_limit.is_none())
                .map(|limit| limit * u64::from(limit_factor));
            Arc::new(TestOptions { comparison, time_limit, memory_limit, ..options.clone() })
        };
        problem.default_options = override_options(&problem.default_options);
        // Many tests may share one `Arc<TestOptions>`; preserve that sharing. Each entry retains
        // the old `Arc`, so that its address is not reused.
        let mut replacements = HashMap::new();
        for test in &mut problem.tests {
            let entry = replacements.entry(Arc::as_ptr(&test.options));
            let (_, new_options) =
                entry.or_insert_with(|| (test.options.clone(), override_options(&test.options)));
            Arc::make_mut(test).options = new_options.clone();
        }
        Ok(())
    }
}
