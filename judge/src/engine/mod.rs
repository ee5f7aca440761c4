//! Runs solutions on tests, in parallel, and returns reports.
//!
//! Every command runs a program on an input through `run_test`. A failing solution is an `Ok`
//! result; an `Err` means that the judge or the problem is broken.

mod access_tracing;
pub mod brute;
pub mod compiled_problem;
pub mod event;
mod fingerprints;
mod judge_options;
pub mod judging;
pub mod jury_calls;
mod probe;
mod reference_limits;
mod result_cache;
pub mod run_test;
mod schedule;
mod skipping;
pub mod solution_requests;
pub mod tasks;
mod template_run;
pub mod test_bytes;
mod test_events;
pub mod test_run;
pub mod time_limit;
pub mod validation;
pub mod worker;
pub mod worker_pool;

pub use compiled_problem::{BUILD_BATCH_SIZE, CompiledProblem};
pub use event::{Event, FinishedBuild, FinishedTest, Observer};
pub use fingerprints::ProblemId;
pub use judge_options::JudgeOptions;
pub use result_cache::{ResultCache, RunPurpose};
pub use run_test::{generate_answer, run_test};
pub use solution_requests::create_solution_requests;
pub use tasks::batch::{open_output_file, prepare_input};
pub use template_run::run_template;
pub use test_bytes::TestBytes;
pub use test_run::{TestInput, TestRun};
pub use worker::Worker;
pub use worker_pool::Engine;
