//! The rules that a package sets for its submissions.

use crate::support::{SHELL_LANGUAGE, TestWorkspace, require_tool};

/// An ICPC package `k` in the 2025-09 version, whose only test has the answer `ok`.
fn create_package(metadata: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace
        .write_config(SHELL_LANGUAGE)
        .write("k/problem.yaml", format!("problem_format_version: 2025-09\n{metadata}"))
        .write("k/.timelimit", "2")
        .write("k/data/secret/1.in", "1\n")
        .write("k/data/secret/1.ans", "ok\n")
        .write("ok.sh", "echo ok");
    workspace
}

#[test]
fn only_the_listed_languages_are_accepted() {
    for (languages, totals) in
        [("all", "AC 100/100"), ("[cpp, shell]", "AC 100/100"), ("cpp", "CE 0/100")]
    {
        create_package(&format!("languages: {languages}"))
            .run_json("k ok.sh")
            .assert_result(totals);
    }
    if require_tool("python3") {
        let workspace = create_package("languages: [python3]");
        workspace.write("a.py", "print('ok')").run_json("k a.py").assert_result("AC 100/100");
    }
}

#[test]
fn code_limit_counts_only_the_submitted_files() {
    let create_padded_source = |size: usize| format!("echo ok #{}", "x".repeat(size - 9));
    for (metadata, limit) in [("limits: {code: 1}", 1024), ("", 128 * 1024)] {
        let workspace = create_package(metadata);
        workspace.write("k/include/default/table.txt", create_padded_source(2000));
        workspace
            .write("a.sh", create_padded_source(limit))
            .run_json("k a.sh")
            .assert_result("AC 100/100");
        workspace
            .write("a.sh", create_padded_source(limit + 1))
            .run_json("k a.sh")
            .assert_result("CE 0/100");
    }
}

#[test]
fn stderr_counts_toward_the_output_limit_except_in_the_legacy_version() {
    let workspace = create_package("limits: {output: 1}");
    workspace
        .write("a.sh", "echo ok; yes | head -c 1100000 >&2")
        .run_json("k a.sh")
        .assert_verdicts("OLE");
    workspace
        .write("k/problem.yaml", "limits: {output: 1}")
        .run_json("k a.sh")
        .assert_verdicts("AC");
}

#[test]
#[cfg(target_os = "linux")]
fn package_may_forbid_writing_files() {
    for (metadata, verdict) in [("", "AC"), ("allow_file_writing: false", "RE")] {
        let workspace = create_package(metadata);
        workspace
            .write("a.sh", "echo ok > file && cat file")
            .run_json("k a.sh")
            .assert_verdicts(verdict);
    }
}

#[test]
fn file_output_is_rejected() {
    create_package("type: file-output").run_json("k ok.sh").assert_error("file-output problems");
}

#[test]
fn score_mode_decides_which_score_file_the_validator_must_write() {
    let workspace = create_package("type: scoring");
    workspace.write_script("k/output_validator/run", "eval \"$(cat)\"; exit 42");
    workspace.write("k/data/sample/1.in", "").write("k/data/sample/1.ans", "");
    let solutions =
        ["true", "echo 'echo 30 > $3score.txt'", "echo 'echo 0.5 > $3score_multiplier.txt'"];
    let cases = [
        ("none", ["AC 100/100", "JE 0/100", "JE 0/100"]),
        ("absolute", ["JE 0/100", "PARTIAL 30/100", "JE 0/100"]),
        ("relative", ["JE 0/100", "JE 0/100", "PARTIAL 50/100"]),
    ];
    for (mode, all_totals) in cases {
        workspace.write("k/data/secret/test_group.yaml", format!("score_mode: {mode}"));
        for (solution, totals) in solutions.iter().zip(all_totals) {
            let output = workspace.write("a.sh", solution).run_json("k a.sh");
            assert_eq!(
                output.assert_result(totals).get_tests()[0]["verdict"],
                "AC",
                "samples ignore scores"
            );
        }
    }
    let errors = [
        ("score_mode: other", "must be none, absolute or relative"),
        ("score_mode: none\nscore_aggregation: pass-fail", "of sum or min"),
        ("score_mode: relative\nmax_score: unbounded", "needs a bounded `max_score`"),
    ];
    for (settings, error) in errors {
        workspace
            .write("k/data/secret/test_group.yaml", settings)
            .run_json("k a.sh")
            .assert_error(error);
    }
}

#[test]
fn group_without_score_mode_has_the_default_once_another_group_has_one() {
    let workspace = create_package("type: scoring");
    std::fs::remove_dir_all(workspace.get_path("k/data")).unwrap();
    workspace.write_script("k/output_validator/run", "echo 10 > $3score.txt; exit 42");
    for (group, mode) in [("a", "score_mode: absolute"), ("b", "")] {
        let format_path = |name: &str| format!("k/data/secret/{group}/{name}");
        workspace.write(&format_path("1.in"), "").write(&format_path("1.ans"), "");
        workspace.write(
            &format_path("test_group.yaml"),
            format!("max_score: 50\nscore_aggregation: sum\n{mode}"),
        );
    }
    workspace
        .run_json("k ok.sh")
        .assert_verdicts("PARTIAL JE")
        .assert_stdout_contains("requires no score");
}

