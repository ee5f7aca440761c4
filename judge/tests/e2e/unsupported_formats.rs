//! Packages of unsupported systems, and checkers or configurations that no format reads.

use crate::archives::create_echo_workspace;
use crate::support::TestWorkspace;

const CHECKER: &str = "int main(int argc, char **argv) {}";

/// The directory `t`, with one test in `test_directory` and these other files.
fn create_package(test_directory: &str, files: &[(&str, &str)]) -> TestWorkspace {
    let workspace = create_echo_workspace();
    for name in ["1.in", "1.out"] {
        workspace.write(&format!("t/{test_directory}/{name}"), "1");
    }
    for (path, text) in files {
        workspace.write(&format!("t/{path}"), text);
    }
    workspace
}

#[test]
fn package_is_rejected_from_any_target_inside_it() {
    let markers: &[(&str, &[(&str, &str)])] = &[
        ("UOJ", &[("problem.conf", "n_tests 1")]),
        ("DMOJ", &[("init.yml", "archive: a.zip")]),
        ("Hydro", &[("config.yaml", "checker_type: lemon")]),
        ("Hydro", &[("problem.yaml", "pid: P1"), ("testdata/config.yaml", "")]),
        ("Luogu", &[("config.yml", "1.in: {timeLimit: 1000}")]),
        ("sinolpack", &[("config.yml", "time_limit: 1000")]),
        ("sinolpack", &[("prog/a.cpp", ""), ("in/.keep", ""), ("out/.keep", "")]),
        ("pisek", &[("config", "[task]")]),
        ("Library Checker", &[("info.toml", "[[tests]]")]),
        ("tuack", &[("conf.yaml", "directory: problem")]),
        ("tuack", &[("conf.json", r#"{"directory": "problem"}"#)]),
        ("Rime", &[("PROBLEM", ""), ("tests/TESTSET", "")]),
        ("BOCA", &[("description/problem.info", "basename=a")]),
        ("tcframe", &[("spec.cpp", ""), ("config.json", "{}")]),
        ("tcframe", &[("spec.cpp", "#include <tcframe/spec.hpp>")]),
        ("rbx", &[("problem.rbx.yml", "")]),
        ("CATS", &[("a.xml", "<CATS version='1'>")]),
        ("ejudge", &[("problem.cfg", "")]),
        ("DOMjudge", &[("domjudge-problem.ini", "")]),
        ("ocimatic", &[("task.toml", "[task]\ncodename = 'a'")]),
        ("task-maker", &[("task.toml", "")]),
        ("CMS without a task.yaml", &[("gen/GEN", "1")]),
    ];
    for (system, files) in markers {
        let workspace = create_package("data", files);
        workspace.write("t/ann/a.sh", "cat").write("t/ann/a.in", "1").write("t/ann/a.out", "1");
        for target in ["t echo.sh", "t/data echo.sh", "t/ann/a.sh"] {
            let expected = format!("is a package of {system}");
            workspace
                .run_judge(&format!("run {target}"))
                .assert_error(&expected)
                .assert_stderr_contains("--plain");
        }
        workspace.run_json("t echo.sh --plain").assert_verdicts("AC AC");
        workspace.run_json("t/data echo.sh --plain").assert_verdicts("AC");
        workspace.run_judge("list t --plain").assert_exit_code(0);
        workspace.write("t/problem.toml", "").run_json("t echo.sh").assert_verdicts("AC AC");
    }
}

#[test]
fn tests_of_a_supported_package_are_not_judged_without_it() {
    for (directory, marker, text) in [
        ("tests", "problem.xml", "<problem><judging/></problem>"),
        ("data/secret", "problem.yaml", ""),
        ("large", "problem.toml", ""),
    ] {
        let workspace = create_package(directory, &[(marker, text)]);
        workspace
            .run_judge(&format!("run t/{directory} echo.sh"))
            .assert_error("is part of the problem t;");
        workspace.run_json(&format!("t/{directory} echo.sh --plain")).assert_verdicts("AC");
    }
    create_package("scratch", &[("problem.yaml", "")])
        .run_json("t/scratch echo.sh")
        .assert_verdicts("AC");
}

#[test]
fn unread_checker_or_configuration_prevents_judging() {
    for (path, text, expected) in [
        ("chk.cpp", "", "t/chk.cpp looks like a checker"),
        ("SPJ.cc", "", "t/SPJ.cc looks like a checker"),
        ("check.cpp", CHECKER, "t/check.cpp looks like a checker"),
        ("check.pas", "assign(f, ParamStr(1))", "t/check.pas looks like a checker"),
        ("tests/checker.cpp", "", "t/tests/checker.cpp looks like a checker"),
        ("tests/chk/main.cpp", "", "t/tests/chk looks like a checker"),
        ("interact.py", "", "t/interact.py looks like an interactor"),
        ("config.json", r#"{"TimeLimit": 1000}"#, "t/config.json looks like a judge's config"),
        ("tests/data.yml", "subtasks: []", "t/tests/data.yml looks like a judge's config"),
    ] {
        let workspace = create_package("tests", &[(path, text), ("main.sh", "cat")]);
        for target in ["t echo.sh", "t/main.sh"] {
            workspace.run_judge(&format!("run {target}")).assert_error(expected);
        }
        workspace
            .run_judge_with_stdin("try t/main.sh", "7")
            .assert_exit_code(0)
            .assert_stdout_contains("7");
        workspace.run_json("t echo.sh --plain").assert_verdicts("AC");
        workspace.write("t/problem.toml", "").run_json("t echo.sh").assert_verdicts("AC");
    }
    let workspace = create_package("tests", &[("checker.sh", "exit 1")]);
    workspace.run_judge("run t/tests echo.sh").assert_error("t/checker.sh looks like a checker");
    workspace.write_test("1", "1", "1").write("testdata/p/spj.cpp", "");
    workspace.run_judge("run p echo.sh").assert_error("move it to problems/p/checker.*");
}

#[test]
fn checker_prevents_judging_tests_named_after_the_source_unless_there_are_other_problems() {
    let workspace = create_echo_workspace();
    workspace.write("echo1.in", "1").write("echo1.out", "1").write("chk.cpp", "");
    workspace.run_judge("run echo.sh").assert_error("chk.cpp looks like a checker");
    workspace.write("b.sh", "cat").write("b1.in", "1").write("b1.out", "1");
    workspace
        .run_json("echo.sh")
        .assert_verdicts("AC")
        .assert_stderr_contains("move it to echo.tests/checker.*");
}

#[test]
fn unrelated_files_are_not_detected_as_checkers_or_settings() {
    let workspace = create_package(
        "tests",
        &[
            ("manager.sh", "cat"),
            ("../config.yaml", "theme: dark\nruntime: 1"),
            ("../config.yml", "title: My blog"),
            ("config.json", r#"{"template": "a.cpp"}"#),
            ("check.cpp", r#"int main(int argc, char **argv) { system("./a < in > out"); }"#),
            ("check", "\0argv"),
            ("chk.py", "import subprocess"),
            ("judge.cpp", "int main() {}"),
            ("library/checker.cpp", CHECKER),
        ],
    );
    workspace.run_json("t/manager.sh").assert_verdicts("AC");
    // A checker that is used makes the others irrelevant.
    create_package("tests", &[("checker.sh", "exit 1"), ("chk.cpp", "")])
        .run_json("t echo.sh")
        .assert_verdicts("WA");
}
