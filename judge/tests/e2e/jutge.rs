//! Jutge's problems, judged as its driver does.

use crate::package_support::create_task;
use crate::support::{SHELL_LANGUAGE, TestWorkspace, require_tool};

const ECHO_CPP: &str =
    "#include <iostream>\nint main() { int n; std::cin >> n; std::cout << n << '\\n'; }";

/// The problem `j`, whose only test has the input and the answer `1`.
fn create_problem(handler: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.write_config(SHELL_LANGUAGE).write("echo.sh", "cat");
    workspace.write("j/handler.yml", handler).write("j/a.inp", "1\n").write("j/a.cor", "1\n");
    workspace
}

#[test]
fn run_python_appends_each_input_to_the_solution() {
    if !require_tool("python3") {
        return;
    }
    for handler in ["compilers: RunPython\nsolution: Python3", "solution: RunPython"] {
        let workspace = TestWorkspace::new();
        workspace
            .write("j/handler.yml", handler)
            .write("j/judge.py", "def show(n): print(twice(n), __name__)")
            .write("j/a.inp", "show(4)\n")
            .write("j/solution.py", "def twice(n): return 2 * n\n");
        let cases = [
            ("def twice(n): return n + n\nif __name__ == '__main__': print('main')", "AC"),
            ("import sys\nsys.stdin.read()\ncompile = 0\ndef twice(n): return n + n", "AC"),
            ("def twice(n): return 0", "WA"),
            ("def twice(n): print('8 work'); raise SystemExit", "RE"),
            ("", "RE"),
        ];
        for (source, verdict) in cases {
            workspace.write("a.py", source).run_json("j a.py").assert_verdicts(verdict);
        }
        workspace.write("j/a.cor", "8 work\n").run_judge("verify j").assert_exit_code(0);
    }
}

#[test]
fn compilers_set_the_flags_and_forbid_other_languages() {
    if !require_tool("g++") {
        return;
    }
    let unused_variable = ECHO_CPP.replace("int n;", "int n, unused;");
    let failed_assertion =
        format!("#include <cassert>\n{}", ECHO_CPP.replace("int n;", "assert(false); int n;"));
    let out_of_bounds = "#include <iostream>\n#include <vector>\n\
        int main() { std::vector<int> v(2, 1); v.pop_back(); std::cout << v[1] << '\\n'; }";
    let cpp17 = ECHO_CPP.replace("int n;", "int n; static_assert(__cplusplus >= 201703L, \"\");");
    let cases = [
        ("P1++", ECHO_CPP, "AC 100/100"),
        ("P1++", &unused_variable, "CE 0/100"),
        ("P1++ G++", &unused_variable, "AC 100/100"),
        ("G++", &failed_assertion, "AC 100/100"),
        ("PRO2", &failed_assertion, "RE 0/100"),
        ("PRO2", out_of_bounds, "RE 0/100"),
        ("G++11", &cpp17, "CE 0/100"),
        ("G++17", &cpp17, "AC 100/100"),
        ("Python3", ECHO_CPP, "CE 0/100"),
    ];
    for (compilers, source, totals) in cases {
        let workspace = create_problem(&format!("compilers: {compilers}"));
        workspace.write("a.cc", source).run_json("j a.cc").assert_result(totals);
    }
}

#[test]
fn c_function_is_compiled_with_assertions() {
    if require_tool("gcc") {
        create_problem("source_modifier: no_main")
            .write("j/main.c", "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", one()); }")
            .write("a.c", "#include <assert.h>\nint one(void) { assert(0); return 1; }")
            .run_json("j a.c")
            .assert_verdicts("RE");
    }
}

