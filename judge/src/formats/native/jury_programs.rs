//! Finds the jury programs of a native problem by name, and determines its task kind.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::settings::Settings;
use crate::config::Config;
use crate::config::problem_file::{CheckerProtocolName, Task};
use crate::formats::olympiad::find_graders;
use crate::formats::sources::find_sources_by_stem;
use crate::model::{Communication, JuryProgram, Problem, Protocol, ScoreFiles, Source, TaskKind};
use crate::util::paths::list_directory;
use crate::util::text::{clean, format_path};

/// The marker at the start of every interactor template.
const TEMPLATE_MARKER: &str = "TO BE FILLED IN";

pub fn find_jury_programs(
    directory: &Path,
    settings: &Settings,
    config: &Config,
    problem: &mut Problem,
) -> Result<()> {
    let files = list_directory(directory);
    let find_program = |name: &str| find_unique_program(&files, name, config);
    let create_testlib_program = |source| JuryProgram { source, protocol: Protocol::Testlib };
    let default_protocol = if settings.task == Some(Task::MultiPass) {
        CheckerProtocolName::Icpc
    } else {
        CheckerProtocolName::Testlib
    };
    let protocol = match settings.checker_protocol.unwrap_or(default_protocol) {
        CheckerProtocolName::Testlib => Protocol::Testlib,
        CheckerProtocolName::Cms => Protocol::Cms,
        CheckerProtocolName::Icpc => Protocol::Icpc(ScoreFiles {
            allowed: true,
            required: false,
            tolerated_on_rejection: true,
        }),
    };
    let programs = &mut problem.programs;
    programs.graders = find_graders(directory, "grader", "solution", config);
    programs
        .checkers
        .extend(find_program("checker")?.map(|source| JuryProgram { source, protocol }));
    programs.validators.extend(find_program("validator")?.map(create_testlib_program));
    programs.generator = find_program("generator")?
        .or(find_program("gen").ok().flatten().filter(|source| source.path.is_file()));
    programs.brute = find_program("brute")?;
    programs.visualizer = find_program("visualizer")?;
    if programs.checkers.is_empty() {
        let misnamed_checkers =
            ["check", "chk"].into_iter().flat_map(|stem| find_sources_by_stem(&files, stem));
        problem.diagnostics.extend(misnamed_checkers.map(|path| {
            format!("{} is not used; a checker is named checker.*", format_path(&path))
        }));
    }
    // The CMS protocol reports on stdout, which an interactor uses for the interaction.
    let protocol = if protocol == Protocol::Cms { Protocol::Testlib } else { protocol };
    match find_program("interactor")?.map(|source| JuryProgram { source, protocol }) {
        Some(interactor) if has_template_marker(&interactor.source.path) => {
            let file = format_path(&interactor.source.path);
            problem.unsupported_reason = Some(format!(
                "{} is interactive: write its interactor in {file}, and remove the line that says `{TEMPLATE_MARKER}`",
                problem.id
            ));
        }
        Some(interactor) => problem.task = TaskKind::Interactive { interactor },
        None if settings.interactive => {
            let hint = "write its interactor as interactor.* next to its problem.toml";
            problem.unsupported_reason = Some(format!("{} is interactive: {hint}", problem.id));
        }
        None => {}
    }
    let interactor = problem.task.get_interactor_or_manager().cloned();
    ensure!(
        interactor.is_none() || settings.task.is_none_or(|task| task == Task::MultiPass),
        "{} has an interactor, which is incompatible with its `task`",
        problem.id
    );
    problem.task = match settings.task {
        None => return Ok(()),
        Some(Task::TwoSteps) => TaskKind::TwoSteps,
        Some(Task::OutputOnly) => TaskKind::OutputOnly,
        Some(Task::MultiPass) => {
            let has_checker_or_interactor =
                interactor.is_some() || !problem.programs.checkers.is_empty();
            ensure!(
                has_checker_or_interactor,
                "{} has several passes, so it needs checker.* or interactor.* to start them",
                problem.id
            );
            TaskKind::MultiPass {
                max_passes: settings.max_passes.unwrap_or(2.0) as u32,
                interactor,
            }
        }
        Some(task @ (Task::Communication | Task::CommunicationStdio)) => {
            TaskKind::Communication(Communication {
                manager: JuryProgram {
                    source: find_program("manager")?.with_context(|| {
                        format!("{} needs manager.* next to its problem.toml", problem.id)
                    })?,
                    protocol: Protocol::Cms,
                },
                instance_count: settings.process_count.unwrap_or(1.0) as usize,
                uses_stdio: task == Task::CommunicationStdio,
            })
        }
    };
    Ok(())
}

/// Finds the source, source directory or executable `name` in `files`. Fails if several match.
pub fn find_unique_program(
    files: &[PathBuf],
    name: &str,
    config: &Config,
) -> Result<Option<Source>> {
    let is_program_directory = |directory: &&PathBuf| {
        directory.file_name() == Some(name.as_ref())
            && list_directory(directory).iter().any(|file| config.is_source(file))
    };
    let mut matches = find_sources_by_stem(files, name);
    matches.extend(files.iter().find(is_program_directory).cloned());
    if let [first, second, ..] = &matches[..] {
        bail!("{} and {} are both the {name}; keep one", format_path(first), format_path(second));
    }
    Ok(matches.pop().map(Source::from))
}

/// An unedited interactor template would accept any solution.
fn has_template_marker(interactor: &Path) -> bool {
    clean::read_prefix(interactor, 4096)
        .is_ok_and(|prefix| String::from_utf8_lossy(&prefix).contains(TEMPLATE_MARKER))
}
