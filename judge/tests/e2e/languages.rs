//! Each built-in language, with its real toolchain.

use crate::support::{CommandOutput, TestWorkspace, require_tool};

fn create_sum_problem() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace
        .write("problems/p/problem.toml", "time_limit = 10")
        .write_test("1", "20 22\n", "42\n");
    workspace
}

/// Asserts that `source`, which adds two numbers, gets AC, and CE with an unmatched brace.
fn assert_language_supported(tool: &str, file: &str, source: &str, flags: &str) {
    if require_tool(tool) {
        let workspace = create_sum_problem();
        workspace
            .write(file, source)
            .run_json(&format!("p '{file}' {flags}"))
            .assert_result("AC 100/100");
        workspace
            .write(file, format!("{source}\n}}"))
            .run_json(&format!("p '{file}' {flags}"))
            .assert_result("CE 0/100")
            .assert_stdout_contains(file);
    }
}

#[test]
fn rust_solution_is_judged() {
    let source = "fn main() { let line = std::io::stdin().lines().next().unwrap().unwrap();
        println!(\"{}\", line.split(' ').map(|n| n.parse::<i32>().unwrap()).sum::<i32>()); }";
    assert_language_supported("rustc", "my sum.v2.rs", source, "");
}

#[test]
fn c_solution_is_judged() {
    let source = "#include <math.h>\n#include <stdio.h>\nint main() { double a, b; scanf(\"%lf%lf\", &a, &b); printf(\"%g\", pow(a + b, a / 20)); }";
    assert_language_supported("gcc", "$(sum) {flags}.c", source, "");
}

#[test]
fn cpp_solution_is_judged() {
    let source = "#include <iostream>\n#include <thread>\nint main() { std::thread([] { int a, b; std::cin >> a >> b; try { throw a + b; } catch (int sum) { std::cout << sum; } }).join(); }";
    assert_language_supported("g++", "sum.CPP", source, "");
}

#[test]
fn python_solution_is_judged() {
    assert_language_supported("python3", "sum.py", "print(sum(map(int, input().split())))", "");
}

#[test]
fn pypy_is_selected_by_flag_or_shebang() {
    assert_language_supported("pypy3", "sum.py", "import __pypy__; print(42)", "--lang pypy");
    assert_language_supported(
        "pypy3",
        "sum.py",
        "#!/usr/bin/env pypy3\nimport __pypy__; print(42)",
        "",
    );
}

#[test]
fn java_accepts_any_class_name() {
    let source = "\u{feff}import java.util.*; class Helper {} public class Adder {
        static int deep(int n) { return n == 0 ? 0 : 1 + deep(n - 1); }
        public static void main(String[] a) { Scanner s = new Scanner(System.in); deep(500000); System.out.println(s.nextInt() + s.nextInt()); } }";
    assert_language_supported("javac", "two-sum.java", source, "");
}

#[test]
fn java_heap_follows_the_memory_limit() {
    if require_tool("javac") {
        let workspace = create_sum_problem();
        workspace.write("a.java", "class A { public static void main(String[] a) { System.out.println(new byte[200 << 20].length > 0 ? 42 : 0); } }");
        workspace.run_json("p a.java").assert_verdicts("AC");
        workspace.run_json("p a.java --memory-limit 128").assert_verdicts("MLE");
    }
}

#[test]
fn go_solution_is_judged() {
    assert_language_supported(
        "go",
        "sum_test.go",
        "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b) }",
        "",
    );
}

#[test]
fn javascript_solution_is_judged() {
    let source =
        "const [a, b] = require('fs').readFileSync('/dev/stdin', 'utf8').split(' ').map(Number);
        const deep = n => n && 1 + deep(n - 1); deep(200000); console.log(a + b);";
    assert_language_supported("node", "sum.js", source, "");
}

#[test]
fn script_imports_a_sibling_module_in_the_test_directory() {
    if require_tool("python3") {
        let workspace = TestWorkspace::new();
        workspace
            .write("1.in", "")
            .write("1.out", "7")
            .write("helper.py", "SEVEN = 7")
            .write("main.py", "import helper; print(helper.SEVEN)");
        workspace.run_json(".").assert_result("AC 100/100");
        assert!(!workspace.get_path("__pycache__").exists());
    }
}

