//! A problem's jury programs and graders, and the protocols that they use.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Serialize, Serializer};

/// A program's file, or its directory of files.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Source {
    #[serde(serialize_with = "serialize_path")]
    pub path: PathBuf,
    /// Overrides the language that is detected from the file extension.
    pub language: Option<String>,
    /// The main file or class of a multi-file program.
    pub entry_point: Option<String>,
    pub substitutions: Substitutions,
}

/// `(pattern, replacement)` pairs that are applied to a program's files before it is built.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Substitutions(pub Vec<(String, String)>);

impl Substitutions {
    /// A replacement is not searched again, so substitutions cannot expand recursively.
    pub fn apply(&self, text: Vec<u8>) -> Vec<u8> {
        let matches = self.find_matches(&text);
        if matches.is_empty() {
            return text;
        }
        let (mut result, mut offset) = (Vec::new(), 0);
        for (span, replacement) in matches {
            result.extend(&text[offset..span.start]);
            result.extend(replacement.as_bytes());
            offset = span.end;
        }
        result.extend(&text[offset..]);
        result
    }

    /// The total size of the replacements that `apply` inserts into `text`.
    pub fn count_inserted_bytes(&self, text: &[u8]) -> u64 {
        self.find_matches(text).iter().map(|(_, replacement)| replacement.len() as u64).sum()
    }

    /// Each span to replace and its replacement, in order and without overlaps.
    fn find_matches(&self, text: &[u8]) -> Vec<(Range<usize>, &str)> {
        let mut matches = Vec::new();
        for (pattern, replacement) in &self.0 {
            let starts = memchr::memmem::find_iter(text, pattern);
            matches.extend(starts.map(|start| (start..start + pattern.len(), &**replacement)));
        }
        matches.sort_by_key(|(span, _)| span.start);
        matches.dedup_by(|(next, _), (previous, _)| next.start < previous.end);
        matches
    }
}

/// The jury programs that do not depend on the task kind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Programs {
    /// All of them must accept an output. If there are none, the built-in comparison is used.
    pub checkers: Vec<JuryProgram>,
    pub validators: Vec<JuryProgram>,
    pub generator: Option<Source>,
    pub brute: Option<Source>,
    pub visualizer: Option<Source>,
    /// This computes the score of each group whose rule is `Scorer::Custom`.
    pub scorer: Option<Source>,
    /// If there are any, a solution is built together with the one for its language.
    pub graders: Vec<Grader>,
}

/// The problem's source files that are built with a solution to form a complete program.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Grader {
    /// `None` makes this the fallback for languages without a specific grader.
    pub language: Option<String>,
    pub files: Vec<PathBuf>,
    /// The stem or the relative path of the main file.
    pub entry_point: Option<String>,
    /// The file stem under which the grader imports the solution.
    pub solution_stem: Option<String>,
    /// The grader's single file is appended to the solution's source.
    pub is_appended: bool,
    /// Source text that is appended to the solution, after any appended file.
    pub appended_text: String,
    pub substitutions: Substitutions,
}

/// A program that returns a verdict: a checker, an interactor, a manager or a validator.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct JuryProgram {
    pub source: Source,
    pub protocol: Protocol,
}

/// The calling convention and output format of a jury program. See `check/protocol/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Protocol {
    Testlib,
    Icpc(ScoreFiles),
    /// Like `Testlib`, but the argument of `quitp` is in points, or in percent if `in_percent` is
    /// set.
    Polygon {
        in_percent: bool,
    },
    Cms,
    Jutge(JutgeChecker),
    Cph,
    CargoCompete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct JutgeChecker {
    /// Exceeding this CPU time is a judge error.
    pub timeout: Duration,
}

/// When a checker with the ICPC protocol may write a score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ScoreFiles {
    pub allowed: bool,
    /// The checker must write a score for every accepted output.
    pub required: bool,
    /// Older checkers often write 0 for an output that they reject.
    pub tolerated_on_rejection: bool,
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        Self { path, language: None, entry_point: None, substitutions: Substitutions::default() }
    }
}

/// Unlike `Path`'s own serialization, this accepts a path that is not UTF-8.
fn serialize_path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_os_str().serialize(serializer)
}
