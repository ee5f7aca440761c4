//! Resolves a target name to a problem, and lists the default targets of a command with no
//! arguments.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::cache::CacheEntry;
use crate::cache::archive::{self, UnpackedArchive};
use crate::config::Config;
use crate::engine::Engine;
use crate::formats::{self, ListingCache, Workspace, builtin};
use crate::model::Problem;
use crate::testgen::cached::run_plan_printer;
use crate::util::paths::get_file_stem;
use crate::util::text::{format_path, format_suggestion, shorten_path};

/// The maximum directory depth of the search for source files.
const MAX_SOURCE_DEPTH: usize = 8;
/// The maximum depth of a source that is named by its stem, enough for Cargo's `src/bin/a.rs`.
const MAX_STEM_DEPTH: usize = 3;

pub struct TargetResolver {
    pub workspace: Option<Workspace>,
    /// `--plain`: skips package format detection and loads every directory as plain tests.
    pub forces_plain_format: bool,
    /// Cached listings of the directories searched for testers' files.
    pub listings: ListingCache,
    current_directory: PathBuf,
    /// Prevents cache eviction of the unpacked archives.
    unpacked_archives: RefCell<HashMap<PathBuf, UnpackedArchive>>,
    /// The built-in problems are unpacked when they are first needed.
    built_in: OnceCell<CacheEntry>,
}

/// Returns the nearest enclosing workspace, or else a new one rooted at the current directory.
pub fn find_workspace_or_default() -> Result<Workspace> {
    let resolver = TargetResolver::new()?;
    Ok(resolver.workspace.unwrap_or(Workspace { root: resolver.current_directory }))
}

impl TargetResolver {
    pub fn new() -> Result<Self> {
        let current_directory =
            std::env::current_dir().context("cannot get the current directory")?;
        Ok(Self {
            workspace: Workspace::find(&current_directory),
            forces_plain_format: false,
            listings: ListingCache::default(),
            current_directory,
            unpacked_archives: RefCell::default(),
            built_in: OnceCell::new(),
        })
    }

    /// Detects the workspace again and clears the cached listings, after the file system has
    /// changed.
    pub fn refresh(&mut self) {
        self.workspace = Workspace::find(&self.current_directory);
        self.listings.clear();
    }

    /// Lists the problems in the directory or zip `target`, or in the current directory if it is
    /// `None`. Any other `target` is returned unchanged.
    pub fn list_problem_names(
        &self,
        engine: &Engine,
        target: Option<&String>,
    ) -> Result<Vec<String>> {
        let config = &engine.config;
        if self.forces_plain_format {
            return Ok(vec![target.map_or(".", String::as_str).to_owned()]);
        }
        if let Some(name) = target {
            let path = Path::new(name);
            let is_id = self
                .workspace
                .as_ref()
                .is_some_and(|workspace| workspace.find_problem_id(name).is_some());
            let names = match (self.resolve_zip_path(engine, path)?, path.canonicalize()) {
                (Some(directory), _) => convert_paths_to_names(
                    formats::find_packages(&directory)
                        .iter()
                        .flat_map(|package| package.strip_prefix(&directory))
                        .map(|relative_path| path.join(relative_path))
                        .collect(),
                ),
                (_, Ok(directory)) if directory.is_dir() && !is_id => {
                    list_problems(&directory, config)?
                }
                _ => Vec::new(),
            };
            return Ok(if names.is_empty() { vec![name.clone()] } else { names });
        }

        let is_workspace_root = self.workspace.as_ref().is_some_and(|workspace| {
            workspace.root == self.current_directory && workspace.has_native_structure()
        });
        let sources = if is_workspace_root {
            convert_paths_to_names(formats::find_sources_with_tests(
                &self.current_directory,
                1,
                config,
            )?)
        } else {
            list_problems(&self.current_directory, config)?
        };
        if !sources.is_empty() && !is_workspace_root {
            return Ok(sources);
        }
        if let Some(workspace) = &self.workspace {
            let names = [workspace.list_problem_ids(), sources].concat();
            if names.is_empty() && workspace.find_misplaced_test().is_some() {
                return Ok(vec![format_path(&workspace.root)]);
            }
            ensure!(
                !names.is_empty(),
                "{} has no problems yet; try `judge new ID`",
                workspace.root.display()
            );
            return Ok(names);
        }
        if formats::is_problem_directory(&self.current_directory) {
            return Ok(vec![".".to_owned()]);
        }
        // Use the built-in problems only if there are no sources: their results could be mistaken
        // for the user's.
        match formats::list_sources_recursively(&self.current_directory, config).next() {
            None => Ok(builtin::list_ids()),
            Some(source) => bail!(
                "found no tests for {} or any other source here; name a directory of tests, or a built-in problem such as p44731",
                format_path(&source)
            ),
        }
    }

