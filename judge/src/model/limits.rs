//! The resource limits of a solution on one test.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Serialize;

use super::Source;

/// The limits that are enforced on a run, after the time limit is resolved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Limits {
    /// The limit on CPU time.
    pub time: Duration,
    /// The limit on resident memory, in bytes.
    pub memory: u64,
    /// The limit on stdout and on each file written, in bytes.
    pub output: u64,
}

impl Limits {
    /// The time limits that a user may set.
    pub const TIME_RANGE_SECONDS: RangeInclusive<f64> = 0.001..=3600.0;
    /// The memory limits that a user may set.
    pub const MEMORY_RANGE_MIB: RangeInclusive<f64> = 1.0..=1_048_576.0;
}

/// A time limit as configured by a problem.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum TimeLimit {
    Fixed(Duration),
    /// The limit is the slowest accepted run times `multiplier`, rounded up to a multiple of
    /// `resolution` seconds.
    Derived {
        multiplier: f64,
        resolution: f64,
    },
}

/// The required margins between the time limit and the running times of example solutions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeMargins {
    /// A fast solution's time, multiplied by this, is still within the limit.
    pub fast: f64,
    /// A slow solution takes at least the limit multiplied by this.
    pub slow: f64,
}

/// A time limit for each test, computed from a reference solution's CPU time on that test.
#[derive(Clone, Debug, PartialEq)]
pub struct ReferenceTimeLimit {
    pub reference: Source,
    pub factor: f64,
    pub constant: Duration,
    pub minimum: Duration,
}

impl ReferenceTimeLimit {
    pub fn compute_limit(&self, reference_time: Duration) -> Duration {
        (reference_time.mul_f64(self.factor) + self.constant).max(self.minimum)
    }
}
