//! CMS and task-maker packages.

use crate::package_support::{CORRECT_SOLUTION, PARTIAL_SOLUTION, create_task};
use crate::support::TestWorkspace;

fn create_cms_task(yaml: &str, plan: (&str, &str)) -> TestWorkspace {
    create_task(&[
        ("task.yaml", &format!("name: twice\ntime_limit: 1\nmemory_limit: 64\n{yaml}")),
        plan,
        ("gen/generator.sh", "echo $1"),
        ("gen/hand.txt", "1"),
        ("sol/solution.sh", CORRECT_SOLUTION),
    ])
}

const STDIO: &str = "infile: ''\noutfile: ''\n";

#[test]
fn cms_subtasks_come_from_either_plan() {
    let gen_plan = "#ST: 30\n#STNAME: low\n#COPY: gen/hand.txt\n2 # a remark\n# ST: 30\n#STNAME: high\n7\n#ST: 40\n#STNAME: all\n#STDEP: *\n3\n";
    let cases = ": GEN default gen/generator.sh\n: SUBTASK 30 low\n: COPY gen/hand.txt\n2\n: SUBTASK 30 high\n: RUN default '7'\n: SUBTASK 40 all\n: STDEP low high\n3\n";
    for plan in [("gen/GEN", gen_plan), ("gen/cases.gen", cases)] {
        let workspace = create_cms_task(STDIO, plan);
        workspace.run_json("task small.sh").assert_result("WA 30/100");
        workspace
            .write(
                "task/sol/small.sh",
                format!(
                    "# @check-accepted: low\n# @check-wrong-answer: hi* all\n{PARTIAL_SOLUTION}"
                ),
            )
            .run_judge("verify task")
            .assert_exit_code(0);
        workspace
            .write("task/sol/small.sh", format!("# @check-accepted: high\n{PARTIAL_SOLUTION}"))
            .run_judge("verify task")
            .assert_exit_code(1);
    }
}

#[test]
fn generator_reads_the_files_that_its_arguments_name() {
    let workspace = create_cms_task(STDIO, ("gen/GEN", "statement/input0.txt\n"));
    workspace.write("task/gen/generator.sh", "cat $1");
    for (input, verdict) in [("1\n", "AC"), ("777\n", "WA")] {
        workspace
            .write("task/statement/input0.txt", input)
            .run_json("task small.sh")
            .assert_verdicts(verdict);
    }
}

#[test]
fn cms_score_types_named_files_and_white_diff_are_applied() {
    let plan = ("gen/GEN", "1\n2\n3\n7\n");
    create_cms_task(STDIO, plan).run_json("task small.sh").assert_result("WA 75/100");
    let create_with_score_type =
        |kind: &str| create_cms_task(&format!("{STDIO}n_input: 4\nscore_type: {kind}"), plan);
    create_with_score_type("GroupMin\nscore_type_parameters: [[10, 2], [90, '00[23]']]")
        .run_json("task small.sh")
        .assert_result("WA 10/100");
    create_with_score_type("Sum\nscore_type_parameters: 5")
        .run_json("task small.sh")
        .assert_result("WA 15/20");
    create_with_score_type("GroupThreshold\nscore_type_parameters: []")
        .run_judge("run task")
        .assert_error("GroupThreshold");

    let workspace = create_cms_task("", ("gen/GEN", "1"));
    workspace
        .write("task/sol/solution.sh", "echo 1 2 > output.txt")
        .run_json("task right.sh")
        .assert_verdicts("WA");
    for (output, verdict) in [(r"' 1 \t2 \r\n\n'", "AC"), (r"'1\n2'", "WA"), (r"'\n1 2'", "WA")] {
        workspace
            .write("a.sh", format!("test -s input.txt && printf {output} > output.txt"))
            .run_json("task a.sh")
            .assert_verdicts(verdict);
    }
    workspace
        .write("task/check/checker.sh", "echo 0.5")
        .write("task/check/checker", "a stale binary")
        .run_json("task a.sh")
        .assert_result("PARTIAL 50/100");
}

