//! Classifies files as inputs and answers, and pairs them into tests.

use std::collections::{HashMap, HashSet};

use std::path::Path;

use anyhow::{Result, ensure};

use super::archive_naming::parse_archive_test_name;
use crate::model::strip_directory_prefix;
use crate::util::paths::{
    ScannedFile, compute_content_hash, get_file_name, is_ignored_file, is_test_directory_name,
};
use crate::util::platform;
use crate::util::test_file::strip_gzip_extension;
use crate::util::text::{clean, compare_natural, format_path};

const MAX_TESTS: usize = 200_000;
const INPUT_EXTENSIONS: [&str; 2] = ["in", "inp"];
const ANSWER_EXTENSIONS: [&str; 4] = ["out", "ans", "cor", NO_ANSWER_EXTENSION];
/// An empty `NAME.noanswer` instead of an answer file means that any output is accepted.
pub const NO_ANSWER_EXTENSION: &str = "noanswer";
const INPUT_KEYWORDS: [&str; 3] = ["inputs", "input", "in"];
const ANSWER_KEYWORDS: [&str; 6] = ["outputs", "output", "out", "answers", "answer", "ans"];
const NONSTANDARD_EXTENSIONS: [&str; 8] =
    ["input", "output", "answer", "expected", "exp", "ok", "res", "sol"];
const UNSUPPORTED_COMPRESSIONS: [&str; 5] = ["bz2", "xz", "zst", "lzma", "lz4"];
/// Extensions of non-test files that are common in test directories.
const NON_TEST_EXTENSIONS: [&str; 29] = [
    "md", "pdf", "tex", "html", "png", "jpg", "jpeg", "svg", "desc", "hint", "toml", "yaml", "yml",
    "json", "zip", "sh", "py", "rs", "c", "cc", "cpp", "h", "hpp", "java", "go", "js", "kt", "cs",
    "mjs",
];

/// The role of a file in a test.
pub enum Role {
    Input,
    Answer,
    /// The name resembles that of an input or an answer, but matches no naming scheme.
    Misnamed,
    /// Unrecognized; reported in a diagnostic if the directory is dedicated to tests.
    Unknown,
    Unrelated,
}

/// An input file and its answer file.
#[derive(Clone)]
pub struct TestFiles {
    /// The path relative to the scanned directory, without the input or answer marker.
    pub label: String,
    /// If the input is missing, this is the unpaired file, and `error` is set.
    pub input: ScannedFile,
    pub answer: Option<ScannedFile>,
    pub error: Option<String>,
}

impl TestFiles {
    pub fn is_in_directory(&self, directory: &str) -> bool {
        strip_directory_prefix(&self.label, directory).is_some()
    }

    pub fn has_same_content(&self, other: &Self) -> bool {
        let compute_hashes = |test: &Self| {
            [Some(&test.input), test.answer.as_ref()].map(|file| compute_content_hash(&file?.path))
        };
        self.error.is_none() && compute_hashes(self) == compute_hashes(other)
    }
}

/// How a format names its test files.
pub struct NamingScheme<'a> {
    /// Returns a file's role and its test label.
    pub classify_file: &'a dyn Fn(&ScannedFile) -> (Role, String),
    pub input_extension: &'a str,
    pub answer_extension: &'a str,
    pub answers_optional: bool,
}

/// The files that share one test label.
#[derive(Default)]
struct PairCandidates {
    inputs: Vec<ScannedFile>,
    answers: Vec<ScannedFile>,
}

/// Returns the tests in natural order, and the files whose role is `Unknown`.
pub fn pair_files(
    files: Vec<ScannedFile>,
    naming: &NamingScheme,
) -> Result<(Vec<TestFiles>, Vec<ScannedFile>)> {
    let mut files_by_label: HashMap<String, PairCandidates> = HashMap::new();
    let mut pairs = Vec::new();
    let mut unknown_files = Vec::new();
    for mut file in files {
        strip_compression_extension(&mut file);
        match (naming.classify_file)(&file) {
            (role @ (Role::Input | Role::Answer), label) => {
                let candidates = files_by_label.entry(label).or_default();
                let role_files = match role {
                    Role::Input => &mut candidates.inputs,
                    _ => &mut candidates.answers,
                };
                // Avoids excess capacity: a label almost always has one file per role.
                role_files.reserve_exact(1);
                role_files.push(file);
            }
            (Role::Misnamed, label) => {
                let error = file
                    .identity
                    .clone()
                    .err()
                    .unwrap_or_else(|| format_misnamed_error(&file.path, naming));
                pairs.push(TestFiles { label, input: file, answer: None, error: Some(error) });
            }
            (Role::Unknown, _) => unknown_files.push(file),
            (Role::Unrelated, _) => {}
        }
    }
    ensure!(
        files_by_label.len() <= MAX_TESTS,
        "{} tests are over the limit of {MAX_TESTS}",
        files_by_label.len()
    );
    pairs.extend(files_by_label.into_iter().filter_map(
        |(label, PairCandidates { inputs, answers })| {
            create_test_pair(label, inputs, answers, naming)
        },
    ));
    pairs.sort_by(|a, b| compare_natural(&a.label, &b.label));
    Ok((pairs, unknown_files))
}

