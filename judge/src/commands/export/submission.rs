//! Bundles a solution, and judges the result under the site's conditions.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{isolation, rust_version};
use crate::build::{self, BuildRequest, ExtraSettings};
use crate::cache::FileMode;
use crate::config::{Language, Syntax};
use crate::engine::{Engine, JudgeOptions, judging, time_limit};
use crate::formats::{self, Filter};
use crate::lang::bundle::{Bundle, Solution};
use crate::lang::rust::crate_graph::CrateGraph;
use crate::lang::rust::crate_requirements::CrateRequirements;
use crate::lang::{SourceFiles, c, decode_source, java, python, rust};
use crate::model::{FailureReason, Problem, Report, Source, Verdict};
use crate::session::Session;
use crate::util::paths::{get_file_name, get_file_stem};
use crate::util::text::format_path;

pub struct Export {
    /// The file to submit.
    pub text: Vec<u8>,
    /// The reasons, other than the verdict, for which the site would reject `text`.
    pub validation_errors: Vec<String>,
    /// `--force` exports `text` even if this is an error.
    pub report: Result<Report>,
}

pub fn export_solution(session: &Session, problem: &Problem, source: &Source) -> Result<Export> {
    let (engine, site) = (&session.engine, problem.site.as_deref());
    let original_request =
        session.create_build_requests(problem, std::slice::from_ref(source)).remove(0);
    let mut language =
        build::resolve_language(&engine.config, &original_request).unwrap_or_default();
    // The site provides the grader, including its headers and modules.
    let grader_files = problem.programs.graders.iter().flat_map(|grader| &grader.files);
    language
        .provides
        .extend(grader_files.flat_map(|file| [get_file_name(file), get_file_stem(file)]));
    let mut files = SourceFiles::default();
    let mut text = files.read(&source.path, 0)?;
    // In these cases a local build compiles a decoded copy of the source. The site does not decode
    // it, so export the decoded text.
    if language.copy_as.is_some()
        || problem.programs.graders.iter().any(|grader| grader.is_appended)
    {
        text = decode_source(&text);
    }
    let solution = Solution { path: &source.path, text: &text, language: &language, site };
    let Bundle { mut candidates, provided_libraries, unsupported_reason, largest_library } =
        bundle_solution(engine, &solution, &original_request, &mut files)?;

    let size_limit = site.and_then(|site| engine.config.sites[site].source_limit);
    let is_within_limit = |text: &Vec<u8>| {
        size_limit.is_none_or(|size_limit| text.len() <= size_limit as usize * 1024)
    };
    candidates.dedup();
    if candidates.iter().any(is_within_limit) {
        candidates.retain(is_within_limit);
    } else {
        candidates = candidates.into_iter().min_by_key(Vec::len).into_iter().collect();
    }
    let judge = SubmissionJudge {
        session,
        problem,
        original_request: &original_request,
        language: &language,
        source_files: &files.paths,
        provided_libraries: &provided_libraries,
    };
    let mut first_failure = None;
    for text in candidates {
        let mut validation_errors = Vec::new();
        let library_hint = largest_library
            .as_ref()
            .map(|name| format!("; its largest library is `{name}`"))
            .unwrap_or_default();
        if let (Some(site), Some(size_limit)) = (site, size_limit)
            && !is_within_limit(&text)
        {
            validation_errors.push(format!(
                "the file to submit has {} bytes, over {site}'s size limit of {size_limit} KiB{library_hint}",
                text.len()
            ));
        }
        let export = Export {
            report: judge.judge_in_isolation(&text, &mut validation_errors),
            text,
            validation_errors,
        };
        if !export.report.as_ref().is_ok_and(|report| report.verdict == Verdict::CompileError) {
            return Ok(export);
        }
        first_failure.get_or_insert(export);
    }
    let mut export = first_failure.context("there is nothing to export")?;
    if export.report.as_ref().is_ok_and(has_unresolved_name) {
        export.validation_errors.extend(unsupported_reason);
    }
    Ok(export)
}

/// Returns whether `report` is a compile error caused by an unresolved import or identifier.
fn has_unresolved_name(report: &Report) -> bool {
    let Some(FailureReason::CompilerLog(log)) = &report.reason else { return false };
    log.contains("unresolved import") || log.contains("cannot find")
}

