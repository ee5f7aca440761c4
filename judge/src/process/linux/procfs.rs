//! Reads the resource usage and state of running processes from `/proc`.

use std::fs;
use std::str::FromStr;
use std::sync::OnceLock;
use std::time::Duration;

use libc::pid_t;

use crate::model::Usage;

// Field indices in /proc/PID/stat, counted from the field after the process name.
const STATE: usize = 0;
const REAPED_USER_TICKS: usize = 13;
const REAPED_SYSTEM_TICKS: usize = 14;
const STACK_START: usize = 25;

static INITIAL_OOM_KILL_COUNT: OnceLock<u64> = OnceLock::new();

/// Measures the CPU time and memory of `program_pid` and all other descendants of this process.
pub fn measure_usage(program_pid: pid_t, memory_limit: u64) -> Usage {
    let mut pids = list_descendants(get_current_pid());
    if pids.is_empty() {
        // Kernels built without `CONFIG_PROC_CHILDREN` do not list children.
        pids.push(program_pid);
    }
    let mut usage = Usage::default();
    let mut resident_sum = 0;
    for &pid in &pids {
        let stat = read_stat_fields(&format!("/proc/{pid}"));
        let ticks: u64 = parse_field::<u64>(&stat, REAPED_USER_TICKS)
            + parse_field::<u64>(&stat, REAPED_SYSTEM_TICKS);
        let reaped_cpu =
            Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
        usage.cpu += reaped_cpu + read_cpu_time(pid);
        let pages: u64 = parse_field(&read_proc_file(&format!("/proc/{pid}/statm")), 1);
        let resident = pages * rustix::param::page_size() as u64;
        usage.memory = usage.memory.max(resident);
        resident_sum += resident;
    }
    // Summing RSS counts shared pages repeatedly. PSS does not, but is slow to read, so it is used
    // only when the RSS sum exceeds `memory_limit`.
    if pids.len() > 1 && resident_sum > memory_limit {
        usage.memory =
            usage.memory.max(pids.iter().map(|&pid| read_proportional_set_size(pid)).sum());
    }
    usage
}

/// Whether any thread of a descendant process is running or waiting for a core.
pub fn is_any_descendant_runnable() -> bool {
    let mut all_threads = list_descendants(get_current_pid()).into_iter().flat_map(list_threads);
    all_threads.any(|thread| parse_field::<char>(&read_stat_fields(&thread), STATE) == 'R')
}

pub fn are_descendants_sleeping(ancestor: pid_t) -> Option<bool> {
    let descendants = list_descendants(ancestor);
    if descendants.is_empty() {
        return None;
    }
    let mut all_threads = descendants.into_iter().flat_map(list_threads);
    Some(all_threads.all(|thread| parse_field::<char>(&read_stat_fields(&thread), STATE) == 'S'))
}

/// Counts the threads of all descendant processes.
pub fn count_threads() -> usize {
    list_descendants(get_current_pid()).into_iter().flat_map(list_threads).count()
}

/// Counts the bytes written by this process and its descendants, including terminated ones. Writes
/// through a memory mapping appear only in `write_bytes`.
pub fn count_bytes_written() -> u64 {
    let read_bytes_written = |pid: pid_t| {
        let counters = read_proc_file(&format!("/proc/{pid}/io"));
        parse_counter(&counters, "wchar: ").max(parse_counter(&counters, "write_bytes: "))
    };
    list_descendants(get_current_pid())
        .into_iter()
        .chain([get_current_pid()])
        .map(read_bytes_written)
        .sum()
}

pub fn list_child_processes() -> Vec<pid_t> {
    list_children(get_current_pid())
}

/// The address from which the main thread's stack grows downward.
pub fn read_stack_start(pid: pid_t) -> u64 {
    parse_field(&read_stat_fields(&format!("/proc/{pid}")), STACK_START)
}

/// Records the kernel's current OOM kill count as the baseline.
pub fn record_oom_kill_count() {
    INITIAL_OOM_KILL_COUNT.get_or_init(read_oom_kill_count);
}

/// Whether the OOM kill count has increased since `record_oom_kill_count`.
pub fn has_new_oom_kills() -> bool {
    INITIAL_OOM_KILL_COUNT.get().is_some_and(|&initial_count| read_oom_kill_count() > initial_count)
}

fn read_oom_kill_count() -> u64 {
    parse_counter(&read_proc_file("/proc/vmstat"), "oom_kill ")
}

/// Parses the number in the line of `text` that starts with `prefix`.
fn parse_counter(text: &str, prefix: &str) -> u64 {
    parse_field(text.lines().find_map(|line| line.strip_prefix(prefix)).unwrap_or_default(), 0)
}

fn get_current_pid() -> pid_t {
    std::process::id() as pid_t
}

/// Parents come first, so time that a parent reaps meanwhile is missed once, not counted twice.
fn list_descendants(ancestor: pid_t) -> Vec<pid_t> {
    let mut descendants = list_children(ancestor);
    let mut index = 0;
    while let Some(&pid) = descendants.get(index) {
        descendants.extend(list_children(pid));
        index += 1;
    }
    descendants
}

fn list_children(pid: pid_t) -> Vec<pid_t> {
    let child_lists: String =
        list_threads(pid).map(|thread| read_proc_file(&format!("{thread}/children"))).collect();
    child_lists.split_ascii_whitespace().filter_map(|pid| pid.parse().ok()).collect()
}

fn list_threads(pid: pid_t) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten();
    entries.filter_map(|entry| entry.ok()?.path().into_os_string().into_string().ok())
}

fn read_cpu_time(pid: pid_t) -> Duration {
    let mut clock = 0;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: both pointers are valid for the calls. On failure the time stays zero.
    unsafe {
        if libc::clock_getcpuclockid(pid, &mut clock) == 0 {
            libc::clock_gettime(clock, &mut time);
        }
    }
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn read_proportional_set_size(pid: pid_t) -> u64 {
    parse_counter(&read_proc_file(&format!("/proc/{pid}/smaps_rollup")), "Pss:") * 1024
}

/// Returns the fields after the process name, which may contain spaces and parentheses.
fn read_stat_fields(directory: &str) -> String {
    let stat = read_proc_file(&format!("{directory}/stat"));
    stat.rsplit_once(')').map(|(_, fields)| fields.to_owned()).unwrap_or_default()
}

/// Returns an empty string on error, as the process may exit at any time.
fn read_proc_file(path: &str) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

fn parse_field<T: FromStr + Default>(text: &str, index: usize) -> T {
    text.split_ascii_whitespace()
        .nth(index)
        .and_then(|field| field.parse().ok())
        .unwrap_or_default()
}
