//! `Engine`: the configuration, the cache and the worker thread pool.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::access_tracing::AccessLogs;
use super::event::{Event, FinishedBuild, Observer};
use super::worker::Worker;
use crate::build::{self, BuildId, BuildRequest, BuildResult, Builder, SharedBuildState};
use crate::cache::Cache;
use crate::config::Config;
use crate::model::messages;
use crate::process::{ForkServer, TrustLevel};

const PRESTARTED_WORKER_COUNT: usize = 4;

pub struct Engine {
    pub config: Config,
    pub cache: Cache,
    observer: Observer,
    build_state: SharedBuildState,
    /// This is `None` unless `trace_accesses` is running.
    pub(super) access_logs: Mutex<Option<AccessLogs>>,
    has_warned: OnceLock<()>,
    pool: rayon::ThreadPool,
    /// One worker per pool thread, initialized lazily.
    workers: Vec<OnceLock<Worker>>,
    fork_server: Arc<ForkServer>,
}

impl Engine {
    /// Call this before any thread starts, as it forks.
    pub fn start(
        config: Config,
        worker_count: usize,
        trust: TrustLevel,
        observer: Observer,
    ) -> Result<Self> {
        let fork_server = Arc::new(ForkServer::start(&Cache::get_staging_area(&config), trust)?);
        Ok(Self {
            cache: Cache::new(&config, fork_server.staging_directory()),
            config,
            observer,
            build_state: SharedBuildState::default(),
            access_logs: Mutex::default(),
            has_warned: OnceLock::new(),
            pool: rayon::ThreadPoolBuilder::new()
                .num_threads(worker_count)
                .build()
                .context("cannot start the workers")?,
            workers: (0..worker_count).map(|_| OnceLock::new()).collect(),
            fork_server,
        })
    }

    pub fn get_worker_count(&self) -> usize {
        self.workers.len()
    }

    /// A private directory that is removed when the judge exits.
    pub fn get_scratch_directory(&self) -> &std::path::Path {
        self.fork_server.scratch_directory()
    }

    pub fn emit_event(&self, event: Event) {
        (self.observer)(event);
    }

    /// The calling thread's worker. Outside the pool, use it only while the pool is idle.
    pub fn get_current_worker(&self) -> Result<&Worker> {
        self.get_worker(self.pool.current_thread_index().unwrap_or(0))
    }

    fn get_worker(&self, index: usize) -> Result<&Worker> {
        if let Some(worker) = self.workers[index].get() {
            return Ok(worker);
        }
        let worker = Worker::new(&self.fork_server, index).context("cannot set up a worker")?;
        Ok(self.workers[index].get_or_init(|| worker))
    }

    /// The operations that the sandbox cannot block on this system. Returns `None` until a program
    /// has been started.
    pub fn get_sandbox_limitations(&self) -> Option<&str> {
        self.workers.iter().find_map(OnceLock::get)?.launcher.get_sandbox_limitations()
    }

    /// Builds `requests` in parallel. One build's failure does not affect the others.
    pub fn build_programs(
        &self,
        mut requests: Vec<BuildRequest>,
    ) -> Result<HashMap<BuildId, BuildResult>> {
        // Start the launchers early: on a small problem, that takes as long as the cache lookups.
        for index in 0..self.get_worker_count().min(PRESTARTED_WORKER_COUNT) {
            self.get_worker(index)?;
        }
        let mut build_ids = HashSet::new();
        requests.retain(|request| build_ids.insert(request.get_id()));
        let builds = self.map_parallel("building", &requests, |worker, request| {
            let mut build_result = self.with_builder(worker, |builder| {
                Ok(build::build(builder, request, &self.build_state))
            })?;
            let log = match &build_result {
                Ok(program) => program.warnings.clone(),
                Err(failure) => messages::format_reason(&failure.0),
            };
            self.emit_event(Event::BuildFinished(FinishedBuild {
                source: request.source.path.clone(),
                is_success: build_result.is_ok(),
                log,
            }));
            if self.is_tracing() {
                let dependencies = match &mut build_result {
                    Ok(program) => {
                        self.attach_access_log(program)?;
                        program.get_dependencies()
                    }
                    Err(_) => build::scan_dependencies(&self.config, request),
                };
                self.emit_event(Event::DependenciesFound(dependencies));
            }
            Ok((request.get_id(), build_result))
        })?;
        if let Some(limitations) = self.get_sandbox_limitations() {
            self.has_warned.get_or_init(|| {
                self.emit_event(Event::Diagnostic(format!(
                    "this system cannot confine programs: they can {limitations}"
                )))
            });
        }
        Ok(builds.into_iter().collect())
    }

    pub fn with_builder<T>(
        &self,
        worker: &Worker,
        operation: impl FnOnce(&Builder) -> Result<T>,
    ) -> Result<T> {
        let (config, cache) = (&self.config, &self.cache);
        let get_launcher = &|traces_accesses| worker.get_pooled_launcher(traces_accesses, 0);
        let emit_diagnostic = &|text| self.emit_event(Event::Diagnostic(text));
        worker.run_directory.with_empty_directory(|directory| {
            operation(&Builder {
                config,
                cache,
                get_launcher,
                working_directory: directory,
                emit_diagnostic,
            })
        })
    }

    /// Applies `operation` to `items` in parallel, as the progress phase `phase`. Items start in
    /// order, and none starts after an error.
    pub fn map_parallel<I: Sync, T: Send>(
        &self,
        phase: &'static str,
        items: &[I],
        operation: impl Fn(&Worker, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.emit_event(Event::Started(phase, items.len()));
        let process_item = |(index, item)| {
            let result = self.get_current_worker().and_then(|worker| operation(worker, item));
            self.emit_event(Event::StepCompleted);
            result.map(|value| (index, value))
        };
        let indexed_values: Result<Vec<(usize, T)>> =
            self.pool.install(|| items.iter().enumerate().par_bridge().map(process_item).collect());
        self.emit_event(Event::Idle);
        let mut indexed_values = indexed_values?;
        indexed_values.sort_by_key(|(index, _)| *index);
        Ok(indexed_values.into_iter().map(|(_, value)| value).collect())
    }

    /// Runs `operation` concurrently, once on each of at most `max_worker_count` workers.
    pub fn run_on_workers(
        &self,
        max_worker_count: usize,
        operation: impl Fn(&Worker) -> Result<()> + Sync,
    ) -> Result<()> {
        let run_on_thread = |context: rayon::BroadcastContext| {
            if context.index() < max_worker_count {
                operation(self.get_current_worker()?)
            } else {
                Ok(())
            }
        };
        self.pool.broadcast(run_on_thread).into_iter().collect()
    }
}
