//! A problem together with its built programs, ready for tests to be run.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::worker_pool::Engine;
use crate::build::{BuildId, BuildRequest, BuildResult, Program, Role};
use crate::cache::Fingerprint;
use crate::model::{Limits, Problem, Source, TimeLimit};
use crate::util::MIB;

/// The maximum number of solutions built at once. Each build keeps a file descriptor open.
pub const BUILD_BATCH_SIZE: usize = 64;

pub struct CompiledProblem<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    builds: HashMap<BuildId, BuildResult>,
    pub rules_fingerprint: OnceLock<Fingerprint>,
}

impl<'a> CompiledProblem<'a> {
    /// Builds `requests` and the required jury programs in one batch. Only a required jury
    /// program's build failure is an error.
    pub fn new(
        engine: &'a Engine,
        problem: &'a Problem,
        requests: Vec<BuildRequest>,
    ) -> Result<Self> {
        if let Some(reason) = &problem.unsupported_reason {
            bail!("{reason}");
        }
        let jury_requests =
            problem.iter_required_jury_programs().map(BuildRequest::from_jury_program);
        let mut requests: Vec<_> = jury_requests.chain(requests).collect();
        // A site builds a package's programs standalone, ignoring manifests in ancestor
        // directories.
        if problem.is_official {
            for request in &mut requests {
                let path = &request.source.path;
                request.may_use_package &=
                    !problem.directories.iter().any(|directory| path.starts_with(directory));
            }
        }
        let compiled_problem = Self {
            engine,
            problem,
            builds: engine.build_programs(requests)?,
            rules_fingerprint: OnceLock::new(),
        };
        for source in problem.iter_required_jury_programs() {
            compiled_problem.get_jury_program(source)?;
        }
        Ok(compiled_problem)
    }

    /// The build result for one of the `requests` passed to `new`.
    pub fn get_build_result(&self, source: &Source, role: Role) -> Result<&BuildResult> {
        self.builds.get(&(source.clone(), role)).context("a program was not built")
    }

    /// Like `get_build_result`, but a build failure is an error.
    pub fn get_program(&self, source: &Source, role: Role) -> Result<&Program> {
        self.get_build_result(source, role)?
            .as_ref()
            .map_err(|failure| failure.to_error(&source.path))
    }

    pub fn get_jury_program(&self, source: &Source) -> Result<&Program> {
        self.get_program(source, Role::JuryProgram)
    }

    /// The time limit for one call of a jury program.
    pub fn get_jury_time_limit(&self) -> Duration {
        match self.problem.time_limit {
            TimeLimit::Fixed(limit) => self.problem.jury_time_limit.max(5 * limit),
            TimeLimit::Derived { .. } => self.problem.jury_time_limit,
        }
    }

    /// Relaxed time and memory limits for a program whose output is trusted.
    pub fn get_brute_limits(&self) -> Limits {
        let limits = self.problem.get_limits(self.get_jury_time_limit());
        Limits { memory: limits.memory.max(2048 * MIB), ..limits }
    }
}
