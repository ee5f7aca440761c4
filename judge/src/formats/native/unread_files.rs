//! Detects a checker, an interactor or a configuration that is stored with plain tests and that no
//! format reads. Ignoring it would produce verdicts that differ from the site's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::config::Config;
use crate::formats::sources::{has_source_extension, is_program_file};
use crate::model::Problem;
use crate::util::MIB;
use crate::util::paths::{
    get_file_name, get_file_stem, has_extension, is_test_directory_name, list_directory,
    list_directory_matching,
};
use crate::util::text::{clean, format_path};

#[derive(Clone, Copy, PartialEq)]
enum UnreadFileKind {
    Checker,
    /// Contestants also use these names for other programs, so the content has to match too.
    PossibleChecker,
    Interactor,
    Configuration,
}

#[rustfmt::skip]
const STEMS: [(UnreadFileKind, &[&str]); 4] = [
    (UnreadFileKind::Checker, &["checker", "chk", "spj", "special_judge", "scorer", "output_validator"]),
    (UnreadFileKind::PossibleChecker, &["check", "judge", "compare"]),
    (UnreadFileKind::Interactor, &["interactor", "interact", "interactive", "communicator", "manager"]),
    (UnreadFileKind::Configuration, &[
        "config", "conf", "problem", "task", "info", "meta", "data", "testdata", "settings",
        "limits", "subtasks", "grade",
    ]),
];
const CONFIGURATION_EXTENSIONS: [&str; 9] =
    ["json", "yaml", "yml", "toml", "ini", "cfg", "conf", "properties", "xml"];

static JUDGING_KEY_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r#"(?i)\b((time|memory)[ _-]?limit|subtasks|checker|interactor|spj)["']?\s*[:=>]"#,
    )
});
/// A checker gets its files as arguments, or opens them.
static FILE_ACCESS_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(r"testlib|\b(argv|args|ifstream|fopen)\b|\bopen\(|(?i)paramstr")
});
/// A contestant's stress script starts the solution, which a checker never does.
static PROCESS_SPAWN_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(r"\b(system|popen)\s*\(|subprocess|ProcessBuilder|process::Command")
});

fn compile_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

pub struct UnreadFile {
    pub path: PathBuf,
    kind: UnreadFileKind,
}

impl UnreadFile {
    /// Names the file and the fixes. `program_directory` is where `problem.toml` belongs.
    pub fn format_message(&self, program_directory: &Path) -> String {
        let format_location = |name: &str| format_path(&program_directory.join(name));
        let (description, fix) = match self.kind {
            UnreadFileKind::Checker | UnreadFileKind::PossibleChecker => (
                "a checker",
                format!(
                    "move it to {} if it uses testlib's protocol",
                    format_location("checker.*")
                ),
            ),
            UnreadFileKind::Interactor => (
                "an interactor",
                format!(
                    "move it to {} if it uses testlib's protocol",
                    format_location("interactor.*")
                ),
            ),
            UnreadFileKind::Configuration => ("a judge's configuration", "remove it".to_owned()),
        };
        format!(
            "{} looks like {description}, and is not used; {fix}, or write the problem's settings in {}",
            format_path(&self.path),
            format_location("problem.toml")
        )
    }

    /// Whether the jury programs of `problem` supersede this file.
    pub fn is_superseded_in(&self, problem: &Problem) -> bool {
        let is_interactive = problem.task.get_interactor_or_manager().is_some();
        match self.kind {
            UnreadFileKind::Checker | UnreadFileKind::PossibleChecker => {
                is_interactive || !problem.programs.checkers.is_empty()
            }
            UnreadFileKind::Interactor => is_interactive,
            UnreadFileKind::Configuration => false,
        }
    }
}

/// Sets `problem.unsupported_reason` if there is an unread file in `directories`, or in a directory
/// between one of them and a test. `directories[0]` is the location of `problem.toml`. `solution`
/// is exempt, regardless of its name.
pub fn mark_unsupported_if_present(
    problem: &mut Problem,
    directories: &[&Path],
    solution: Option<&Path>,
    config: &Config,
) {
    let mut search_directories: BTreeSet<_> = directories.iter().copied().collect();
    // `p/tests` is a part of `p`.
    if is_test_directory_name(&get_file_name(directories[0])) {
        search_directories.extend(directories[0].parent());
    }
    let mut test_directories: Vec<_> =
        problem.tests.iter().filter_map(|test| test.input.get_file().parent()).collect();
    test_directories.dedup();
    let is_inside = |path: &&Path| directories.iter().any(|directory| path.starts_with(directory));
    search_directories
        .extend(test_directories.iter().flat_map(|path| path.ancestors().take_while(is_inside)));
    let unread_file = search_directories
        .into_iter()
        .flat_map(|directory| find_candidates(directory, config))
        .find(|file| !file.is_superseded_in(problem) && Some(&*file.path) != solution);
    if let Some(file) = unread_file
        && problem.unsupported_reason.is_none()
    {
        let message = file.format_message(directories[0]);
        problem.unsupported_reason =
            Some(format!("{message}; --plain judges the directory without it"));
    }
}

/// Finds the candidates directly in `directory`, including those that the problem uses.
pub fn find_candidates(directory: &Path, config: &Config) -> Vec<UnreadFile> {
    let paths = list_directory_matching(directory, |name| classify_name(name).is_some());
    let has_source = |path: &Path| {
        paths.iter().any(|other| {
            get_file_stem(other) == get_file_stem(path) && has_source_extension(other, config)
        })
    };
    let inspect_path = |path: &PathBuf| {
        let kind = classify_name(&get_file_name(path))?;
        let is_match = if kind == UnreadFileKind::Configuration {
            // QDUOJ's `info` has no extension.
            (has_extension(path, &CONFIGURATION_EXTENSIONS) || path.ends_with("info"))
                && read_text(path).is_some_and(|text| JUDGING_KEY_PATTERN.is_match(&text))
        } else if path.is_dir() {
            // A directory of sources is one program, as tuack's `chk/` is.
            kind == UnreadFileKind::Checker
                && list_directory(path).iter().any(|file| has_source_extension(file, config))
        } else {
            let is_executable = has_extension(path, &["exe"])
                || (path.extension().is_none() && is_program_file(path));
            (has_source_extension(path, config) || (is_executable && !has_source(path)))
                && read_text(path).is_some_and(|text| is_jury_program(&text, kind))
        };
        is_match.then(|| UnreadFile { path: path.clone(), kind })
    };
    paths.iter().filter_map(inspect_path).collect()
}

fn classify_name(name: &str) -> Option<UnreadFileKind> {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let has_stem =
        |stems: &[&str]| stems.iter().any(|candidate| candidate.eq_ignore_ascii_case(stem));
    STEMS.iter().find(|(_, stems)| has_stem(stems)).map(|(kind, _)| *kind)
}

fn is_jury_program(text: &str, kind: UnreadFileKind) -> bool {
    (text.contains("testlib") || !PROCESS_SPAWN_PATTERN.is_match(text))
        && (kind != UnreadFileKind::PossibleChecker || FILE_ACCESS_PATTERN.is_match(text))
}

fn read_text(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    let bytes = clean::read_prefix(path, MIB).unwrap_or_default();
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
