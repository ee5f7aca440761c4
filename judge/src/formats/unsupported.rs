//! Detects and rejects the packages of unsupported judging systems. Judging their files as plain
//! tests would produce a score that appears official but is not.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use regex_lite::Regex;

use crate::config::Config;
use crate::config::problem_file::PROBLEM_FILE;
use crate::model::Problem;
use crate::util::MIB;
use crate::util::paths::{get_file_name, list_directory_matching};
use crate::util::text::{clean, format_path};

/// The files that identify a package of one judging system.
struct Marker {
    system: &'static str,
    /// All of these must exist. A trailing `/` denotes a directory, and a leading `*` is a wildcard.
    paths: &'static [&'static str],
    /// A regex that the contents of `paths[0]` must match, if the file name alone is ambiguous.
    pattern: Option<&'static str>,
}

impl Marker {
    const fn new(
        system: &'static str,
        paths: &'static [&'static str],
        pattern: Option<&'static str>,
    ) -> Self {
        Self { system, paths, pattern }
    }
}

const HYDRO_EXPORT: Marker = Marker::new("Hydro", &["problem.yaml", "testdata/"], Some("^pid:"));
const HYDRO_KEYS: Option<&str> = Some(r#"^(subtasks|checker_type|cases):|^time: *["']?\d"#);
const TUACK_KEYS: Option<&str> = Some(r#"\bdirectory"?: *"?problem\b|\btime limit"?:"#);

/// Ordered by precedence: the first matching marker determines the system.
const MARKERS: &[Marker] = &[
    HYDRO_EXPORT,
    Marker::new("UOJ", &["problem.conf"], None),
    Marker::new("DMOJ", &["init.yml"], Some(r"\b(test_cases|archive|generator|checker)\b")),
    Marker::new("Hydro", &["config.yaml"], HYDRO_KEYS),
    Marker::new("Hydro", &["testdata/config.yaml"], HYDRO_KEYS),
    Marker::new("Luogu", &["config.yml"], Some("subtaskId|timeLimit")),
    Marker::new("sinolpack", &["config.yml"], Some("^(time_limit|sinol_|scores:)")),
    Marker::new("sinolpack", &["config.yml", "prog/"], None),
    Marker::new("sinolpack", &["prog/", "in/", "out/"], None),
    Marker::new("pisek", &["config"], Some(r"\[task\]")),
    Marker::new("Library Checker", &["info.toml"], Some(r"\[\[tests\]\]")),
    Marker::new("tuack", &["conf.yaml"], TUACK_KEYS),
    Marker::new("tuack", &["conf.json"], TUACK_KEYS),
    Marker::new("tuack", &["prob.json"], TUACK_KEYS),
    Marker::new("Rime", &["PROBLEM", "tests/TESTSET"], None),
    Marker::new("Rime", &["PROBLEM"], Some(r"^problem\(")),
    Marker::new("BOCA", &["description/problem.info"], None),
    Marker::new("tcframe", &["spec.cpp", "config.json"], None),
    Marker::new("tcframe", &["spec.cpp"], Some("tcframe")),
    Marker::new("rbx", &["problem.rbx.yml"], None),
    Marker::new("CATS", &["*.xml"], Some("<CATS")),
    Marker::new("ejudge", &["serve.cfg"], None),
    Marker::new("ejudge", &["problem.cfg"], None),
    Marker::new("ejudge", &["conf/serve.cfg"], None),
    Marker::new("DOMjudge", &["domjudge-problem.ini"], None),
    Marker::new("ocimatic", &["task.toml"], Some(r"^\s*codename\s*=")),
    Marker::new("task-maker's TOML format", &["task.toml"], None),
    Marker::new("CMS without a task.yaml", &["gen/GEN"], None),
    Marker::new("CMS without a task.yaml", &["gen/cases.gen"], None),
];

pub fn detect(directory: &Path) -> bool {
    detect_system(directory).is_some()
}

pub fn is_hydro_export(directory: &Path) -> bool {
    match_marker(directory, &HYDRO_EXPORT).is_some()
}

pub fn load(directory: &Path, _: &Config) -> Result<Problem> {
    let (system, marker_path) = detect_system(directory).unwrap_or_default();
    bail!(
        "{} is a package of {system} (it contains {}), which is not supported; --plain judges its files as plain tests, without that system's checker, limits and scores",
        format_path(directory),
        get_file_name(&marker_path)
    )
}

fn detect_system(directory: &Path) -> Option<(&'static str, PathBuf)> {
    if directory.join(PROBLEM_FILE).exists() {
        return None;
    }
    MARKERS.iter().find_map(|marker| Some((marker.system, match_marker(directory, marker)?)))
}

/// The file in `directory` that matches `marker.paths[0]`, if the whole marker matches.
fn match_marker(directory: &Path, marker: &Marker) -> Option<PathBuf> {
    let find_paths = |name: &str| {
        let mut paths = match name.strip_prefix('*') {
            Some(suffix) => list_directory_matching(directory, |name| name.ends_with(suffix)),
            None => vec![directory.join(name)],
        };
        paths.retain(|path| if name.ends_with('/') { path.is_dir() } else { path.is_file() });
        paths
    };
    let matches_pattern = |path: &PathBuf| {
        marker.pattern.is_none_or(|pattern| {
            let bytes = clean::read_prefix(path, MIB).unwrap_or_default();
            let regex = Regex::new(&format!("(?m){pattern}")).expect("the pattern is a constant");
            regex.is_match(&String::from_utf8_lossy(&bytes))
        })
    };
    let path = find_paths(marker.paths[0]).into_iter().find(matches_pattern)?;
    let is_complete = marker.paths[1..].iter().all(|name| !find_paths(name).is_empty());
    is_complete.then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::fixture::Fixture;

    #[test]
    fn ambiguous_file_name_requires_matching_contents() {
        assert!(!detect(&Fixture::new(&[("config.yml", "theme: dark")]).root));
        let package = Fixture::new(&[("config.yml", "title: Sum\ntime_limit: 1000")]);
        let error = package.load_problem(load).unwrap_err().to_string();
        assert!(error.contains("a package of sinolpack (it contains config.yml)"), "{error}");
    }

    #[test]
    fn native_problem_file_overrides_markers() {
        assert!(detect(&Fixture::new(&[("problem.conf", "")]).root));
        assert!(!detect(&Fixture::new(&[("problem.conf", ""), (PROBLEM_FILE, "")]).root));
    }
}
