//! Files written for an earlier release still open, with the same meaning. `tests/formats/N/`
//! holds a workspace and a `config.toml` with every key that the manual of format N documents.

use std::fs;
use std::path::Path;

use crate::support::{CommandOutput, REPOSITORY_ROOT, TestWorkspace, require_tool};

fn copy_fixture(version: u8) -> TestWorkspace {
    let workspace = TestWorkspace::with_private_cache();
    let directory = Path::new(REPOSITORY_ROOT).join(format!("judge/tests/formats/{version}"));
    for entry in walkdir::WalkDir::new(&directory) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let relative_path = path.strip_prefix(&directory).unwrap().to_str().unwrap();
            workspace.write(relative_path, fs::read(&path).unwrap());
        }
    }
    workspace.write("../home/compiler-output/log", "");
    workspace
}

/// Runs the judge with the fixture's `config.toml`, and a temporary `HOME` for its `writable` key.
fn run_with_config(workspace: &TestWorkspace, arguments: &str) -> CommandOutput {
    let mut command = workspace.create_command(arguments);
    command.env("XDG_CONFIG_HOME", workspace.get_path("")).env("HOME", workspace.root.join("home"));
    CommandOutput::capture(&mut command)
}

fn run_json_with_config(workspace: &TestWorkspace, arguments: &str) -> CommandOutput {
    run_with_config(workspace, &format!("run {arguments} --format json"))
}

