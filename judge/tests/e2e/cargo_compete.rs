//! cargo-compete test suites.

use serde_json::json;

use crate::support::TestWorkspace;

const ECHO_IN_RUST: &str =
    "fn main() { print!(\"{}\", std::io::read_to_string(std::io::stdin()).unwrap()) }";

#[test]
fn cargo_compete_suite_settings_are_applied() {
    let workspace = TestWorkspace::new();
    let manifest = "[package]\nname = 'abc1'\nedition = '2021'\n[[bin]]\nname = 'abc1-a'\npath = 'src/bin/mine.rs'\n\
        [package.metadata.cargo-compete.bin]\nabc1-a = { alias = 'a', problem = 'https://atcoder.jp/contests/abc1/tasks/abc1_a' }";
    workspace.write("abc1/Cargo.toml", manifest).write("abc1/src/bin/mine.rs", ECHO_IN_RUST);
    workspace.write(
        "compete.toml",
        "test-suite = './suites/{{ contest }}/{{ bin_alias | kebabcase }}.yml'",
    );
    let cases = "cases:\n  - name: sample1\n    in: |\n      1.00 2\n    out: |\n      1.00\n      2\n  - in: 1.00\n    out: 1.001\n  - in: '007'\n    out: 007\n";
    let assert_rule_verdicts = |rule: &str, expected: &str| {
        workspace.write(
            "suites/abc1/a.yml",
            format!("---\ntype: Batch\ntimelimit: 2s 500ms\nmatch:{rule}\n{cases}"),
        );
        workspace.run_json("abc1/src/bin/mine.rs --all").assert_verdicts(expected);
    };
    assert_rule_verdicts(" Lines", "WA WA AC");
    assert_rule_verdicts(" SplitWhitespace", "AC WA AC");
    assert_rule_verdicts("\n  Float:\n    relative_error: ~\n    absolute_error: 0.01", "WA AC AC");
    workspace.write("suites/abc1/expected", "1.00\n");
    assert_rule_verdicts(
        "\n  Checker:\n    cmd: cmp \"$ACTUAL_OUTPUT\" expected\n    shell: Bash",
        "WA AC WA",
    );
    workspace.run_judge("-C abc1 run m").assert_stdout_contains("2.5 s, 1024 MiB");

    let extra_keys = "type: Batch\ntimelimit: ~\nmatch: Exact\ncases: []\nextend:\n  - type: Text\n    path: ./a\n    in: /in/*.txt\n    out: /out/*.txt\n";
    workspace
        .write("suites/abc1/a.yml", extra_keys)
        .write("suites/abc1/a/in/x.txt", "1\n")
        .write("suites/abc1/a/out/x.txt", "1\n");
    workspace.run_json("").assert_verdicts("AC").assert_test_names("x");
    workspace
        .write("suites/abc1/a.yml", "type: Interactive\ntimelimit: 2s\n")
        .run_judge("run")
        .assert_error("is interactive");
}

#[test]
fn cargo_compete_extend_entry_has_its_own_rules_and_recursive_patterns() {
    let workspace = TestWorkspace::new();
    let source = "fn main() {
        let input = std::io::read_to_string(std::io::stdin()).unwrap();
        while input.starts_with(\"loop\") && std::time::UNIX_EPOCH.elapsed().is_ok() {}
        print!(\"{input}\");
    }";
    let suite = "type: Batch\ntimelimit: 50s\nmatch: SplitWhitespace\ncases: []\nextend:
  - {type: Text, path: ./a, in: '*.in', out: '*.out'}
  - {type: Text, path: ./b, in: /in/*.txt, out: /out/*.txt, match: Exact, timelimit: 200ms}";
    workspace.write("Cargo.toml", "[package]\nname = 'abc1'\nedition = '2021'");
    workspace.write("src/bin/a.rs", source).write("testcases/a.yml", suite);
    for (path, text) in [
        ("a/nested/1.in", "1  2"),
        ("a/nested/1.out", "1 2"),
        ("b/in/2.txt", "1  2"),
        ("b/out/2.txt", "1 2"),
        ("b/in/3.txt", "loop"),
        ("b/out/3.txt", "loop"),
    ] {
        workspace.write(&format!("testcases/{path}"), text);
    }
    let output = workspace.run_json("src/bin/a.rs --all");
    output.assert_test_names("1 2 3").assert_verdicts("AC WA TLE");
    workspace.run_judge("run src/bin/a.rs --test 3").assert_stdout_contains("0.2 s");
}

#[test]
fn cargo_compete_lines_ignores_only_the_line_terminators() {
    let source = r#"fn main() {
        let input = std::io::read_to_string(std::io::stdin()).unwrap();
        print!("{}", input.trim_end().replace('N', "\n").replace('R', "\r").replace('S', " "));
    }"#;
    let cases = ["1N", "1", "1RN", "1SN", "1NN"].map(|output| json!({"in": output, "out": "1\n"}));
    let suite = json!({"type": "Batch", "match": "Lines", "cases": cases});
    let workspace = TestWorkspace::new();
    workspace.write("Cargo.toml", "[package]\nname = 'abc1'\nedition = '2021'");
    workspace.write("src/bin/a.rs", source).write("testcases/a.yml", suite.to_string());
    workspace.run_json("src/bin/a.rs --all").assert_verdicts("AC AC AC WA WA");
}
