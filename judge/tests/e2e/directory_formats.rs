//! Directory formats of other tools, judged without conversion.

use crate::support::TestWorkspace;

#[test]
fn every_naming_scheme_is_read_without_modifying_the_directory() {
    let naming_schemes = [
        ("test/sample-#.in", "test/sample-#.out"),
        ("#.in", "#.ans"),
        ("#.inp", "#.out"),
        ("in#.txt", "ans#.txt"),
        ("in/#.txt", "out/#.txt"),
        ("cases/in/sample_#", "cases/out/sample_#"),
        ("input/input0#.txt", "output/output0#.txt"),
    ];
    for (input, answer) in naming_schemes {
        let workspace = TestWorkspace::new();
        for (number, text) in [("1", "same"), ("2", "other")] {
            workspace
                .write(&format!("a/{}", input.replace('#', number)), "same")
                .write(&format!("a/{}", answer.replace('#', number)), text);
        }
        workspace
            .write_script("a/echo.sh", "exec cat")
            .write_script("a/a.out", "\0")
            .write("a/notes.txt", "");
        let count_files = || walkdir::WalkDir::new(workspace.get_path("")).into_iter().count();
        let before = count_files();
        workspace.run_json("a a/echo.sh").assert_verdicts("AC WA").assert_result("WA 0/100");
        assert_eq!(count_files(), before);
    }
}

#[test]
fn plain_directory_may_contain_settings_and_a_checker() {
    let workspace = TestWorkspace::new();
    workspace
        .write("problem.toml", "[[group]]\nname = 'g'\npoints = 9")
        .write_script("checker", "exit 0")
        .write_script("s", "echo");
    workspace.write("g/1.in", "").write("g/1.out", "x").run_json(". s").assert_result("AC 9/9");
}

#[test]
fn workspace_is_found_from_a_subdirectory_and_ids_ignore_case() {
    let workspace = TestWorkspace::new();
    workspace
        .write("testdata/Sum/1.in", "1")
        .write("testdata/Sum/1.out", "1")
        .write_script("solutions/SUM.sh", "exec cat");
    workspace.run_judge("-C testdata/Sum run sum").assert_exit_code(0);
    workspace.run_json("testdata/Sum").assert_result("AC 100/100");
}

fn create_jutge_problem(tests: &[(&str, &str, &str)]) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    for (name, output_text, answer) in tests {
        workspace
            .write(&format!("j/{name}.inp"), format!("{output_text}\n"))
            .write(&format!("j/{name}.cor"), answer);
    }
    workspace.write_script("s", "read -r text; printf \"$text\"");
    workspace
}

#[test]
fn jutge_answers_are_compared_with_whitespace() {
    let workspace = create_jutge_problem(&[
        ("a", r"x \n", "x \n"),
        ("b", r"x\n", "x \n"),
        ("c", r"x\n", "x"),
        ("d", r"X\n", "x\n"),
        ("e", r"x\r\n", "x\n"),
        ("f", "y", "x"),
    ]);
    workspace.run_json("j s").assert_verdicts("AC PE PE PE AC WA");
    workspace
        .write("j/handler.yml", "presentation_error: false")
        .run_json("j s")
        .assert_verdicts("AC WA WA WA AC WA");
    workspace
        .write("j/handler.yml", "handler: std\nchecker: loosy")
        .run_json("j s")
        .assert_verdicts("AC AC AC AC AC WA");
    workspace
        .write("j/handler.yml", "checker: novel")
        .run_json("j s")
        .assert_error("`checker: novel` is not supported");
}

#[test]
fn jutge_parts_are_prefixes_that_may_overlap() {
    let workspace = create_jutge_problem(&[
        ("test-1-a", "x", "x"),
        ("test-2-a", "y", "x"),
        ("sample", "x", "x"),
    ]);
    let parts =
        "- {part: Easy, prefix: test-1, points: 30}\n- {part: All, prefix: test, points: 70}";
    workspace
        .write("j/scores.yml", parts)
        .run_json("j s")
        .assert_test_names("sample test-1-a test-1-a test-2-a")
        .assert_result("WA 30/100");
    workspace
        .write("j/scores.yml", "- {part: None, prefix: zzz, points: 1}")
        .run_json("j s")
        .assert_error("`None` has no tests");
}

#[test]
fn unmatched_test_files_are_reported() {
    create_jutge_problem(&[("a", "x", "x")])
        .write("j/1.in", "")
        .run_json("j s")
        .assert_error("rename it to 1.inp");
    let workspace = TestWorkspace::new();
    workspace
        .write_script("s", "echo")
        .write("target/1.in", "")
        .write("target/1.out", "")
        .write("test2_in.txt", "");
    workspace.write("build/CACHEDIR.TAG", "").write("build/a.out", "");
    workspace.run_json(". s").assert_verdicts("AC").assert_stderr_contains("ignoring test2_in.txt");
}

#[test]
fn settings_among_workspace_tests_are_not_ignored() {
    for name in ["problem.toml", "checker.py"] {
        let workspace = TestWorkspace::with_scripted_solution("");
        workspace
            .write_test("1", "", "")
            .write(&format!("testdata/p/{name}"), "")
            .run_json("p")
            .assert_error("move it to problems/p");
    }
}

#[test]
fn target_is_optional_in_a_test_directory() {
    let workspace = TestWorkspace::new();
    workspace
        .write("test/1.in", "")
        .write("test/1.out", "1")
        .write("main.rs", "fn main() {}")
        .write("check.py", "");
    workspace.run_json("").assert_verdicts("WA").assert_stderr_contains("check.py is not used");
}

#[test]
fn tests_directly_in_testdata_are_run_or_reported() {
    let workspace = TestWorkspace::new();
    workspace
        .write("testdata/1.in", "")
        .write("testdata/1.out", "1")
        .write("main.rs", "fn main() {}")
        .run_json("")
        .assert_verdicts("WA");
    workspace
        .write_test("1", "", "")
        .run_json("p main.rs")
        .assert_verdicts("AC")
        .assert_stderr_contains("testdata/1.in is in no problem's directory");
}
