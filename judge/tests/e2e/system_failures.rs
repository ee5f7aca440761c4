//! System failures, which must never become a solution's verdict.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{
    BackgroundProcess, TestWorkspace, require_mount_namespaces, require_tool, wait_until,
};

#[test]
fn low_stack_limit_is_raised_or_reported() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace.write_scripted_tests("g", &["recurse 40000; print ok", "raise 6", "print ok"]);
    let run_with_stack_limit = |prefix: &str| {
        workspace.run_judge_in_shell(prefix, "ulimit -s 8192", "run p --format json")
    };
    let is_root = rustix::process::geteuid().is_root();
    if !is_root || require_tool("setpriv") {
        // Root must drop CAP_SYS_RESOURCE, or it could raise the hard limit.
        run_with_stack_limit(if is_root { "setpriv --bounding-set -sys_resource" } else { "" })
            .assert_verdicts("JE RE AC")
            .assert_stdout_contains("ulimit -Hs");
    }
    workspace
        .run_judge_in_shell("", "ulimit -S -s 8192; ulimit -S -v 500000", "run p --format json")
        .assert_verdicts("AC RE AC");
}

#[test]
fn full_disk_is_a_judge_error() {
    if !require_mount_namespaces() {
        return;
    }
    let workspace = TestWorkspace::with_private_cache();
    workspace.write("problems/p/problem.toml", "output_file = 'out'").write_test(
        "1",
        "",
        "1\n".repeat(100_000),
    );
    workspace
        .write_script("solutions/p", "yes 1 | head -n 100000 > out; true")
        .write("a.rs", "fn main() {}");
    let run_with_small_disk = |directory: &str, arguments: &str| {
        workspace.run_judge_in_shell(
            "unshare -rm",
            &format!("mkdir -p {directory}; mount -t tmpfs -o size=100k none {directory}"),
            arguments,
        )
    };
    run_with_small_disk("$TMPDIR", "run p --format json")
        .assert_result("JE 0/100")
        .assert_stdout_contains("is full");
    run_with_small_disk("$XDG_CACHE_HOME", "run p a.rs --format json")
        .assert_result("JE 0/100")
        .assert_stderr_contains("is full");
}

/// Stops the judge, or all of its processes, for longer than the wall limit.
fn run_with_suspension(includes_descendants: bool) -> String {
    let workspace = TestWorkspace::with_scripted_solution("time_limit = 0.2");
    workspace.write_test(
        "1",
        "write started\nsleep 300\nflood 2",
        format!("allowed\n{}", "1\n".repeat(1 << 20)),
    );
    let judge = BackgroundProcess::start(workspace.create_command("run p -j 1 --format json"));
    wait_until("the test runs", || {
        walkdir::WalkDir::new(workspace.root.join("tmp"))
            .into_iter()
            .flatten()
            .any(|file| file.file_name() == "started")
    });
    let mut processes = vec![judge.child.id().to_string()];
    let mut index = 0;
    while includes_descendants && let Some(process) = processes.get(index) {
        let children = fs::read_to_string(format!("/proc/{process}/task/{process}/children"))
            .unwrap_or_default();
        processes.extend(children.split_whitespace().map(str::to_owned));
        index += 1;
    }
    let signal_all = |signal| {
        for id in &processes {
            _ = kill_process(Pid::from_raw(id.parse().unwrap()).unwrap(), signal);
        }
    };
    signal_all(Signal::STOP);
    std::thread::sleep(std::time::Duration::from_secs(2));
    signal_all(Signal::CONT);
    judge.stdout.wait_for_line("verdict")
}

#[test]
fn suspending_the_judge_or_its_process_tree_causes_no_timeout() {
    for includes_descendants in [true, false] {
        let report = run_with_suspension(includes_descendants);
        assert!(report.contains(r#""verdict":"AC","score":100"#), "{report}");
    }
}
