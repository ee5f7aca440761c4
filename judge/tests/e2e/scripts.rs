//! Interpreted solutions and the modules that they import.

use crate::support::{BackgroundProcess, SHELL_LANGUAGE, TestWorkspace, require_tool, wait_until};

/// Runs `file` on two tests, writes `edit` (path, content) during the first, and returns the verdicts.
/// The program must create the file `started` and then sleep for one second.
fn run_with_concurrent_edit(workspace: &TestWorkspace, file: &str, edit: (&str, &str)) -> String {
    workspace.write_test("1", "", "a").write_test("2", "", "b");
    let judge = BackgroundProcess::start(
        workspace.create_command(&format!("run p {file} -j 1 --format json")),
    );
    wait_until("the first test runs", || {
        walkdir::WalkDir::new(workspace.root.join("tmp"))
            .into_iter()
            .flatten()
            .any(|file| file.file_name() == "started")
    });
    workspace.write(edit.0, edit.1);
    let report: serde_json::Value =
        serde_json::from_str(&judge.stdout.wait_for_line("verdict")).unwrap();
    let tests = report["groups"][0]["tests"].as_array().unwrap().iter();
    tests.map(|test| test["verdict"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn saving_a_script_during_a_run_changes_nothing() {
    for file in ["by-shebang", "by-language.sh"] {
        let workspace = TestWorkspace::new();
        workspace
            .write_config(SHELL_LANGUAGE)
            .write_script(file, "echo a; touch started; exec sleep 1");
        assert_eq!(
            run_with_concurrent_edit(&workspace, file, (file, "#!/bin/sh\necho b")),
            "AC WA"
        );
    }
    if require_tool("python3") {
        let workspace = TestWorkspace::new();
        workspace.write("s.py", "import time; print('a'); open('started', 'w'); time.sleep(1)");
        assert_eq!(run_with_concurrent_edit(&workspace, "s.py", ("s.py", "print('b')")), "AC WA");
    }
}

#[test]
fn saving_a_module_during_a_run_is_never_a_pass() {
    if require_tool("python3") {
        let workspace = TestWorkspace::new();
        workspace
            .write("s.py", "import time, word; print(word.W); open('started', 'w'); time.sleep(1)");
        assert_eq!(
            run_with_concurrent_edit(
                workspace.write("word.py", "W = 'a'"),
                "s.py",
                ("word.py", "W = 'b'")
            ),
            "JE JE"
        );
    }
}

#[test]
fn script_resolves_paths_relative_to_its_source() {
    let workspace = TestWorkspace::new();
    workspace
        .write_test("1", "", "7")
        .write("lib/seven.sh", "echo 7")
        .write_script("solutions/a", ". $(dirname $0)/../lib/seven.sh");
    workspace.run_json("p solutions/a").assert_verdicts("AC");
    if require_tool("node") {
        workspace
            .write("lib/n.js", "module.exports = 7")
            .write("solutions/a.js", "console.log(require('../lib/n'))");
        workspace.run_json("p solutions/a.js").assert_verdicts("AC");
    }
    if require_tool("python3") {
        let source = "import os, sys; sys.path.append(os.path.dirname(__file__) + '/../lib'); import n; print(n.N)";
        workspace
            .write("lib/n.py", "N = 7")
            .write("solutions/a.py", source)
            .run_json("p solutions/a.py")
            .assert_verdicts("AC");
    }
}

#[test]
fn sibling_solution_does_not_shadow_the_standard_library() {
    if require_tool("python3") {
        let workspace = TestWorkspace::new();
        workspace
            .write_test("1", "", "1/2")
            .write("solutions/numbers.py", "print(input())")
            .write("solutions/half.py", "D = 2");
        workspace
            .write("solutions/p.py", "import fractions, half; print(fractions.Fraction(1, half.D))")
            .run_json("p")
            .assert_verdicts("AC");
    }
}

#[test]
fn workspace_may_be_under_a_directory_named_testdata() {
    if require_tool("python3") {
        let workspace = TestWorkspace::new();
        workspace.write("testdata/w/testdata/p/1.in", "").write("testdata/w/testdata/p/1.out", "7");
        workspace
            .write("testdata/w/solutions/mine/lib.py", "N = 7")
            .write("testdata/w/solutions/p.py", "import mine.lib; print(mine.lib.N)");
        workspace.run_judge("-C testdata/w run p").assert_exit_code(0);
    }
}

#[test]
fn python_solution_may_print_during_interpreter_shutdown() {
    if require_tool("python3") {
        let workspace = TestWorkspace::new();
        workspace
            .write_test("1", "", "1")
            .write("solutions/p.py", "class Out:\n def __del__(self): print(1)\nout = Out()");
        workspace.run_json("p").assert_result("AC 100/100");
    }
}
