//! Creates the build requests and read policies for a problem's solutions.
//!
//! A solution and its compiler may read any path, so that the user's libraries work from any
//! location, except paths that could leak answers: the tests, the jury programs, and the judge's
//! cache and scratch directories, which contain builds and copies of those.

use std::path::{Path, PathBuf};

use super::worker_pool::Engine;
use crate::build::{BuildRequest, Profile, Role};
use crate::model::{Problem, Source, TaskKind};
use crate::process::{ReadPolicy, TrustLevel};
use crate::util::paths::list_directory;

pub fn create_solution_requests(
    engine: &Engine,
    problem: &Problem,
    sources: &[Source],
    profile: Profile,
) -> Vec<BuildRequest> {
    let shared_policy = create_read_policy(engine, problem);
    let create_request = |source: &Source| BuildRequest {
        source: source.clone(),
        role: Role::Solution,
        site: problem.site.clone(),
        profile,
        memory_limit: problem.memory_limit,
        read_policy: allow_source_files(shared_policy.clone(), &source.path),
        may_use_package: true,
        trust: TrustLevel::Trusted,
        is_single_solution: sources.len() == 1,
        graders: problem.programs.graders.clone(),
        rules: problem.submission_rules.clone(),
        may_be_outputs: matches!(problem.task, TaskKind::OutputOnly),
        extras: Default::default(),
    };
    sources.iter().map(create_request).collect()
}

fn create_read_policy(engine: &Engine, problem: &Problem) -> ReadPolicy {
    let canonicalize_path = |path: &Path| path.canonicalize().ok();
    // A manually built executable may be a sibling of the jury program's source.
    let jury_paths = problem
        .iter_jury_programs()
        .flat_map(|source| [source.path.clone(), source.path.with_extension("")]);
    let is_program = |path: &PathBuf| {
        path.is_file() || problem.iter_jury_programs().any(|source| source.path == *path)
    };
    let jury_paths = jury_paths.filter(is_program).filter_map(|path| canonicalize_path(&path));
    // A system executable that serves as a jury program leaks nothing.
    let jury_paths =
        jury_paths.filter(|path| !path.starts_with("/usr/bin") && !path.starts_with("/bin"));
    let judge_directories = [engine.cache.root(), engine.get_scratch_directory()]
        .into_iter()
        .filter_map(canonicalize_path);
    // A built-in or unpacked problem is located in the cache, and its solutions need its files.
    let cached_directories = problem
        .directories
        .iter()
        .filter(|directory| engine.cache.contains(directory))
        .filter_map(|directory| canonicalize_path(directory));
    let denied_paths: Vec<_> =
        problem.denied_paths.iter().cloned().chain(jury_paths).chain(judge_directories).collect();
    let cached_directories: Vec<_> = cached_directories
        .filter(|directory| {
            !problem.denied_paths.iter().any(|denied_path| directory.starts_with(denied_path))
        })
        .collect();
    ReadPolicy::new([PathBuf::from("/")].into_iter().chain(cached_directories), denied_paths)
}

/// Allows reading `source`. If its directory is denied, also allows sibling modules and headers.
fn allow_source_files(mut policy: ReadPolicy, source: &Path) -> ReadPolicy {
    let directory = source.canonicalize().ok().and_then(|path| Some(path.parent()?.to_owned()));
    let is_source_file = |file: &PathBuf| {
        file.extension().is_some_and(|extension| {
            Some(extension) == source.extension() || extension == "h" || extension == "hpp"
        })
    };
    let mut siblings = Vec::new();
    if let Some(directory) = directory
        && !policy.is_allowed(&directory)
    {
        siblings = list_directory(&directory);
        siblings.retain(|file| {
            is_source_file(file) && !file.is_symlink() && !policy.is_explicitly_denied(file)
        });
    }
    policy = policy.with_allowed_path(source);
    for file in &siblings {
        policy = policy.with_allowed_path(file);
    }
    policy
}