    /// `name` is a problem id, an id prefix, or the path of a directory or a source file.
    pub fn resolve_problem(&self, engine: &Engine, name: &str) -> Result<Problem> {
        let mut problem = self.load_problem(engine, name)?;
        if let Some(printer) = &problem.plan_printer {
            let plan = run_plan_printer(engine, &problem, printer)?;
            let full_problem = formats::load_with_printed_plan(
                &problem.directories[0],
                Some(&plan),
                &engine.config,
            )?;
            problem = Problem { solutions: problem.solutions, ..full_problem };
        }
        let misplaced_test = self.workspace.as_ref().and_then(Workspace::find_misplaced_test);
        if let Some(misplaced_test) = misplaced_test.filter(|misplaced_test| {
            !problem.tests.iter().any(|test| test.iter_files().any(|file| file == misplaced_test))
        }) {
            let misplaced_test = format_path(&misplaced_test);
            problem.diagnostics.push(format!(
                "{misplaced_test} is in no problem's directory, so it is not run: move it to testdata/ID/"
            ));
        }
        Ok(problem)
    }

    fn load_problem(&self, engine: &Engine, name: &str) -> Result<Problem> {
        let path = Path::new(name);
        if let Some(workspace) = &self.workspace
            && let Some(id) = workspace.find_problem_id(name)
        {
            return self.load_from_workspace(engine, workspace, &id);
        }
        if let Some(directory) = self.resolve_zip_path(engine, path)? {
            let load_directory = if self.forces_plain_format {
                formats::from_plain_directory
            } else {
                formats::from_directory
            };
            return Ok(Problem {
                test_directory: None,
                ..load_directory(&directory, &engine.config)?
            });
        }
        if path.is_dir() && self.forces_plain_format {
            return formats::from_plain_directory(path, &engine.config);
        }
        if path.is_dir() {
            return match path
                .canonicalize()
                .ok()
                .and_then(|directory| Workspace::find_by_problem_directory(&directory))
            {
                Some((workspace, id)) if builtin::find_id(&id).is_some() => {
                    self.load_from_workspace(engine, &workspace, &id)
                }
                _ => formats::from_directory(path, &engine.config),
            };
        }
        if let Some(id) = builtin::find_id(name) {
            return self.load_from_workspace(engine, &find_workspace_or_default()?, &id);
        }
        // A file `a` with no extension is usually the executable built from the intended `a.cpp`.
        if path.is_file() && (path.extension().is_some() || name.contains('/')) {
            return self.load_for_source(engine, path);
        }
        ensure!(!name.contains('/'), "there is no file or directory `{name}`");
        let full_name = self.resolve_prefix(name, &engine.config)?;
        self.load_problem(engine, &full_name)
    }

    /// Resolves a `path` such as `contest.zip` or `contest.zip/a` to the unpacked directory.
    /// Returns `None` if `path` is not in a zip.
    fn resolve_zip_path(&self, engine: &Engine, path: &Path) -> Result<Option<PathBuf>> {
        let Some(zip) = path.ancestors().find(|ancestor| archive::is_zip(ancestor)) else {
            return Ok(None);
        };
        let unpacked = archive::unpack(zip, &engine.cache, archive::PACKAGE_LIMITS)?;
        let relative_path = path.strip_prefix(zip)?;
        let directory = unpacked
            .list_roots()
            .map(|root| root.join(relative_path).components().collect::<PathBuf>())
            .find(|directory| directory.is_dir());
        let directory =
            directory.with_context(|| format!("there is no directory {}", format_path(path)))?;
        self.unpacked_archives.borrow_mut().insert(zip.to_owned(), unpacked);
        Ok(Some(directory))
    }

    /// Returns the unique problem id, or source with tests, whose name starts with `prefix`.
    fn resolve_prefix(&self, prefix: &str, config: &Config) -> Result<String> {
        let mut known_names: Vec<_> = self
            .workspace
            .iter()
            .flat_map(Workspace::list_problem_ids)
            .map(|id| (id.clone(), id))
            .collect();
        if known_names.is_empty() {
            let sources =
                formats::find_sources_with_tests(&self.current_directory, MAX_STEM_DEPTH, config)
                    .unwrap_or_default();
            known_names.extend(
                convert_paths_to_names(sources)
                    .into_iter()
                    .map(|name| (get_file_stem(Path::new(&name)), name)),
            );
        }
        // In a directory with sources, a prefix of a built-in id is probably a typo.
        if known_names.is_empty()
            && formats::list_sources_recursively(&self.current_directory, config).next().is_none()
        {
            known_names.extend(builtin::list_ids().into_iter().map(|id| (id.clone(), id)));
        }
        let lowercase_prefix = prefix.to_lowercase();
        let mut candidates: Vec<_> = known_names
            .iter()
            .filter(|(key, _)| {
                !lowercase_prefix.is_empty() && key.to_lowercase().starts_with(&lowercase_prefix)
            })
            .collect();
        if candidates.iter().any(|(key, _)| key.to_lowercase() == lowercase_prefix) {
            candidates.retain(|(key, _)| key.to_lowercase() == lowercase_prefix);
        }
        match &candidates[..] {
            [(_, name)] => Ok(name.clone()),
            [] => {
                let ids = known_names.iter().map(|(key, _)| key.clone()).chain(builtin::list_ids());
                let kind = if config.is_source(Path::new(prefix)) { "file" } else { "problem" };
                bail!(
                    "there is no {kind} `{prefix}`{}",
                    format_suggestion(&get_file_stem(Path::new(prefix)), ids)
                )
            }
            _ => {
                let names: Vec<_> =
                    candidates.iter().take(20).map(|(_, name)| name.as_str()).collect();
                bail!(
                    "`{prefix}` could be {}{}",
                    names.join(", "),
                    if candidates.len() > names.len() { " and more" } else { "" }
                )
            }
        }
    }

