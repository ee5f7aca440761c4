//! tps packages and their exported archives.

use crate::package_support::{CORRECT_SOLUTION, PARTIAL_SOLUTION, create_task};
use crate::support::{TestWorkspace, require_tool};

#[test]
fn tps_wraps_inputs_and_shares_tests() {
    let workspace = create_task(&[
        (
            "problem.json",
            "{\n\t\"name\": \"twice\", \"type\": \"Batch\", \"time_limit\": 1, \"memory_limit\": 64, \"has_grader\": false}",
        ),
        (
            "subtasks.json",
            r#"{"subtasks": {"all": {"index": 1, "score": 60}, "low*": {"index": 0, "score": 40}}}"#,
        ),
        (
            "solutions.json",
            r#"{"right.sh": {"verdict": "model_solution"}, "small.sh": {"verdict": "incorrect", "except": {"low*": "correct"}}}"#,
        ),
        (
            "gen/data",
            "@testset shared\nmanual 1.in\n@subtask low*\n@include shared\ngen 2\n# A remark.\n@subtask all\n@include low*\ngen 7\n",
        ),
        ("gen/gen.sh", "echo $1"),
        ("gen/manual/1.in", "1\n"),
        ("gen/input.header", "secret\n"),
        ("checker/checker.sh", "cmp -s $2 $3 && echo 1 || echo 0"),
        ("solution/right.sh", &format!("read word; test $word = secret && {CORRECT_SOLUTION}")),
        ("solution/small.sh", &format!("read word; {PARTIAL_SOLUTION}")),
    ]);
    workspace
        .run_json("task task/solution/small.sh --all")
        .assert_result("WA 40/100")
        .assert_test_names("shared-01 0-01 shared-01 0-01 1-01");
    workspace.run_judge("verify task").assert_exit_code(0);
    workspace
        .write("task/checker/checker.sh", "echo 0; echo 'Judge Failure; Contact staff!' >&2")
        .run_json("task")
        .assert_result("JE 0/100");
}

