//! Builds a program from staged copies of its files, to add a grader or apply substitutions.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::builder::Builder;
use super::compiler_log::{PathRewrite, rewrite_paths};
use super::plan::{list_program_files, read_source};
use super::program::{BuildFailure, BuildResult};
use super::request::BuildRequest;
use crate::cache::{Cache, CacheEntry, CacheKey, FileMode, Fingerprint};
use crate::config::Syntax;
use crate::lang::c::relocation::{
    absolutize_includes, fill_mirror_directory, get_mirror_directory,
};
use crate::lang::python::imports::find_start_of_code;
use crate::lang::strip_bom;
use crate::model::{FailureReason, Grader, Source, Substitutions};
use crate::util::paths::get_file_name;
use crate::util::text::format_path;

/// A file's relative path, and its content.
type StagedFile = (PathBuf, Vec<u8>);

/// The key is unique, because the targets of a mirror's symlinks are not tracked as dependencies.
#[derive(Serialize)]
struct MirrorKey(Fingerprint);

impl CacheKey for MirrorKey {
    const KIND: &'static str = "mirror";
}

/// `build` is given a request that has no graders and no substitutions left.
pub fn build(
    builder: &Builder,
    request: &BuildRequest,
    build: impl FnOnce(&BuildRequest) -> BuildResult,
) -> BuildResult {
    let (config, solution) = (builder.config, &request.source.path);
    let solution_files = list_program_files(solution)?;
    let languages: Vec<_> =
        solution_files.iter().flat_map(|file| config.detect_languages(file)).collect();
    let empty_grader = Grader::default();
    let find_grader = |language: Option<&str>| {
        request.graders.iter().find(|grader| grader.language.as_deref() == language)
    };
    let Some(grader) = languages
        .iter()
        .find_map(|language| find_grader(Some(language)))
        .or(find_grader(None))
        .or(request.graders.is_empty().then_some(&empty_grader))
    else {
        let grader_languages: Vec<_> =
            request.graders.iter().filter_map(|grader| grader.language.as_deref()).collect();
        return Err(BuildFailure::from_unsupported_reason(format!(
            "this problem has no grader for {}, only for {}",
            format_path(solution),
            grader_languages.join(", ")
        )));
    };
    let mut staged_request = BuildRequest { graders: Vec::new(), ..request.clone() };
    staged_request.source.substitutions = Substitutions::default();
    // The grader's files do not count toward the limit.
    staged_request.rules.source_limit = None;
    let syntax = config.detect_syntax(solution);
    let mut copies = collect_staged_files(&request.source, &solution_files, grader, syntax)?;
    if grader.files.is_empty()
        && solution_files.iter().zip(&copies).all(|(file, (_, text))| {
            fs::read(file).is_ok_and(|original_text| original_text == *text)
        })
    {
        return build(&staged_request);
    }
    let dependencies = super::scan_dependencies(config, request);
    let is_relocatable =
        syntax != Syntax::C || !solution.is_file() || rewrite_includes(&mut copies, solution);
    let (entry, directory) = if is_relocatable {
        let entry = builder.cache.store_files(&copies, FileMode::Executable)?;
        let directory = entry.path.clone();
        (entry, directory)
    } else {
        store_in_mirror(builder.cache, &copies, solution)?
    };
    let mut path = directory.clone();
    if !is_relocatable || (copies.len() == 1 && solution.is_file()) {
        path.push(&copies[0].0);
        let other_files = copies[1..].iter().filter(|(name, _)| *name != copies[0].0);
        staged_request.extras.sources.extend(other_files.map(|(name, _)| directory.join(name)));
    }
    // An included file must not be selected as the entry point.
    let default_entry_point =
        (grader.entry_point.is_none() && solution.is_file() && syntax != Syntax::Java)
            .then(|| get_file_name(&copies[0].0));
    let entry_point =
        grader.entry_point.clone().or(request.source.entry_point.clone()).or(default_entry_point);
    staged_request.source = Source { path, entry_point, ..staged_request.source };
    staged_request.read_policy = staged_request.read_policy.with_allowed_path(&entry.path);
    staged_request.extras.origin.get_or_insert(solution.clone());
    staged_request.extras.staged_from = solution.is_file().then(|| solution.clone());

    let (copy, directory) = (format_path(&directory.join(&copies[0].0)), format_path(&directory));
    let original = format_path(solution_files.first().unwrap_or(solution));
    let mut rewrites = vec![
        PathRewrite::Substring { from: copy, to: original },
        PathRewrite::Substring { from: format!("{directory}/"), to: String::new() },
    ];
    match build(&staged_request) {
        Err(BuildFailure(FailureReason::CompilerLog(log))) => {
            Err(BuildFailure(FailureReason::CompilerLog(rewrite_paths(&log, &rewrites))))
        }
        Err(BuildFailure(FailureReason::Unsupported(reason))) => {
            rewrites.push(PathRewrite::Substring { from: directory, to: format_path(solution) });
            Err(BuildFailure::from_unsupported_reason(rewrite_paths(&reason, &rewrites)))
        }
        result => result.map(|mut program| {
            program.warnings = rewrite_paths(&program.warnings, &rewrites);
            program.dependencies.merge(&dependencies);
            program.cache_entries.push(entry);
            program
        }),
    }
}

