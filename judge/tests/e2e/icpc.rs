//! `judge run` on ICPC packages.

use crate::support::TestWorkspace;

pub const FORMAT_2025: &str = "problem_format_version: 2025-09\n";

/// Creates the package `k` and the solution `s`, which executes each input as a shell script.
/// The answer is `ok` unless the script ends with `# ANSWER`.
pub fn create_package(metadata: &str, tests: &[(&str, &str)]) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace
        .write("k/problem.yaml", metadata)
        .write_script("s", "exec sh -s \"$@\"")
        .write("k/.timelimit", "0.2\n");
    for (name, script) in tests {
        let answer = script.split_once("# ").map_or("ok", |(_, answer)| answer);
        workspace
            .write(&format!("k/data/{name}.in"), format!("{script}\n"))
            .write(&format!("k/data/{name}.ans"), format!("{answer}\n"));
    }
    workspace
}

#[test]
fn default_validator_applies_its_flags() {
    let tests = [
        ("secret/1", "echo OK"),
        ("secret/2", "echo ' ok'"),
        ("secret/3", "echo 101 # 100"),
        ("secret/4", "echo 0.2 # 0.1"),
    ];
    let cases = [
        ("", "AC AC WA WA"),
        ("case_sensitive", "WA AC WA WA"),
        ("space_change_sensitive", "AC WA WA WA"),
        ("float_relative_tolerance 0.02", "AC AC AC WA"),
        ("float_absolute_tolerance 0.2", "AC AC WA AC"),
        ("float_tolerance 2e-1", "AC AC AC AC"),
    ];
    for (flags, verdicts) in cases {
        create_package(&format!("validator_flags: {flags}"), &tests)
            .run_json("k s --all")
            .assert_verdicts(verdicts);
    }
    create_package("validator_flags: sloppy", &tests)
        .run_json("k s")
        .assert_error("no flag `sloppy`");
}

#[test]
fn pass_fail_package_stops_at_the_first_rejection_in_lexicographic_order() {
    let workspace = create_package(
        "",
        &[("sample/1", "echo ok"), ("secret/10", "exit 1"), ("secret/9", "echo no")],
    );
    workspace
        .run_json("k s")
        .assert_test_names("1 10 9")
        .assert_verdicts("AC RE SKIP")
        .assert_result("RE 0/100");
    create_package("", &[("secret/1", "echo ok"), ("secret/1-b", "echo ok")])
        .run_json("k s")
        .assert_test_names("1-b 1")
        .assert_result("AC 100/100");
}

pub fn create_scoring_package(sample: &str, second: &str) -> TestWorkspace {
    let workspace = create_package(
        "type: scoring",
        &[
            ("sample/1", sample),
            ("secret/a/1", "echo ok"),
            ("secret/b/1", second),
            ("secret/b/2", "echo ok"),
        ],
    );
    workspace.write(
        "k/data/testdata.yaml",
        "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample",
    );
    workspace
        .write("k/data/secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted");
    for (group, points) in [("a", 30), ("b", 70)] {
        workspace.write(
            &format!("k/data/secret/{group}/testdata.yaml"),
            format!("on_reject: break\naccept_score: {points}\ngrader_flags: min"),
        );
    }
    workspace
}

