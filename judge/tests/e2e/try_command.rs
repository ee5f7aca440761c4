//! `judge try`.

use crate::support::{BackgroundProcess, SHELL_LANGUAGE, TestWorkspace, require_tool};

pub fn create_source_workspace(name: &str, text: &str, answer: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace
        .write_config(SHELL_LANGUAGE)
        .write(name, text)
        .write("a_1.in", "from the test")
        .write("a_1.ans", answer);
    workspace
}

#[test]
fn input_is_stdin_a_file_or_a_test() {
    let workspace = create_source_workspace("a.sh", "cat; echo aside >&2", "never compared");
    assert_eq!(
        workspace
            .run_judge_with_stdin("try a.sh", "piped\r\n")
            .assert_exit_code(0)
            .assert_stderr_contains("aside")
            .assert_stderr_contains("MiB")
            .stdout,
        "piped\n"
    );
    workspace
        .write("big.txt", "from a file")
        .run_judge("try a.sh big.txt")
        .assert_exit_code(0)
        .assert_stdout_contains("from a file");
    workspace.run_judge("try a.sh 1").assert_exit_code(0).assert_stdout_contains("from the test");
    workspace.run_judge("try a.sh nothing").assert_error("nothing");
    workspace
        .write("lone.sh", "exit 3")
        .run_judge("try lone.sh")
        .assert_exit_code(1)
        .assert_stderr_contains("RE");
}

#[test]
fn output_is_shown_while_the_program_still_runs() {
    let workspace = create_source_workspace("a.sh", "echo early; echo aside >&2; sleep 1000", "");
    let judge = BackgroundProcess::start(workspace.create_command("try a.sh --time-limit 3000"));
    assert_eq!(
        (judge.stdout.wait_for_line("early").trim(), judge.stderr.wait_for_line("aside").trim()),
        ("early", "aside")
    );
}

#[test]
fn only_try_defines_local() {
    let workspace = create_source_workspace(
        "a.rs",
        "fn main() { let idle = 1; print!(\"{}\", cfg!(LOCAL)) }",
        "false",
    );
    workspace
        .run_judge("try a.rs")
        .assert_exit_code(0)
        .assert_stdout_contains("true")
        .assert_stderr_contains("unused variable");
    assert!(
        !workspace.run_judge("run a.rs").assert_exit_code(0).stdout.contains("unused variable")
    );
    workspace
        .write("a_1.ans", "other")
        .run_judge("run a.rs")
        .assert_exit_code(1)
        .assert_stdout_contains("unused variable");
}

#[test]
fn debugger_starts_on_the_input() {
    if require_tool("gdb") && require_tool("gcc") {
        let workspace = create_source_workspace(
            "a.c",
            "#include <stdio.h>\nint main(void) { printf(\"read %c\\n\", getchar()); }",
            "",
        );
        workspace.run_judge("try a.c 1 --gdb").assert_stdout_contains("read f");
    }
}