    /// Loads the problem for the source file `path`, with that file as its only solution.
    fn load_for_source(&self, engine: &Engine, path: &Path) -> Result<Problem> {
        let config = &engine.config;
        // Canonicalize only the parent: the tests of a symlinked source are siblings of the
        // symlink.
        let source = std::path::absolute(path)?
            .with_file_name("")
            .canonicalize()?
            .join(path.file_name().unwrap_or_default());
        let (stem, workspace) = (get_file_stem(&source), Workspace::find(&source));
        let stem_match = workspace
            .as_ref()
            .and_then(|workspace| Some((workspace, workspace.find_problem_id(&stem)?)));
        let is_in_solutions_directory = stem_match
            .as_ref()
            .is_some_and(|(workspace, _)| source.starts_with(workspace.root.join("solutions")));
        let mut problem = if !is_in_solutions_directory
            && formats::has_stored_tests(&source, &self.listings, config)
        {
            formats::load_source_problem(&source, &self.listings, config)?
        } else if let Some((workspace, id)) =
            source.ancestors().find_map(Workspace::find_by_problem_directory)
        {
            self.load_from_workspace(engine, &workspace, &id)?
        } else if let Some((workspace, id)) = stem_match {
            self.load_from_workspace(engine, workspace, &id)?
        } else if self.forces_plain_format {
            formats::from_plain_directory(&source.with_file_name(""), config)?
        } else if let Some(problem) = formats::load_enclosing_problem(&source, config)? {
            problem
        } else if let Some(id) = builtin::find_id(&stem) {
            self.load_from_workspace(engine, &find_workspace_or_default()?, &id)?
        } else {
            formats::load_source_problem(&source, &self.listings, config)?
        };
        // A package's example solution may specify its language and entry point.
        let example = problem
            .examples
            .iter()
            .map(|example| &example.source)
            .find(|example| example.path == source);
        problem.solutions = vec![example.cloned().unwrap_or(source.into())];
        Ok(problem)
    }

    /// Loads the problem `id`. A built-in problem is used unless `workspace` defines `problems/ID`.
    fn load_from_workspace(
        &self,
        engine: &Engine,
        workspace: &Workspace,
        id: &str,
    ) -> Result<Problem> {
        let config = &engine.config;
        let Some(id) = builtin::find_id(id).filter(|id| !workspace.defines_problem(id)) else {
            return workspace.load_problem(id, config);
        };
        let unpacked = match self.built_in.get() {
            Some(entry) => entry,
            None => {
                let entry = builtin::unpack(&engine.cache)?;
                self.built_in.get_or_init(|| entry)
            }
        };
        // Prefer the user's solutions: judging the built-in one instead would report a false AC.
        let mut solutions = workspace.find_solutions(&id);
        if solutions.is_empty() {
            solutions = formats::find_sources_by_stem(
                &formats::list_sources_recursively(&workspace.root, config).collect::<Vec<_>>(),
                &id,
            );
        }
        let mut problem = workspace.load_built_in_problem(
            &Workspace { root: unpacked.path.clone() },
            &id,
            solutions,
            config,
        )?;
        let diagnostic = "using the built-in problems, with any tests of yours in testdata/; `judge init` makes a copy to edit";
        problem.diagnostics.insert(0, diagnostic.to_owned());
        Ok(problem)
    }
}

/// Lists the packages and the sources with tests under `directory`. Returns an empty list if
/// `directory` is itself a problem package.
fn list_problems(directory: &Path, config: &Config) -> Result<Vec<String>> {
    if formats::is_problem_package(directory) {
        return Ok(Vec::new());
    }
    let mut sources = formats::find_sources_with_tests(directory, MAX_SOURCE_DEPTH, config)?;
    // The problems of a workspace are listed by id, not by path.
    let mut packages =
        if Workspace::find(directory).is_some_and(|workspace| workspace.has_native_structure()) {
            Vec::new()
        } else {
            formats::find_packages(directory)
        };
    sources.retain(|source| !packages.iter().any(|package| source.starts_with(package)));
    packages.append(&mut sources);
    Ok(convert_paths_to_names(packages))
}

fn convert_paths_to_names(paths: Vec<PathBuf>) -> Vec<String> {
    paths.iter().map(|path| shorten_path(path).to_string_lossy().into_owned()).collect()
}