#[test]
fn package_shell_scripts_need_no_execute_bit() {
    create_cms_task(STDIO, ("gen/GEN", "1"))
        .write_config("")
        .run_json("task")
        .assert_verdicts("AC");
}

#[test]
fn binary_tests_reach_the_solution_unmodified() {
    let workspace = create_task(&[
        ("task.yaml", "infile: ''\noutfile: ''\ntime_limit: 1\nmemory_limit: 64"),
        ("gen/GEN", "#COPY: stored.bin\n1\n"),
        ("gen/generator.sh", r"printf '\r\000\r\n'"),
        ("stored.bin", "\r\0\r\n"),
        ("sol/solution.sh", "od -An -tx1"),
    ]);
    workspace
        .write_script("constant", "echo 0d 00 0d 0a")
        .run_json("task constant")
        .assert_result("AC 100/100");
}

#[test]
fn cms_validator_receives_the_file_and_the_subtask() {
    let workspace = create_cms_task(STDIO, ("gen/GEN", "#ST: 40\n1\n#ST: 60\n1\n7\n"));
    workspace.write("task/gen/limit", "5").write(
        "task/gen/valida.sh",
        "test $2 = $((TM_SUBTASK + 1)) && test $(cat $1) -lt $(cat limit) || { echo subtask $2; exit 1; }",
    );
    workspace
        .run_judge("verify task")
        .assert_exit_code(1)
        .assert_stdout_contains("is invalid: subtask 2")
        .assert_stdout_contains("1 input invalid");
}

#[test]
fn editing_another_solution_keeps_the_generated_answers() {
    let workspace = create_cms_task(STDIO, ("gen/GEN", "1\n7\n"));
    workspace
        .write("task/sol/solution.sh", ". $(dirname $0)/part.sh")
        .write("task/sol/part.sh", CORRECT_SOLUTION);
    workspace.write("task/sol/other.sh", "").run_judge("verify task").assert_exit_code(0);
    workspace
        .write("task/sol/other.sh", "true")
        .run_judge("verify task")
        .assert_stdout_contains("2 earlier results reused");
    workspace
        .write("task/sol/part.sh", "echo 2")
        .run_json("task small.sh")
        .assert_result("WA 50/100");
}

#[test]
fn task_yaml_orig_overrides_only_a_derived_task_yaml() {
    let stale_keys =
        "n_input: 2\nscore_type: GroupMin\nscore_type_parameters: [[40, 1], [60, 1]]\n";
    for (marker, totals) in [("# tm-allow-delete", "WA 40/100"), ("", "AC 100/100")] {
        create_cms_task(
            &format!("{STDIO}{stale_keys}{marker}"),
            ("gen/GEN", "#ST: 40\n1\n#ST: 60\n2\n7\n"),
        )
        .write("task/task.yaml.orig", "time_limit: 1\nmemory_limit: 64")
        .run_json("task small.sh")
        .assert_result(totals);
    }
}

#[test]
fn cms_rounds_each_subtask_to_the_score_precision() {
    let plan = "#ST: 50\n1\n#ST: 50\n2\n";
    let cases = [
        ("", plan, "0.412", "PARTIAL 42/100"),
        ("score_precision: 1", plan, "0.412", "PARTIAL 41.2/100"),
        // Each subtask scores 12.5, and ties round to even.
        ("", plan, "0.25", "PARTIAL 24/100"),
        ("", "1\n2\n", "0.412", "PARTIAL 41/100"),
        ("", "#ST: 12.5\n1\n#ST: 87.5\n2\n", "1", "AC 100/100"),
    ];
    for (yaml, plan, outcome, totals) in cases {
        create_cms_task(&format!("{STDIO}{yaml}"), ("gen/GEN", plan))
            .write("task/check/checker.sh", format!("echo {outcome}"))
            .run_json("task right.sh")
            .assert_result(totals);
    }
    create_cms_task("score_precision: -1", ("gen/GEN", plan))
        .run_json("task")
        .assert_error("`score_precision` must be");
}

