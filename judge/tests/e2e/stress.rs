//! `judge stress`.

use crate::support::{REPOSITORY_ROOT, TestWorkspace};

const GENERATOR: &str =
    "echo $(($2 + 8)); seq -s ' ' $(($1 % 50)) $(($1 % 50 + $2 + 7)) | sed 's/ $//'";

/// Creates a problem whose answer is its input list; the solution corrupts the number 13.
fn create_list_problem() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace
        .write_script("problems/p/generator", GENERATOR)
        .write_script("problems/p/brute", "exec cat")
        .write_script("solutions/p", "sed '2s/13/31/'");
    workspace
}

#[test]
fn king_shield_failure_shrinks_to_one_piece_and_is_visualized() {
    let workspace = TestWorkspace::new();
    workspace.run_judge("init");
    let command = format!(
        "stress p44731 '{REPOSITORY_ROOT}/problems/p44731/wrong/king-shields.rs' --seed 1 --count 1000"
    );
    workspace
        .run_judge(&command)
        .assert_exit_code(1)
        .assert_stdout_contains("cases/s")
        .assert_stdout_contains("[ ] printed, but not legal")
        .assert_stdout_contains("saved as the test stress/1");
    let input = workspace.read("testdata/p44731/stress/1.in");
    assert!(
        matches!(input.split_whitespace().collect::<Vec<_>>()[..], ["1", _, "1", _]),
        "{input}"
    );
    workspace
        .run_judge(&format!("{command} -j 5"))
        .assert_stdout_contains("stress/1 has this input already");
    workspace.run_json("p44731").assert_result("AC 100/100");
    workspace
        .run_judge("stress p44731 --count 50")
        .assert_exit_code(0)
        .assert_stdout_contains("no failure: 50 cases");
}

#[test]
fn shrinking_updates_counts_and_satisfies_the_validator() {
    let workspace = create_list_problem();
    workspace.write_script(
        "problems/p/validator",
        "read n; read list; set -- $list; [ $n = $# ] && [ $n -ge 2 ]",
    );
    workspace.run_judge("stress p --seed 0 --count 100").assert_exit_code(1);
    assert_eq!(workspace.read("testdata/p/stress/1.in"), "2\n13 14\n");
}

#[test]
fn without_a_validator_the_smallest_generated_case_is_kept() {
    let workspace = create_list_problem();
    workspace.run_judge("stress p --seed 0 --count 100").assert_exit_code(1);
    let input = workspace.read("testdata/p/stress/1.in");
    assert_eq!(input.lines().next(), Some("9"), "{input}");
}

#[test]
fn problem_checker_and_limits_apply() {
    create_list_problem()
        .write_script("problems/p/checker", "exit 0")
        .run_judge("stress p --count 20")
        .assert_exit_code(0);
    let workspace = create_list_problem();
    workspace.write_script(
        "problems/p/validator",
        "read n; read list; [ $n = 9 ] && [ \"$list\" = '0 1 2 3 4 5 6 7 8' ]",
    );
    workspace
        .write_script("solutions/p", "while :; do :; done")
        .run_judge("stress p --seed 0 --time-limit 0.05")
        .assert_exit_code(1)
        .assert_stdout_contains("TLE stress/1");
}

#[test]
fn jury_program_failures_are_judge_errors() {
    let run_stress = |name: &str, body: &str| {
        create_list_problem()
            .write_script(&format!("problems/p/{name}"), body)
            .run_judge("stress p --seed 5 --count 100")
    };
    run_stress("generator", "echo oops >&2; exit 4")
        .assert_error("`generator 5 1` failed")
        .assert_stderr_contains("oops");
    run_stress("brute", "kill -SEGV $$")
        .assert_error("brute failed")
        .assert_stderr_contains("SIGSEGV");
    run_stress("validator", "exit 1").assert_error("generated an invalid input");
    TestWorkspace::with_scripted_solution("")
        .run_judge("stress p")
        .assert_error("p has no generator");
}

#[test]
fn constant_generator_is_rejected() {
    create_list_problem()
        .write_script("problems/p/generator", "echo 1")
        .run_judge("stress p --count 300")
        .assert_error("the same input 300 times");
    create_list_problem()
        .write_script("problems/p/generator", "echo $(($1 % 2))")
        .run_judge("stress p --count 30")
        .assert_exit_code(0)
        .assert_stdout_contains("2 of them distinct");
}
