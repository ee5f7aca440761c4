//! Drives the real binary. `SNAPSHOTS=overwrite cargo test` renews the files in `snapshots/`.

mod add;
mod archives;
mod atomic_writes;
mod build_cache;
mod builtin_problems;
mod cache_corruption;
mod cargo_compete;
mod checkers;
mod cms;
mod command_line;
mod comparison_modes;
mod compressed_tests;
mod crates;
mod differential;
mod directory_formats;
mod error_attribution;
mod error_messages;
mod events;
mod export;
mod failure_hints;
mod generate;
mod generator_plans;
#[cfg(target_os = "linux")]
mod grade;
#[cfg(target_os = "linux")]
mod grade_sandbox;
mod icpc;
mod icpc_extensions;
mod icpc_verify;
mod interaction;
mod invalidation;
mod java_classes;
mod jutge;
mod languages;
mod limits;
mod listen;
mod multiple_solutions;
mod optimizations;
mod package_rules;
mod package_support;
mod polygon;
mod problem_settings;
mod random_edits;
mod reports;
#[cfg(target_os = "linux")]
mod sandbox;
mod scaffolding;
mod scoring;
mod scripts;
mod sites;
mod source_resolution;
mod stored_formats;
mod stress;
mod support;
#[cfg(target_os = "linux")]
mod system_failures;
mod task_kinds;
mod test_files;
mod testers;
mod toolchains;
mod tps;
mod try_command;
mod unsupported_formats;
mod verify;
mod verify_audit;
mod watch;
