//! `judge verify` on native problems.

use crate::support::TestWorkspace;

pub fn create_valid_problem() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.write(
        "problems/p/problem.toml",
        "[[group]]\nname = 'small'\npoints = 40\n[[group]]\nname = 'large'\npoints = 60",
    );
    workspace
        .write_test("small/1", "1", "1")
        .write_test("large/1", "99", "99")
        .write_script("solutions/p", "exec cat")
        .write_script("problems/p/brute", "exec cat");
    workspace.write_script(
        "problems/p/validator",
        "read n; [ $2 = large ] || [ $n -lt 10 ] || { echo $n is not small >&2; exit 1; }",
    );
    workspace.write_script("problems/p/wrong/one", "# expect: WA 40 small=AC large=0\necho 1");
    workspace
}

#[test]
fn verify_passes_a_valid_problem() {
    create_valid_problem().run_judge("verify").assert_exit_code(0).assert_stdout_contains(
        "2 inputs valid, 2 answers confirmed by brute, 2 of 2 solutions as expected",
    );
}

#[test]
fn verify_finds_each_kind_of_mismatch() {
    create_valid_problem()
        .write_test("small/2", "12", "12")
        .run_judge("verify p")
        .assert_exit_code(1)
        .assert_stdout_contains("small/2.in is invalid: 12 is not small");
    create_valid_problem()
        .write_script("problems/p/brute", "echo 1")
        .run_judge("verify p")
        .assert_exit_code(1)
        .assert_stdout_contains("brute gets WA on large/1");
    create_valid_problem()
        .write_script("solutions/p", "echo 1")
        .run_judge("verify p")
        .assert_exit_code(1)
        .assert_stdout_contains("MISMATCH: expected AC, got WA");
    create_valid_problem()
        .write_script("problems/p/wrong/one", "# expect: 60\necho 1")
        .run_judge("verify p")
        .assert_exit_code(1)
        .assert_stdout_contains("MISMATCH: expected 60 points, got 40/100");
    create_valid_problem()
        .write_script("problems/p/wrong/one", "exec cat")
        .run_judge("verify p")
        .assert_exit_code(1)
        .assert_stdout_contains("MISMATCH: expected a failure, got AC");
    create_valid_problem()
        .write_script("problems/p/wrong/one", "# expect: wrong\necho 1")
        .run_judge("verify p")
        .assert_error("cannot read `wrong`");
}

#[test]
fn verify_checks_expectations_in_nested_files_and_on_any_line() {
    create_valid_problem()
        .write_script("problems/p/wrong/slow/right", "exec cat")
        .run_judge("verify")
        .assert_exit_code(1)
        .assert_stdout_contains("wrong/slow/right");
    let source =
        "# It knows only the first test.\n# expect: WA 60\n# We expect it to fail.\necho 1";
    create_valid_problem()
        .write_script("problems/p/wrong/one", source)
        .run_judge("verify")
        .assert_exit_code(1)
        .assert_stdout_contains("expected 60 points, got 40/100");
}
