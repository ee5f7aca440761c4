//! Runs one round of tests: first in parallel, then exclusively for each failure that load from
//! concurrent tests may have caused.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use typed_index_collections::{TiVec, ti_vec};

use super::compiled_problem::CompiledProblem;
use super::event::Event;
use super::judge_options::JudgeOptions;
use super::probe;
use super::run_test::run_test;
use super::skipping::SkipTracker;
use super::test_events;
use super::test_run::{TestInput, TestRun};
use super::worker::Worker;
use crate::build::Program;
use crate::check::is_load_sensitive;
use crate::model::{FailureReason, GroupId, Problem, TestId, TestResult, Verdict};
use crate::score::Results;

/// An overlap with other tests up to this fraction of the time limit is within timing noise.
const MAX_OVERLAP_FRACTION: f64 = 0.02;

/// A built solution and its results so far.
pub struct SolutionProgress<'a> {
    /// The path in the build request. `program.source` may be a staged copy in the cache.
    pub source: &'a Path,
    pub program: &'a Program,
    pub results: Results,
    /// Whether parallel runs get only a fraction of the time limit; see `probe`.
    pub uses_probe_runs: bool,
    /// Each group's earliest test that is known to fail.
    first_failures: TiVec<GroupId, Option<TestId>>,
}

impl<'a> SolutionProgress<'a> {
    pub fn new(problem: &Problem, source: &'a Path, program: &'a Program) -> Self {
        let create_error_result =
            |error| Arc::new(TestResult::from_judge_error(FailureReason::Error(error)));
        let results =
            problem.tests.iter().map(|test| test.error.clone().map(create_error_result)).collect();
        Self {
            source,
            program,
            results,
            uses_probe_runs: false,
            first_failures: ti_vec![None; problem.groups.len()],
        }
    }
}

/// One test for one solution. Jobs sort by `test` first, so that workers usually take different
/// solutions and rarely start a test that a concurrent failure is about to skip.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Job {
    pub test: TestId,
    pub solution_index: usize,
}

/// How a test is run.
#[derive(Clone, Copy, PartialEq)]
enum RunMode {
    Parallel,
    /// Parallel, with `probe::TIME_LIMIT_FRACTION` of the time limit.
    Probe,
    Exclusive,
}

/// What the scheduler does with the result of a probe run or a parallel run.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Decision {
    Finalize,
    /// Rerun the test exclusively, after the parallel phase.
    Rerun,
    /// Like `Rerun`, but also end the parallel phase, because a probe run timed out.
    StopAndRerun,
}

struct JobOutcome {
    result: TestResult,
    /// Whether load from concurrent tests cannot have caused `result`.
    is_load_independent: bool,
}

/// `overlap` is the time for which the test ran concurrently with another one.
fn decide_rerun(
    mode: RunMode,
    outcome: &JobOutcome,
    overlap: Duration,
    time_limit: Duration,
) -> Decision {
    if mode == RunMode::Probe && outcome.result.verdict == Verdict::TimeLimit {
        Decision::StopAndRerun
    } else if !outcome.is_load_independent && overlap > time_limit.mul_f64(MAX_OVERLAP_FRACTION) {
        Decision::Rerun
    } else {
        Decision::Finalize
    }
}