#[test]
fn site_flags_apply() {
    let workspace = create_sum_problem();
    workspace.write("a.rs", "fn main() { let async = if cfg!(ONLINE_JUDGE) { 0 } else { 42 }; println!(\"{}\", async); }");
    workspace
        .write("b.rs", "fn main() { println!(\"{}\", if cfg!(ONLINE_JUDGE) { 42 } else { 0 }); }");
    workspace.run_json("p a.rs").assert_result("CE 0/100");
    workspace
        .write("problems/p/problem.toml", "site = 'jutge'")
        .run_json("p a.rs")
        .assert_result("AC 100/100");
    workspace
        .write("problems/p/problem.toml", "site = 'codeforces'")
        .run_json("p b.rs")
        .assert_result("AC 100/100");
}

#[test]
fn debug_builds_detect_overflow_and_out_of_bounds_access() {
    let workspace = create_sum_problem();
    workspace
        .write("a.rs", "fn main() { println!(\"{}\", std::hint::black_box(255_u8) + 43); }")
        .run_json("p a.rs")
        .assert_verdicts("AC");
    workspace.run_json("p a.rs --debug").assert_verdicts("RE").assert_stdout_contains("overflow");
    if require_tool("g++") {
        workspace.write("a.cpp", "#include <cstdio>\nint main(int n, char**) { volatile int* a = new int[3]; a[n + 2] = 1; puts(\"42\"); }");
        workspace.run_json("p a.cpp").assert_verdicts("AC");
        workspace
            .run_judge("run p a.cpp --debug")
            .assert_exit_code(1)
            .assert_stdout_contains("RE 1")
            .assert_stdout_contains("a.cpp:2");
    }
}

#[test]
fn missing_compiler_is_reported() {
    let workspace = create_sum_problem();
    workspace.write("a.go", "").write("a.xyz", "");
    CommandOutput::capture(workspace.create_command("run p a.go").env("PATH", "/nowhere"))
        .assert_error("`go` is not installed");
    workspace
        .run_json("p a.xyz")
        .assert_error("a.xyz is neither in a known language nor executable");
}

#[test]
fn languages_and_sites_can_be_added() {
    let workspace = create_sum_problem();
    let config = "[language.awk]\nextensions = ['awk']\ntool = 'awk'\nrun = ['{tool}', '{flags}', '-f', '{source}']
        [site.school]\nlanguage.awk.flags = ['-v', 'bonus=1']";
    workspace.write_config(config).write("problems/p/problem.toml", "site = 'school'");
    workspace
        .write("a.awk", "{ print $1 + $2 * bonus }")
        .run_json("p a.awk")
        .assert_result("AC 100/100");
    workspace
        .write_config("\n[language.cpp]\nflgs = []")
        .run_json("p a.awk")
        .assert_error("config.toml:3: unknown key `flgs`; did you mean `flags`?");
}

#[test]
fn java_defines_online_judge_and_can_create_temporary_files() {
    if require_tool("javac") {
        let workspace = create_sum_problem();
        workspace.write("a.java", "class A { public static void main(String[] a) throws Exception { java.io.File.createTempFile(\"abc\", null);
            System.out.println(System.getProperty(\"ONLINE_JUDGE\") == null ? 0 : 42); } }");
        for site in ["codeforces", "atcoder"] {
            workspace
                .write("problems/p/problem.toml", format!("site = '{site}'\ntime_limit = 10"))
                .run_json("p a.java")
                .assert_verdicts("AC");
        }
    }
}

#[test]
fn user_variant_of_a_language_is_used_only_on_request() {
    let workspace = create_sum_problem();
    workspace.write_config("[language.checked]\nlike = 'rust'\nflags = ['--cfg', 'checked']");
    workspace.write("a.rs", "fn main() { print!(\"{}\", if cfg!(checked) { 0 } else { 42 }) }");
    workspace.run_json("p a.rs").assert_verdicts("AC");
    workspace.run_json("p a.rs --lang checked").assert_verdicts("WA");
}
