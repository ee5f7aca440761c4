//! `cargo bench [-- NAME...]` times the judge against the cost of starting the processes, and
//! against the peers that are on PATH. `docs/speed.md` explains each workload.

mod baselines;
mod edits;
mod features;
mod latency;
mod peers;
mod scale;
mod workflows;
mod workspace;

use workspace::BenchWorkspace;

type Workload = fn(&BenchWorkspace);

const WORKLOADS: &[(&str, Workload)] = &[
    ("usual", baselines::bench_typical_problem),
    ("many", baselines::bench_many_tests),
    ("big", baselines::bench_large_tests),
    ("edit", baselines::bench_edit),
    ("edit-cpp", edits::bench_cpp),
    ("edit-crates", edits::bench_crates),
    ("edit-shipped", edits::bench_builtin),
    ("edit-java", edits::bench_java),
    ("python-stress", latency::bench_python_stress),
    ("python-checker", latency::bench_python_checker),
    ("endless", latency::bench_infinite_loop),
    ("verify-again", latency::bench_incremental_verify),
    ("shipped", baselines::bench_builtin),
    ("stress", baselines::bench_stress),
    ("solution", baselines::bench_solution),
    ("verify", baselines::bench_verify),
    ("output", scale::bench_output_size),
    ("spacing", scale::bench_spacing),
    ("tests", scale::bench_test_count),
    ("checker", features::bench_checker),
    ("interaction", features::bench_interaction),
    ("formats", features::bench_formats),
    ("export", features::bench_export),
    ("watch", features::bench_watch),
    ("repository", workflows::bench_repository),
    ("zip", workflows::bench_zip),
    ("generation", workflows::bench_generation),
    ("communication", workflows::bench_communication),
    ("grade", workflows::bench_grade),
];

fn main() {
    let selected_names: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let workspace = BenchWorkspace::new();
    for (name, workload) in WORKLOADS {
        if selected_names.is_empty() || selected_names.iter().any(|argument| argument == name) {
            println!("{name}");
            workload(&workspace);
        }
    }
}