pub fn run_round(
    compiled_problem: &CompiledProblem,
    solutions: &mut [SolutionProgress],
    mut jobs: Vec<Job>,
    options: JudgeOptions,
) -> Result<()> {
    let (engine, problem) = (compiled_problem.engine, compiled_problem.problem);
    jobs.sort();
    let job_count = jobs.len();
    let programs: Vec<_> = solutions.iter().map(|solution| solution.program).collect();
    let sources: Vec<_> = solutions.iter().map(|solution| solution.source).collect();
    let prepare_job = |job: Job| {
        let (worker, program) = (engine.get_current_worker()?, programs[job.solution_index]);
        anyhow::Ok(create_test_run(compiled_problem, worker, program, job.test, options))
    };
    let emit_test_events = |job: Job, finalized: Option<FinalizedResult>| {
        let Some(FinalizedResult { occurrences, result }) = finalized else { return };
        let source = sources[job.solution_index];
        for test in occurrences {
            test_events::emit_after_run(compiled_problem, source, &problem.tests[test], &result);
        }
    };
    let uses_probe_runs =
        job_count > 1 && solutions.iter().all(|solution| solution.uses_probe_runs);
    let mode = if uses_probe_runs { RunMode::Probe } else { RunMode::Parallel };
    let mut round = Round::new(problem, solutions, jobs, options);
    if let Some(result_cache) = options.result_cache
        && options.skip_policy.fail_fast
    {
        // One cached failure ends the run, so avoid starting a slow test concurrently with it.
        for job in round.queue.clone() {
            if let Some(verdict) = result_cache.get_verdict(&prepare_job(job)?) {
                round.record_tentative_verdict(job, verdict);
            }
        }
    }
    let round = Mutex::new(round);

    engine.emit_event(Event::Started("judging", job_count));
    engine.run_on_workers(job_count, |_| {
        loop {
            let Some((job, overlap_at_start)) =
                lock_mutex(&round).take_job(|| engine.emit_event(Event::StepCompleted))
            else {
                return Ok(());
            };
            let outcome = run_job(prepare_job(job)?, mode, options);
            // The lock is released before emitting, because the observer may block on stdout.
            let finalized = lock_mutex(&round).complete_job(job, outcome, mode, overlap_at_start);
            emit_test_events(job, finalized);
            engine.emit_event(Event::StepCompleted);
        }
    })?;

    let mut round = lock_mutex(&round);
    let mut rerun_jobs: Vec<_> = round.pending_jobs.iter().copied().collect();
    rerun_jobs.sort();
    engine.emit_event(Event::Started("confirming", rerun_jobs.len()));
    for job in rerun_jobs {
        if !round.is_skip_confirmed(job) {
            let result = run_job(prepare_job(job)?, RunMode::Exclusive, options).result;
            let was_probe_too_short =
                round.has_probe_timeout && result.verdict != Verdict::TimeLimit;
            emit_test_events(job, round.finalize_job(job, result));
            if was_probe_too_short {
                // The next round runs the remaining jobs in parallel, with the full time limit.
                round.solutions[job.solution_index].uses_probe_runs = false;
                break;
            }
        }
        engine.emit_event(Event::StepCompleted);
    }
    engine.emit_event(Event::Idle);
    Ok(())
}

fn run_job(mut test_run: TestRun, mode: RunMode, options: JudgeOptions) -> JobOutcome {
    if mode == RunMode::Probe {
        tracing::debug!("optimization: probe run");
        test_run.limits.time = test_run.limits.time.mul_f64(probe::TIME_LIMIT_FRACTION);
    }
    let is_load_independent = |result: &TestResult| {
        !is_load_sensitive(result)
            || (options.skips_timeout_rerun && test_run.has_reached_extended_timeout(result))
    };
    let run_uncached = || {
        run_test(&test_run).unwrap_or_else(|error| {
            TestResult::from_judge_error(FailureReason::Error(format!("{error:#}")))
        })
    };
    let is_usable = |result: &TestResult| mode != RunMode::Exclusive && is_load_independent(result);
    let result = match options.result_cache {
        Some(cache) => cache.get_or_run_test(&test_run, is_usable, run_uncached),
        None => run_uncached(),
    };
    JobOutcome { is_load_independent: is_load_independent(&result), result }
}

fn create_test_run<'a>(
    compiled_problem: &'a CompiledProblem,
    worker: &'a Worker,
    program: &'a Program,
    test: TestId,
    options: JudgeOptions,
) -> TestRun<'a> {
    let test = &compiled_problem.problem.tests[test];
    let limits = test.options.override_limits(options.limits);
    let mut test_run = TestRun::new(
        compiled_problem,
        worker,
        program,
        TestInput::from_test(test, compiled_problem.problem),
        limits,
    );
    (test_run.timeout_factor, test_run.keep_stderr) = (options.timeout_factor, options.keep_stderr);
    test_run
}

