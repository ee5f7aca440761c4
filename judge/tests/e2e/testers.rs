//! `judge run FILE`, with the files of other testers. Every solution here prints its input.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{SHELL_LANGUAGE, TestWorkspace, require_tool};

pub fn create_echo_sources(names: &[&str]) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.write_config(SHELL_LANGUAGE);
    for name in names {
        workspace.write(name, "cat");
    }
    workspace
}

fn create_cph_json(tests: &[(&str, &str)], extra_keys: Value) -> String {
    let tests: Vec<_> = tests
        .iter()
        .map(|(input, output)| json!({"id": 1, "input": input, "output": output}))
        .collect();
    let mut keys = json!({"name": "A. Echo", "url": "https://m1.codeforces.ml/contest/1/problem/A", "timeLimit": 1500, "memoryLimit": 64, "tests": tests, "srcPath": "c:\\old\\a.sh"});
    keys.as_object_mut().unwrap().extend(extra_keys.as_object().unwrap().clone());
    keys.to_string()
}

#[test]
fn cph_files_are_found_by_name_after_a_move() {
    let workspace = create_echo_sources(&["a.sh", "aa.sh"]);
    workspace.write(
        ".cph/.a.sh_0123.prob",
        create_cph_json(&[("1\r\n", "1"), ("2", "3"), ("", ""), ("4", "")], json!({})),
    );
    workspace
        .write(".cph/.aa.sh_4567.prob", create_cph_json(&[("5", "5")], json!({"local": true})));
    workspace
        .run_json("a.sh --all")
        .assert_verdicts("AC WA AC")
        .assert_stderr_contains("1 test with no answer");
    workspace
        .run_judge("run a.sh")
        .assert_stdout_contains("1.5 s, 64 MiB")
        .assert_stdout_contains("judge run a.sh --test cph/2");
    workspace.run_judge("run aa.sh").assert_exit_code(0).assert_stdout_contains("2 s, 256 MiB");
    workspace
        .write(".cph/.aa.sh_4567.prob", "{")
        .run_judge("run aa.sh")
        .assert_error(".aa.sh_4567.prob");
}

#[test]
fn cph_problems_specify_checker_site_and_interactivity() {
    let workspace = create_echo_sources(&["a.sh"]);
    let write_problem = |extra_keys| {
        workspace.write(
            ".cph/.a.sh_0.prob",
            create_cph_json(&[("yes", "other"), ("no", "no")], extra_keys),
        )
    };
    workspace.write("check.sh", "test $# = 2 && grep -q yes \"$2\"");
    write_problem(json!({"customCheckerPath": "c:\\old\\check.sh"}))
        .run_json("a.sh --all")
        .assert_verdicts("AC WA");
    workspace.write("check.sh", "exit 255").run_json("a.sh --all").assert_verdicts("WA WA");
    write_problem(json!({"interactive": true}))
        .run_judge("run a.sh")
        .assert_error("write its interactor as a.tests/interactor.*");
    write_problem(json!({"url": "https://usaco.org/index.php?cpid=1", "timeLimit": 4000}))
        .run_judge("run a.sh")
        .assert_stdout_contains(" 2 s,");
}

#[test]
fn solution_cannot_read_the_answers_in_a_tester_file() {
    let workspace = create_echo_sources(&[]);
    workspace.write(".cph/.a.sh_0.prob", create_cph_json(&[("1", "secret")], json!({})));
    workspace.write(
        "a.sh",
        format!("grep -o secret {}; true", workspace.get_path(".cph/.a.sh_0.prob").display()),
    );
    workspace.run_json("a.sh").assert_verdicts(if cfg!(target_os = "linux") { "WA" } else { "AC" });
}

#[test]
fn cph_ng_files_are_read_in_both_schemas() {
    let workspace = create_echo_sources(&["round/a.sh"]);
    let write_problem = |keys: Value| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(keys.to_string().as_bytes()).unwrap();
        workspace.write(".cph-ng/round/a.sh.bin", encoder.finish().unwrap())
    };
    workspace.write("data/big.txt", "7");
    write_problem(json!({
        "src": {"path": "/old/round/a.sh"}, "checker": null, "overrides": {"timeLimitMs": 700, "memoryLimitMb": null}, "testcaseOrder": ["y", "off", "x"],
        "testcases": {
            "x": {"stdin": {"data": "1"}, "answer": {"data": "2"}},
            "off": {"stdin": {"data": "1"}, "answer": {"data": "2"}, "isDisabled": true},
            "y": {"stdin": {"path": "/old/data/big.txt"}, "answer": {"data": "7"}},
        },
    }));
    workspace.run_json("round/a.sh --all").assert_verdicts("AC WA").assert_test_names("1 3");
    workspace.run_judge("run round/a.sh").assert_stdout_contains("0.7 s, 256 MiB");
    let case = json!({"stdin": {"useFile": true, "data": "/old/data/big.txt"}, "answer": {"useFile": false, "data": "7"}});
    write_problem(
        json!({"src": {"path": "/old/round/a.sh"}, "timeLimit": 3000, "memoryLimit": 32, "tcOrder": ["x"], "tcs": {"x": case}}),
    );
    workspace.run_judge("run round/a.sh").assert_exit_code(0).assert_stdout_contains("3 s, 32 MiB");
}

