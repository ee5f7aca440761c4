//! The `compare` and `tolerance` settings.

use crate::support::TestWorkspace;
use crate::test_files::create_echo_problem;

#[test]
fn bytes_that_are_not_utf8_are_compared_as_bytes() {
    create_echo_problem("")
        .write_test("1", b"\xe9\n", b"\xe9\n")
        .write_test("2", b"\xe9\n", b"\xe8\n")
        .run_json("p")
        .assert_verdicts("AC WA");
}

#[test]
fn exact_is_lenient_with_the_answer_and_strict_with_the_output() {
    let workspace = TestWorkspace::new();
    workspace
        .write_script("solutions/p", "read -r text; printf \"$text\"")
        .write("problems/p/problem.toml", "site = 'jutge'");
    let cases = [
        (r"a\nb\n", "a \nb\t\n\n"),
        (r"a \nb \n\n", "a \nb \n\n"),
        (r"a \nb\n", "a \nb \n"),
        (r"a \n", "a\n"),
        (r"a", "a"),
        (r"a\r\n", "a\r\n"),
        (r"A\n", "a\n"),
        (r"a\n\n", "a\n"),
        (r"b\n", "a\n"),
    ];
    for (number, (output_text, answer)) in (1..).zip(cases) {
        workspace.write_test(&number.to_string(), output_text, answer);
    }
    workspace.run_json("p").assert_verdicts("AC AC PE PE PE PE PE PE WA");
}

#[test]
fn settings_select_the_comparison_mode_and_tolerance() {
    for (settings, verdicts) in [
        ("", "AC AC WA WA"),
        ("compare = 'lines'", "AC WA WA WA"),
        ("site = 'Kattis'", "AC AC AC WA"),
        ("tolerance = 0.1", "AC AC WA AC"),
    ] {
        let workspace = create_echo_problem(settings);
        workspace
            .write_test("1", "1 2 \n\n", "1 2")
            .write_test("2", "1\n2", "1 2")
            .write_test("3", "YES", "yes")
            .write_test("4", "0.8", "0.7");
        workspace.run_json("p").assert_verdicts(verdicts);
    }
}

#[test]
fn tolerance_is_exact_to_the_last_digit() {
    let workspace = create_echo_problem("tolerance = 0");
    workspace
        .write_test("1", "1000000000000000001", "1000000000000000000")
        .write_test("2", "1e-17", "0")
        .write_test("3", "1.50", "15e-1");
    workspace.run_json("p").assert_verdicts("WA WA AC");
    let workspace = create_echo_problem("tolerance = 1e-18");
    workspace
        .write_test("1", "1.000000000000000001", "1")
        .write_test("2", "1.000000000000000002", "1")
        .run_json("p")
        .assert_verdicts("AC WA");
}
