//! Each failure is attributed to its cause: the solution, the problem or the system.

use std::process::Command;

use crate::support::{TestWorkspace, require_tool};

#[test]
fn missing_interpreter_is_a_judge_error() {
    let workspace = TestWorkspace::new();
    workspace.write_test("1", "", "1").write_script("a.xyz", "");
    for (first_line, cause) in [
        ("#!/usr/bin/env no-such-interpreter", "`no-such-interpreter`, but that is not installed"),
        ("#!/usr/bin/env -S A=1 no-such-interpreter -x", "`no-such-interpreter`"),
        ("#!/no/such/interpreter", "`/no/such/interpreter`"),
        ("#!/usr/bin/env sh\r", "ends in CRLF"),
    ] {
        workspace
            .write("a.xyz", format!("{first_line}\necho 1"))
            .run_judge("run p a.xyz")
            .assert_error(cause);
    }
}

#[test]
fn missing_shared_library_is_a_judge_error() {
    if !require_tool("gcc") || !cfg!(target_os = "linux") {
        return;
    }
    let workspace = TestWorkspace::new();
    workspace
        .write_test("1", "", "")
        .write("f.c", "int f() { return 0; }")
        .write("a.c", "int f(); int main() { return f(); }");
    let script = "gcc -shared f.c -o libf.so && gcc a.c -L. -lf -o a && rm libf.so";
    assert!(
        Command::new("sh")
            .args(["-c", script])
            .current_dir(workspace.get_path(""))
            .status()
            .unwrap()
            .success()
    );
    workspace.run_json("p ./a").assert_verdicts("JE").assert_stderr_contains("libf.so");
}

#[test]
fn source_that_is_an_lfs_pointer_is_a_judge_error() {
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12345\n",
        "0".repeat(64)
    );
    TestWorkspace::new()
        .write_test("1", "", "")
        .write("solutions/p.rs", pointer)
        .run_judge("run p")
        .assert_error("Git LFS");
}

#[test]
fn answer_over_the_output_limit_is_a_judge_error() {
    let workspace = TestWorkspace::new();
    workspace
        .write("problems/p/problem.toml", "output_limit = 1")
        .write_script("solutions/p", "seq 400000");
    let answer: String = (1..=400_000).map(|number| format!("{number}\n")).collect();
    workspace
        .write_test("1", "", answer)
        .write_test("2", "", "1")
        .run_json("p")
        .assert_verdicts("JE OLE")
        .assert_stderr_contains("over the output limit");
}

#[test]
#[cfg(target_os = "linux")]
fn threads_that_wait_for_a_core_in_turn_do_not_time_out() {
    if !require_tool("python3") || !require_tool("taskset") {
        return;
    }
    let workspace = TestWorkspace::new();
    let source = "import threading, time\ndef spin(end):\n while time.process_time() < end: pass\n\
        for step in range(1, 21):\n thread = threading.Thread(target=spin, args=[step * 0.015]); thread.start(); thread.join()";
    workspace
        .write_test("1", "", "")
        .write("solutions/p.py", source)
        .run_json("p")
        .assert_result("AC 100/100");
    // The judge's programs get a session of their own, so each busy loop needs one to compete.
    let start_cpu_load = "for i in 1 2 3 4 5 6 7 8; do setsid timeout 30 sh -c 'while :; do :; done' >/dev/null 2>&1 & pids=\"$pids $!\"; done; trap 'kill $pids' EXIT";
    workspace
        .run_judge_in_shell("taskset -c 0", start_cpu_load, "run p --time-limit 0.5 --format json")
        .assert_result("AC 100/100");
}

#[test]
fn solution_that_floods_its_interactor_times_out() {
    if !require_tool("python3") {
        return;
    }
    let workspace = TestWorkspace::new();
    // This interactor is far slower than the solutions, and has no limit on queries.
    let interactor = "import sys\nfor line in sys.stdin:\n sum(range(100000))\n print(0, flush=True)\nsys.exit(43)";
    workspace
        .write("k/data/secret/1.in", "")
        .write("k/data/secret/1.ans", "")
        .write("k/output_validators/interactor.py", interactor);
    for (solution, interactor_seconds) in
        [("yes '? 1'", 600), ("while echo '? 1'; do read reply; done", 1)]
    {
        let limits = format!("limits: {{time_limit: 0.2, validation_time: {interactor_seconds}}}");
        workspace.write("k/problem.yaml", format!("validation: custom interactive\n{limits}"));
        let tests = workspace
            .write_script("flood", solution)
            .run_json("k flood")
            .assert_verdicts("TLE")
            .get_tests();
        assert!(tests[0]["message"].to_string().contains("interactor"), "{}", tests[0]);
    }
}

#[test]
fn verify_fails_if_no_solution_ran() {
    let workspace = TestWorkspace::new();
    workspace
        .write_config("[language.kotlin]\ntool = 'no-such-compiler'")
        .write_test("1", "", "")
        .write_script("problems/p/validator", "");
    workspace
        .write("solutions/p.kt", "")
        .run_judge("verify p")
        .assert_error("no solution that can run here");
}

#[test]
fn verify_fails_if_the_checker_accepts_garbage() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace.write_scripted_tests("all", &["print ok"]).write_script("problems/p/checker", "");
    workspace
        .run_judge("verify p")
        .assert_exit_code(1)
        .assert_stdout_contains("the checker accepts garbage");
    workspace
        .run_judge("verify p --format junit")
        .assert_exit_code(1)
        .assert_stdout_contains("(checker)");
    assert_eq!(workspace.run_judge("verify p --format json").parse_json()["passed"], false);
}

#[test]
fn time_advice_counts_an_accepted_solution_that_is_too_slow() {
    let workspace = TestWorkspace::with_scripted_solution("time_limit = 0.2");
    workspace.write_scripted_tests("all", &["spin 230; print ok"]);
    let report = workspace.run_judge("verify p --format json").assert_exit_code(1).parse_json();
    assert_eq!(report["slowest_accepted"]["solution"], "solutions/p");
}

#[test]
fn stress_rejects_a_brute_that_fails_a_stored_test_but_not_one_that_crashes() {
    let workspace = TestWorkspace::new();
    workspace
        .write_test("1", "100", "100")
        .write_script("solutions/p", "cat")
        .write_script("problems/p/generator", "echo $2");
    workspace
        .write_script("problems/p/brute", "echo 0")
        .run_judge("stress p")
        .assert_error("gets WA on the test 1");
    assert!(!workspace.get_path("testdata/p/stress").exists());
    workspace
        .write_script("problems/p/brute", "read n; [ $n -lt 50 ] && echo $n")
        .run_judge("stress p --count 20")
        .assert_exit_code(0);
}
