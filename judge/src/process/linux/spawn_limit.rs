//! Limits the number of concurrent threads and processes of an untrusted program.
//!
//! `RLIMIT_NPROC` counts all of a user's processes, so one program could exhaust it for the others.
//! Instead, the broker calls `may_spawn` for each `clone` or `fork`.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use super::procfs;

/// Some runtimes start a few threads for each core.
static MAX_THREADS: LazyLock<usize> =
    LazyLock::new(|| 64 + 2 * std::thread::available_parallelism().map_or(1, usize::from));

/// Counting threads is slow, so this is recomputed only when it reaches `MAX_THREADS`.
static THREAD_COUNT_UPPER_BOUND: AtomicUsize = AtomicUsize::new(0);
static IS_TERMINATING: AtomicBool = AtomicBool::new(false);

/// Whether `thread_id` may start another thread or process.
pub fn may_spawn(thread_id: u32) -> bool {
    if thread_id == std::process::id() {
        // The launcher itself is starting the next program.
        IS_TERMINATING.store(false, SeqCst);
        THREAD_COUNT_UPPER_BOUND.store(0, SeqCst);
    } else if IS_TERMINATING.load(SeqCst) {
        return false;
    } else if THREAD_COUNT_UPPER_BOUND.load(SeqCst) >= *MAX_THREADS {
        THREAD_COUNT_UPPER_BOUND.store(procfs::count_threads(), SeqCst);
    }
    THREAD_COUNT_UPPER_BOUND.fetch_add(1, SeqCst) < *MAX_THREADS
}

/// Call this before killing a program, or it could fork as fast as its processes are killed.
pub fn stop_spawning() {
    IS_TERMINATING.store(true, SeqCst);
}
