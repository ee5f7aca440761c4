//! Multi-file submissions. A source is first compiled alone, so that an unrelated broken file has
//! no effect. If a symbol or file is missing, it is recompiled with the files that may provide it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::matching::format_file_name;
use super::submitted_files::SubmissionFiles;
use crate::build::{self, BuildRequest};
use crate::config::{Config, Syntax};
use crate::formats::has_source_extension;
use crate::lang::lexer::{self, Dialect};
use crate::model::{FailureReason, Report};
use crate::util::paths::{get_file_name, has_extension};

const HEADER_EXTENSIONS: [&str; 3] = ["h", "hpp", "hh"];

/// Substrings of compiler and linker errors about a missing file or definition.
const MISSING_NAME_MESSAGES: [&str; 11] = [
    "undefined reference",
    "undefined symbol",
    "undefined:",
    "cannot find symbol",
    "nresolved reference",
    "does not exist",
    "could not be found",
    "No such file",
    "file not found",
    "couldn't read",
    "should be declared in a file",
];
const DUPLICATE_NAME_MESSAGES: [&str; 6] = [
    "multiple definition",
    "duplicate",
    "redeclar",
    "already contains",
    "onflicting overloads",
    "all be in one directory",
];

/// Whether the source defines a `main` function.
pub fn has_main_function(path: &Path) -> bool {
    let text = fs::read(path).unwrap_or_default();
    let tokens = lexer::tokenize(&text, Dialect::C);
    tokens.array_windows().any(|[previous, name, next]| {
        !previous.has_text(".")
            && (name.has_text("main") || name.has_text("Main"))
            && next.has_text("(")
            && !previous.has_text("new")
    })
}

fn get_missing_name_log(report: &Report) -> Option<&str> {
    let Some(FailureReason::CompilerLog(log)) = &report.reason else { return None };
    MISSING_NAME_MESSAGES.iter().any(|message| log.contains(message)).then_some(log)
}

/// Extends `request` with `extra_sources` and the student's header directories, if `report` has a
/// missing-name error.
pub fn create_combined_request(
    config: &Config,
    request: &BuildRequest,
    report: &Report,
    files: &SubmissionFiles,
    extra_sources: &[PathBuf],
) -> Option<BuildRequest> {
    get_missing_name_log(report)?;
    let language = build::resolve_language(config, request)?;
    let root = &files.directory.path;
    let mut combined = request.clone();
    if language.compile.iter().any(|arg| arg == "{sources}") {
        let dependencies = build::scan_dependencies(config, request);
        // A source that is included would be compiled twice.
        let is_included =
            |path: &PathBuf| dependencies.iter_paths().any(|included| included == path);
        let paths = extra_sources.iter().map(|name| root.join(name));
        combined
            .extras
            .sources
            .extend(paths.filter(|path| !is_included(path) && !has_main_function(path)));
    }
    if language.syntax == Syntax::C {
        let headers =
            files.files.iter().filter(|file| has_extension(&file.name, &HEADER_EXTENSIONS));
        let directories: BTreeSet<_> =
            headers.flat_map(|file| file.name.ancestors().skip(1)).collect();
        // `-idirafter` searches after the system directories, so that a student's `math.h` does not
        // shadow the system header.
        combined.extras.flags.extend(
            directories.iter().map(|name| format!("-idirafter{}", root.join(name).display())),
        );
    }
    (!combined.extras.sources.is_empty() || !combined.extras.flags.is_empty()).then_some(combined)
}

/// Explains why a CE may be caused by the judge's file selection. `unmatched_sources` match no
/// problem, and `request` is the last build that was attempted.
pub fn explain_ambiguous_compile_error(
    config: &Config,
    request: &BuildRequest,
    report: &Report,
    files: &SubmissionFiles,
    unmatched_sources: &[PathBuf],
) -> Option<String> {
    let Some(FailureReason::CompilerLog(log)) = &report.reason else { return None };
    let root = &files.directory.path;
    let added_sources: Vec<_> =
        request.extras.sources.iter().flat_map(|path| path.strip_prefix(root)).collect();
    if let Some(first) = added_sources.first() {
        let has_error = |name: &&Path| {
            log.lines().any(|line| line.contains(&get_file_name(name)) && line.contains("error"))
        };
        let failing_source = added_sources
            .iter()
            .copied()
            .filter(|name| unmatched_sources.iter().any(|other| other == name))
            .find(has_error);
        if failing_source.is_some()
            || DUPLICATE_NAME_MESSAGES.iter().any(|message| log.contains(message))
        {
            let name = format_file_name(failing_source.unwrap_or(first));
            return Some(format!(
                "it compiles neither alone nor with {name}, which may be unrelated"
            ));
        }
    }
    let log = get_missing_name_log(report)?;
    for file in &files.files {
        let is_header = has_extension(&file.name, &HEADER_EXTENSIONS);
        let name = get_file_name(&file.name);
        if let Some(reason) = file.skip_reason
            && (is_header || has_source_extension(&file.name, config))
        {
            return Some(format!("it may need {}, which {reason}", format_file_name(&file.name)));
        }
        let is_missing = |line: &str| {
            line.to_lowercase().contains(&format!("{}: no such file", name.to_lowercase()))
        };
        if is_header && log.lines().any(is_missing) {
            return Some(format!(
                "it includes {} by another path or in another letter case",
                format_file_name(&file.name)
            ));
        }
    }
    files.errors.first().map(|error| format!("it does not compile, and {error}"))
}
