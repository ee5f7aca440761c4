//! ICPC packages with included files, generated tests or submitted outputs.

use crate::package_support::{CORRECT_SOLUTION, create_task};

#[test]
fn icpc_files_are_included() {
    let workspace = create_task(&[
        ("problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 1}"),
        ("data/secret/1.in", ""),
        ("data/secret/1.ans", "6 given\n"),
        ("data/secret/1.files/more.in", "given\n"),
        ("include/shell/main.sh", ". ./a.sh; echo $(twice 3) $(cat more.in)"),
    ]);
    workspace
        .write("a.sh", "twice() { echo $((2 * $1)); }")
        .run_json("task a.sh")
        .assert_verdicts("AC");
}

#[test]
fn icpc_tests_are_generated_from_their_plan_with_its_constants() {
    let plan = "solution: /submissions/accepted/a.sh\ndata:\n  sample:\n    data: [one: {in: '1'}]\n  secret:\n    data:\n      - a: gen.sh {{big}}\n      - b: {generate: 'gen.sh {count}', count: 2}\n      - c: gen.sh {seed}";
    let workspace = create_task(&[
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nlimits: {time_limit: 1}\nconstants: {big: 7, factor: {value: 2, word: two}}",
        ),
        ("data/sample/1.in", "1\n"),
        ("data/sample/1.ans", "2\n"),
        ("generators/generators.yaml", plan),
        ("generators/gen.sh", "test {{big}}{{factor}}{{factor.word}} = 72two && echo $1"),
        ("submissions/accepted/a.sh", CORRECT_SOLUTION),
    ]);
    workspace.run_json("task small.sh --all").assert_verdicts("AC WA AC AC WA");
    // This is the SHA-512 of the command, modulo 2 to the 31.
    workspace.run_judge("run task small.sh --test 3-c").assert_stdout_contains("| 1080282909\n");
    workspace.run_judge("verify task").assert_exit_code(0);
    workspace
        .write("task/generators/generators.yaml", plan.replace("{seed}", "{name}"))
        .run_judge("run task")
        .assert_error("run `bt generate` first");
}

#[test]
fn icpc_submit_answer_problem_takes_a_directory_of_outputs() {
    let workspace = create_task(&[
        (
            "problem.yaml",
            "problem_format_version: 2025-09\ntype: submit-answer\nlimits: {time_limit: 1}",
        ),
        ("data/secret/1.in", "1\n"),
        ("data/secret/1.ans", "2\n"),
    ]);
    workspace
        .write("outputs/secret/1.ans", "2\n")
        .run_json("task outputs")
        .assert_result("AC 100/100");
    workspace
        .write("outputs/secret/1.ans", "3\n")
        .run_json("task outputs")
        .assert_result("WA 0/100");
}
