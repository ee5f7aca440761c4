//! The audit of `judge verify`, its report formats and its result cache.

use serde_json::json;

use crate::support::{SCRIPTED_SOLUTION, SHELL_LANGUAGE, TestWorkspace};

fn create_verifiable_workspace() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace
        .write_config(SHELL_LANGUAGE)
        .write("solutions/p.sh", "cat")
        .write("problems/p/problem.toml", "time_limit = 0.4");
    for number in 1..=3 {
        workspace.write_test(
            &format!("all/{number}"),
            format!("{number}\n"),
            format!("{number}\n"),
        );
    }
    workspace
}

#[test]
fn audit_reports_the_slowest_accepted_and_fastest_timed_out_solution() {
    let workspace = create_verifiable_workspace();
    let create_slow_solution = |milliseconds| {
        format!("// expect: TLE\n{} 'spin {milliseconds}'; cat", SCRIPTED_SOLUTION.display())
            .replace("//", "#")
    };
    workspace.write("problems/p/wrong/endless.sh", create_slow_solution(100_000));
    workspace
        .run_judge("verify")
        .assert_exit_code(0)
        .assert_stdout_contains("the slowest accepted, solutions/p.sh")
        .assert_stdout_contains("endless.sh, takes over 6")
        .assert_stdout_contains("to at least 0.6");
    let report = workspace
        .write("problems/p/wrong/near.sh", create_slow_solution(450))
        .run_judge("verify --format json")
        .assert_exit_code(0)
        .parse_json();
    assert_eq!(report["fastest_too_slow"]["solution"], "problems/p/wrong/near.sh");
    assert_eq!(report["fastest_too_slow"]["stopped"], false);
    assert_eq!(report["caught_once"], json!([]));
}

#[test]
fn audit_reports_duplicate_inputs_and_solutions_that_fail_one_test() {
    let workspace = create_verifiable_workspace();
    workspace
        .write_test("more/1", "1\r\n", "1\n")
        .create_symlink("testdata/p/more/2.in", "../all/2.in")
        .create_symlink("testdata/p/more/2.out", "../all/2.out");
    workspace
        .write("problems/p/wrong/once.sh", "tr 2 0")
        .write("problems/p/wrong/often.sh", "tr 23 00");
    // The tests after a timeout are skipped, and have to be run for this.
    workspace.write("problems/p/wrong/hangs.sh", "read n; while test $n = 2; do :; done; echo $n");
    workspace.write(
        "problems/p/wrong/hangs-often.sh",
        "read n; while test $n != 1; do :; done; echo $n",
    );
    let report = workspace.run_judge("verify --format json").assert_exit_code(0).parse_json();
    assert_eq!(report["duplicates"], json!([["all/1", "more/1"]]));
    let create_detection =
        |name| json!({"solution": format!("problems/p/wrong/{name}.sh"), "test": "all/2"});
    assert_eq!(report["caught_once"], json!([create_detection("hangs"), create_detection("once")]));
    workspace
        .run_judge("verify")
        .assert_stdout_contains("the same input is in all/1, more/1")
        .assert_stdout_contains("only all/2 catches problems/p/wrong/once.sh");
}

#[test]
fn checker_is_probed_with_the_answer_and_with_garbage() {
    let verify_with_checker = |checker: &str| {
        create_verifiable_workspace()
            .write("problems/p/checker.sh", checker)
            .run_judge("verify")
            .stdout
    };
    assert!(!verify_with_checker("cmp -s $2 $3").contains("checker:"));
    assert!(verify_with_checker("exit 0").contains("checker: it accepts rubbish on all/1"));
    assert!(
        verify_with_checker("test ! -s $2 || cmp -s $2 $3")
            .contains("checker: it accepts an empty output on all/1")
    );
    assert!(
        verify_with_checker("! grep -q 2 $2 && cmp -s $2 $3")
            .contains("checker: it rejects the answer on all/2")
    );
    assert!(verify_with_checker("cmp -s $2 $3 || exit 3").contains("checker: it fails on rubbish"));
}