fn bundle_solution(
    engine: &Engine,
    solution: &Solution,
    request: &BuildRequest,
    files: &mut SourceFiles,
) -> Result<Bundle> {
    let build_solution = || {
        anyhow::Ok(
            engine
                .build_programs(vec![request.clone()])?
                .into_values()
                .next()
                .context("nothing was built")?,
        )
    };
    match solution.language.syntax {
        Syntax::C => c::bundle::bundle_solution(solution, &engine.config, files),
        Syntax::Java => {
            let program = build_solution()?.ok();
            let build = program.as_ref().map(|program| {
                (program.get_dependencies(), program.cache_entries[0].path.as_path())
            });
            java::bundle::bundle_solution(solution, build, files)
        }
        Syntax::Rust
            if CrateRequirements::from_source(solution.path, solution.language, true)?
                .uses_package =>
        {
            let program = build_solution()?.map_err(|failure| failure.to_error(solution.path))?;
            rust::bundle::bundle_solution(solution, &program.crates, files)
        }
        Syntax::Rust => rust::bundle::bundle_solution(solution, &CrateGraph::default(), files),
        Syntax::Python => {
            // A syntax error is reported later, when the script is judged.
            let Ok(program) = build_solution()? else {
                return Ok(Bundle::from_text(solution.text));
            };
            let query_args = ["-E", "-c", "import sys; print('\\n'.join(sys.path))"];
            let output = engine.with_builder(engine.get_current_worker()?, |builder| {
                Ok(builder.query_tool(Path::new(&program.args[0]), &query_args))
            })?;
            let search_path: Vec<_> = output
                .iter()
                .flat_map(|output| output.lines())
                .map(PathBuf::from)
                .filter(|directory| directory.is_absolute())
                .collect();
            python::bundle::bundle_solution(solution, &search_path, files)
        }
        _ => Ok(Bundle::from_text(solution.text)),
    }
}

struct SubmissionJudge<'a> {
    session: &'a Session,
    problem: &'a Problem,
    original_request: &'a BuildRequest,
    language: &'a Language,
    source_files: &'a [PathBuf],
    provided_libraries: &'a [PathBuf],
}

impl SubmissionJudge<'_> {
    /// Judges `text` under a read policy that denies the user's files, so that an unbundled
    /// dependency causes a failure.
    fn judge_in_isolation(
        &self,
        text: &[u8],
        validation_errors: &mut Vec<String>,
    ) -> Result<Report> {
        let (engine, problem, solution) =
            (&self.session.engine, self.problem, &self.original_request.source);

        let name =
            Path::new("submission").with_extension(solution.path.extension().unwrap_or_default());
        // A script with a shebang is executed directly, so the file must be executable.
        let directory = engine.cache.store_files(&[(&name, text)], FileMode::Executable)?;
        let mut request = BuildRequest {
            source: Source { path: directory.path.join(&name), ..solution.clone() },
            read_policy: isolation::create_isolated_policy(
                &self.original_request.read_policy,
                self.source_files,
                self.provided_libraries,
            )
            .with_allowed_path(&directory.path),
            may_use_package: false,
            extras: ExtraSettings {
                origin: Some(solution.path.clone()),
                ..ExtraSettings::default()
            },
            ..self.original_request.clone()
        };
        if let (Syntax::Rust, Some(version)) = (self.language.syntax, &self.language.version) {
            validation_errors.extend(rust_version::enforce_version(version, engine, &mut request)?);
        }
        let options = JudgeOptions::new(time_limit::resolve_limits(engine, problem)?);
        // The text is compiled even if the problem cannot be judged, as `--force` still exports it.
        let mut report = match engine.build_programs(vec![request.clone()])?.into_values().next() {
            Some(Err(failure)) => {
                judging::create_build_failure_report(problem, solution, options, &failure)
            }
            _ => {
                formats::apply_filter(problem, Filter::default())?;
                judging::judge_solutions(engine, problem, &[request], options)?.remove(0)
            }
        };
        if let Some(FailureReason::CompilerLog(log)) = &mut report.reason {
            *log = log.replace(&format!("{}/", format_path(&directory.path)), "");
        }
        Ok(Report { solution: solution.path.clone(), ..report })
    }
}
