//! Creates problems in a workspace, from built-in problems or from templates.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::names::check_name;
use crate::atomic_write::FileTransaction;
use crate::config::problem_file::{PROBLEM_FILE, ProblemFile, create_spanned};
use crate::config::{Config, Language};
use crate::formats::{Workspace, builtin};
use crate::util::paths::list_directory_matching;
use crate::util::text::{Number, format_path};

/// A commented example that is appended to a new `problem.toml`.
const PROBLEM_FILE_FOOTER: &str = "
# The time limit is in CPU seconds per test, and the memory limit in MiB.
# Without groups, the problem is worth 100, all or nothing.
# [[group]]
# name = \"small\"  # a directory of its tests
# points = 30
# generate = [\"gen {1..10} 100\"]  # `judge generate` calls gen.* in this directory
";

/// Copies each built-in problem that the workspace does not define itself, and returns their ids.
pub fn init_workspace(workspace: &Workspace) -> Result<Vec<String>> {
    let mut missing_ids = builtin::list_ids();
    missing_ids.retain(|id| !workspace.defines_problem(id));
    let mut transaction = FileTransaction::default();
    for id in &missing_ids {
        add_built_in_problem(
            &mut transaction,
            workspace,
            id,
            workspace.find_solutions(id).is_empty(),
        )?;
    }
    transaction.commit().map(|_| missing_ids)
}

/// Creates a problem and a solution. Returns the paths of the new files to edit, and whether the
/// problem is a copy of a built-in one.
pub fn create_problem(
    workspace: &Workspace,
    config: &Config,
    id: &str,
    language: Option<&str>,
    site: Option<&str>,
) -> Result<(Vec<PathBuf>, bool)> {
    check_name(id)?;
    let template_language = config.get_template_language(language)?;
    let settings = ProblemFile {
        title: Some(id.to_owned()),
        site: site
            .map(|site| config.get_site(site))
            .transpose()?
            .map(|(name, _)| create_spanned(name.clone())),
        time_limit: Some(create_spanned(Number(2.0))),
        memory_limit: Some(create_spanned(Number(256.0))),
        ..ProblemFile::default()
    };
    let mut transaction = FileTransaction::default();
    // An empty problem would shadow the built-in problem with the same id.
    let built_in_id = builtin::find_id(id).filter(|id| !workspace.defines_problem(id));
    if let Some(id) = &built_in_id {
        add_built_in_problem(&mut transaction, workspace, id, false)?;
    }
    // All solutions of a problem are judged, so a second one requires an explicit `language`.
    let language = (language.is_some() || workspace.find_solutions(id).is_empty())
        .then_some(template_language);
    let id = built_in_id.as_deref().unwrap_or(id);
    let created_paths = add_problem(
        &mut transaction,
        workspace,
        config,
        id,
        language,
        &(toml::to_string(&settings)? + PROBLEM_FILE_FOOTER),
    )?;
    ensure!(
        !created_paths.is_empty() || built_in_id.is_some(),
        "the problem {id} exists already; nothing was changed"
    );
    transaction.commit().map(|_| (created_paths, built_in_id.is_some()))
}

/// Stages `problem.toml` and, if `language` is set, a solution. Returns the paths of the new files.
pub fn add_problem(
    transaction: &mut FileTransaction,
    workspace: &Workspace,
    config: &Config,
    id: &str,
    language: Option<&Language>,
    settings: &str,
) -> Result<Vec<PathBuf>> {
    let mut required_files = vec![(
        workspace.resolve_directory("problems", id)?.join(PROBLEM_FILE),
        settings.as_bytes().to_vec(),
    )];
    if let Some(language) = language {
        let extension = &language.extensions[0];
        let templates = [&workspace.root, &config.directory]
            .map(|directory| directory.join(format!("template.{extension}")));
        let template = match templates.iter().find(|path| path.is_file()) {
            Some(path) => {
                fs::read(path).with_context(|| format!("cannot read {}", format_path(path)))?
            }
            None => language.template.clone().into_bytes(),
        };
        if !workspace
            .find_solutions(id)
            .iter()
            .any(|solution| solution.extension() == Some(extension.as_ref()))
        {
            required_files.push((
                workspace.root.join("solutions").join(format!("{id}.{extension}")),
                template,
            ));
        }
    }
    transaction.add_directory(&workspace.resolve_directory("testdata", id)?)?;
    let mut created_paths = Vec::new();
    for (path, content) in required_files {
        if transaction.add_file(&path, &content)? {
            created_paths.push(path);
        }
    }
    Ok(created_paths)
}

/// Stages an interactor template, unless `directory` has an interactor. Falls back to Python if
/// `language` has no interactor template.
pub fn add_interactor(
    transaction: &mut FileTransaction,
    directory: &Path,
    config: &Config,
    language: &Language,
) -> Result<()> {
    let language = if language.interactor_template.is_empty() {
        config.get_language("python")?
    } else {
        language
    };
    if list_directory_matching(directory, |name| name.split('.').next() == Some("interactor"))
        .is_empty()
    {
        transaction.add_file(
            &directory.join("interactor").with_extension(&language.extensions[0]),
            language.interactor_template.as_bytes(),
        )?;
    }
    Ok(())
}

fn add_built_in_problem(
    transaction: &mut FileTransaction,
    workspace: &Workspace,
    id: &str,
    with_solution: bool,
) -> Result<()> {
    let (ids, test_directory) = (builtin::list_ids(), workspace.resolve_directory("testdata", id)?);
    for (path, content) in builtin::list_files() {
        let problem_id =
            path.iter().nth(1).map(Path::new).and_then(Path::file_stem).unwrap_or_default();
        let is_included = problem_id == id || ids.iter().all(|id| problem_id != id.as_str());
        let test_path = path
            .strip_prefix(Path::new("testdata").join(id))
            .map(|relative_path| test_directory.join(relative_path));
        // The built-in answer would not match a user's input with the same name.
        let has_name_collision =
            test_path.as_ref().is_ok_and(|test_path| test_path.with_extension("in").exists());
        if is_included && !has_name_collision && (with_solution || !path.starts_with("solutions")) {
            transaction
                .add_file(&test_path.unwrap_or_else(|_| workspace.root.join(&path)), content)?;
        }
    }
    Ok(())
}
