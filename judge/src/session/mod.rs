//! The state shared by all judging commands: the engine, the target resolver and the command-line
//! overrides.

pub mod overrides;
pub mod resolve;

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::build::{BuildRequest, Profile};
use crate::cache::CacheEntry;
use crate::config::Config;
use crate::engine::{Engine, Event, Observer, create_solution_requests};
use crate::model::{Problem, Source};
use crate::process::TrustLevel;
use crate::testgen::cached::generate_tests;
use overrides::Overrides;
use resolve::TargetResolver;

/// A problem and the solutions to judge on it. If `solutions` is empty, the problem's default
/// solutions are used.
pub struct Target {
    pub name: String,
    pub solutions: Vec<PathBuf>,
}

pub struct Session {
    pub engine: Engine,
    pub resolver: TargetResolver,
    overrides: Overrides,
    /// The value of `--lang`.
    language: Option<String>,
    /// Deduplicates diagnostics, because several problems may produce the same one.
    emitted_diagnostics: RefCell<HashSet<String>>,
    /// Prevents cache eviction of the generated tests of the most recently opened problem.
    generated_tests: RefCell<Vec<CacheEntry>>,
}

impl Session {
    /// Call this before any thread starts, as the engine forks.
    pub fn start(
        jobs: usize,
        trust_level: TrustLevel,
        overrides: Overrides,
        language: Option<String>,
        uses_optimizations: bool,
        observer: Observer,
    ) -> Result<Self> {
        let mut config = Config::load()?;
        config.uses_optimizations = uses_optimizations;
        if let Some(language) = &language {
            config.get_language(language)?;
            config.prefer.insert(0, language.clone());
        }
        let mut resolver = TargetResolver::new()?;
        resolver.forces_plain_format = overrides.plain;
        let engine = Engine::start(config, jobs, trust_level, observer)?;
        Ok(Self {
            engine,
            resolver,
            overrides,
            language,
            emitted_diagnostics: RefCell::default(),
            generated_tests: RefCell::default(),
        })
    }

    pub fn list_problem_names(&self, target: Option<&String>) -> Result<Vec<String>> {
        self.resolver.list_problem_names(&self.engine, target)
    }

    /// Resolves the positional arguments of `judge run`. If `first` is a source file, each of
    /// `others` that has its own tests becomes a separate target, as in `judge run *.cpp`, and the
    /// rest are judged on the tests of `first`.
    pub fn resolve_targets(
        &self,
        first: Option<&String>,
        others: &[PathBuf],
    ) -> Result<Vec<Target>> {
        let create_target = |name: String| Target { name, solutions: Vec::new() };
        let Some(first) = first.filter(|_| !others.is_empty()) else {
            return Ok(self.list_problem_names(first)?.into_iter().map(create_target).collect());
        };
        let first_path = Path::new(first);
        if !first_path.is_file() || !self.engine.config.is_source(first_path) {
            return Ok(vec![Target { name: first.clone(), solutions: others.to_vec() }]);
        }
        let has_tests = |path: &PathBuf| {
            let find_problem =
                || self.resolver.resolve_problem(&self.engine, &path.to_string_lossy());
            path.is_file() && find_problem().is_ok_and(|problem| !problem.tests.is_empty())
        };
        let (with_tests, mut without_tests): (Vec<_>, Vec<_>) =
            others.iter().cloned().partition(has_tests);
        if !without_tests.is_empty() {
            without_tests.insert(0, first_path.to_owned());
        }
        let mut targets = vec![Target { name: first.clone(), solutions: without_tests }];
        targets.extend(
            with_tests.iter().map(|path| create_target(path.to_string_lossy().into_owned())),
        );
        Ok(targets)
    }

    /// Resolves the problem `name`, generates its unstored tests, applies the command-line
    /// overrides, and emits its diagnostics.
    pub fn open_problem(&self, name: &str) -> Result<Problem> {
        let mut problem = self.resolver.resolve_problem(&self.engine, name)?;
        *self.generated_tests.borrow_mut() = generate_tests(&self.engine, &mut problem)?;
        self.prepare_problem(problem)
    }

    /// Like `open_problem`, but generates no tests, so the result cannot be judged.
    pub fn load_problem_metadata(&self, name: &str) -> Result<Problem> {
        self.prepare_problem(self.resolver.resolve_problem(&self.engine, name)?)
    }

    fn prepare_problem(&self, mut problem: Problem) -> Result<Problem> {
        self.overrides.apply(&mut problem, &self.engine.config)?;
        let mut emitted = self.emitted_diagnostics.borrow_mut();
        for diagnostic in &problem.diagnostics {
            if emitted.insert(diagnostic.clone()) {
                self.engine.emit_event(Event::Diagnostic(diagnostic.clone()));
            }
        }
        Ok(problem)
    }

    pub fn resolve_solutions(&self, problem: &Problem, paths: &[PathBuf]) -> Result<Vec<Source>> {
        resolve::resolve_solutions(&self.engine, problem, paths, self.language.as_deref())
    }

    pub fn resolve_single_solution(
        &self,
        problem: &Problem,
        path: Option<&PathBuf>,
    ) -> Result<Source> {
        resolve::resolve_single_solution(&self.engine, problem, path, self.language.as_deref())
    }

    pub fn get_profile(&self) -> Profile {
        Profile { debug: self.overrides.debug, local: false }
    }

    pub fn create_build_requests(
        &self,
        problem: &Problem,
        solutions: &[Source],
    ) -> Vec<BuildRequest> {
        create_solution_requests(&self.engine, problem, solutions, self.get_profile())
    }
}
