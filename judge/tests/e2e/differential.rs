//! Each optimization gives the results of `--no-optimizations`, and the log shows that it was used.

use std::fs;

use serde_json::Value;

use crate::cache_corruption::list_cached_files;
use crate::support::{CommandOutput, TestWorkspace, require_tool, wait_until};

fn run_with_log(workspace: &TestWorkspace, arguments: &str) -> CommandOutput {
    CommandOutput::capture(
        workspace
            .create_command(&format!("run {arguments} --format json"))
            .env("JUDGE_LOG", "debug"),
    )
}

/// Returns the optimized run.
#[track_caller]
fn assert_equivalent(
    workspace: &TestWorkspace,
    arguments: &str,
    optimization: &str,
) -> CommandOutput {
    let get_results = |output: &CommandOutput| -> Vec<(Value, Value)> {
        let tests = output.get_tests().into_iter().chain([output.parse_json()]);
        tests.map(|test| (test["verdict"].clone(), test["message"].clone())).collect()
    };
    let optimized = run_with_log(workspace, arguments);
    optimized.assert_stderr_contains(&format!("optimization: {optimization}"));
    let plain = run_with_log(workspace, &format!("{arguments} --no-optimizations"));
    assert!(!plain.stderr.contains("optimization: "), "{}", plain.stderr);
    assert_eq!(get_results(&optimized), get_results(&plain));
    optimized
}

#[test]
fn no_optimizations_reuses_no_build() {
    let workspace = TestWorkspace::new();
    workspace.write_test("1", "", "").write("solutions/p.rs", "fn main() {}");
    let is_compiled = |flags: &str| {
        run_with_log(&workspace, flags).assert_exit_code(0).stderr.contains("--crate-name")
    };
    assert_eq!(
        ["p", "p", "p --no-optimizations", "p --no-optimizations"].map(is_compiled),
        [true, false, true, true]
    );
}

#[test]
fn safe_rust_is_equivalent_when_static_and_incremental() {
    let workspace = TestWorkspace::new();
    let source = r#"
        fn recurse(depth: u64) -> u64 { if depth == 0 { 0 } else { std::hint::black_box(recurse(depth - 1)) + 1 } }
        fn main() {
            match std::io::read_to_string(std::io::stdin()).unwrap().trim() {
                "panic" => panic!("requested"),
                "overflow" => println!("{}", recurse(u64::MAX)),
                "thread" => std::thread::spawn(|| println!("ok")).join().unwrap(),
                "memory" => println!("{}", std::hint::black_box(vec![1_u8; 200 << 20]).len()),
                _ => println!("{:.12}", std::hint::black_box(2.5_f64).powf(0.3).sin()),
            }
        }"#;
    workspace
        .write_scripted_tests("all", &["panic", "overflow", "thread", "memory", "math"])
        .write("solutions/p.rs", source);
    assert_equivalent(&workspace, "p --memory-limit 64", "incremental compilation")
        .assert_stderr_contains(if cfg!(target_os = "linux") {
            "optimization: static linking"
        } else {
            ""
        })
        .assert_verdicts("RE RE AC MLE WA");
}

#[test]
fn code_that_can_observe_its_memory_layout_gets_the_plain_binary() {
    if !require_tool("g++") {
        return;
    }
    let workspace = TestWorkspace::new();
    let cases = [
        (
            "p.cpp",
            "#include <iostream>\nbool read[1000];\nint main() { std::ios::sync_with_stdio(0); int a; std::cin >> a; read[a] = 1; std::cout << a; }",
            "AC",
        ),
        (
            "p.c",
            "#include <stdio.h>\n#include <stdlib.h>\nint main() { volatile int address = (long) calloc(1, 4); printf(\"%d\", 1 + *(int *) (long) address); }",
            "RE",
        ),
        (
            "p.rs",
            "#[no_mangle]\npub static mut bind: [u8; 9] = [1; 9];\nfn main() { println!(\"{}\", unsafe { bind[0] }); }",
            "AC",
        ),
    ];
    workspace.write_test("1", "1", "1");
    for (name, source, verdict) in cases {
        let output = run_with_log(workspace.write(name, source), &format!("p {name} -j 1"));
        let stderr = &output.assert_verdicts(verdict).stderr;
        assert!(!stderr.contains("static linking") && !stderr.contains("incremental"), "{stderr}");
    }
}

#[test]
fn precompiled_header_gives_the_same_binary() {
    if !require_tool("g++") {
        return;
    }
    let workspace = TestWorkspace::with_private_cache();
    let preamble = "#pragma GCC optimize(\"O3\")\n#define NDEBUG\n#include <cassert>\n#include <cstdio>\n#include <vector>\n";
    let create_source = |value: u8| {
        format!(
            "{preamble}int main() {{ std::vector<int> a({value}, __LINE__); assert(false); printf(\"%d\", a.back()); }}"
        )
    };
    workspace
        .write_test("1", "", "6")
        .write("solutions/p.cpp", create_source(1))
        .run_json("p")
        .assert_result("AC 100/100");
    let find_files = |name: &str| -> Vec<_> {
        let mut paths = list_cached_files(&workspace);
        paths.retain(|path| {
            path.to_string_lossy().contains("entries") && path.to_string_lossy().ends_with(name)
        });
        paths
    };
    wait_until("the header is precompiled", || !find_files(".gch").is_empty());
    for path in find_files("/program") {
        fs::remove_file(path).unwrap();
    }
    assert_equivalent(
        workspace.write("solutions/p.cpp", create_source(2)),
        "p",
        "precompiled header",
    )
    .assert_result("AC 100/100");
    let binaries: Vec<_> =
        find_files("/program").iter().map(|path| fs::read(path).unwrap()).collect();
    assert!(binaries.len() == 2 && binaries[0] == binaries[1]);
}