/// A result to emit as test events. Unlike the stored copy, it always has its `details`.
struct FinalizedResult {
    occurrences: Vec<TestId>,
    result: Arc<TestResult>,
}

/// The state that the workers share during a round.
struct Round<'a, 'p> {
    problem: &'a Problem,
    options: JudgeOptions<'a>,
    solutions: &'a mut [SolutionProgress<'p>],
    queue: std::vec::IntoIter<Job>,
    /// The later occurrences of each shared test, keyed by its first occurrence.
    duplicates: HashMap<TestId, Vec<TestId>>,
    /// The jobs that are running or awaiting an exclusive rerun.
    pending_jobs: HashSet<Job>,
    /// Per solution, the skips implied by final results.
    confirmed_skips: Vec<SkipTracker<'a>>,
    /// Like `confirmed_skips`, but including results that await a rerun.
    tentative_skips: Vec<SkipTracker<'a>>,
    overlap: OverlapClock,
    /// Whether a probe run has timed out. If so, no further job starts before its rerun.
    has_probe_timeout: bool,
}

impl<'a, 'p> Round<'a, 'p> {
    fn new(
        problem: &'a Problem,
        solutions: &'a mut [SolutionProgress<'p>],
        jobs: Vec<Job>,
        options: JudgeOptions<'a>,
    ) -> Self {
        let mut duplicates: HashMap<TestId, Vec<TestId>> = HashMap::new();
        for (id, test) in problem.tests.iter_enumerated().filter(|(id, test)| test.original != *id)
        {
            duplicates.entry(test.original).or_default().push(id);
        }
        let create_trackers =
            || solutions.iter().map(|_| SkipTracker::new(problem, options.skip_policy)).collect();
        Self {
            problem,
            options,
            confirmed_skips: create_trackers(),
            tentative_skips: create_trackers(),
            solutions,
            queue: jobs.into_iter(),
            duplicates,
            pending_jobs: HashSet::new(),
            has_probe_timeout: false,
            overlap: OverlapClock {
                running_count: 0,
                last_update: Instant::now(),
                total: Duration::ZERO,
            },
        }
    }

    /// Returns the next job and the overlap clock's value at its start. Calls `on_skip` for each
    /// job that it discards.
    fn take_job(&mut self, on_skip: impl Fn()) -> Option<(Job, Duration)> {
        if self.has_probe_timeout {
            return None;
        }
        for Job { test, solution_index } in self.queue.by_ref() {
            let job = Job { test: self.problem.tests[test].original, solution_index };
            let is_required = self.solutions[solution_index].results[job.test].is_none()
                && !self.tentative_skips[solution_index].is_skipped(test);
            if is_required && self.pending_jobs.insert(job) {
                return Some((job, self.overlap.update(1)));
            }
            on_skip();
        }
        None
    }

    /// Returns the result of `finalize_job`, or `None` if `job` stays pending for a rerun.
    fn complete_job(
        &mut self,
        job: Job,
        outcome: JobOutcome,
        mode: RunMode,
        overlap_at_start: Duration,
    ) -> Option<FinalizedResult> {
        let overlap = self.overlap.update(-1) - overlap_at_start;
        self.record_tentative_verdict(job, outcome.result.verdict);
        match decide_rerun(mode, &outcome, overlap, self.options.limits.time) {
            Decision::Finalize => self.finalize_job(job, outcome.result),
            Decision::Rerun => None,
            Decision::StopAndRerun => {
                self.has_probe_timeout = true;
                None
            }
        }
    }

    /// Whether final results skip every occurrence of the test, which makes a rerun unnecessary.
    fn is_skip_confirmed(&self, job: Job) -> bool {
        let skips = &self.confirmed_skips[job.solution_index];
        self.list_occurrences(job.test).into_iter().all(|test| skips.is_skipped(test))
    }

    fn record_tentative_verdict(&mut self, job: Job, verdict: Verdict) {
        for test in self.list_occurrences(job.test) {
            self.tentative_skips[job.solution_index].record_verdict(test, verdict);
        }
    }

    /// Stores `result` as final. Returns a copy if `options.emits_test_events` is set.
    fn finalize_job(&mut self, job: Job, mut result: TestResult) -> Option<FinalizedResult> {
        self.pending_jobs.remove(&job);
        let finalized = self.options.emits_test_events.then(|| FinalizedResult {
            occurrences: self.list_occurrences(job.test),
            result: Arc::new(result.clone()),
        });
        if result.can_lose_points() {
            // A report shows only each group's first failure, so the other details are freed.
            let mut keeps_details = false;
            for test in self.list_occurrences(job.test) {
                self.confirmed_skips[job.solution_index].record_verdict(test, result.verdict);
                let first_failure = &mut self.solutions[job.solution_index].first_failures
                    [self.problem.tests[test].group];
                if first_failure.is_none_or(|first_failure| test < first_failure) {
                    keeps_details = true;
                    if result.verdict != Verdict::Accepted {
                        *first_failure = Some(test);
                    }
                }
            }
            if !keeps_details {
                result.details = None;
            }
        }
        self.solutions[job.solution_index].results[job.test] = Some(Arc::new(result));
        finalized
    }

    fn list_occurrences(&self, original: TestId) -> Vec<TestId> {
        [original]
            .into_iter()
            .chain(self.duplicates.get(&original).into_iter().flatten().copied())
            .collect()
    }
}

