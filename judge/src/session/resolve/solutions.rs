//! Resolves the solutions that a command judges.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use crate::engine::{Engine, Event};
use crate::formats;
use crate::model::{Problem, Source, TaskKind};
use crate::util::text::format_path;

/// Returns the files in `paths` and the sources in its directories, or `problem.solutions` if
/// `paths` is empty. `language` is the value of `--lang`.
pub fn resolve_solutions(
    engine: &Engine,
    problem: &Problem,
    paths: &[PathBuf],
    language: Option<&str>,
) -> Result<Vec<Source>> {
    let config = &engine.config;
    let mut solutions = Vec::new();
    for path in paths {
        let path = std::path::absolute(path)?;
        ensure!(path.symlink_metadata().is_ok(), "there is no solution {}", format_path(&path));
        if path.is_dir() && !matches!(problem.task, TaskKind::OutputOnly) {
            let (sources, diagnostics) = formats::find_solutions(&path, config)?;
            for diagnostic in diagnostics {
                engine.emit_event(Event::Diagnostic(diagnostic));
            }
            // A directory with no sources is reported as its own row, and does not abort the run.
            solutions.extend(
                if sources.is_empty() { vec![path] } else { sources }.into_iter().map(Source::from),
            );
        } else {
            let language = language.filter(|_| !config.is_source(&path)).map(str::to_owned);
            solutions.push(Source { language, ..path.into() });
        }
    }
    if paths.is_empty() {
        solutions.clone_from(&problem.solutions);
        let matches_language = |source: &Source| {
            language.is_some_and(|name| config.detect_languages(&source.path).contains(&name))
        };
        if solutions.iter().any(matches_language) {
            solutions.retain(matches_language);
        }
    }
    ensure!(
        !solutions.is_empty(),
        "found no solution for {0}; name one after the problem, or write solutions/{0}.*",
        problem.id
    );
    Ok(solutions)
}

pub fn resolve_single_solution(
    engine: &Engine,
    problem: &Problem,
    path: Option<&PathBuf>,
    language: Option<&str>,
) -> Result<Source> {
    let mut solutions = resolve_solutions(engine, problem, path.cloned().as_slice(), language)?;
    if let [first, second, ..] = &solutions[..] {
        let (first, second) = (format_path(&first.path), format_path(&second.path));
        bail!("{} has several solutions, such as {first} and {second}; name one", problem.id);
    }
    Ok(solutions.remove(0))
}