/// A compressed file is paired by its inner name. Any compression but gzip makes its test JE.
fn strip_compression_extension(file: &mut ScannedFile) {
    let length = match file.relative_path.rsplit_once('.') {
        Some((inner_name, extension)) if UNSUPPORTED_COMPRESSIONS.contains(&extension) => {
            let path = format_path(&file.path);
            file.identity = Err(format!("{path}: only gzip is supported; decompress it"));
            inner_name.len()
        }
        _ => strip_gzip_extension(&file.relative_path).len(),
    };
    file.relative_path.truncate(length);
}

/// Whether `file` is a broken symlink whose target may have been a test directory.
fn is_broken_directory_link(file: &ScannedFile) -> bool {
    file.is_link && file.identity.is_err() && file.path.extension().is_none()
}

fn create_test_pair(
    label: String,
    mut inputs: Vec<ScannedFile>,
    mut answers: Vec<ScannedFile>,
    naming: &NamingScheme,
) -> Option<TestFiles> {
    // An answer file takes precedence over a `.noanswer` marker.
    if answers.len() > 1 {
        answers.retain(|answer| answer.path.extension() != Some(NO_ANSWER_EXTENSION.as_ref()));
    }
    let file_error = inputs.iter().chain(&answers).find_map(|file| file.identity.clone().err());
    let error = file_error
        .or_else(|| find_content_conflict(&mut inputs))
        .or_else(|| find_content_conflict(&mut answers));
    let format_missing_error = |file: &ScannedFile, role_name: &str, extension: &str| {
        let name = label.rsplit('/').next().unwrap_or_default();
        format!(
            "{} has no {role_name}: add {name}.{extension}, or remove it",
            format_path(&file.path)
        )
    };
    let (input, answer, error) = match (inputs.pop(), answers.pop()) {
        (Some(input), None) if !naming.answers_optional => {
            let error = error
                .unwrap_or_else(|| format_missing_error(&input, "answer", naming.answer_extension));
            (input, None, Some(error))
        }
        (Some(input), answer) => {
            let is_answer_file = |answer: &ScannedFile| {
                answer.path.extension() != Some(NO_ANSWER_EXTENSION.as_ref())
            };
            (input, answer.filter(is_answer_file), error)
        }
        (None, answer) => {
            let answer = answer.filter(|answer| !is_compiler_output(&answer.path))?;
            let error = error
                .unwrap_or_else(|| format_missing_error(&answer, "input", naming.input_extension));
            (answer, None, Some(error))
        }
    };
    Some(TestFiles { label, input, answer, error })
}

/// Returns the accepted output file names for the test `label` of an output-only task.
pub fn list_output_names(label: &str) -> Vec<String> {
    ["out", "ans", "txt"].map(|extension| format!("{label}.{extension}")).to_vec()
}

/// Detects an executable such as `a.out`, which is not an answer despite its extension.
fn is_compiler_output(path: &Path) -> bool {
    let is_executable = path
        .metadata()
        .is_ok_and(|metadata| metadata.is_file() && platform::is_executable(&metadata));
    is_executable && clean::read_prefix(path, 64).is_ok_and(|prefix| prefix.contains(&0))
}

/// Returns an error message if `files`, the inputs or the answers of one test, differ in content.
fn find_content_conflict(files: &mut [ScannedFile]) -> Option<String> {
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let (first, others) = files.split_first()?;
    let other = others
        .iter()
        .find(|other| compute_content_hash(&other.path) != compute_content_hash(&first.path))?;
    Some(format!(
        "{} and {} disagree: remove one of them",
        format_path(&first.path),
        format_path(&other.path)
    ))
}

fn format_misnamed_error(path: &Path, naming: &NamingScheme) -> String {
    let name = get_file_name(path);
    let mut parts: Vec<_> = name.split('.').collect();
    let marker = parts.iter().rfind(|part| is_marker(part));
    let is_input = marker.is_some_and(|marker| marker.to_ascii_lowercase().starts_with("in"));
    parts.retain(|part| !is_marker(part) && !part.eq_ignore_ascii_case("txt"));
    parts.push(if is_input { naming.input_extension } else { naming.answer_extension });
    format!(
        "{} looks like half of a test: rename it to {}, or remove it",
        format_path(path),
        parts.join(".")
    )
}