#[test]
fn class_archive_is_equivalent() {
    if !require_tool("javac") {
        return;
    }
    let workspace = TestWorkspace::with_private_cache();
    workspace.write_test("1", "", "2");
    for (expression, optimization) in [("2", "new class archive"), ("1 / 0", "class archive")] {
        let source = format!(
            "class Main {{ public static void main(String[] a) {{ System.out.println({expression}); }} }}"
        );
        assert_equivalent(workspace.write("solutions/p.java", source), "p", optimization);
    }
}

#[test]
fn probe_run_is_equivalent() {
    let workspace = TestWorkspace::with_scripted_solution(
        "time_limit = 0.5\n[[group]]\nname = 'all'\npoints = 3\nscoring = 'sum'",
    );
    workspace.write_scripted_tests("all", &["spin 5000", "spin 150; print ok", "print ok"]);
    assert_equivalent(&workspace, "p -j 2", "probe run").assert_verdicts("TLE AC AC");
}

#[test]
fn warm_python_program_is_equivalent() {
    let bodies = [
        "def g():\n try: yield\n finally: print('at exit')\no = g(); next(o)",
        "print(sys.path[0] == os.path.dirname(__file__), len(sys.path), sys._getframe().f_back, __name__)",
        "print(sorted(globals()), [name for name in os.environ if 'PYTHON' in name])",
        "def f(n):\n try: return f(n + 1)\n except RecursionError: return n\nsys.setrecursionlimit(50)\nprint(f(0))",
        "print('first', flush=True)\nopen('/dev/' + 'stdout', 'w').write('second')",
        "print(sys.stdout.seekable(), sys.stdin.name, sys.stdin.mode, sys.stdout.encoding, sys.stdin.read())",
        "import threading, time\nthreading.Thread(target=lambda: time.sleep(0.05) or print('late')).start()",
        "import atexit\natexit.register(print, 'at exit')",
        "kept = open(sys.argv[3] + 'judgemessage.txt', 'w')\nkept.write('unflushed')",
        "print('lost')\nos._exit(43)",
        "print([][1])",
    ];
    for (tool, shebang) in [("python3", ""), ("pypy3", "#!/usr/bin/env pypy3\n")] {
        if !require_tool(tool) {
            continue;
        }
        let workspace = TestWorkspace::with_scripted_solution("checker_protocol = 'icpc'");
        workspace.write_scripted_tests("all", &["print ok"; 2]);
        // PyPy's recursion limit is approximate.
        for body in bodies {
            if tool == "pypy3" && body.contains("Recursion") {
                continue;
            }
            workspace.write(
                "problems/p/checker.py",
                format!("{shebang}import os, sys\n{body}\nsys.exit(43)"),
            );
            assert_equivalent(&workspace, "p -j 1", "warm start");
        }
    }
}

#[test]
fn warm_start_is_disabled_if_a_sibling_shadows_a_preloaded_module() {
    if !require_tool("python3") {
        return;
    }
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace.write_scripted_tests("all", &["print ok"]).write("problems/p/heapq.py", "CODE = 1");
    workspace
        .write("problems/p/checker.py", "import heapq, sys\nsys.exit(heapq.CODE)")
        .run_json("p")
        .assert_verdicts("WA");
}

#[test]
fn python_solution_behaves_as_under_the_plain_interpreter() {
    if !require_tool("python3") {
        return;
    }
    let workspace = TestWorkspace::new();
    workspace.write_test("1", "", "3").write("solutions/p.py", b"# a\xf1o\nprint(3)\n");
    let plain =
        std::process::Command::new("python3").arg(workspace.get_path("solutions/p.py")).output();
    workspace.run_json("p").assert_result(if plain.unwrap().status.success() {
        "AC 100/100"
    } else {
        "CE 0/100"
    });
    workspace
        .write("solutions/p.py", "values = [1]\nprint(values[7] + 1)\n")
        .run_judge("run p")
        .assert_stdout_contains("print(values[7] + 1)");
    workspace
        .write("solutions/p.py", "import sys\nprint(sys._getframe().f_back or 3)")
        .run_json("p")
        .assert_result("AC 100/100");
}

#[test]
fn copied_c_source_has_the_include_path_of_the_original() {
    if !require_tool("g++") {
        return;
    }
    let workspace = TestWorkspace::new();
    workspace.write_test("1", "", "1");
    workspace.write(
        "problems/g/grader.cpp",
        "#include <cstdio>\nint f();\nint main() { printf(\"%d\\n\", f()); }",
    );
    workspace
        .write("testdata/g/1.in", "")
        .write("testdata/g/1.out", "1")
        .write("s/k.h", "const int K = 1;");
    let start = "#include <cstdio>\n#define HEADER \"../s/lib/a.h\"\n#include HEADER\n";
    workspace.write("s/function.cpp", format!("{start}int f() {{ return K; }}"));
    workspace.write("s/whole.cpp", format!("{start}int main() {{ printf(\"%d\\n\", K); }}"));
    for (header, expected) in [
        ("#include \"k.h\"", "CE 0/100"),
        ("#include \"../k.h\"", "AC 100/100"),
        ("const int K = 2;", "WA 0/100"),
    ] {
        workspace.write("s/lib/a.h", header).run_json("g s/function.cpp").assert_result(expected);
        workspace.run_json("p s/whole.cpp --site jutge").assert_result(expected);
    }
}
