//! Checkers with testlib's protocol, and problems with named files.

use crate::support::TestWorkspace;

/// Creates a problem whose checker executes each answer file as a shell script.
fn create_checker_workspace(settings: &str, checker_scripts: &[&str]) -> TestWorkspace {
    let workspace = TestWorkspace::with_scripted_solution(settings);
    workspace.write_script("problems/p/checker", ". $3");
    for (number, script) in (1..).zip(checker_scripts) {
        workspace.write_test(&format!("g/{number}"), "print out", script);
    }
    workspace
}

#[test]
fn exit_codes_follow_the_testlib_protocol() {
    let checker_scripts = [
        "grep -q print $1 && grep -qx out $2",
        "echo too small >&2; exit 1",
        "exit 2",
        "exit 4",
        "exit 8",
    ];
    create_checker_workspace("", &checker_scripts)
        .run_json("p")
        .assert_verdicts("AC WA PE PE PE")
        .assert_stdout_contains("too small");
}

#[test]
fn checker_failure_is_a_judge_error() {
    let traceback = "echo 'checking... Traceback (most recent call last):' >&2; exit 1";
    let checker_scripts = [
        "exit 1",
        "exit 3",
        "exit 9",
        "kill -SEGV $$",
        "exit 7",
        "echo points 1.5 >&2; exit 7",
        traceback,
    ];
    create_checker_workspace("", &checker_scripts)
        .run_json("p")
        .assert_verdicts("WA JE JE JE JE JE JE")
        .assert_result("JE 0/100");
}

#[test]
fn checker_that_hangs_is_a_judge_error() {
    create_checker_workspace("", &["sleep 600"])
        .run_json("p")
        .assert_result("JE 0/100")
        .assert_stdout_contains("the checker was stopped");
}

#[test]
fn checker_that_cannot_be_built_is_a_judge_error() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace
        .write_scripted_tests("g", &["print ok"])
        .write("problems/p/checker.rs", "fn main(")
        .run_json("p")
        .assert_result("JE 0/100")
        .assert_stderr_contains("checker.rs does not compile");
    workspace.write("problems/p/checker.py", "").run_json("p").assert_error("are both the checker");
}

#[test]
fn fractional_checker_scores_are_aggregated() {
    let create_points_script = |fraction: &str| format!("echo points {fraction} fine >&2; exit 7");
    let checker_scripts = [
        &*create_points_script("1"),
        &create_points_script("0.5"),
        &create_points_script("0.25"),
        "exit 0",
    ];
    let group = "[[group]]\nname = 'g'\npoints = 80\n";
    create_checker_workspace(group, &checker_scripts)
        .run_json("p")
        .assert_verdicts("AC PARTIAL PARTIAL AC")
        .assert_result("PARTIAL 20/80");
    create_checker_workspace(&format!("{group}scoring = 'sum'"), &checker_scripts)
        .run_json("p")
        .assert_result("PARTIAL 55/80");
    create_checker_workspace("", &[&create_points_script("0")])
        .run_json("p")
        .assert_result("WA 0/100");
}

#[test]
fn named_files_replace_stdin_and_stdout() {
    let workspace = TestWorkspace::new();
    workspace
        .write(
            "problems/p/problem.toml",
            "input_file = 'x.in'\noutput_file = 'x.out'\noutput_limit = 1",
        )
        .write_script("solutions/p", ". ./x.in");
    let link = format!("ln -s {} x.out", workspace.get_path("testdata/p/g/4.out").display());
    workspace.write_scripted_tests(
        "g",
        &[
            "echo ok > x.out; echo noise",
            "echo ok",
            "echo no > x.out",
            &link,
            "mkfifo x.out",
            "yes > x.out",
            "echo ok > x.out; yes",
        ],
    );
    workspace
        .run_json("p")
        .assert_verdicts("AC WA WA WA WA OLE OLE")
        .assert_stdout_contains("did not write x.out");
}

#[test]
fn checker_may_be_a_directory() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace.write("problems/p/checker/main.rs", "fn main() { std::process::exit(1) }");
    workspace.write_scripted_tests("g", &["print ok"]).run_json("p").assert_verdicts("WA");
}

#[test]
fn ambiguous_checker_output_is_a_judge_error() {
    let ambiguous_scripts = [
        "echo 0.0",
        "echo 1.0; echo translate:success >&2",
        "echo WA",
        "echo 'wrong answer 1st numbers differ' >&2",
        "echo 'partially correct (0) half' >&2",
        "echo 'partially correct (1) half' >&2; exit 1",
        "printf 'Exception in thread Thread-1:\\nTraceback (most recent call last):\\n' >&2",
    ];
    create_checker_workspace("", &ambiguous_scripts)
        .run_json("p")
        .assert_verdicts("JE JE JE JE JE JE JE");
    create_checker_workspace(
        "",
        &["echo OK", "echo 3 numbers match", "echo no errors found", "echo ok 1 number >&2"],
    )
    .run_json("p")
    .assert_result("AC 100/100");
}

#[test]
fn checker_that_quotes_a_traceback_has_not_crashed() {
    if !crate::support::require_tool("python3") {
        return;
    }
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace.write_scripted_tests("g", &["print Traceback (most recent call last):"]);
    let run_with_checker = |body: &str| {
        workspace
            .write("problems/p/checker.py", format!("import sys, threading\n{body}"))
            .run_json("p")
    };
    run_with_checker("sys.exit('unexpected: ' + open(sys.argv[2]).read())").assert_verdicts("WA");
    run_with_checker("sys.exit(open(sys.argv[2]).read())").assert_verdicts("WA");
    run_with_checker("int(open(sys.argv[2]).read())").assert_verdicts("JE");
    run_with_checker("threading.Thread(target=lambda: 1 / 0).start()").assert_verdicts("JE");
}
