//! `judge verify` on ICPC packages.

use crate::icpc::{FORMAT_2025, create_package, create_scoring_package};

#[test]
fn verify_checks_each_submission_against_its_directory() {
    let workspace = create_scoring_package("echo ok", "echo $word");
    let write_submission = |name: &str, body: &str| {
        workspace.write_script(&format!("k/submissions/{name}"), body);
    };
    write_submission("accepted/a", "echo ok");
    write_submission("partially_accepted/b", "exec sh");
    write_submission("wrong_answer/c", "echo no");
    write_submission("run_time_error/d", "exit 1");
    write_submission("time_limit_exceeded/e", "while :; do :; done");
    workspace
        .write("k/submissions/accepted/f.hs", "main = return ()")
        .write_script("k/input_validators/v", "grep -q echo && exit 42");
    workspace
        .run_judge("verify k")
        .assert_exit_code(0)
        .assert_stdout_contains("4 inputs valid, 5 of 5 solutions")
        .assert_stdout_contains("skipped: k/submissions/accepted/f.hs");
    write_submission("wrong_answer/c", "exit 1");
    write_submission("partially_accepted/b", "echo ok");
    workspace
        .write("k/data/secret/a/1.in", "true\n")
        .run_judge("verify k")
        .assert_exit_code(1)
        .assert_stdout_contains("a/1.in is invalid")
        .assert_stdout_contains("3 of 5 solutions");
}

#[test]
fn verify_reads_submissions_yaml() {
    let workspace = create_package(
        FORMAT_2025,
        &[("sample/1", "echo ok"), ("secret/easy", "echo ok"), ("secret/hard", "exit 1")],
    );
    workspace.write_script("k/submissions/rejected/half", "exec sh");
    let verify_with_rules =
        |text: &str| workspace.write("k/submissions/submissions.yaml", text).run_judge("verify k");
    verify_with_rules(
        "rejected/h*:\n  secret/easy: {permitted: [AC]}\n  secret/h*: {required: [RTE]}",
    )
    .assert_exit_code(0);
    verify_with_rules("rejected/{half,whole}:\n  secret: {permitted: [AC, WA]}")
        .assert_exit_code(1)
        .assert_stdout_contains(
            "MISMATCH: expected only AC or WA in secret, got RE on secret/hard",
        );
}

#[test]
fn accepted_submission_needs_the_full_score() {
    let workspace = create_scoring_package("echo ok", "echo no");
    workspace
        .write_script("k/submissions/accepted/a", "exec sh")
        .write_script("k/submissions/accepted/b.exe", "")
        .write("k/submissions/accepted/b.exe", "MZ\0");
    workspace
        .run_judge("verify k")
        .assert_exit_code(1)
        .assert_stdout_contains("expected the full score, got 30/100")
        .assert_stdout_contains(
            "skipped: k/submissions/accepted/b.exe is a binary for another system",
        );
}

#[test]
fn validator_receives_raw_bytes_and_its_sibling_files() {
    let workspace = create_package("", &[("secret/1", "echo ok")]);
    workspace
        .write("k/input_validators/v/valid", "echo ok\n")
        .write_script("k/input_validators/v/run", "cmp - valid && exit 42")
        .write_script("k/submissions/accepted/a", "echo ok");
    workspace.run_judge("verify k").assert_exit_code(0);
    for encoded in ["echo ok\r\n", "\u{feff}echo ok\n"] {
        workspace
            .write("k/data/secret/1.in", encoded)
            .run_judge("verify k")
            .assert_exit_code(1)
            .assert_stdout_contains("1.in is invalid");
    }
}

#[test]
fn format_2025_ignores_invalid_names_and_applies_language() {
    let workspace = create_package(
        FORMAT_2025,
        &[("secret/1", "echo ok"), ("secret/-old", "exit 1"), ("secret/valid_output/2", "echo ok")],
    );
    workspace
        .run_json("k s")
        .assert_test_names("1 valid_output/2")
        .assert_stderr_contains("ignoring k/data/secret/-old.in");
    workspace
        .write("k/submissions/accepted/a.c", "fn main() { println!(\"ok\") }")
        .write_script("k/submissions/accepted/-old", "exit 1");
    workspace
        .write("k/submissions/submissions.yaml", "accepted/a.c: {language: rust}")
        .run_judge("verify k")
        .assert_exit_code(0)
        .assert_stdout_contains("1 of 1 solution");
}

#[test]
fn format_2025_derives_time_limits_from_scoped_rules_and_checks_margins() {
    let tests = [("secret/easy", "spin 260\nprint ok"), ("secret/hard", "spin 60000")];
    let workspace =
        create_package(&format!("{FORMAT_2025}limits: {{time_resolution: 0.2}}"), &tests);
    std::fs::remove_file(workspace.get_path("k/.timelimit")).unwrap();
    workspace
        .write_script("k/submissions/accepted/a", "echo ok")
        .create_symlink("k/submissions/time_limit_exceeded/b", &*crate::support::SCRIPTED_SOLUTION);
    let write_rule = |rule: &str| {
        let text = format!("time_limit_exceeded/b: {{secret/easy: {{{rule}}}}}");
        workspace.write("k/submissions/submissions.yaml", text);
    };
    write_rule("permitted: [AC]");
    workspace.run_json("k").assert_stderr_contains("time limit 0.2 s");
    write_rule("permitted: [AC], use_for_time_limit: lower");
    workspace.run_judge("verify k").assert_exit_code(0).assert_stderr_contains("time limit 0.6 s");
    workspace
        .write("k/data/secret/hard.in", "spin 700\nprint ok\n")
        .run_judge("verify k")
        .assert_exit_code(1)
        .assert_stdout_contains("expected at least 900 ms");
}
