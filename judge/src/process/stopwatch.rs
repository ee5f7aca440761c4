//! Measures wall time, excluding suspensions.

use std::time::{Duration, Instant};

/// The owner must call `elapsed` at least every `MAX_POLL_INTERVAL`. A gap of more than
/// `SUSPENSION_THRESHOLD` between calls means that the machine or this process was suspended.
pub struct Stopwatch {
    last_reading: Instant,
    elapsed: Duration,
    pub was_suspended: bool,
}

impl Stopwatch {
    pub const MAX_POLL_INTERVAL: Duration = Duration::from_millis(50);
    const SUSPENSION_THRESHOLD: Duration = Duration::from_millis(250);

    pub fn start() -> Self {
        Self { last_reading: Instant::now(), elapsed: Duration::ZERO, was_suspended: false }
    }

    pub fn elapsed(&mut self) -> Duration {
        let now = Instant::now();
        let gap = now - std::mem::replace(&mut self.last_reading, now);
        self.was_suspended |= gap > Self::SUSPENSION_THRESHOLD;
        self.elapsed += gap.min(Self::SUSPENSION_THRESHOLD);
        self.elapsed
    }
}