fn is_marker(part: &str) -> bool {
    let part = part.trim().to_ascii_lowercase();
    INPUT_EXTENSIONS
        .iter()
        .chain(&ANSWER_EXTENSIONS)
        .chain(&NONSTANDARD_EXTENSIONS)
        .any(|marker| *marker == part)
}

/// Whether a sibling of the tests may be another problem's answer, or an editor's backup of one.
pub fn is_possible_answer_file(name: &str) -> bool {
    let extension = name.rsplit('.').next().unwrap_or_default();
    is_ignored_file(name)
        || (is_test_like_name(name) && !contains_ignore_case(extension, &NON_TEST_EXTENSIONS))
}

/// Whether a name is like `input.txt`, `test2_out.txt` or Polygon's `02.a`.
pub fn is_test_like_name(name: &str) -> bool {
    strip_polygon_answer_extension(strip_gzip_extension(name)).is_some()
        || name.split(|character: char| !character.is_alphabetic()).any(is_marker)
}

/// Returns `02` for `02.a`.
fn strip_polygon_answer_extension(name: &str) -> Option<&str> {
    name.strip_suffix(".a").filter(|stem| is_number(stem))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Splits `path` into the directory, with its trailing slash, and the file name.
fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |index| index + 1))
}

/// Classifies `file` for a format with fixed `input` and `answer` extensions.
pub fn classify_by_extension(file: &ScannedFile, input: &str, answer: &str) -> (Role, String) {
    let (label, extension) = file.relative_path.rsplit_once('.').unwrap_or_default();
    if extension.eq_ignore_ascii_case(input) {
        (Role::Input, label.to_owned())
    } else if extension.eq_ignore_ascii_case(answer) {
        (Role::Answer, label.to_owned())
    } else if is_broken_directory_link(file)
        || (extension == "txt"
            && label.rsplit_once('.').is_some_and(|(_, inner)| inner == input || inner == answer))
    {
        (Role::Misnamed, file.relative_path.clone())
    } else {
        (Role::Unrelated, String::new())
    }
}

/// Classifies test files by extension, prefix or directory name.
pub struct FileClassifier {
    /// Directories that contain both an input directory and an answer directory.
    split_directories: HashSet<String>,
    /// Directories with an answer like `01.a`, in which a bare number is an input.
    polygon_directories: HashSet<String>,
}

impl FileClassifier {
    pub fn new(files: &[ScannedFile]) -> Self {
        let find_parents = |keywords: &[&str]| -> HashSet<&str> {
            let directories =
                files.iter().flat_map(|file| split_at_directories(&file.relative_path));
            directories
                .filter(|(_, name, _)| contains_ignore_case(name, keywords))
                .map(|(parent, ..)| parent)
                .collect()
        };
        let (input_parents, answer_parents) =
            (find_parents(&INPUT_KEYWORDS), find_parents(&ANSWER_KEYWORDS));
        let polygon_directories = files
            .iter()
            .map(|file| split_path(strip_gzip_extension(&file.relative_path)))
            .filter(|(_, name)| strip_polygon_answer_extension(name).is_some())
            .map(|(directory, _)| directory.to_owned())
            .collect();
        Self {
            polygon_directories,
            split_directories: input_parents
                .intersection(&answer_parents)
                .map(|directory| (*directory).to_owned())
                .collect(),
        }
    }

    pub fn classify_file(&self, file: &ScannedFile) -> (Role, String) {
        let split = split_at_directories(&file.relative_path).find_map(|(parent, name, rest)| {
            let role = classify_keyword(name, &INPUT_KEYWORDS, &ANSWER_KEYWORDS)
                .filter(|_| self.split_directories.contains(parent))?;
            Some((role, format!("{parent}{rest}")))
        });
        let (by_directory, path) =
            split.map_or((None, file.relative_path.clone()), |(role, path)| (Some(role), path));
        let (directory, name) = split_path(&path);
        if let Some(number) = strip_polygon_answer_extension(name) {
            return (Role::Answer, format!("{directory}{number}"));
        }
        if by_directory.is_none() && is_number(name) && self.polygon_directories.contains(directory)
        {
            return (Role::Input, path);
        }
        if let Some((is_input, label)) =
            parse_archive_test_name(name).filter(|_| by_directory.is_none())
        {
            return (
                if is_input { Role::Input } else { Role::Answer },
                format!("{directory}{label}"),
            );
        }
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let is_text = contains_ignore_case(extension, &["txt", ""]);
        let by_extension = classify_keyword(extension, &INPUT_EXTENSIONS, &ANSWER_EXTENSIONS);
        let by_prefix = parse_prefixed_name(stem).filter(|_| is_text);
        let is_unrelated = contains_ignore_case(extension, &NON_TEST_EXTENSIONS)
            || (by_extension.is_none() && name.to_ascii_lowercase().starts_with("readme"));
        let (role, name) = match (by_directory, by_extension, by_prefix) {
            _ if is_unrelated => (Role::Unrelated, name),
            (Some(role), _, Some((_, number))) | (None, None, Some((role, number))) => {
                (role, number)
            }
            (Some(role), by_extension, None) => {
                (role, if is_text || by_extension.is_some() { stem } else { name })
            }
            (None, Some(role), _) => (role, stem),
            _ if name.split('.').skip(1).any(is_marker) => (Role::Misnamed, name),
            _ if is_broken_directory_link(file) && path.split('/').any(is_test_directory_name) => {
                (Role::Misnamed, name)
            }
            _ => (Role::Unknown, name),
        };
        (role, format!("{directory}{name}"))
    }
}