/// Rewrites the includes in the copy of `solution` to absolute paths. Returns whether it succeeded.
fn rewrite_includes(copies: &mut [StagedFile], solution: &Path) -> bool {
    let names: Vec<_> = copies.iter().map(|(name, _)| name.as_path()).collect();
    let rewritten = absolutize_includes(&copies[0].1, &solution.with_file_name(""), &names);
    let Some(text) = rewritten else { return false };
    copies[0].1 = text;
    true
}

/// Stores the copies among links to the siblings of `solution`. Also returns their directory.
fn store_in_mirror(
    cache: &Cache,
    copies: &[StagedFile],
    solution: &Path,
) -> Result<(CacheEntry, PathBuf)> {
    let original_directory = solution.with_file_name("");
    let get_mirror =
        |root: &Path| get_mirror_directory(&root.join("mirror"), &copies[0].1, &original_directory);
    let entry = cache.open_or_create(&MirrorKey(Fingerprint::create_unique()), |root| {
        let mirror = get_mirror(root);
        for (name, text) in copies {
            fs::create_dir_all(mirror.join(name).with_file_name(""))?;
            fs::write(mirror.join(name), text)?;
        }
        Ok(fill_mirror_directory(&root.join("mirror"), &mirror, &original_directory)?)
    })?;
    let mirror = get_mirror(&entry.path);
    Ok((entry, mirror))
}

/// Returns the files to stage. The solution is first, so a grader file of the same name overwrites
/// it.
fn collect_staged_files(
    source: &Source,
    solution_files: &[PathBuf],
    grader: &Grader,
    syntax: Syntax,
) -> Result<Vec<StagedFile>> {
    let (solution, mut copies) = (source.path.as_path(), Vec::new());
    for file in solution_files {
        let name = match (&grader.solution_stem, file == solution) {
            (Some(stem), true) => {
                Path::new(stem).with_added_extension(file.extension().unwrap_or_default())
            }
            (_, true) => get_file_name(file).into(),
            (_, false) => file.strip_prefix(solution)?.to_owned(),
        };
        copies.push((name, source.substitutions.apply(read_source(file)?)));
    }
    for grader_path in &grader.files {
        for file in list_program_files(grader_path)? {
            copies.push((
                file.strip_prefix(grader_path.with_file_name(""))?.to_owned(),
                grader.substitutions.apply(read_source(&file)?),
            ));
        }
    }
    let driver = match &copies[..] {
        [_, (_, driver)] if grader.is_appended => strip_bom(driver),
        [_] if !grader.appended_text.is_empty() => b"",
        _ => return Ok(copies),
    };
    // The solution may have a `main` of its own, which must not run.
    let [prologue, separator]: [&[u8]; 2] = match syntax {
        _ if !grader.is_appended => [b"", b"\n"],
        Syntax::Python => [b"__name__ = 'solution'\n", b"\n__name__ = '__main__'\n"],
        _ => [b"#define main solution_main\n#line 1\n", b"\n#undef main\n"],
    };
    let (name, solution_text) = &copies[0];
    let solution_text = strip_bom(solution_text);
    let code_start = match str::from_utf8(solution_text) {
        Ok(text) if syntax == Syntax::Python => find_start_of_code(text),
        _ => 0,
    };
    let (head, code) = solution_text.split_at(code_start);
    let parts = [head, prologue, code, separator, driver, b"\n", grader.appended_text.as_bytes()];
    Ok(vec![(name.clone(), parts.concat())])
}