#[test]
fn unsupported_compilers_and_options_are_rejected() {
    let cases = [
        ("compilers: MyPy", "a.txt", "", "`compilers: MyPy` is not supported"),
        ("compilers: MakePRO2", "a.txt", "", "`compilers: MakePRO2` is not supported"),
        ("solution: RunHaskell", "a.txt", "", "`solution: RunHaskell` is not supported"),
        ("compilers: GHC", "a.txt", "", "`compilers: GHC` needs a language"),
        ("compilers: PRO2", "public.tar", "", "`compilers: PRO2` with public.tar"),
        ("compilers: P1++\nsource_modifier: no_main", "main.cc", "", "with `source_modifier`"),
        ("time_factor: [1, x]", "a.txt", "", "`time_factor` must be one to three numbers"),
        ("", "a.ops", "--maxprocs=1", "`--maxprocs` is not supported"),
        ("", "a.ops", "--maxmem=512:8", "a separate stack size is not supported"),
        ("", "a.ops", "--maxmem=", "must have one or two sizes"),
        ("", "a.JDK.ops", "--maxtime=9", "options for a single compiler"),
    ];
    for (handler, name, text, error) in cases {
        create_problem(handler)
            .write(&format!("j/{name}"), text)
            .run_json("j echo.sh")
            .assert_error(error);
    }
}

#[test]
fn invalid_characters_pass_only_in_an_exact_copy_of_the_answer() {
    for checker in ["std", "loosy", "elastic"] {
        let workspace = create_problem(&format!("checker: {checker}"));
        workspace.write("j/a.cor", "é x\n");
        workspace.write("a.sh", "echo 'é x'").run_json("j a.sh").assert_verdicts("AC");
        workspace
            .write("a.sh", "echo 'é  x'")
            .run_json("j a.sh")
            .assert_verdicts("WA")
            .assert_stdout_contains("0xc3");
        workspace.write("j/a.cor", "e x\n");
        workspace
            .write("a.sh", r"printf 'e\fx\n'")
            .run_json("j a.sh")
            .assert_verdicts("WA")
            .assert_stdout_contains("is IC");
    }
}

#[test]
fn each_test_has_its_own_memory_and_output_limits() {
    let workspace = create_problem("checker: loosy");
    workspace
        .create_symlink("scripted_solution", &*crate::support::SCRIPTED_SOLUTION)
        .write("j/a.inp", "allocate 40\nprint 1\n")
        .write("j/b.inp", "allocate 40\nprint 1\n")
        .write("j/b.cor", "1\n")
        .write("j/b.ops", "--maxtime=8 --maxmem=20\n");
    workspace.run_json("j scripted_solution").assert_verdicts("AC MLE");
    workspace.run_json("j scripted_solution --memory-limit 100").assert_verdicts("AC AC");
    workspace
        .write("a.sh", "echo 1; yes '' | head -c 1100000")
        .run_json("j a.sh --test a")
        .assert_verdicts("OLE");
    workspace.write("j/a.cor", format!("1{}", "\n".repeat(600_000)));
    workspace.run_json("j a.sh --test a").assert_verdicts("AC");
}

#[test]
fn external_checker_timeout_is_enforced() {
    for (timeout, verdict) in [("0.01", "JE"), ("30", "AC")] {
        create_problem(&format!(
            "checker: external\nexternal_program: check.sh\nexternal_timeout: {timeout}"
        ))
        .write("j/check.sh", "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; echo AC")
        .run_json("j echo.sh")
        .assert_verdicts(verdict);
    }
}

#[test]
fn full_score_is_accepted_although_a_test_in_no_part_fails() {
    let workspace = create_problem("");
    workspace.write("j/scores.yml", "- {part: A, prefix: a, points: 10}");
    workspace.write("j/sample.inp", "1\n").write("j/sample.cor", "2\n");
    workspace.run_json("j echo.sh").assert_verdicts("WA AC").assert_result("AC 10/10");
    workspace.write("j/a.cor", "2\n").run_json("j echo.sh").assert_result("WA 0/10");
}

#[test]
fn overlapping_parts_have_a_size_limit() {
    let parts: String =
        (0..1001).map(|n| format!("- {{part: p{n}, prefix: a, points: 1}}\n")).collect();
    create_problem("")
        .write("j/scores.yml", parts)
        .run_json("j echo.sh")
        .assert_error("limit of 1000 groups");
}

#[test]
fn missing_pytokr_is_a_judge_error() {
    if require_tool("python3") {
        // The exception simulates a failed import, as the module may be installed.
        create_problem("")
            .write("a.py", "raise ModuleNotFoundError(\"No module named 'pytokr'\")")
            .run_json("j a.py")
            .assert_verdicts("JE");
    }
}