#[test]
fn every_format_reports_a_mismatch() {
    let workspace = create_verifiable_workspace();
    workspace
        .write("problems/p/wrong/<b>.sh", "# expect: RE\ntr 2 0")
        .write("testdata/broken/1.in", "");
    let report = workspace.run_judge("verify p --format json").assert_exit_code(1).parse_json();
    assert_eq!(
        (&report["passed"], &report["solutions"][1]["mismatch"]),
        (&json!(false), &json!("expected RE, got WA"))
    );
    workspace
        .run_judge("verify --format junit")
        .assert_exit_code(2)
        .assert_stdout_contains(r#"failures="1" errors="1""#)
        .assert_stdout_contains("expected RE, got WA");
    let page = workspace.run_judge("verify --format html").assert_exit_code(2).stdout.clone();
    assert!(
        page.contains("&lt;b&gt;.sh")
            && page.contains("has no answer")
            && page.contains("expected RE, got WA")
    );
}

#[test]
fn html_report_of_several_solutions_links_to_their_failures() {
    let workspace = create_verifiable_workspace();
    workspace.write("two.sh", "tr 2 0").write("three.sh", "tr 3 0");
    let page = workspace
        .run_judge("run p solutions/p.sh two.sh three.sh --format html")
        .assert_exit_code(1)
        .stdout
        .clone();
    let table = &page[page.find("<table").unwrap()..page.find("</table>").unwrap()];
    assert_eq!(table.matches("<meter").count(), 3);
    for (target, test) in [("run-0-1-0", "all/2"), ("run-0-2-0", "all/3")] {
        assert!(table.contains(&format!("href=\"#{target}\"")), "{table}");
        assert!(
            page.contains(&format!("id=\"{target}\"><h2><b class=\"WA\">WA</b> {test}<")),
            "{page}"
        );
    }
}

#[test]
fn results_are_reused_only_while_nothing_has_changed() {
    let workspace = create_verifiable_workspace();
    workspace
        .write("problems/p/problem.toml", "time_limit = 20")
        .write("problems/p/wrong/once.sh", "tr 2 0");
    let count_reused = |flags: &str, code| {
        workspace
            .run_judge(&format!("verify --format json {flags}"))
            .assert_exit_code(code)
            .parse_json()["reused"]
            .clone()
    };
    assert_eq!([count_reused("", 0), count_reused("", 0), count_reused("--fresh", 0)], [0, 6, 0]);
    workspace
        .write_test("all/1", "1\n", "1\n")
        .run_judge("verify")
        .assert_stdout_contains("6 earlier results reused");
    workspace.write("problems/p/wrong/once.sh", "cat");
    assert_eq!(count_reused("", 1), 3);
    workspace.write("problems/p/wrong/once.sh", "tr 2 0").write("testdata/p/all/3.out", "4\n");
    assert_eq!(count_reused("", 1), 2);
    assert_eq!(
        [
            count_reused("--time-limit 19", 1),
            count_reused("--memory-limit 99", 1),
            count_reused("--ignore-case", 1)
        ],
        [0, 0, 0]
    );
    workspace
        .write(
            "problems/p/checker.sh",
            format!("test $(cat $2) != $(cat {}/ban*)", workspace.get_path("problems/p").display()),
        )
        .write("problems/p/banned.txt", "0");
    assert_eq!(count_reused("", 0), 0);
    workspace.write("problems/p/banned.txt", "1");
    assert_eq!(count_reused("", 1), 0);
}

#[test]
fn result_near_the_time_limit_is_not_reused() {
    let workspace = TestWorkspace::with_scripted_solution("time_limit = 1");
    workspace
        .write_scripted_tests("all", &["spin 600; print ok", "print ok"])
        .run_judge("verify")
        .assert_exit_code(0);
    workspace
        .run_judge("verify")
        .assert_exit_code(0)
        .assert_stdout_contains("1 earlier result reused");
}

#[test]
fn run_never_reuses_a_result() {
    let workspace = create_verifiable_workspace();
    workspace
        .write(
            "solutions/p.sh",
            format!("test -e {}/'swi'tch || cat", workspace.get_path("").display()),
        )
        .run_judge("verify")
        .assert_exit_code(0);
    workspace.write("switch", "").run_json("p").assert_result("WA 0/100");
}
