//! Finds the solutions in `wrong/`, and parses their expectation comments: `// expect: WA 20 a=AC`.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::config::Config;
use crate::formats::sources::is_build_artifact;
use crate::model::{ExampleSolution, Expectation, Verdict};
use crate::util::MIB;
use crate::util::paths::{self, has_extension};
use crate::util::text::{clean, compare_natural};

/// Searches `directory` recursively.
pub fn find_wrong_solutions(directory: &Path, config: &Config) -> Vec<ExampleSolution> {
    let walker = WalkDir::new(directory).follow_links(true).min_depth(1).into_iter();
    let entries = walker.filter_entry(paths::is_user_entry).filter_map(|entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
        // A broken symlink is included, so that `verify` reports it.
        Err(error) => {
            error.path().filter(|path| path.is_symlink() && !path.exists()).map(Path::to_owned)
        }
    });
    let is_auxiliary_file =
        |path: &Path| has_extension(path, &["md", "txt", "h", "hpp"]) || is_build_artifact(path);
    let mut sources: Vec<_> =
        entries.filter(|path| config.is_source(path) || !is_auxiliary_file(path)).collect();
    sources.sort_by(|a, b| compare_natural(&a.to_string_lossy(), &b.to_string_lossy()));
    let create_example = |path: PathBuf| {
        let text = clean::read_prefix(&path, MIB).map_err(|error| error.to_string());
        ExampleSolution {
            expectations: text.and_then(|text| parse_expectations(&String::from_utf8_lossy(&text))),
            source: path.into(),
        }
    };
    sources.into_iter().map(create_example).collect()
}

fn parse_expectations(source: &str) -> Result<Vec<Expectation>, String> {
    let lines = source.lines().filter(|line| !line.starts_with("#!")).enumerate();
    let text = lines
        .filter_map(|(index, line)| extract_expectation_text(line, index == 0))
        .collect::<Vec<_>>()
        .join(" ");
    let text = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
    let tokens = text.split([' ', '\t', ',', ':']).filter(|token| !token.is_empty());
    tokens.map(parse_expectation).chain([Ok(Expectation::NotFullyAccepted)]).collect()
}

/// Returns the text after `expect`, if `line` declares an expectation. Only the first line is
/// matched leniently, because later occurrences are likely to be code or prose.
fn extract_expectation_text(line: &str, is_first_line: bool) -> Option<&str> {
    let (prefix, from_keyword) = line.split_at(line.to_ascii_lowercase().find("expect")?);
    let rest =
        from_keyword.trim_start_matches(char::is_alphabetic).trim_end().trim_end_matches("*/");
    let comment_markers = ["//", "#", "/*", "*", "--", ";", "%", "//!", "///", "/**"];
    let is_comment_start = comment_markers.iter().any(|marker| prefix.trim_end().ends_with(marker));
    let has_expect_key = from_keyword.to_ascii_lowercase().starts_with("expect:");
    let leading_verdict =
        rest.split([' ', ':', ',']).find(|token| !token.is_empty()).and_then(Verdict::from_code);
    (is_first_line || (is_comment_start && (has_expect_key || leading_verdict.is_some())))
        .then_some(rest)
}

fn parse_expectation(token: &str) -> Result<Expectation, String> {
    let (group, value) =
        token.rsplit_once('=').map_or((None, token), |(group, value)| (Some(group), value));
    if let Some(verdict) = Verdict::from_code(&value.to_ascii_uppercase()) {
        return Ok(Expectation::Verdict { group: group.map(str::to_owned), verdict });
    }
    let points = value.split('/').next().and_then(|points| points.parse::<f64>().ok());
    let score = points.ok_or_else(|| {
        format!("cannot read `{token}` after `expect`; a valid example is `expect: WA 20 rooks=AC`")
    })?;
    // The tolerance allows for scores copied from reports, which show two decimals.
    Ok(Expectation::Score {
        scope: group.map(globset::escape),
        low: score - 0.01,
        high: score + 0.01,
    })
}