/// Accumulates the time during which at least two tests are running.
struct OverlapClock {
    running_count: i32,
    last_update: Instant,
    total: Duration,
}

impl OverlapClock {
    fn update(&mut self, running_delta: i32) -> Duration {
        let previous_update = std::mem::replace(&mut self.last_update, Instant::now());
        if self.running_count > 1 {
            self.total += self.last_update - previous_update;
        }
        self.running_count += running_delta;
        self.total
    }
}

fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIME_LIMIT: Duration = Duration::from_secs(1);

    fn decide(mode: RunMode, result: TestResult, overlap_ms: u64) -> Decision {
        let outcome = JobOutcome { is_load_independent: !is_load_sensitive(&result), result };
        decide_rerun(mode, &outcome, Duration::from_millis(overlap_ms), TIME_LIMIT)
    }

    #[test]
    fn timeout_is_rerun_only_above_the_overlap_threshold() {
        for (overlap_ms, expected) in
            [(0, Decision::Finalize), (20, Decision::Finalize), (21, Decision::Rerun)]
        {
            let result = TestResult::new(Verdict::TimeLimit);
            assert_eq!(decide(RunMode::Parallel, result, overlap_ms), expected, "{overlap_ms} ms");
        }
    }

    #[test]
    fn killed_run_is_rerun_without_stopping_the_probe_phase() {
        for mode in [RunMode::Parallel, RunMode::Probe] {
            let result = TestResult::with_reason(Verdict::RuntimeError, FailureReason::Killed);
            assert_eq!(decide(mode, result, 500), Decision::Rerun);
        }
    }

    #[test]
    fn load_independent_verdicts_are_never_rerun() {
        for verdict in [Verdict::Accepted, Verdict::WrongAnswer, Verdict::MemoryLimit] {
            for mode in [RunMode::Parallel, RunMode::Probe] {
                assert_eq!(decide(mode, TestResult::new(verdict), 500), Decision::Finalize);
            }
        }
    }

    #[test]
    fn probe_timeout_is_rerun_even_without_overlap() {
        let result = TestResult::new(Verdict::TimeLimit);
        assert_eq!(decide(RunMode::Probe, result, 0), Decision::StopAndRerun);
    }

    #[test]
    fn conclusive_timeout_is_final_except_in_a_probe_run() {
        let outcome =
            JobOutcome { result: TestResult::new(Verdict::TimeLimit), is_load_independent: true };
        let decide_for_mode = |mode| decide_rerun(mode, &outcome, TIME_LIMIT, TIME_LIMIT);
        assert_eq!(decide_for_mode(RunMode::Parallel), Decision::Finalize);
        assert_eq!(decide_for_mode(RunMode::Probe), Decision::StopAndRerun);
    }
}
