//! Groups, points and filters.

use crate::support::TestWorkspace;

const GROUPS: &str = "
[[group]]
name = 'late'
points = 50
requires = ['basic']
[[group]]
name = 'basic'
points = 20
[[group]]
name = 'each'
points = 30
scoring = 'sum'
";

fn create_grouped_problem(basic: &str) -> TestWorkspace {
    let workspace = TestWorkspace::with_scripted_solution(GROUPS);
    workspace
        .write_scripted_tests("late", &["print ok"])
        .write_scripted_tests("basic", &["print ok", basic])
        .write_scripted_tests("each", &["print ok", "print no", "print ok"]);
    workspace
}

#[test]
fn groups_apply_min_sum_and_requires() {
    create_grouped_problem("print ok").run_json("p").assert_result("WA 90/100");
    let workspace = create_grouped_problem("exit 1");
    workspace.run_json("p").assert_verdicts("SKIP AC RE AC WA AC").assert_result("RE 20/100");
    workspace.run_json("p --all").assert_verdicts("AC AC RE AC WA AC").assert_result("RE 20/100");
}

#[test]
fn fractional_points_sum_to_the_exact_total() {
    let workspace = TestWorkspace::with_scripted_solution(
        "[[group]]\nname = 'g'\npoints = 100\nscoring = 'sum'",
    );
    workspace.write_scripted_tests("g", &["print ok"; 3]).run_json("p").assert_result("AC 100/100");
}

#[test]
fn tests_outside_the_groups_count_toward_the_verdict_only() {
    let workspace = TestWorkspace::with_scripted_solution("[[group]]\nname = 'g'\npoints = 100");
    workspace
        .write_scripted_tests("g", &["print ok"])
        .write_scripted_tests("extra", &["print no"])
        .write_test("loose", "print ok", "ok");
    workspace.run_json("p").assert_verdicts("AC AC WA").assert_result("WA 100/100");
}

#[test]
fn problem_without_groups_is_scored_all_or_nothing() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace
        .write_scripted_tests("a", &["print ok"])
        .write_scripted_tests("b", &["print ok"])
        .run_json("p")
        .assert_result("AC 100/100");
    workspace.write_scripted_tests("b", &["print no"]).run_json("p").assert_result("WA 0/100");
}

#[test]
fn fail_fast_stops_at_the_first_failure_in_order() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace
        .write_scripted_tests("a", &["sleep 100; print no", "exit 1"])
        .write_scripted_tests("b", &["print ok"]);
    workspace
        .run_json("p --fail-fast -j 4")
        .assert_verdicts("WA SKIP SKIP")
        .assert_result("WA 0/100");
}

#[test]
fn filtered_run_scores_only_complete_groups() {
    let workspace = create_grouped_problem("print ok");
    workspace.run_json("p --group basic").assert_result("AC 20/20");
    workspace.run_json("p --group late").assert_result("AC 70/70");
    workspace.run_json("p --test each/1").assert_verdicts("AC").assert_result("AC 0/0");
    workspace.run_json("p --test testdata/p/each/2.in").assert_verdicts("WA");
    workspace.run_json("p --test 2").assert_verdicts("AC WA");
    workspace.run_json("p --group each --test 2").assert_verdicts("WA");
    create_grouped_problem("exit 1").run_json("p --group late").assert_result("RE 0/70");
}

#[test]
fn unknown_names_produce_suggestions() {
    let workspace = create_grouped_problem("print ok");
    workspace.run_json("p --group basci").assert_error("did you mean `basic`?");
    workspace.run_json("p --test eech/3").assert_error("did you mean `each/3`?");
    workspace.run_json("p44713").assert_error("did you mean `p44731`?");
    workspace.run_json("p missing.cpp").assert_error("there is no solution missing.cpp");
}

#[test]
fn shared_test_runs_once() {
    let workspace = TestWorkspace::with_scripted_solution(
        "[[group]]\nname = 'a'\npoints = 1\n[[group]]\nname = 'b'\npoints = 2",
    );
    workspace.write_script("problems/p/checker", "echo process $$ >&2; exit 1");
    workspace
        .write_scripted_tests("a", &["print ok"])
        .create_symlink("testdata/p/b/same.in", "../a/1.in")
        .create_symlink("testdata/p/b/same.out", "../a/1.out");
    let tests = workspace.run_json("p").assert_verdicts("WA WA").get_tests();
    assert!(tests[0]["message"].is_string() && tests[0]["message"] == tests[1]["message"]);
}

#[test]
fn incomplete_test_in_a_required_group_does_not_skip_dependents() {
    create_grouped_problem("print ok")
        .write("testdata/p/basic/3.in", "")
        .run_json("p")
        .assert_verdicts("AC AC AC JE AC WA AC")
        .assert_result("JE 20/100");
}
