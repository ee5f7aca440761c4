//! `judge generate`.

use std::fs;

use crate::support::{SHELL_LANGUAGE, TestWorkspace, require_tool};

/// Creates the problem `p`, whose solution doubles a number, with `calls` in the group `big`.
fn create_problem(calls: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace
        .write_config(SHELL_LANGUAGE)
        .write("problems/p/gen.sh", "echo $1")
        .write("solutions/p.sh", "echo $(($(cat) * 2))");
    write_plan(&workspace, calls);
    workspace
}

fn write_plan(workspace: &TestWorkspace, calls: &str) {
    workspace.write(
        "problems/p/problem.toml",
        format!("time_limit = 0.2\n[[group]]\nname = 'big'\npoints = 100\ngenerate = [{calls}]"),
    );
}

fn list_stored_files(workspace: &TestWorkspace) -> String {
    let files = fs::read_dir(workspace.get_path("testdata/p/big")).into_iter().flatten();
    let mut names: Vec<_> =
        files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names.join(" ")
}

#[test]
fn generator_calls_produce_regular_tests() {
    let workspace = create_problem("'gen {1..2} x', './gen.sh 7'");
    workspace
        .run_judge("generate")
        .assert_exit_code(0)
        .assert_stdout_contains("p: 3 tests made")
        .assert_stderr_contains("no brute");
    assert_eq!(
        list_stored_files(&workspace),
        "gen-1-x.in gen-1-x.out gen-2-x.in gen-2-x.out gen-7.in gen-7.out"
    );
    assert_eq!(workspace.read("testdata/p/big/gen-7.out"), "14\n");
    workspace.run_json("p").assert_result("AC 100/100");
    workspace
        .run_judge("generate p")
        .assert_exit_code(0)
        .assert_stdout_contains("p: 3 tests up to date");
}

#[test]
fn arguments_are_not_shell_expanded_and_test_names_are_unique() {
    let workspace = create_problem(
        r#"'gen "$(touch x) ../y"', 'gen a-b', 'gen a b', 'gen A b', 'gen {-1..1}'"#,
    );
    workspace
        .write("solutions/p.sh", "cat")
        .run_judge("generate")
        .assert_exit_code(0)
        .assert_stdout_contains("7 tests made");
    let inputs = list_stored_files(&workspace)
        .split(' ')
        .map(|name| workspace.read(&format!("testdata/p/big/{name}")))
        .collect::<String>();
    assert!(inputs.contains("$(touch x) ../y\n"), "{inputs}");
}

#[test]
fn only_tests_affected_by_a_change_are_regenerated() {
    let workspace = create_problem("'gen 1', 'other 2'");
    workspace
        .write("problems/p/other.sh", ". $(dirname $0)/part.sh")
        .write("problems/p/part.sh", "echo 5")
        .run_judge("generate")
        .assert_exit_code(0);
    let get_modification_time = |name: &str| {
        workspace
            .get_path(&format!("testdata/p/big/{name}"))
            .metadata()
            .unwrap()
            .modified()
            .unwrap()
    };
    let before = ["gen-1.in", "gen-1.out"].map(get_modification_time);
    workspace
        .write("problems/p/part.sh", "echo 6")
        .run_judge("generate")
        .assert_stdout_contains("1 test made, 1 test up to date");
    workspace
        .write("solutions/p.sh", "sed s/6/60/\\;s/1/2/")
        .run_judge("generate")
        .assert_stdout_contains("1 answer changed, 1 test up to date");
    assert_eq!(workspace.read("testdata/p/big/other-2.out"), "60\n");
    assert_eq!(["gen-1.in", "gen-1.out"].map(get_modification_time), before);
    write_plan(&workspace, "'gen 1'");
    workspace.run_judge("generate").assert_stdout_contains("1 test removed");
    assert_eq!(list_stored_files(&workspace), "gen-1.in gen-1.out");
    workspace
        .write("problems/p/validator.sh", "echo too small; exit 1")
        .run_judge("generate")
        .assert_error("too small");
}

#[test]
fn manually_written_tests_are_never_modified() {
    let workspace = create_problem("'gen 1', 'gen 2'");
    workspace.write_test("big/hand", "4\n", "8\n").run_judge("generate").assert_exit_code(0);
    workspace.write_test("big/gen-1", "50\n", "100\n").write("problems/p/gen.sh", "echo 1$1");
    workspace
        .run_judge("generate")
        .assert_exit_code(0)
        .assert_stderr_contains("big/gen-1 has been edited");
    workspace.run_json("p").assert_result("AC 100/100");
    workspace.write_test("big/gen-3", "9\n", "18\n");
    write_plan(&workspace, "'gen 3', 'gen 4'");
    workspace.run_judge("generate").assert_error("gen-3.in is not a file that `generate` created");
    write_plan(&workspace, "");
    workspace.run_judge("generate").assert_exit_code(0).assert_stderr_contains("the test is kept");
    assert_eq!(
        list_stored_files(&workspace),
        "gen-1.in gen-1.out gen-3.in gen-3.out hand.in hand.out"
    );
    assert_eq!(workspace.read("testdata/p/big/gen-1.in"), "50\n");
}

#[test]
fn changed_line_endings_do_not_count_as_an_edit() {
    let workspace = create_problem("'gen 1'");
    workspace.run_judge("generate").assert_exit_code(0);
    let manifest = workspace.read("testdata/p/generated.toml").replace('\n', "\r\n");
    workspace
        .write_test("big/gen-1", "1\r\n", "\u{feff}2\r\n")
        .write("testdata/p/generated.toml", manifest)
        .run_json("p")
        .assert_result("AC 100/100");
    workspace
        .write("problems/p/gen.sh", "echo 3")
        .run_judge("generate")
        .assert_stdout_contains("1 test made");
}