#[test]
fn time_limit_of_each_test_follows_from_the_reference_solution() {
    if !require_tool("python3") {
        return;
    }
    // It uses `factor` times as many seconds of CPU time as the input says.
    let create_source = |factor: &str| {
        format!(
            "import time\nend = time.process_time() + float(input()) * {factor}\n\
            while time.process_time() < end: pass\nprint(1)"
        )
    };
    let workspace = create_problem("time_factor: [9, 9, 2]\ntime_constant: [0, 0, 0.2]");
    workspace.write("j/a.inp", "0.4\n").write("j/b.inp", "0\n").write("j/b.cor", "1\n");
    workspace.write("j/solution.py", create_source("1")).write("a.py", create_source("1 + 0.5"));
    workspace.run_json("j a.py").assert_verdicts("AC TLE");
    workspace.run_json("j a.py --time-limit 2").assert_verdicts("AC AC");
    workspace
        .write("j/solution.py", "print(2)")
        .run_json("j a.py")
        .assert_verdicts("AC AC")
        .assert_stderr_contains("gets WA here");
}

#[test]
fn jutge_checkers_produce_jutge_verdicts() {
    let elastic2 = "elastic2\nseparator1: \"\\n\"\nseparator2: ','\nstarting: '{'\nending: '}'";
    type Outputs = &'static [(&'static str, &'static str)];
    let rules: [(&str, &str, Outputs); 5] = [
        (
            "elastic\nseparator: \"\\n\"",
            "a b\nc\n",
            &[(r"c\na b\n", "AC"), (r"C\na  b\n", "PE"), (r"c\nb a\n", "WA"), (r"c\na b", "WA")],
        ),
        (
            elastic2,
            "{1,2}\n{}\n",
            &[(r"{}\n{2,1}\n", "AC"), (r"{} \n\n{2,1}\n", "PE"), (r"{1}\n{2}\n", "WA")],
        ),
        (
            "epsilon\nepsilon: 0.01",
            "1.000\n2\n",
            &[(r"1.005\n2\n", "AC"), (r"1.02\n2\n", "WA"), (r"nan\n2\n", "AC"), (r"1 2\n", "WA")],
        ),
        ("epsilon\nepsilon: 0.01\nrelative: 1", "100\n", &[(r"102\n", "AC"), (r"103\n", "WA")]),
        (
            "external\nexternal_program: check.sh",
            "",
            &[("AC", "AC"), ("PE", "PE"), ("WA", "WA"), ("other", "JE")],
        ),
    ];
    for (checker, answer, outputs) in rules {
        let workspace = create_task(&[
            ("handler.yml", &format!("checker: {checker}")),
            ("1.inp", ""),
            ("1.cor", answer),
            ("check.sh", "cat $2; exit 1"),
        ]);
        for (output, verdict) in outputs {
            workspace
                .write("a.sh", format!("printf '{output}'"))
                .run_json("task a.sh")
                .assert_verdicts(verdict);
        }
    }
}

#[test]
fn jutge_function_is_built_with_its_driver_and_answers_are_generated() {
    if require_tool("g++") && require_tool("python3") {
        let workspace = TestWorkspace::new();
        workspace
            .write("twice.pbm/ca/handler.yml", "checker: unknown")
            .write("twice.pbm/en/handler.yml", "source_modifier: no_main")
            .write("twice.pbm/en/sample.inp", "3\n");
        workspace.write("twice.pbm/en/main.cc", "#include <iostream>\nint main() { int n; std::cin >> n; std::cout << twice(n) << '\\n'; }");
        workspace.write(
            "twice.pbm/en/solution.cc",
            "int twice(int n) { return 2 * n; }\nint main() { return 1; }",
        );
        workspace
            .write("twice.pbm/en/main.py", "if __name__ == '__main__': print(twice(int(input())))");
        workspace
            .write("a.py", "def twice(n): return n + n\nif __name__ == '__main__': print('mine')")
            .run_json("twice.pbm a.py")
            .assert_verdicts("AC")
            .assert_stderr_contains("solution.cc");
        workspace
            .write("a.cc", "int twice(int n) { return n; }")
            .run_json("twice.pbm a.cc")
            .assert_verdicts("WA");
    }
}