#[test]
fn competitest_files_are_read_as_text_and_messagepack() {
    let workspace = create_echo_sources(&["a.sh", "b.sh"]);
    workspace
        .write("a_input0.txt", "1")
        .write("a_output0.txt", "1")
        .write("a_input1.txt", "1")
        .write("a_output1.txt", "2");
    workspace.run_json("a.sh --all").assert_verdicts("AC WA").assert_test_names("0 1");
    let case = b"\x82\xa5input\xa11\xa6output\xa11";
    for (header, name) in [(&b"\x81\x00"[..], "0"), (b"\x91", "1")] {
        workspace
            .write("b.testcases", [header, case].concat())
            .run_json("b.sh")
            .assert_verdicts("AC")
            .assert_test_names(name);
    }
}

#[test]
fn atcoder_tools_directories_are_one_problem_each() {
    let workspace = create_echo_sources(&["abc/a/main.sh", "B/main.sh"]);
    let task = json!({"title": "Echo", "url": "https://atcoder.jp/contests/abc/tasks/abc_a", "directory": {"path": "a", "testdir": "samples"}});
    workspace.write(
        "abc/contest.acc.json",
        json!({"tasks": [{"title": "Not fetched"}, task]}).to_string(),
    );
    workspace.write("abc/a/samples/sample-1.in", "1").write("abc/a/samples/sample-1.out", "2");
    workspace.run_judge("run abc/a/main.sh").assert_exit_code(1).assert_stdout_contains("1024 MiB");
    workspace.write("abc/a/checker.sh", "exit 0").run_json("abc").assert_verdicts("AC");

    let judge = json!({"judge_type": "decimal", "diff": 0.01, "error_type": "relative"});
    workspace.write("B/metadata.json", json!({"sample_in_pattern": "in_*.txt", "sample_out_pattern": "out_*.txt", "timeout_ms": null, "judge": judge}).to_string());
    workspace
        .write("B/in_1.txt", "100.5")
        .write("B/out_1.txt", "100.0")
        .write("B/in_2.txt", "0.105")
        .write("B/out_2.txt", "0.1");
    workspace.run_json("B/main.sh --all").assert_verdicts("AC WA");
}

#[test]
fn stress_on_standalone_files_saves_a_test_without_modifying_the_tester_file() {
    let workspace = create_echo_sources(&["slow.sh"]);
    let stored = create_cph_json(&[("1", "1")], json!({}));
    workspace
        .write(".cph/.a.sh_0.prob", &stored)
        .write("a.sh", "sed s/7/8/")
        .write("gen.sh", "echo $(($1 % 10))");
    workspace
        .run_judge("stress a.sh --seed 0")
        .assert_exit_code(1)
        .assert_stderr_contains("the brute is slow.sh")
        .assert_stdout_contains("judge run a.sh --test stress/1");
    assert_eq!(
        (workspace.read("a.tests/stress/1.in"), workspace.read(".cph/.a.sh_0.prob")),
        ("7\n".to_owned(), stored)
    );
    workspace.run_json("--all").assert_verdicts("WA AC").assert_result("WA 0/100");
}

#[test]
fn time_seeded_generator_produces_distinct_inputs() {
    if cfg!(target_os = "linux") && require_tool("g++") {
        let workspace = create_echo_sources(&["a.sh", "brute.sh"]);
        workspace.write("g.cpp", "#include <cstdio>\n#include <cstdlib>\n#include <ctime>\n#define int long long\nsigned main() { srand(time(0)); printf(\"%d\", rand()); }");
        workspace
            .run_judge("stress a.sh --generator g.cpp --count 30")
            .assert_exit_code(0)
            .assert_stdout_contains("no failure: 30 cases in");
    }
}

#[test]
fn competitest_settings_select_the_files_and_the_comparison() {
    let workspace = create_echo_sources(&["round/a.sh"]);
    let run_with = |settings: &str| {
        workspace
            .write(".competitest.lua", format!("return {{\n{settings}\n}}"))
            .run_json("round/a.sh")
    };
    workspace.write("round/cases/a_input0.txt", "1  2").write("round/cases/a_output0.txt", "1 2");
    workspace.write("round/a.sh-in7", "1").write("round/a.sh-out7", "2");
    workspace.write("round/cases/a.tc", b"\x91\x82\xa5input\xa11\xa6output\xa11");
    let directory = "testcases_directory = './cases',";
    run_with(directory).assert_test_names("0").assert_verdicts("AC");
    run_with(&format!("{directory} output_compare_method = 'exact'")).assert_verdicts("WA");
    let single_file = format!("{directory} testcases_single_file_format = '$(FNOEXT).tc',");
    run_with(&single_file).assert_test_names("0");
    run_with(&format!("{single_file} testcases_use_single_file = true")).assert_test_names("1");
    let formats = "testcases_input_file_format = '$(FNAME)-in$(TCNUM)',
        testcases_output_file_format = '$(FNOEXT).$(FEXT)-out$(TCNUM)'";
    run_with(formats).assert_test_names("7").assert_verdicts("WA");
    run_with(&format!("{directory} output_compare_method = function() return true end"))
        .assert_error("`output_compare_method` is computed in Lua");
    run_with("testcases_directory = root .. '/cases'")
        .assert_error("`testcases_directory` is computed");
}