#[test]
fn failing_call_is_reported_and_nothing_is_saved() {
    let cases = [
        ("gen.sh", "test $1 = 2 && exit 3; echo $1", "`gen 2` failed: it exited with code 3"),
        (
            "gen.sh",
            "test $1 = 2 && echo $$ || echo $1",
            "`gen 2` printed something else the second time",
        ),
        (
            "validator.sh",
            "test $2 = big && test $(cat) = 1 || { echo even; exit 1; }",
            "`gen 2` generated an input that is invalid in `big`: even",
        ),
        (
            "checker.sh",
            "grep -q 2 $2",
            "on `gen 2`, the checker does not accept the solution's answer",
        ),
        ("brute.sh", "echo 2", "on `gen 2`, the brute gets WA"),
        ("../../solutions/p.sh", "test $(cat) = 1", "gets RE on `gen 2`"),
    ];
    for (file, text, message) in cases {
        let workspace = create_problem("'gen {1..2}'");
        workspace
            .write(&format!("problems/p/{file}"), text)
            .run_judge("generate")
            .assert_error(message)
            .assert_stderr_contains("nothing was saved");
        assert!(!workspace.get_path("testdata").exists());
    }
}

#[test]
fn time_seeded_generator_is_rejected() {
    if require_tool("gcc") {
        let workspace = create_problem("'clock'");
        workspace.write("problems/p/clock.c", "#include <stdio.h>\n#include <time.h>\nint main() { printf(\"%ld\", time(0) % 100000); }");
        workspace.run_judge("generate").assert_error("`clock` printed something else");
    }
}

#[test]
fn slow_brute_confirms_only_small_inputs() {
    let workspace = create_problem("'gen 1', 'gen 100', 'gen 1000'");
    workspace
        .write("problems/p/brute.sh", "read n; test $n = 1 && echo 2 && exit; while :; do :; done");
    workspace
        .run_judge("generate")
        .assert_exit_code(0)
        .assert_stdout_contains("1 answer confirmed by brute, 2 inputs too large");
}

#[test]
fn stale_generated_tests_are_an_error() {
    let workspace = create_problem("'gen 1', 'gen 2'");
    let assert_error_until_generated = |reason: &str| {
        for command in ["run p", "run p --group big", "verify p", "export p"] {
            workspace
                .run_judge(command)
                .assert_error(reason)
                .assert_stderr_contains("judge generate p");
        }
        workspace.run_judge("generate").assert_exit_code(0);
        workspace.run_json("p").assert_result("AC 100/100");
    };
    assert_error_until_generated("`gen 1` has not been generated");
    write_plan(&workspace, "'gen {1..3}'");
    assert_error_until_generated("`gen 3` has not been generated");
    workspace.write("problems/p/gen.sh", "echo 1$1");
    assert_error_until_generated("its generator has changed");
    fs::remove_file(workspace.get_path("testdata/p/big/gen-2.out")).unwrap();
    assert_error_until_generated("`gen 2` has not been generated");
    fs::remove_file(workspace.get_path("testdata/p/generated.toml")).unwrap();
    assert_error_until_generated("`gen 1` has not been generated");
    write_plan(&workspace, "'gen 1'");
    assert_error_until_generated("big/gen-2 is of a `generate` line that was removed");
    workspace.write("solutions/p.sh", "echo 0").run_json("p").assert_result("WA 0/100");
}

#[test]
fn plan_errors_are_reported_with_their_line() {
    let cases = [
        ("'gne 1'", "did you mean `gen`"),
        ("'gen {5..1}'", "the lower one first"),
        ("'gen {1..99999999999}'", "over the limit of 2000 calls"),
        ("'gen {1..2}', 'gen 2'", "`gen 2` is in this group twice"),
        ("'gen 1 > 1.in'", "no shell reads it"),
        ("''", "names no program"),
    ];
    for (calls, message) in cases {
        create_problem(calls)
            .run_judge("generate")
            .assert_error(message)
            .assert_stderr_contains("problem.toml:5");
    }
    let workspace = create_problem("");
    workspace.run_judge("generate").assert_error("nothing to generate");
    workspace
        .write("problems/p/problem.toml", "[[group]]\nname = '../out'\ngenerate = ['gen 1']")
        .run_judge("generate")
        .assert_error("cannot be saved");
}

#[test]
fn generator_in_a_plain_directory_is_not_selected_as_the_solution() {
    let workspace = TestWorkspace::new();
    workspace
        .write_config(SHELL_LANGUAGE)
        .write("a/problem.toml", "[[group]]\nname = 'all'\npoints = 7\ngenerate = ['tree 4']")
        .write("a/tree.sh", "echo $1");
    workspace.run_judge("generate a").assert_error("has no solution");
    workspace.write("a/mine.sh", "echo done").run_judge("generate a").assert_exit_code(0);
    assert_eq!(workspace.read("a/all/tree-4.out"), "done\n");
    workspace.run_json("a").assert_result("AC 7/7");
}

#[test]
fn data_file_read_by_a_generator_is_a_dependency() {
    if require_tool("python3") {
        let workspace = create_problem("'words {01..02}'");
        workspace
            .write("problems/p/words.py", "print(open('list.txt').read())")
            .write("problems/p/list.txt", "1")
            .run_judge("generate")
            .assert_exit_code(0);
        workspace
            .write("problems/p/list.txt", "2")
            .run_json("p")
            .assert_error("`words 01` is out of date");
    }
}
