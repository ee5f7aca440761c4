//! Time, memory, output and crashes.

use crate::support::{CommandOutput, SCRIPTED_SOLUTION, TestWorkspace, require_capability};

#[test]
fn cpu_time_counts_threads_and_children() {
    let workspace = TestWorkspace::with_scripted_solution("time_limit = 0.2");
    let scripts = [
        "spin 100; print ok",
        "spin 60000",
        "spin-in-threads 60000",
        "child spin 60000",
        "child spin 120; child spin 120; print ok",
        "detach spin 60000; sleep 60000",
    ];
    let output = workspace.write_scripted_tests("g", &scripts).run_json("p --all");
    output.assert_verdicts("AC TLE TLE TLE TLE TLE");
    if cfg!(target_os = "linux") {
        for test in &output.get_tests()[1..] {
            assert!((200.0..400.0).contains(&test["cpu_ms"].as_f64().unwrap()), "{test}");
        }
    }
}

#[test]
fn sleep_counts_only_toward_the_wall_time_limit() {
    let workspace = TestWorkspace::with_scripted_solution("time_limit = 0.1");
    workspace
        .write_scripted_tests("g", &["sleep 300; print ok", "print ok; sleep 600000"])
        .run_json("p -j 1")
        .assert_verdicts("AC TLE")
        .assert_stdout_contains("asleep or deadlocked");
}

#[test]
fn oversubscribed_workers_change_no_verdict() {
    let workspace = TestWorkspace::with_scripted_solution("time_limit = 0.1");
    workspace
        .write_scripted_tests("a", &["spin 70; print ok"; 40])
        .write_scripted_tests("b", &["spin 60000", "print ok"]);
    workspace.run_json("p -j 32").assert_verdicts(&format!("{}TLE SKIP", "AC ".repeat(40)));
}

#[test]
fn timeout_under_contention_is_rerun_in_isolation() {
    let workspace = TestWorkspace::new();
    // The concurrent test's interactor creates the file `busy`, which the other interactor detects.

    let interactor = "if grep -q neighbour $1; then touch busy; sleep 2; echo ok
         else sleep 0.5; if ls ../*/busy >&2; then echo slow; else echo ok; fi; fi";
    workspace
        .write_script("problems/p/interactor", interactor)
        .write_script("solutions/p", "read word; while [ $word = slow ]; do :; done");
    workspace
        .write_test("1", "victim", "")
        .write_test("2", "neighbour", "")
        .run_json("p -j 2 --time-limit 0.8")
        .assert_verdicts("AC AC");
}

#[test]
fn after_a_timeout_the_rest_of_an_all_or_nothing_group_is_skipped() {
    let workspace = TestWorkspace::with_scripted_solution(
        "time_limit = 0.05\n[[group]]\nname = 'min'\npoints = 10\n[[group]]\nname = 'sum'\npoints = 9\nscoring = 'sum'",
    );
    let scripts = ["print no", "spin 60000", "print ok"];
    workspace.write_scripted_tests("min", &scripts).write_scripted_tests("sum", &scripts);
    workspace.run_json("p").assert_verdicts("WA TLE SKIP WA TLE AC").assert_result("WA 3/19");
    workspace.run_json("p --all").assert_verdicts("WA TLE AC WA TLE AC").assert_result("WA 3/19");
}

#[test]
fn memory_limit_applies_to_resident_memory() {
    let workspace = TestWorkspace::with_scripted_solution("memory_limit = 64");
    let output = workspace
        .write_scripted_tests(
            "g",
            &[
                "allocate 50; print ok",
                "reserve 4000; print ok",
                "allocate-and-free 66; print ok",
                "child allocate 80; print ok",
                "exhaust-memory",
            ],
        )
        .run_json("p");
    output.assert_verdicts("AC AC MLE MLE MLE");
    if cfg!(target_os = "linux") {
        assert!(
            output.get_tests()[4]["memory_kib"].as_u64().unwrap() < 1 << 20,
            "the allocating process was not stopped"
        );
    }
}

#[test]
fn memory_agrees_with_gnu_time() {
    if !require_capability(
        "GNU time",
        cfg!(target_os = "linux") && std::path::Path::new("/usr/bin/time").exists(),
    ) {
        return;
    }
    let workspace = TestWorkspace::with_scripted_solution("");
    let scripts = ["allocate 0", "allocate 30"];
    for (script, test) in
        scripts.iter().zip(workspace.write_scripted_tests("g", &scripts).run_json("p").get_tests())
    {
        let time_output = CommandOutput::capture(
            std::process::Command::new("/usr/bin/time")
                .args(["-f", "%M"])
                .arg(&*SCRIPTED_SOLUTION)
                .arg(script),
        );
        let difference = time_output
            .stderr
            .trim()
            .parse::<u64>()
            .unwrap()
            .abs_diff(test["memory_kib"].as_u64().unwrap());
        assert!(difference < 1024, "{test} against {}", time_output.stderr);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn stack_is_as_large_as_the_memory_limit() {
    let workspace = TestWorkspace::with_scripted_solution("memory_limit = 128");
    workspace
        .write_scripted_tests("g", &["recurse 40000; print ok", "recurse 100000000"])
        .run_json("p")
        .assert_verdicts("AC RE")
        .assert_stdout_contains("stack overflow");
}

#[test]
fn output_is_limited_and_stderr_is_not() {
    let workspace = TestWorkspace::with_scripted_solution("output_limit = 4");
    workspace.write_scripted_tests(
        "g",
        &["flood-err 30; err the end", "flood-err 30; print ok", "flood 1000000"],
    );
    workspace.write_test("g/4", "flood 3", "1\n".repeat(3 << 19)).write_test(
        "g/5",
        format!("print ok\nexit 0\n{}", "unread\n".repeat(200_000)),
        "ok",
    );
    workspace.run_json("p").assert_verdicts("WA AC OLE AC AC");
    workspace.run_judge("run p --test g/1").assert_stdout_contains("| the end");
}

#[test]
fn runtime_error_reports_its_cause_and_output() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace.write_scripted_tests(
        "g",
        &["print ok; exit 3", "print ok; raise 6", "panic no such square", "raise 8"],
    );
    let output = workspace.run_json("p");
    output
        .assert_verdicts("RE RE RE RE")
        .assert_stdout_contains("exit code 3")
        .assert_stdout_contains("SIGABRT")
        .assert_stdout_contains("no such square")
        .assert_stdout_contains("SIGFPE");
    workspace.run_judge("run p").assert_stdout_contains("  output\n      | ok\n");
}

#[test]
fn output_before_a_timeout_is_shown() {
    let workspace = TestWorkspace::with_scripted_solution("time_limit = 0.05");
    workspace
        .write_scripted_tests("g", &["print ok; spin 60000"])
        .run_judge("run p")
        .assert_exit_code(1)
        .assert_stdout_contains("TLE g/1")
        .assert_stdout_contains("  output\n      | ok\n");
}

#[test]
fn flags_replace_problem_limits() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace
        .write_scripted_tests("g", &["allocate 40; print ok", "spin 400; print ok"])
        .run_json("p --memory-limit 20 --time-limit 0.2")
        .assert_verdicts("MLE TLE");
    workspace.run_judge("run p --time-limit -1").assert_error("from 0.001");
    workspace.run_judge("run p -j 0").assert_exit_code(2);
}