#[test]
fn legacy_graders_score_the_tree() {
    create_scoring_package("echo no", "echo ok").run_json("k s").assert_result("AC 100/100");
    let workspace = create_scoring_package("echo ok", "echo no");
    workspace
        .run_json("k s")
        .assert_verdicts("AC AC WA SKIP")
        .assert_result("WA 30/100")
        .assert_stdout_contains(r#""grader_verdict":"AC""#);
    workspace.run_json("k s --group a").assert_result("AC 30/30");
    workspace
        .write(
            "k/data/secret/b/testdata.yaml",
            "accept_score: 70\nreject_score: 10\ngrader_flags: avg",
        )
        .run_json("k s")
        .assert_result("WA 70/100");
    workspace
        .write("k/data/secret/testdata.yaml", "grader_flags: sum")
        .run_json("k s")
        .assert_result("WA 0/100");
    workspace
        .write("k/data/secret/testdata.yaml", "accept_scor: 1")
        .run_json("k s")
        .assert_error("did you mean `accept_score`?");
}

#[test]
fn package_without_metadata_is_scored_by_its_group_settings() {
    let workspace = create_scoring_package("echo ok", "echo no");
    std::fs::remove_file(workspace.get_path("k/problem.yaml")).unwrap();
    workspace
        .run_json("k s")
        .assert_result("WA 30/100")
        .assert_stderr_contains("assuming `type: scoring`");
}

#[test]
fn custom_grader_determines_the_final_score() {
    let workspace =
        create_package("type: scoring", &[("secret/1", "echo ok"), ("secret/2", "exit 1")]);
    workspace.write(
        "k/data/secret/testdata.yaml",
        "on_reject: continue\ngrading: custom\ngrader_flags: 7",
    );
    workspace
        .write_script("k/graders/g", "[ \"$(tr '\\n' ,)\" = 'AC 1,RTE 0,' ] && echo AC $1")
        .run_json("k s")
        .assert_result("RE 7/null");
    workspace
        .write_script("k/graders/g", "echo fine")
        .run_json("k s")
        .assert_result("JE 0/null")
        .assert_stderr_contains("the grader failed");
}

#[test]
fn custom_validators_use_exit_codes_42_and_43() {
    let tests = [("secret/1", "echo 42"), ("secret/2", "echo 43"), ("secret/3", "echo 0")];
    let workspace = create_package("validation: custom\nvalidator_flags: strict", &tests);
    workspace.write(
        "k/output_validators/v/body",
        "#!/bin/sh\necho $4 > $3judgemessage.txt; read code; exit $code\n",
    );
    workspace
        .write_script("k/output_validators/v/build", "cp body run")
        .run_json("k s --all")
        .assert_verdicts("AC WA JE")
        .assert_stdout_contains(r#""message":"strict""#);
}

#[test]
fn interactive_validator_reports_a_score() {
    let workspace = create_package(
        "type: scoring\nvalidation: custom interactive score",
        &[("secret/1", "echo 6; exit")],
    );
    workspace
        .write("k/data/testdata.yaml", "range: 0 10")
        .write_script("k/output_validators/v", "cat $1; read n; echo $n > $3score.txt; exit 42");
    workspace.run_json("k s").assert_result("PARTIAL 6/10");
}

#[test]
fn format_2025_applies_score_aggregation_and_require_pass() {
    let tests = [
        ("sample/1", "echo"),
        ("secret/a/1", "echo"),
        ("secret/b/1", "echo 'echo 0.5 > $3score_multiplier.txt'"),
        ("secret/b/deep/2", "echo 'echo 5 > $3score.txt'"),
        ("secret/c/1", "echo 'exit 43'"),
        ("secret/d/1", "echo"),
    ];
    let workspace = create_package(&format!("{FORMAT_2025}type: scoring"), &tests);
    workspace.write_script("k/output_validator/run", "eval \"$(cat)\"; exit 42");
    let write_group = |name: &str, text: &str| {
        workspace.write(&format!("k/data/secret/{name}/test_group.yaml"), text);
    };
    write_group("a", "max_score: 10\nrequire_pass: sample");
    write_group("b", "max_score: 40\nscore_aggregation: sum\nrequire_pass: [secret/a]");
    write_group("c", "max_score: 20");
    write_group("d", "max_score: 30\nrequire_pass: secret/c");
    workspace
        .run_json("k s")
        .assert_verdicts("AC AC PARTIAL PARTIAL WA SKIP")
        .assert_result("PARTIAL 25/100");
    write_group("b", "max_score: 40\nscore_aggregation: min");
    workspace.run_json("k s").assert_result("PARTIAL 15/100");
    write_group("b", "max_score: 40");
    workspace.run_json("k s").assert_result("JE 10/100").assert_stdout_contains("pass-fail group");
    write_group("b/deep", "");
    workspace.run_json("k s").assert_error("groups must be directly in data/secret");
}

#[test]
fn format_2025_applies_arguments_and_limits() {
    let tests = [("secret/1", "echo $1"), ("secret/2", "echo $1"), ("secret/3", "exec yes")];
    let workspace = create_package(
        &format!("{FORMAT_2025}limits: {{time_limit: 1.5, memory: 64, output: 1}}"),
        &tests,
    );
    workspace
        .write("k/data/secret/test_group.yaml", "args: [OK]")
        .write("k/data/secret/2.yaml", "output_validator_args: [case_sensitive]");
    workspace.run_json("k s").assert_verdicts("AC WA OLE");
    workspace.run_judge("run k s").assert_stdout_contains("1.5 s, 64 MiB");
}

#[test]
fn unsupported_package_features_are_reported() {
    let cases = [
        (format!("{FORMAT_2025}type: [scoring, multi-pass]"), "needs an output validator"),
        (format!("{FORMAT_2025}type: unheard-of"), "unheard-of"),
        ("problem_format_version: 2031-01".to_owned(), "`2031-01` is not supported"),
        ("validation: custom".to_owned(), "requires an output validator"),
        ("limits: [".to_owned(), "problem.yaml"),
    ];
    for (metadata, expected) in cases {
        create_package(&metadata, &[("secret/1", "echo ok")])
            .run_json("k s")
            .assert_error(expected);
    }
    create_package("", &[("secret/1", "echo ok")])
        .write("k/static_validator/a.py", "")
        .run_json("k s")
        .assert_error("static validator");
}

#[test]
fn missing_time_limit_is_derived_from_the_accepted_submissions() {
    let workspace =
        create_package("limits: {time_multiplier: 20}", &[("secret/1", "spin 110\nprint ok")]);
    std::fs::remove_file(workspace.get_path("k/.timelimit")).unwrap();
    workspace
        .create_symlink(
            "k/submissions/accepted/scripted_solution",
            &*crate::support::SCRIPTED_SOLUTION,
        )
        .write_script("quick", "echo ok");
    workspace
        .run_judge("run k quick")
        .assert_exit_code(0)
        .assert_stderr_contains("time limit 3 s")
        .assert_stdout_contains("3 s, 1024 MiB");
    assert_eq!(
        workspace.run_judge("run k quick").assert_stdout_contains("3 s, 1024 MiB").stderr,
        ""
    );
}

#[test]
fn selected_groups_use_the_package_aggregation() {
    let tests = ["a", "b", "c"].map(|group| format!("secret/{group}/1"));
    let workspace =
        create_package("type: scoring", &tests.each_ref().map(|name| (&**name, "echo ok")));
    let run_with_aggregation = |rule: &str| {
        workspace
            .write(
                "k/data/secret/testdata.yaml",
                format!("accept_score: 100\ngrader_flags: {rule}"),
            )
            .run_json("k s --group a --group b")
    };
    run_with_aggregation("max").assert_result("AC 100/100");
    run_with_aggregation("sum").assert_result("AC 200/200");
    run_with_aggregation("min").assert_result("AC 0/0");
}

#[test]
fn partial_score_shows_the_output() {
    let workspace =
        create_package(&format!("{FORMAT_2025}type: scoring"), &[("secret/1", "echo printed")]);
    workspace.write_script("k/output_validator/run", "echo 5 > $3score.txt; exit 42");
    workspace
        .run_judge("run k s")
        .assert_stdout_contains("PARTIAL secret/1")
        .assert_stdout_contains("  got\n      | printed\n");
}
