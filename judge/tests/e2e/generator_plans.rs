//! BAPCtools' `generators.yaml`, the limits on expanding a plan, and the YAML dialect.

use sha2::{Digest, Sha512};

use crate::archives::create_echo_workspace;
use crate::support::TestWorkspace;

/// An ICPC package `t`, whose generator prints its arguments. `secret` is the group's mapping.
fn create_package(root_keys: &str, secret: &str) -> TestWorkspace {
    let workspace = create_echo_workspace();
    workspace
        .write("t/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 1}")
        .write("t/submissions/accepted/a.sh", "cat")
        .write("t/generators/gen.sh", "echo \"$@\"")
        .write("t/generators/generators.yaml", format!("{root_keys}\ndata:\n  secret: {secret}"));
    workspace
}

#[track_caller]
fn assert_input(workspace: &TestWorkspace, test: &str, expected: &str) {
    let output = workspace.run_judge(&format!("try t {test} --solution echo.sh"));
    assert_eq!(output.assert_exit_code(0).stdout, format!("{expected}\n"));
}

#[test]
fn count_is_a_number_a_range_or_a_list() {
    for (count, names, last_input) in [
        ("2", "a-1 a-2", "2"),
        ("'9..=11'", "a-09 a-10 a-11", "11"),
        ("'-1..=0'", "a--1 a-00", "0"),
        ("[5, 7]", "a-5 a-7", "7"),
    ] {
        let rule = format!("{{data: {{a: {{generate: 'gen.sh {{count}}', count: {count}}}}}}}");
        let workspace = create_package("", &rule);
        workspace.write("t/data/secret/a.in", "1").write("t/data/secret/a.ans", "1");
        workspace.run_json("t echo.sh").assert_test_names(names).assert_exit_code(0);
        assert_input(&workspace, names.rsplit(' ').next().unwrap(), last_input);
    }
    for count in ["0", "1001", "'1..=9223372036854775807'", "'1..3'", "[1, 1]", "[a]"] {
        let workspace =
            create_package("", &format!("{{data: {{a: {{in: '1', count: {count}}}}}}}"));
        workspace.run_judge("run t echo.sh").assert_error("secret/a: `count`");
    }
}

#[test]
fn count_is_substituted_before_the_seed_is_hashed() {
    let rule = "{data: {a: {generate: 'gen.sh {count} {seed}', count: [1, 5]}}}";
    let workspace = create_package("random_salt: s", rule);
    for (count, hashed_text) in [(1, "sgen.sh 1 {seed}"), (5, "s:4gen.sh 5 {seed}")] {
        let hash = Sha512::digest(hashed_text);
        let seed = u32::from_be_bytes(hash[60..].try_into().unwrap()) % (1 << 31);
        assert_input(&workspace, &format!("a-{count}"), &format!("{count} {seed}"));
    }
}

#[test]
fn generators_map_names_a_main_file() {
    let workspace = create_package("generators: {tree: [gen.sh, lib.h]}", "{data: {a: tree 3}}");
    assert_input(&workspace, "a", "3");
    create_package("generators: {tree: [main.cpp, lib.cpp]}", "{data: {a: tree 3}}")
        .run_judge("run t echo.sh")
        .assert_error("the generator `tree` lists t/generators/lib.cpp");
}

#[test]
fn test_included_several_times_is_added_to_a_group_once() {
    let groups = "{data: {g1: {data: {a: gen.sh 1}}, g2: {include: [g1], data: {b: {in: '2'}}}, g3: {include: [g1, g2]}}}";
    let workspace = create_package("", groups);
    assert_eq!(workspace.run_json("t echo.sh").assert_exit_code(0).get_tests().len(), 1 + 2 + 2);
    create_package("", "{data: {a: gen.sh 1, g: {include: [missing]}}}")
        .run_judge("run t echo.sh")
        .assert_error("`include` of `missing`");
}

#[test]
fn expansion_of_generators_yaml_is_limited() {
    let repeat_entry = |value: &str| {
        (0..300).map(|index| format!("g{index}: {value}")).collect::<Vec<_>>().join(", ")
    };
    let counted_entry = "{in: '1', count: 1000}";
    let long_text = format!("{{in: {}, count: 1000}}", "x".repeat(300_000));
    for (entries, expected) in [
        (repeat_entry(counted_entry), "limit of 200000 tests"),
        (
            format!("a: {counted_entry}, {}", repeat_entry("{include: [a]}")),
            "limit of 200000 tests",
        ),
        (format!("a: {long_text}"), "limit of 256 MiB"),
    ] {
        create_package("", &format!("{{data: {{{entries}}}}}"))
            .run_judge("list t")
            .assert_error(expected);
    }
}

#[test]
fn expansion_of_aliases_is_limited() {
    let mut nested = "x0: &x0 [1]\n".to_owned();
    for level in 1..30 {
        nested += &format!("x{level}: &x{level} [*x{0}, *x{0}, *x{0}]\n", level - 1);
    }
    let wide = format!("x: &x {}\ny: [{}]", "x".repeat(500_000), "*x, ".repeat(40_000));
    for root_keys in [nested, wide] {
        let workspace = create_package(&root_keys, "{data: {a: gen.sh 1}}");
        workspace
            .run_judge("list t")
            .assert_error("generators.yaml: ")
            .assert_stderr_contains("budget");
    }
}

#[test]
fn yaml_keeps_leading_zeros_takes_the_last_duplicate_and_allows_many_aliases() {
    let root_keys = format!("x: &x gen.sh 1\ny: [{}]", "*x, ".repeat(500));
    let workspace = create_package(&root_keys, "{data: {007: {in: 007}, b: gen.sh 2, b: *x}}");
    assert_input(&workspace, "007", "007");
    assert_input(&workspace, "b", "1");
    let null_keys = "\n    data:\n      - ~: gen.sh 1\n      - : gen.sh 2\n      - '': gen.sh 3";
    create_package("", null_keys).run_json("t echo.sh").assert_test_names("1 2 3");
}

#[test]
fn expansion_of_generate_lines_is_limited() {
    let workspace = create_echo_workspace();
    workspace.write("problems/p/gen.sh", "echo \"$@\"").write("solutions/p.sh", "cat");
    let run_generate = |args: &str| {
        let settings = format!("[[group]]\nname = 'g'\ngenerate = ['gen {args}']");
        workspace.write("problems/p/problem.toml", settings).run_judge("generate p")
    };
    run_generate("{1..99999999999999999999}").assert_error("limit of 2000 calls");
    run_generate("{1..50} {1..50}").assert_error("limit of 2000 calls");
    run_generate(&"{1..1}".repeat(100_000)).assert_error("limit of 4096 bytes");
    run_generate(&format!("{{{}1..2}}", "0".repeat(70_000))).assert_error("limit of 4096 bytes");
    run_generate("a{1..2}b{09..10}c 5").assert_exit_code(0);
    workspace
        .run_json("p")
        .assert_test_names("gen-a1b09c-5 gen-a1b10c-5 gen-a2b09c-5 gen-a2b10c-5");
}