#[test]
fn archive_from_tps_is_read_too() {
    let workspace = create_task(&[
        (
            "problem.json",
            r#"{"code": "twice", "task_type": "Batch", "time_limit": 1.0, "memory_limit": 67108864}"#,
        ),
        ("subtasks/01-low.json", r#"{"score": 40, "testcases": ["1-01"]}"#),
        ("subtasks/02-all.json", r#"{"score": 60, "testcases": ["1-01", "2-01"]}"#),
        ("tests/1-01.in", "1\n"),
        ("tests/1-01.out", "2\n"),
        ("tests/2-01.in", "7\n"),
        ("tests/2-01.out", "14\n"),
    ]);
    workspace
        .run_judge("run task small.sh")
        .assert_stdout_contains("64 MiB")
        .assert_stdout_contains("40/100");
}

#[test]
fn tps_plan_may_be_printed_and_each_subtask_has_its_validators() {
    let workspace = create_task(&[
        (
            "problem.json",
            r#"{"time_limit": 1, "memory_limit": 64, "has_grader": false, "has_checker": false}"#,
        ),
        (
            "subtasks.json",
            r#"{"subtask_sensitive_validators": ["below.sh {subtask}"],
                "subtasks": {"5": {"index": 0, "score": 40}, "9": {"index": 1, "score": 60, "validators": ["odd.sh"]}}}"#,
        ),
        ("solutions.json", r#"{"right.sh": {"verdict": "model_solution"}}"#),
        ("gen/data.sh", r"printf '@subtask 5\ngen 2\n@subtask 9\ngen 7\n'"),
        ("gen/gen.sh", "echo $1"),
        ("validator/below.sh", "test $(cat) -lt $1"),
        ("validator/odd.sh", "test $(($(cat) % 2)) = 1"),
        ("solution/right.sh", CORRECT_SOLUTION),
    ]);
    workspace.run_json("task small.sh").assert_result("WA 40/100");
    workspace.run_judge("verify task").assert_exit_code(0).assert_stdout_contains("2 inputs valid");
    workspace.write("task/gen/data.sh", r"printf '@subtask 5\ngen 6\n@subtask 9\ngen 8\n'");
    workspace
        .run_judge("verify task")
        .assert_exit_code(1)
        .assert_stdout_contains("2 inputs invalid");
}

#[test]
fn tps_script_may_put_the_fifos_on_stdio() {
    let workspace = create_task(&[
        (
            "problem.json",
            r#"{"type": "Communication", "time_limit": 1, "memory_limit": 64, "has_grader": false}"#,
        ),
        ("subtasks.json", r#"{"subtasks": {"all": {"score": 100}}}"#),
        ("tests/mapping", "all 1"),
        ("tests/1.in", "3\n"),
        (
            "grader/manager.sh",
            "exec 3>$2 4<$1; cat >&3; read reply <&4; test $reply = 6 && echo 1 || echo 0",
        ),
        ("scripts/templates/run.judge.communication.sh", r#"exec.sh < "${pipe_mgr2sol[$i]}""#),
    ]);
    workspace.run_json("task small.sh").assert_result("AC 100/100");
}

#[test]
fn tps_includes_have_a_size_limit() {
    let includes: String = (0..500).map(|n| format!("@subtask s{n}\n@include base\n")).collect();
    create_task(&[
        ("problem.json", r#"{"type": "Batch", "has_checker": false}"#),
        ("subtasks.json", "{}"),
        ("gen/data", &format!("@testset base\n{}{includes}", "manual a\n".repeat(500))),
    ])
    .run_json("task right.sh")
    .assert_error("limit of 200000 tests");
}

/// An exported tps archive with one test, whose manager sends 3 and gives a third for the reply 6.
fn create_communication_archive(settings: &str) -> TestWorkspace {
    create_task(&[
        (
            "problem.json",
            &format!(r#"{{"code": "twice", "task_type": "Communication", {settings}}}"#),
        ),
        ("subtasks/01-all.json", r#"{"score": 100, "testcases": ["1"]}"#),
        ("tests/1.in", ""),
        (
            "graders/manager.sh",
            "exec 4> $2 3< $1; echo 3 >&4; read reply <&3; test $reply = 6 && echo 0.333333 || echo 0",
        ),
    ])
}

#[test]
fn exported_communication_task_uses_stdio_and_rounds_its_score() {
    create_communication_archive(r#""task_type_params": "{}""#)
        .run_json("task right.sh")
        .assert_result("PARTIAL 33.33/100");
    create_communication_archive(
        r#""task_type_params": [1, "alone", "fifo_io"], "score_precision": 0"#,
    )
    .write("fifo.sh", format!("exec < $1 > $2; {CORRECT_SOLUTION}"))
    .run_json("task fifo.sh")
    .assert_result("PARTIAL 33/100");
}

#[test]
fn exported_stub_gets_fifo_paths_only_if_it_opens_them() {
    if require_tool("gcc") {
        let stub = r#"#include <stdio.h>
            int twice(int);
            int main(int argc, char **argv) {
                FILE *input = fopen(argv[1], "r"), *output = fopen(argv[2], "w");
                int n;
                if (fscanf(input, "%d", &n) == 1) fprintf(output, "%d\n", twice(n));
            }"#;
        let stdio_stub = stub
            .replace(r#"fopen(argv[1], "r")"#, "stdin")
            .replace(r#"fopen(argv[2], "w")"#, "stdout");
        for stub in [stub, &stdio_stub] {
            create_communication_archive(r#""task_type_params": "{}""#)
                .write("task/graders/stub.c", stub)
                .write("task/graders/testlib.h", "#define OUTPUT argv[2]")
                .write("a.c", "int twice(int n) { return 2 * n; }")
                .run_json("task a.c")
                .assert_verdicts("PARTIAL");
        }
    }
}
