//! The three built-in problems.

use snapbox::{assert_data_eq, file};

use crate::support::{CommandOutput, REPOSITORY_ROOT, TestWorkspace};

pub fn run_in_repository(arguments: &str) -> CommandOutput {
    CommandOutput::capture(
        TestWorkspace::new().create_command(arguments).current_dir(REPOSITORY_ROOT),
    )
}

#[test]
fn builtin_solutions_get_the_full_score() {
    assert_data_eq!(
        run_in_repository("run").assert_exit_code(0).strip_measurements(),
        file!["snapshots/full-score.txt"].raw()
    );
}

#[test]
fn rooks_only_solution_scores_20_with_a_visualization() {
    let output = run_in_repository("run p44731 problems/p44731/wrong/rooks-only.rs");
    assert_data_eq!(
        output.assert_exit_code(1).strip_measurements(),
        file!["snapshots/rooks-only.txt"].raw()
    );
}

#[test]
fn maratonime_and_white_moves_visualize_failures() {
    let maratonime = run_in_repository(
        "run maratonime problems/maratonime/wrong/english-letters.rs --group queens",
    );
    let white_moves = run_in_repository(
        "run white-moves problems/white-moves/wrong/past-captures.rs --test sample/small",
    );
    assert_data_eq!(
        maratonime.strip_measurements() + &white_moves.strip_measurements(),
        file!["snapshots/visualizations.txt"].raw()
    );
}

#[test]
fn every_wrong_solution_gets_its_expected_score() {
    let output = run_in_repository("verify");
    output
        .assert_exit_code(0)
        .assert_stdout_contains("17 of 17 solutions")
        .assert_stdout_contains("19 of 19 solutions")
        .assert_stdout_contains("15 of 15 solutions");
    assert!(!output.stdout.contains("skipped"), "{}", output.stdout);
}

#[test]
fn builtin_problem_runs_without_a_workspace() {
    let workspace = TestWorkspace::new();
    let output = workspace.run_json("P44731");
    output.assert_result("AC 100/100").assert_stderr_contains("built-in");
    assert_eq!(output.stderr.lines().count(), 1);
    assert_eq!(workspace.get_path("").read_dir().unwrap().count(), 0);
}

#[test]
fn user_solution_is_judged_in_place_of_the_built_in_one() {
    TestWorkspace::new()
        .write_script("solutions/p44731.sh", "echo")
        .run_json("p44731")
        .assert_result("WA 0/100");
}

#[test]
fn list_shows_groups_points_and_counts() {
    assert_data_eq!(
        run_in_repository("list").assert_exit_code(0).strip_measurements(),
        file!["snapshots/list.txt"].raw()
    );
}

#[test]
fn validators_enforce_group_constraints() {
    let workspace = TestWorkspace::new();
    workspace.run_judge("init").assert_exit_code(0);
    workspace
        .run_judge_with_stdin("add p44731 rooks/x", "1 a1 1 Bb8")
        .assert_error("Bb8 is not allowed in group `rooks`");
    workspace
        .run_judge_with_stdin("add white-moves rooks/x", "a 1 w b")
        .assert_error("bishop on a1 is not allowed");
    let board = workspace.read("testdata/maratonime/bishops/ne-hit.in");
    workspace
        .run_judge_with_stdin("add maratonime rooks/x", &board)
        .assert_error("is not allowed in group `rooks`");
    workspace
        .run_judge_with_stdin("add p44731 bishops/x", "1 a1 1 Bh8")
        .assert_exit_code(0)
        .assert_stderr_contains("brute.rs");
    assert_eq!(workspace.read("testdata/p44731/bishops/x.out"), "1: a2 b1\n");
    assert!(!workspace.get_path("testdata/p44731/rooks/x.in").exists());
}

#[test]
fn user_tests_are_merged_with_builtin_tests() {
    let workspace = TestWorkspace::new();
    workspace
        .write("testdata/p44731/mine/1.in", "1 a1 0")
        .write("testdata/p44731/mine/1.out", "1: a2 b1 b2");
    assert_eq!(workspace.run_json("p44731").assert_result("AC 100/100").get_tests().len(), 60);
    workspace
        .write_script("constant", "echo 1: a2 b1 b2")
        .run_json("testdata/p44731 constant")
        .assert_result("WA 0/100");
    workspace.run_judge_with_stdin("add p44731 rooks/corner", "1 a1 1 Rb8").assert_exit_code(0);
    workspace.run_judge("init").assert_exit_code(0);
    assert_eq!(workspace.run_json("p44731").assert_result("AC 100/100").get_tests().len(), 61);
}

#[test]
fn builtin_problems_do_not_shadow_user_sources() {
    let workspace = TestWorkspace::new();
    workspace
        .write("src/bin/a.rs", "fn main() {}")
        .run_json("")
        .assert_error("found no tests for src/bin/a.rs");
    workspace
        .write("src/bin/p44731.rs", "fn main() {}")
        .run_json("p44731")
        .assert_result("WA 0/100");
}
