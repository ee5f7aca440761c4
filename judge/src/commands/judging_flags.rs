//! The flags of every command that runs solutions.

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::run::watch::report_dependencies;
use crate::console;
use crate::engine::Event;
use crate::model::Limits;
use crate::process::TrustLevel;
use crate::session::Session;
use crate::session::overrides::Overrides;
use crate::util::MIB;

const MAX_JOBS: i64 = 256;

#[derive(Args, Default)]
pub struct JudgingFlags {
    /// How many programs run at once [default: the number of cores]
    #[arg(short = 'j', long = "jobs", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,
    /// CPU seconds per test, in place of the problem's limit
    #[arg(long = "time-limit", value_name = "S", value_parser = parse_seconds, allow_negative_numbers = true)]
    time_limit: Option<Duration>,
    /// Resident MiB, in place of the problem's limit
    #[arg(long = "memory-limit", value_name = "MiB", value_parser = parse_mebibytes, allow_negative_numbers = true)]
    memory_limit: Option<u64>,
    /// Numbers match within this absolute or relative error
    #[arg(long = "tolerance", value_name = "X", value_parser = parse_tolerance, allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Letter case does not matter in the output
    #[arg(long = "ignore-case")]
    ignore_case: bool,
    /// Build and compare as this site does, such as codeforces or atcoder
    #[arg(long = "site", value_name = "S")]
    site: Option<String>,
    /// The language to use where a file's extension allows several (pypy), or names none
    #[arg(long = "lang", value_name = "LANGUAGE")]
    lang: Option<String>,
    /// Build with assertions, overflow checks and sanitizers; the limits grow 4 times
    #[arg(long = "debug")]
    debug: bool,
    /// Read the directory as plain tests, ignoring the rules of whichever system it comes from
    #[arg(long = "plain")]
    pub plain: bool,
    /// Use the site's plain compile command and cold starts, and reuse nothing from the cache
    #[arg(long = "no-optimizations")]
    no_optimizations: bool,
}

impl JudgingFlags {
    pub fn start_session(&self) -> Result<Session> {
        self.start_session_with_trust(TrustLevel::Trusted)
    }

    pub fn start_session_with_trust(&self, trust: TrustLevel) -> Result<Session> {
        let Self { time_limit, memory_limit, tolerance, ignore_case, debug, plain, .. } = *self;
        let overrides = Overrides {
            time_limit,
            memory_limit,
            tolerance,
            ignore_case,
            site: self.site.clone(),
            debug,
            plain,
        };
        Session::start(
            self.get_job_count(),
            trust,
            overrides,
            self.lang.clone(),
            !self.no_optimizations,
            Box::new(|event| match event {
                Event::DependenciesFound(dependencies) => report_dependencies(&dependencies),
                other => console::handle_event(other),
            }),
        )
    }

    fn get_job_count(&self) -> usize {
        let get_core_count = || {
            std::thread::available_parallelism()
                .map_or(1, |core_count| core_count.get().min(MAX_JOBS as usize))
        };
        self.jobs.map_or_else(get_core_count, usize::from)
    }

    /// The flags that a rerun needs in order to get the same verdict.
    pub fn to_args(&self) -> Vec<String> {
        let flags = [
            ("--time-limit", self.time_limit.map(|limit| limit.as_secs_f64().to_string())),
            (
                "--memory-limit",
                self.memory_limit.map(|limit| (limit as f64 / MIB as f64).to_string()),
            ),
            ("--tolerance", self.tolerance.map(|tolerance| format!("{tolerance:e}"))),
            ("--site", self.site.clone()),
            ("--lang", self.lang.clone()),
        ];
        let switches = [
            ("--ignore-case", self.ignore_case),
            ("--debug", self.debug),
            ("--plain", self.plain),
            ("--no-optimizations", self.no_optimizations),
        ];
        let mut args = Vec::new();
        for (flag, value) in flags {
            if let Some(value) = value {
                args.extend([flag.to_owned(), value]);
            }
        }
        for (flag, is_set) in switches {
            if is_set {
                args.push(flag.to_owned());
            }
        }
        args
    }
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    parse_number_in_range(text, Limits::TIME_RANGE_SECONDS).map(Duration::from_secs_f64)
}

fn parse_tolerance(text: &str) -> Result<f64, String> {
    parse_number_in_range(text, 0.0..=1e9)
}

fn parse_mebibytes(text: &str) -> Result<u64, String> {
    parse_number_in_range(text, Limits::MEMORY_RANGE_MIB).map(|size| (size * MIB as f64) as u64)
}

fn parse_number_in_range(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
}