#[test]
fn cms_subtask_may_list_its_tests_by_name() {
    let run_with_parameters = |parameters: &str| {
        let yaml =
            format!("{STDIO}n_input: 3\nscore_type: GroupMin\nscore_type_parameters: {parameters}");
        create_cms_task(&yaml, ("gen/GEN", "1\n7\n2\n")).run_json("task small.sh")
    };
    run_with_parameters("[[30, ['000', '002']], {max_score: 70, testcases: ['001']}]")
        .assert_result("WA 30/100");
    run_with_parameters("[[100, ['003']]]").assert_error("no test is named `003`");
}

#[test]
fn only_task_maker_awards_the_points_of_an_empty_subtask() {
    let workspace =
        create_cms_task(STDIO, ("gen/GEN", "#ST: 0\n#STNAME: none\n#ST: 100\n#STNAME: all\n1\n"));
    workspace.run_json("task right.sh").assert_result("AC 100/100");
    workspace.write("task/sol/a.sh", format!("# @check-accepted: none all\n{CORRECT_SOLUTION}"));
    workspace.run_judge("verify task").assert_exit_code(0);
    workspace
        .write("task/gen/GEN", "#ST: 10\n#ST: 90\n7\n")
        .run_json("task small.sh")
        .assert_error("has no tests");
    workspace
        .write("task/task.yaml.orig", "")
        .run_json("task small.sh")
        .assert_result("WA 10/100")
        .assert_stderr_contains("its 10 points");
}

#[test]
fn wall_time_check_expects_a_timeout() {
    let workspace = create_cms_task(STDIO, ("gen/GEN", "#ST: 100\n#STNAME: all\n1\n"));
    let verify_solution = |body: &str| {
        workspace
            .write("task/sol/a.sh", format!("# @check-wall-time-limit-exceeded: all\n{body}"))
            .run_judge("verify task --time-limit 0.1")
    };
    verify_solution("sleep 60").assert_exit_code(0);
    verify_solution(CORRECT_SOLUTION)
        .assert_exit_code(1)
        .assert_stdout_contains("expected some TLE");
}

#[test]
fn cms_manager_works_with_a_grader_or_stub_and_a_controller_is_rejected() {
    let manager =
        "exec 4> $2 3< $1; echo 3 >&4; read reply <&3; test $reply = 6 && echo 1 || echo 0";
    for stem in ["grader", "stub"] {
        let workspace = create_cms_task(STDIO, ("gen/GEN", "1\n"));
        workspace
            .write("task/check/manager.sh", manager)
            .write(&format!("task/sol/{stem}.sh"), "exec < $1 > $2; . ./twice.sh");
        workspace.run_json("task right.sh").assert_verdicts("AC");
        workspace
            .write("task/cor/controller.sh", "")
            .run_json("task right.sh")
            .assert_error("a controller");
    }
}

#[test]
fn cms_plans_have_size_limits() {
    let dependencies =
        format!("#ST: 1\n{}{}", "1\n".repeat(500), "#ST: 1\n#STDEP: *\n".repeat(500));
    let cases = [
        ("", "#ST: 1\n".repeat(1001), "limit of 1000 groups"),
        ("", "1\n".repeat(200_001), "limit of 200000 tests"),
        ("", dependencies, "cannot expand `STDEP`: over the limit of 200000 tests"),
        ("n_input: 1000000000000", String::new(), "limit of 200000 tests"),
    ];
    for (yaml, plan, error) in cases {
        create_cms_task(yaml, ("gen/GEN", &plan)).run_json("task right.sh").assert_error(error);
    }
}