/// Yields the prefix, the name and the suffix for each directory component of `path`.
fn split_at_directories(path: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    path.match_indices('/').map(|(end, _)| {
        let start = path[..end].rfind('/').map_or(0, |index| index + 1);
        (&path[..start], &path[start..end], &path[end + 1..])
    })
}

/// Parses the role and the number from a stem like `in1` or `output_02`.
fn parse_prefixed_name(stem: &str) -> Option<(Role, &str)> {
    let (token, number) = stem.split_at(stem.find(|character: char| character.is_ascii_digit())?);
    let role = classify_keyword(
        token.trim_end_matches(['_', '-', '.', ' ']),
        &INPUT_KEYWORDS,
        &ANSWER_KEYWORDS,
    )?;
    Some((role, number))
}

fn classify_keyword(token: &str, inputs: &[&str], answers: &[&str]) -> Option<Role> {
    if contains_ignore_case(token, inputs) {
        Some(Role::Input)
    } else {
        contains_ignore_case(token, answers).then_some(Role::Answer)
    }
}

fn contains_ignore_case(token: &str, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(token))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::fixture::Fixture;
    use crate::util::paths::list_files_recursively;

    /// Pairs files with the given names. The content of each file is its name.
    fn pair_names(names: &[&str], answers_optional: bool) -> Vec<TestFiles> {
        let files: Vec<_> = names.iter().map(|name| (*name, *name)).collect();
        let fixture = Fixture::new(&files);
        let files = list_files_recursively(&fixture.root, &[], &mut Vec::new()).unwrap();
        let classifier = FileClassifier::new(&files);
        let naming = NamingScheme {
            classify_file: &|file| classifier.classify_file(file),
            input_extension: "in",
            answer_extension: "out",
            answers_optional,
        };
        pair_files(files, &naming).unwrap().0
    }

    #[test]
    fn pairs_files_in_each_naming_scheme() {
        for (input, answer, expected_label) in [
            ("1.in", "1.out", "1"),
            ("large/a.INP", "large/a.ans", "large/a"),
            ("1.in.gz", "1.out", "1"),
            ("input_02.txt", "output_02.txt", "02"),
            ("in/a.txt", "out/a.txt", "a"),
            ("01", "01.a", "01"),
            ("I.3", "O.3", "3"),
            ("task.in.2b", "task.out.2b", "2/task.2b"),
            ("task.dummy.in.1", "task.dummy.out.1", "sample/task.1"),
        ] {
            let tests = pair_names(&[input, answer, "README.md"], false);
            let [test] = &tests[..] else { panic!("{input}: {} tests", tests.len()) };
            assert_eq!((test.label.as_str(), &test.error), (expected_label, &None));
            assert!(test.input.path.ends_with(input), "{input}");
            assert!(test.answer.as_ref().unwrap().path.ends_with(answer), "{answer}");
        }
    }

    #[test]
    fn missing_answer_is_an_error_unless_optional_or_marked() {
        let error = pair_names(&["1.in"], false).remove(0).error.unwrap();
        assert!(error.contains("1.in has no answer: add 1.out"), "{error}");
        for tests in [pair_names(&["1.in"], true), pair_names(&["1.in", "1.noanswer"], false)] {
            assert!(matches!(tests[..], [TestFiles { answer: None, error: None, .. }]));
        }
    }

    #[test]
    fn conflicting_answers_are_an_error() {
        let error = pair_names(&["1.in", "1.out", "1.ans"], false).remove(0).error.unwrap();
        assert!(error.contains("disagree"), "{error}");
    }
}
