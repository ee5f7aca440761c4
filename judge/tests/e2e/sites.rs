//! Site-specific behavior that a program can observe.

use crate::support::{TestWorkspace, require_tool};

fn create_source_workspace(name: &str, text: &str, answer: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.write(name, text).write("a_1.in", "").write("a_1.ans", answer);
    workspace
}

#[test]
fn jutge_unsyncs_iostreams_and_luogu_rejects_pragmas() {
    if require_tool("g++") {
        let source = "#pragma GCC optimize(\"O3\")\n#include <cstdio>\n#include <iostream>\nint main() { printf(\"1\\n\"); std::cout << \"2\\n\"; }";
        let workspace = create_source_workspace("a.cpp", source, "1\n2\n");
        workspace.run_json("a.cpp --site cses").assert_verdicts("AC");
        workspace.run_json("a.cpp --site jutge").assert_verdicts("WA");
        workspace
            .run_judge("run a.cpp --site luogu")
            .assert_exit_code(1)
            .assert_stdout_contains("luogu rejects");
    }
}

#[test]
fn atcoder_zeroes_locals_and_has_its_library() {
    if require_tool("g++") {
        let source = "#include <cstdio>\n[[gnu::noinline]] int f(bool set) { volatile int n[64]; if (set) n[9] = 5; return n[9]; }\nint main() { f(true); printf(\"%d\", f(false)); }";
        let workspace = create_source_workspace("a.cpp", source, "0");
        workspace.run_json("a.cpp --site atcoder").assert_verdicts("AC");
        workspace.write(
            "a.cpp",
            "#include <atcoder/all>\nint main() { __builtin_printf(\"%d\", ZERO); }",
        );
        workspace
            .run_judge("run a.cpp --site atcoder")
            .assert_exit_code(1)
            .assert_stdout_contains("github.com/atcoder/ac-library");
        workspace
            .write("../ac-library/atcoder/all", "#define ZERO 0")
            .run_json("a.cpp --site atcoder")
            .assert_verdicts("AC");
        assert_eq!(
            workspace.run_judge("export a.cpp --site atcoder").assert_exit_code(0).stdout,
            workspace.read("a.cpp")
        );
        workspace
            .run_judge("export a.cpp --site codeforces")
            .assert_exit_code(0)
            .assert_stdout_contains("#define ZERO");
    }
}

#[test]
fn atcoder_disables_the_python_integer_digit_limit() {
    if require_tool("python3") {
        let workspace =
            create_source_workspace("a.py", "import sys\nprint(sys.get_int_max_str_digits())", "0");
        workspace.run_json("a.py --site atcoder").assert_verdicts("AC");
        workspace.run_json("a.py --site cses").assert_verdicts("WA");
    }
}

#[test]
fn java_stack_size_depends_on_the_site() {
    if require_tool("javac") {
        let source = "class A { static int f(int n) { return n == 0 ? 0 : f(n - 1) + f(0) + 1; } public static void main(String[] a) { System.out.println(f(5000000)); } }";
        let workspace = create_source_workspace("a.java", source, "5000000");
        workspace
            .run_json("a.java --site atcoder --memory-limit 1024 --time-limit 60")
            .assert_verdicts("AC");
        workspace
            .run_json("a.java --site codeforces --memory-limit 1024 --time-limit 60")
            .assert_verdicts("RE");
    }
}

#[test]
fn unsupported_compiler_flag_is_never_a_compile_error() {
    if require_tool("gcc") {
        let workspace = create_source_workspace("a.c", "int main(void) {}", "");
        workspace
            .write_config("[language.c]\nmore_flags = ['-fno-such-thing']")
            .run_json("a.c")
            .assert_verdicts("AC");
        workspace
            .write_config("[language.c]\nmore_flags = ['-std=c99999']")
            .run_judge("run a.c")
            .assert_exit_code(2)
            .assert_stderr_contains("lacks the flag `-std=c99999`");
    }
}

#[test]
fn kotlin_and_csharp_are_judged() {
    let kotlin = "fun main() { println(System.getProperty(\"ONLINE_JUDGE\")) }";
    let csharp = "class A { static void Main() {\n#if ONLINE_JUDGE\nSystem.Console.WriteLine(\"true\");\n#endif\n} }";
    for (tool, name, source) in [("kotlinc", "a.kt", kotlin), ("mcs", "a.cs", csharp)] {
        if !require_tool(tool) {
            continue;
        }
        create_source_workspace(name, source, "true")
            .run_json(&format!("{name} --site codeforces"))
            .assert_verdicts("AC");
    }
}

#[test]
fn missing_site_provided_module_is_a_judge_error() {
    if require_tool("python3") {
        let workspace = create_source_workspace("a.py", "import only_online", "");
        workspace.write_config("[site.atcoder.language.python]\nprovides = ['only_online']");
        workspace
            .run_json("a.py --site atcoder")
            .assert_verdicts("JE")
            .assert_stderr_contains("install it");
        workspace.run_json("a.py --site cses").assert_verdicts("RE");
    }
}

#[test]
fn wrapper_that_cannot_start_its_compiler_is_not_a_compile_error() {
    let workspace = create_source_workspace("a.toy", "", "");
    workspace.write_config("[language.toy]\nextensions = ['toy']\ntool = 'sh'\ncompile = ['{tool}', '-c', 'exec /no/compiler']\nrun = ['{binary}']");
    workspace.run_json("a.toy").assert_result("JE 0/100").assert_stderr_contains("did not start");
}

#[test]
fn python_2_is_reported_when_it_does_not_compile() {
    if require_tool("python3") {
        create_source_workspace("a.py", "print 1", "1")
            .run_judge("run a.py")
            .assert_exit_code(1)
            .assert_stdout_contains("this is Python 2");
    }
}
