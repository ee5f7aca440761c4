//! Diagnostics that accompany a failing verdict.

use crate::support::require_tool;
use crate::try_command::create_source_workspace;

#[test]
fn debug_crash_reports_the_source_line_first() {
    let workspace = create_source_workspace(
        "a.rs",
        "fn main() {\n    let none: Vec<u8> = Vec::new();\n    none.chunks(0);\n}",
        "",
    );
    workspace
        .run_judge("run a.rs --debug")
        .assert_exit_code(1)
        .assert_stdout_contains("  a.rs:3: ");
    if require_tool("g++") {
        workspace.write(
            "a.cpp",
            "#include <vector>\nint main() {\n    std::vector<int> none;\n    return none[1];\n}",
        );
        workspace
            .run_judge("run a.cpp --debug")
            .assert_exit_code(1)
            .assert_stdout_contains("a.cpp:4: ")
            .assert_stdout_contains("| Error: attempt to subscript");
    }
}

#[test]
fn near_match_is_wa_and_suggests_a_setting() {
    for (script, answer, hint, flag) in [
        ("echo Yes", "YES", "ignore_case", "--ignore-case"),
        ("echo 0.3333", "0.333333", "tolerance", "--tolerance 1e-3"),
    ] {
        let workspace = create_source_workspace("a.sh", script, answer);
        workspace
            .run_judge("run a.sh")
            .assert_exit_code(1)
            .assert_stdout_contains("WA")
            .assert_stdout_contains(hint);
        workspace.run_json(&format!("a.sh {flag}")).assert_verdicts("AC");
    }
    create_source_workspace("a.sh", "echo 1 > paint.out", "1")
        .run_judge("run a.sh")
        .assert_exit_code(1)
        .assert_stdout_contains("paint.out")
        .assert_stdout_contains("output_file");
}

#[test]
fn stderr_of_passing_tests_is_shown_on_request() {
    let workspace = create_source_workspace("a.sh", "echo 1; echo aside >&2", "1");
    assert!(!workspace.run_judge("run a.sh").assert_exit_code(0).stdout.contains("aside"));
    workspace.run_judge("run a.sh --stderr").assert_exit_code(0).assert_stdout_contains("aside");
}
