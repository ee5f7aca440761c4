//! Minimizes the resident memory of launchers. A program inherits its launcher's peak memory, most
//! of which would be unused code pages mapped by fault-around.

use std::fs;
use std::ops::Range;
use std::sync::LazyLock;

const CHUNK_SIZE: usize = 16 << 10;

/// The executable mappings before `split_file_mappings` splits them.
static CODE_MAPPINGS: LazyLock<Vec<Range<usize>>> = LazyLock::new(|| list_file_mappings(" r-x"));

/// A page fault maps up to 512 KiB of neighboring pages, but never crosses a mapping boundary. This
/// splits the read-only file mappings into `CHUNK_SIZE` chunks by flagging alternate chunks. Call
/// it before forking launchers, which start with none of those pages resident.
pub fn split_file_mappings() {
    LazyLock::force(&CODE_MAPPINGS);
    for range in list_file_mappings(" r-") {
        for start in range.clone().step_by(2 * CHUNK_SIZE) {
            // SAFETY: the advice only leaves these pages out of core dumps.
            unsafe {
                libc::madvise(
                    start as *mut libc::c_void,
                    CHUNK_SIZE.min(range.end - start),
                    libc::MADV_DONTDUMP,
                )
            };
        }
    }
}

/// Releases the code pages that launcher initialization loaded, and resets the peak RSS.
pub fn reset_peak_memory() {
    for range in CODE_MAPPINGS.iter() {
        // SAFETY: code is never written to, so its pages come back from the file as they were.
        unsafe {
            libc::madvise(range.start as *mut libc::c_void, range.len(), libc::MADV_DONTNEED)
        };
    }
    let _ = fs::write("/proc/self/clear_refs", "5");
}

/// Returns the address ranges of the file mappings whose permissions start with `permissions`.
fn list_file_mappings(permissions: &str) -> Vec<Range<usize>> {
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    let matching_lines =
        maps.lines().filter(|line| line.contains(permissions) && line.contains('/'));
    let ranges = matching_lines.filter_map(|line| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
    });
    ranges.collect()
}
