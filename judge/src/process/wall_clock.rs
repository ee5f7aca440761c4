//! The wall time that counts toward a program's limit, whatever the load on the machine.

use std::time::Duration;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(20);

/// An interval counts in full if every thread is asleep. If any thread is runnable, only the CPU
/// time counts, as the rest was spent waiting for a core.
#[derive(Default)]
pub struct WallClock {
    counted_time: Duration,
    last_elapsed: Duration,
    last_cpu: Duration,
}

impl WallClock {
    /// Takes the totals of elapsed time and CPU time, and returns the time that counts.
    pub fn update(
        &mut self,
        elapsed: Duration,
        cpu: Duration,
        is_runnable: impl FnOnce() -> bool,
    ) -> Duration {
        let interval = elapsed - self.last_elapsed;
        if interval >= SAMPLE_INTERVAL {
            let cpu_used = cpu.saturating_sub(self.last_cpu);
            self.counted_time += if is_runnable() { interval.min(cpu_used) } else { interval };
            (self.last_elapsed, self.last_cpu) = (elapsed, cpu);
        }
        self.counted_time
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_sleep_time_but_not_run_queue_time() {
        let from_secs = Duration::from_secs;
        let mut clock = WallClock::default();
        assert_eq!(clock.update(from_secs(10), from_secs(1), || true), from_secs(1));
        assert_eq!(clock.update(from_secs(12), from_secs(1), || false), from_secs(3));
        // Four busy threads use more CPU time than wall time.
        assert_eq!(clock.update(from_secs(13), from_secs(5), || true), from_secs(4));
    }
}