/// Judges `source`, saved as `file`, on one test with `answer`, and asserts that it gets `verdict`.
#[track_caller]
fn assert_source_verdict(
    workspace: &TestWorkspace,
    file: &str,
    source: &str,
    answer: &str,
    verdict: &str,
) {
    workspace.write_test("1", "", answer).write(file, source);
    run_json_with_config(workspace, &format!("p {file}"))
        .assert_stdout_contains(&format!(r#"{file}","verdict":"{verdict}""#));
}

#[test]
fn version_1_problem_keys_apply() {
    let workspace = copy_fixture(1);
    run_json_with_config(&workspace, "halves")
        .assert_test_names("1 2 3 4 loose")
        .assert_verdicts("AC AC AC WA AC")
        .assert_result("WA 65/100");
    run_with_config(&workspace, "run halves").assert_stdout_contains("1.5 s, 64 MiB");
    run_json_with_config(&workspace, "talk").assert_error("talk is interactive");
}

#[test]
fn version_1_default_language_and_template_apply() {
    let workspace = copy_fixture(1);
    run_with_config(&workspace, "new a")
        .assert_exit_code(0)
        .assert_stdout_contains("solutions/a.cpp");
    run_with_config(&workspace, "new b --lang awk").assert_exit_code(0);
    assert_eq!(workspace.read("solutions/b.awk"), "{ print }");
}

#[test]
fn placeholders_of_both_versions_are_substituted() {
    let source = "public class Sum { public static void main(String[] args) {} }";
    for version in [1, 2] {
        let workspace = copy_fixture(version);
        workspace.write("problems/p/problem.toml", "memory_limit = 32");
        // `{stack_kib}` is 15/16 of the memory limit.
        assert_source_verdict(
            &workspace,
            "a.placeholders",
            source,
            "Sum.placeholders Sum 32 30720",
            "AC",
        );
    }
}

#[test]
fn version_2_generated_tests_are_up_to_date() {
    let workspace = copy_fixture(2);
    workspace.run_json("twice").assert_result("AC 100/100");
    workspace
        .run_judge("generate twice")
        .assert_exit_code(0)
        .assert_stdout_contains("twice: 3 tests up to date\n");
}

#[test]
fn version_2_unfinished_generated_test_is_overwritten() {
    let workspace = copy_fixture(2);
    workspace.run_judge("generate interrupted").assert_exit_code(0);
    assert_eq!(workspace.read("testdata/interrupted/all/gen-3.out"), "6\n");
}

#[test]
fn version_2_problem_keys_apply() {
    let workspace = copy_fixture(2);
    workspace
        .write("stdio.sh", "cat")
        .write("wrong.sh", "echo 0")
        .write("large.sh", "yes | head -c 2000000");
    for (arguments, verdicts, result) in [
        ("settings", "AC AC AC WA", "WA 65/100"),
        ("settings stdio.sh", "AC AC AC WA", "WA 65/100"),
        ("settings wrong.sh", "WA SKIP WA WA", "WA 0/100"),
        ("settings large.sh --group sample", "OLE", "OLE 0/0"),
        ("trimmed", "AC PE", "PE 0/100"),
        ("lines", "AC WA", "WA 0/100"),
        ("testlib", "PARTIAL", "PARTIAL 25/100"),
        ("cms", "PARTIAL", "PARTIAL 50/100"),
        ("icpc", "AC", "AC 100/100"),
        ("communication", "AC", "AC 100/100"),
        ("communication-stdio", "AC", "AC 100/100"),
        ("multi-pass", "AC", "AC 100/100"),
        ("two-steps", "AC", "AC 100/100"),
        ("output-only outputs", "AC", "AC 100/100"),
    ] {
        run_json_with_config(&workspace, arguments).assert_verdicts(verdicts).assert_result(result);
    }
    run_with_config(&workspace, "run settings").assert_stdout_contains("1.5 s, 64 MiB");
    run_json_with_config(&workspace, "interactive").assert_error("interactive is interactive");
}

#[test]
fn version_2_language_keys_apply() {
    let workspace = copy_fixture(2);
    for (file, source, answer, verdict) in [
        ("a.script", "echo $source_name $mode $@", "main.script stored base more", "AC"),
        ("a.script", "echo heap exhausted >&2; exit 1", "", "MLE"),
        ("a.variant", "echo $1", "base", "AC"),
        ("a.shared", "echo $1", "preferred", "AC"),
        ("a.shared", "#!/bin/alternative\necho $1", "alternative", "AC"),
    ] {
        assert_source_verdict(&workspace, file, source, answer, verdict);
    }
    assert_eq!(workspace.read("../home/compiler-output/log"), "compiled\n");

    workspace.write("flags.script", "echo $@");
    run_with_config(&workspace, "try flags.script").assert_stdout_contains("local");
    run_with_config(&workspace, "try flags.script --debug").assert_stdout_contains("debug");

    run_with_config(&workspace, "new a").assert_exit_code(0);
    assert_eq!(workspace.read("solutions/a.script"), "echo solution template");
}

#[test]
#[cfg(target_os = "linux")]
fn version_2_optimization_flags_reach_the_compiler() {
    let workspace = copy_fixture(2);
    let output =
        run_with_config(workspace.write("a.script", "echo $compile_flags"), "try a.script");
    output.assert_stdout_contains("static").assert_stdout_contains("incremental");
    if cfg!(target_arch = "x86_64") && require_tool("ld.bfd") {
        output.assert_stdout_contains("-fuse-ld=bfd");
    }
}

#[test]
fn version_2_site_keys_apply() {
    let workspace = copy_fixture(2);
    workspace.write("problems/p/problem.toml", "site = 'school'\ntime_limit = 1");
    for (file, source, answer, verdict) in [
        ("a.script", "echo $SITE $1 $(ulimit -s)\n", "SCHOOL site 4096\nappended", "AC"),
        ("a.script", "echo 1\n", "1 appended", "WA"),
        ("a.script", "eval true\n", "appended", "CE"),
        ("a.variant", "echo $1\n", "alternative\nappended", "AC"),
    ] {
        assert_source_verdict(&workspace, file, source, answer, verdict);
    }
    workspace.write("large.variant", format!("echo $1 #{}", "x".repeat(2000)));
    run_with_config(&workspace, "export p large.variant")
        .assert_exit_code(1)
        .assert_stderr_contains("1 KiB");

    // `hosts` selects the site. `sent_time_factor` halves the 1 s, and `time_factor` then triples it.
    let tester_file = r#"{"url": "https://school.example/b", "timeLimit": 1000, "tests": [{"input": "1", "output": "appended"}]}"#;
    workspace.write("b.script", "true\n").write(".cph/.b.script_0.prob", tester_file);
    run_with_config(&workspace, "run b.script")
        .assert_exit_code(0)
        .assert_stdout_contains("0.5 s, 96 MiB");
    run_json_with_config(workspace.write("b.script", "while :; do :; done\n"), "b.script")
        .assert_verdicts("TLE")
        .assert_stdout_contains("1.5 s");
}

#[test]
fn version_2_python_command_and_provided_modules_apply() {
    if !require_tool("python3") {
        return;
    }
    let workspace = copy_fixture(2);
    workspace.write("problems/p/problem.toml", "site = 'school'");
    assert_source_verdict(
        &workspace,
        "a.py",
        "import sys\nprint(len(sys.argv), __debug__)",
        "1 False",
        "AC",
    );
    assert_source_verdict(&workspace, "a.py", "import school_library", "", "JE");
}

#[test]
fn version_2_java_command_and_main_class_apply() {
    if !require_tool("javac") {
        return;
    }
    let workspace = copy_fixture(2);
    let source = "public class Sum { public static void main(String[] args) {} }";
    workspace.write_test("1", "", "").write("a.java", source);
    run_with_config(&workspace, "export p a.java --site school")
        .assert_exit_code(0)
        .assert_stdout_contains("public class Answer");
}
