//! The settings of one online judge. `docs/languages.md` explains each key.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Language;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Site {
    #[serde(rename = "hosts")]
    pub hosts: Vec<String>,
    /// The preferred languages for shared extensions, used if their toolchains are installed.
    #[serde(rename = "prefer")]
    pub prefer: Vec<String>,
    #[serde(rename = "compare")]
    pub compare: ComparisonName,
    #[serde(rename = "ignore_case")]
    pub ignore_case: bool,
    /// The maximum source size, in KiB.
    #[serde(rename = "source_limit")]
    pub source_limit: Option<u32>,
    /// The default memory limit in MiB, for a problem whose tester data specifies none.
    #[serde(rename = "usual_memory_limit")]
    pub default_memory_limit: Option<u32>,
    /// The browser extension sends this multiple of the site's real time limit.
    #[serde(rename = "sent_time_factor")]
    pub sent_time_factor: Option<u8>,
    /// The browser extension cannot read the site's limits, and sends constants instead.
    #[serde(rename = "sent_limits_are_placeholders")]
    pub sent_limits_are_placeholders: bool,
    /// The environment variables that are set for solutions.
    #[serde(rename = "variables")]
    pub variables: BTreeMap<String, String>,
    /// Overrides of language keys, by language name.
    #[serde(rename = "language")]
    pub language: BTreeMap<String, Language>,
}

impl Site {
    /// Converts the time limit that the browser extension sent to the site's real limit, in
    /// seconds.
    pub fn compute_time_limit(site: Option<&Self>, sent_milliseconds: f64) -> f64 {
        sent_milliseconds
            / 1000.0
            / f64::from(site.and_then(|site| site.sent_time_factor).unwrap_or(1).max(1))
    }
}

/// The values of the `compare` key.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, PartialEq)]
pub enum ComparisonName {
    #[default]
    #[serde(rename = "tokens")]
    Tokens,
    #[serde(rename = "lines")]
    Lines,
    #[serde(rename = "exact")]
    Exact,
}