#[test]
fn predefined_rules_apply_in_addition_to_submissions_yaml() {
    let workspace = create_package("");
    workspace.write("k/submissions/accepted/a.sh", "echo no");
    workspace
        .write("k/submissions/submissions.yaml", "accepted: {permitted: [AC, WA], requierd: [WA]}");
    workspace
        .run_judge("verify k")
        .assert_exit_code(1)
        .assert_stdout_contains("expected only AC,")
        .assert_stderr_contains("unknown key `requierd`");
}

#[test]
fn judge_message_must_occur_in_a_judgemessage_file() {
    let workspace = create_package("");
    workspace
        .write_script(
            "k/output_validator/run",
            "seq 100 > $3judgemessage.txt; grep -qx ok && exit 42; exit 43",
        )
        .write("k/submissions/accepted/a.sh", "echo ok");
    let verify_with_rule = |rule: &str| {
        workspace
            .write("k/submissions/submissions.yaml", format!("accepted: {rule}"))
            .run_judge("verify k")
    };
    verify_with_rule("{judge_message: '17'}").assert_exit_code(0);
    verify_with_rule("{judge_message: '101'}")
        .assert_exit_code(1)
        .assert_stdout_contains("expected `101` in a judgemessage.txt");
    verify_with_rule("{secret: {message: '101'}}").assert_exit_code(1);
}

#[test]
fn main_file_names_the_entry_point() {
    let workspace = create_package("");
    workspace
        .write("k/submissions/accepted/a/main.sh", "echo no")
        .write("k/submissions/accepted/a/start.sh", "echo ok");
    workspace.run_judge("verify k").assert_exit_code(1);
    for key in ["main_file", "entrypoint"] {
        workspace
            .write("k/submissions/submissions.yaml", format!("accepted/a: {{{key}: start.sh}}"));
        workspace.run_judge("verify k").assert_exit_code(0);
    }
}

#[test]
fn driver_may_be_in_a_subdirectory_and_default_files_are_included_too() {
    if require_tool("python3") {
        let driver = "import os, sys\nsys.path.append(os.path.dirname(os.path.dirname(__file__)))\n\
            import a\nprint(a.get_prefix() + open('suffix.txt').read())";
        create_package("")
            .write("k/include/python3/driver/main.py", driver)
            .write("k/include/default/suffix.txt", "k")
            .write("a.py", "def get_prefix(): return 'o'")
            .run_json("k a.py")
            .assert_verdicts("AC");
    }
}

#[test]
fn constants_expand_once_and_never_in_a_submission() {
    let workspace = create_package("constants: {a: '{{b}}', b: ok}");
    workspace
        .write_script("k/output_validator/run", "test \"$(cat)\" = '{{a}}' && exit 42; exit 43")
        .write("k/submissions/accepted/a.sh", "echo '{{b}}'")
        .write("k/submissions/wrong_answer/b.sh", "echo ok");
    workspace.run_judge("verify k").assert_exit_code(0).assert_stdout_contains("2 of 2 solutions");
}

#[test]
fn constants_have_an_expansion_limit() {
    create_package(&format!("constants: {{a: {}}}", "x".repeat(100_000)))
        .write("k/include/default/large.txt", "{{a}}".repeat(100_000))
        .run_json("k ok.sh")
        .assert_error("`constants` expand past the limit of 16 MiB");
}

#[test]
fn entry_point_is_a_path_and_not_only_a_name() {
    let workspace = create_package("");
    workspace
        .write("k/submissions/accepted/a/main.sh", "echo no")
        .write("k/submissions/accepted/a/sub/start.sh", "echo ok")
        .write("k/submissions/submissions.yaml", "accepted/a: {main_file: sub/start.sh}");
    workspace.run_judge("verify k").assert_exit_code(0);
    workspace.write("k/include/shell/sub/main.sh", "echo ok").write("main.sh", "echo no");
    workspace.run_json("k main.sh").assert_verdicts("AC");
}

#[test]
fn verify_tests_the_validators_on_invalid_and_valid_data() {
    let workspace = create_package("");
    workspace.write("k/submissions/accepted/a.sh", "echo ok");
    workspace.write_script("k/input_validators/v", "grep -qx 1 && exit 42; exit 43");
    workspace.write("k/data/invalid_input/a.in", "2\n");
    workspace
        .write("k/data/invalid_output/test_group.yaml", "output_validator_args: [case_sensitive]");
    for directory in ["invalid_output", "valid_output"] {
        for (extension, text) in [("in", "1\n"), ("ans", "ok\n"), ("out", "OK\n")] {
            workspace.write(&format!("k/data/{directory}/a.{extension}"), text);
        }
    }
    workspace.run_judge("verify k").assert_exit_code(0);
    workspace
        .write("k/data/invalid_input/a.in", "1\n")
        .write("k/data/invalid_output/a.out", "ok\n")
        .write("k/data/valid_output/a.out", "no\n")
        .run_judge("verify k")
        .assert_error("invalid_input/a: no input validator rejects it")
        .assert_stderr_contains("invalid_output/a: the output gets AC")
        .assert_stderr_contains("error: valid_output/a: the output gets WA");
}
