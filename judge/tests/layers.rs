//! Each top-level module imports only the modules before it in `LAYERS`.

use std::fs;
use std::path::Path;

use regex_lite::Regex;
use walkdir::WalkDir;

#[rustfmt::skip]
const LAYERS: [&str; 18] = [
    "util", "model", "config", "cache", "process", "atomic_write", "lang", "formats", "build", "check",
    "score", "engine", "testgen", "report", "console", "session", "commands", "cli",
];

struct SourceFile {
    /// The path relative to `judge/src`.
    path: String,
    layer: String,
    text: String,
}

fn read_sources() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("judge/src");
    let mut sources = Vec::new();
    for entry in WalkDir::new(&root) {
        let entry = entry.unwrap();
        let path = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
        if path.ends_with(".rs") && path != "lib.rs" && path != "main.rs" {
            sources.push(SourceFile {
                path: path.to_owned(),
                layer: path.split(['/', '.']).next().unwrap().to_owned(),
                text: fs::read_to_string(entry.path()).unwrap(),
            });
        }
    }
    assert!(!sources.is_empty());
    sources
}

#[test]
fn modules_import_only_earlier_layers() {
    let get_index = |layer: &str| LAYERS.iter().position(|name| *name == layer);
    let import = Regex::new(r"(?m)^[^\n\x22`]*?[^$\w\n\x22]crate::(\w*)").unwrap();
    let mut violations = Vec::new();
    for source in read_sources() {
        let index = get_index(&source.layer).expect("every module is in LAYERS");
        for captures in import.captures_iter(&source.text) {
            if get_index(&captures[1]).is_none_or(|imported_index| imported_index > index) {
                violations.push(format!("{} imports `{}`", source.path, &captures[1]));
            }
        }
    }
    assert_eq!(violations, [""; 0]);
}

#[test]
fn unix_apis_stay_behind_the_platform_boundary() {
    let unix_api = Regex::new(r"os::unix|os::fd|libc::|rustix::").unwrap();
    let violations: Vec<_> = read_sources()
        .into_iter()
        .filter(|source| source.layer != "process" && source.path != "util/platform.rs")
        .filter(|source| unix_api.is_match(&source.text))
        .map(|source| source.path)
        .collect();
    assert_eq!(violations, [""; 0]);
}
