//! Optimizations do not change results.

use crate::support::{TestWorkspace, require_tool};

#[test]
fn each_edit_of_a_rust_source_is_recompiled() {
    let workspace = TestWorkspace::new();
    workspace.write_test("1", "", "2");
    let create_source = |number: u8| {
        format!(
            "mod part;\nfn main() {{ let unused = 0; println!(\"{{}}\", part::ONE + {number}); }}"
        )
    };
    workspace
        .write("solutions/part.rs", "pub const ONE: u8 = 1;")
        .write("solutions/p.rs", create_source(1))
        .run_json("p")
        .assert_result("AC 100/100");
    workspace
        .write("solutions/p.rs", create_source(2))
        .run_judge("run p")
        .assert_exit_code(1)
        .assert_stdout_contains("got \"3\"")
        .assert_stdout_contains("unused variable");
    workspace.write("solutions/p.rs", create_source(255)).run_json("p").assert_result("CE 0/100");
    workspace
        .write("solutions/p.rs", create_source(2))
        .write("solutions/part.rs", "pub const ONE: u8 = 0;")
        .run_json("p")
        .assert_result("AC 100/100");
}

#[test]
fn java_verdicts_are_independent_of_the_class_archive() {
    if !require_tool("javac") {
        return;
    }
    let workspace = TestWorkspace::with_private_cache();
    workspace.write_test("1", "", "2");
    for (printed, expected) in [("2", "AC 100/100"), ("3", "WA 0/100"), ("x", "CE 0/100")] {
        let source = format!(
            "class Main {{ public static void main(String[] a) {{ System.out.println({printed}); }} }}"
        );
        workspace.write("solutions/p.java", source).run_json("p").assert_result(expected);
        let files = walkdir::WalkDir::new(&workspace.cache).into_iter().flatten();
        assert_eq!(files.filter(|file| file.file_name() == "classes.jsa").count(), 1);
    }
}

/// The problem `p`, with six tests and a solution that passes them, and this Python checker.
fn create_checker_workspace(checker: &str) -> Option<TestWorkspace> {
    let workspace = TestWorkspace::with_scripted_solution("time_limit = 0.1");
    workspace.write_scripted_tests("all", &["print ok"; 6]).write("problems/p/checker.py", checker);
    require_tool("python3").then_some(workspace)
}

#[test]
fn each_call_of_a_python_checker_has_fresh_state_and_randomness() {
    let checker = "import os, random, sys\nassert not hasattr(random, 'seen') and __name__ == '__main__' and len(sys.argv) == 4\n\
                   random.seen = True\nassert sys.stdin.read() == 'ok\\n' and not os.path.exists('left')\nopen('left', 'w')\nsys.exit(f'{random.random()}')";
    for shebang in ["", "#!/usr/bin/env pypy3\n"] {
        if !shebang.is_empty() && !require_tool("pypy3") {
            continue;
        }
        let Some(workspace) = create_checker_workspace(&format!("{shebang}{checker}")) else {
            return;
        };
        let tests = workspace.run_json("p -j 1").assert_verdicts("WA WA WA WA WA WA").get_tests();
        let numbers: std::collections::HashSet<_> =
            tests.iter().map(|test| test["message"].to_string()).collect();
        assert_eq!(numbers.len(), 6);
    }
}

#[test]
fn python_checker_exits_as_under_the_plain_interpreter() {
    let cases = [
        (
            "kept = open(sys.argv[3] + 'judgemessage.txt', 'w')\nkept.write('unflushed')\nsys.exit(43)",
            "WA",
            "unflushed",
        ),
        ("import atexit\natexit.register(print, 'at exit')\nsys.exit(43)", "WA", "at exit"),
        ("class A:\n def __del__(self): print('deleted')\na = A()\nsys.exit(43)", "WA", "deleted"),
        (
            "class Out:\n def write(self, text): self.text = text\n def flush(self): os.write(1, b'flushed')\nsys.stdout = Out()\nsys.exit(43)",
            "WA",
            "flushed",
        ),
        (
            "print('first', flush=True)\nopen('/dev/stdout', 'w').write('second')\nsys.exit(43)",
            "WA",
            "first / second",
        ),
        ("print(sys.stdin.name, sys.stdin.mode)\nsys.exit(43)", "WA", "<stdin> r"),
        ("raise ValueError('broken')", "JE", "ValueError: broken"),
        ("os.kill(os.getpid(), 9)", "JE", "SIGKILL"),
        (
            "os.kill(os.getppid(), 0)\nopen(os.path.dirname(__file__) + '/x', 'w')",
            "JE",
            "PermissionError",
        ),
    ];
    for (body, verdict, message) in cases {
        let Some(workspace) = create_checker_workspace(&format!("import os, sys\n{body}")) else {
            return;
        };
        workspace.write("problems/p/problem.toml", "checker_protocol = 'icpc'");
        let last_test = workspace.run_json("p -j 1").get_tests().remove(5);
        assert!(
            last_test["verdict"] == verdict && last_test["message"].to_string().contains(message),
            "{last_test}"
        );
    }
}

#[test]
fn hanging_python_checker_fails_only_its_test() {
    if !require_tool("python3") {
        return;
    }
    let workspace = TestWorkspace::new();
    let checker = "import sys, time\nword = sys.stdin.read()\nwhile 'spin' in word: pass\ntime.sleep(99 * ('sleep' in word))\nsys.exit(42)";
    workspace
        .write(
            "a/problem.yaml",
            "validation: custom\nlimits: {time_limit: 0.2, validation_time: 1}",
        )
        .write("a/output_validators/check.py", checker);
    for (number, input) in ["fine", "sleep", "fine", "spin", "fine"].iter().enumerate() {
        workspace
            .write(&format!("a/data/secret/{number}.in"), input)
            .write(&format!("a/data/secret/{number}.ans"), "");
    }
    workspace.write_script("echo", "cat").run_json("a echo -j 1").assert_verdicts("AC JE AC JE AC");
}

#[test]
fn python_solution_runs_in_a_new_interpreter() {
    if !require_tool("python3") {
        return;
    }
    let workspace = TestWorkspace::new();
    workspace
        .write_test("1", "", "x")
        .write_test("2", "", "x")
        .write("solutions/p.py", "print(hash('a'))");
    let tests = workspace.run_json("p -j 1").get_tests();
    assert_ne!(tests[0]["message"], tests[1]["message"]);
}

#[test]
fn test_that_exceeds_its_probe_run_gets_the_full_time_limit() {
    let workspace = TestWorkspace::with_scripted_solution(
        "time_limit = 1\n[[group]]\nname = 'all'\npoints = 5\nscoring = 'sum'",
    );
    workspace.write_scripted_tests(
        "all",
        &["spin 5000", "spin 300; print ok", "spin 300; print ok", "print ok", "spin 5000"],
    );
    // The second run uses the cached timing of the first.
    for _ in 0..2 {
        let tests = workspace.run_json("p -j 2").assert_verdicts("TLE AC AC AC TLE").get_tests();
        assert_eq!(tests[0]["message"], "used more than 1 s of CPU time");
    }
}
