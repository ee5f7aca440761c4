//! Normalizes problem URLs, so that two URLs of one problem compare equal.

use crate::config::Config;

/// Path segments that select a view of a problem and do not identify it.
const VIEW_SEGMENTS: [&str; 9] =
    ["contest", "contests", "problemset", "problem", "problems", "gym", "tasks", "task", "view"];

/// Returns a key that is equal for all URLs of a problem, regardless of mirror, view and language.
pub fn normalize_url(url: &str, config: &Config) -> Vec<String> {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    let Some(site) = config.find_site_by_url(url) else {
        return vec![
            host.trim_start_matches("www.").to_lowercase(),
            path.trim_end_matches('/').to_owned(),
        ];
    };
    let path = path.split('#').next().unwrap_or(path).to_lowercase();
    let is_ignored_parameter = |segment: &str| {
        ["lang=", "locale=", "mobile=", "contestid="].iter().any(|key| segment.starts_with(key))
    };
    let segments = path.split(['/', '?', '&']).filter(|segment| {
        !segment.is_empty() && !VIEW_SEGMENTS.contains(segment) && !is_ignored_parameter(segment)
    });
    [site.as_str()].into_iter().chain(segments).map(str::to_owned).collect()
}
