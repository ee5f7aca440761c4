//! Graders, communication, multi-pass and output-only tasks, and checker protocols, in the native format.

use crate::support::{SHELL_LANGUAGE, TestWorkspace, require_tool};

fn create_problem(settings: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace
        .write_config(SHELL_LANGUAGE)
        .write("problems/p/problem.toml", settings)
        .write_test("1", "3", "6");
    workspace
}

#[test]
fn solution_is_built_with_the_grader_of_its_language() {
    let workspace = create_problem("");
    workspace.write("problems/p/p.h", "int twice(int);");
    let programs = [
        (
            "rustc",
            "rs",
            "mod solution; fn main() { print!(\"{}\", solution::twice(3)) }",
            "pub fn twice(n: u8) -> u8 { FACTOR * n }",
        ),
        (
            "gcc",
            "c",
            "#include <stdio.h>\n#include \"p.h\"\nint main() { printf(\"%d\", twice(3)); }",
            "#include \"p.h\"\nint twice(int n) { return FACTOR * n; }",
        ),
        (
            "g++",
            "cpp",
            "#include <cstdio>\n#include \"p.h\"\nint main() { printf(\"%d\", twice(3)); }",
            "#include \"p.h\"\nint twice(int n) { return FACTOR * n; }",
        ),
        (
            "javac",
            "java",
            "public class grader { public static void main(String[] a) { System.out.print(solution.twice(3)); } }",
            "public class solution { static int twice(int n) { return FACTOR * n; } }",
        ),
        (
            "python3",
            "py",
            "from solution import twice\nprint(twice(3))",
            "def twice(n): return FACTOR * n",
        ),
    ];
    for (tool, extension, grader, solution) in programs {
        if !require_tool(tool) {
            continue;
        }
        let file = format!("main.{extension}");
        workspace.write(&format!("problems/p/grader.{extension}"), grader);
        workspace
            .write(&file, solution.replace("FACTOR", "3"))
            .run_json(&format!("p {file}"))
            .assert_verdicts("WA");
        workspace.write(&file, solution.replace("FACTOR", "2"));
        assert_eq!(
            workspace.run_judge(&format!("export p {file}")).assert_exit_code(0).stdout,
            workspace.read(&file)
        );
    }
    workspace
        .write("main.rs", "pub fn twice(")
        .run_judge("run p main.rs")
        .assert_exit_code(1)
        .assert_stdout_contains("--> main.rs:1");
    workspace
        .write("a.sh", "echo 6")
        .run_judge("run p a.sh")
        .assert_exit_code(2)
        .assert_stderr_contains("no grader for a.sh");
}

/// Sends the number to copy 0, forwards its reply to copy 1, and expects twice the number.
const MANAGER: &str = r#"read n; test "$n" = "$(cat input.txt)" || exit 9
    exec 4>"$2" 3<"$1" 6>"$4" 5<"$3"
    echo $n >&4; read half <&3; echo $half >&6; read whole <&5
    case $whole in 6) echo 1;; 5) echo 0.25;; *) echo 0; echo translate:wrong >&2;; esac"#;

#[test]
fn copies_communicate_with_the_manager_over_fifos_or_stdio() {
    for (task, preamble) in
        [("communication", r#"exec <"$1" >"$2"; shift 2"#), ("communication-stdio", ":")]
    {
        let workspace = create_problem(&format!("task = '{task}'\ncopies = 2\ntime_limit = 0.3"));
        workspace.write("problems/p/manager.sh", MANAGER);
        let assert_script_result = |script: &str, totals: &str| {
            workspace
                .write("solutions/p.sh", format!("{preamble}; {script}"))
                .run_json("p")
                .assert_result(totals);
        };
        assert_script_result("read n; echo $((n + 1 + $1))", "AC 100/100");
        assert_script_result("read n; echo $((n + 1))", "PARTIAL 25/100");
        assert_script_result("read n; echo 0", "WA 0/100");
        // A failing copy scores 0 regardless of the manager's output.
        assert_script_result("read n; echo $((n + 1 + $1)); exit $1", "RE 0/100");
        assert_script_result("read n; read more", "TLE 0/100");
        workspace
            .write("problems/p/manager.sh", "exit 3")
            .write("solutions/p.sh", "")
            .run_json("p")
            .assert_result("JE 0/100");
    }
}

#[test]
fn copy_that_never_opens_its_fifos_causes_no_deadlock() {
    let workspace = create_problem("task = 'communication'\ncopies = 2\ntime_limit = 3000");
    workspace.write("problems/p/manager.sh", MANAGER);
    workspace.write("solutions/p.sh", "exit 1").run_json("p").assert_verdicts("RE");
    workspace.write("solutions/p.sh", "").run_json("p").assert_verdicts("WA");
}

#[test]
fn cpu_times_of_copies_are_summed() {
    let workspace = TestWorkspace::with_scripted_solution(
        "task = 'communication-stdio'\ncopies = 2\ntime_limit = 0.5",
    );
    let manager = r#"read order; exec 4>"$2" 3<"$1" 6>"$4" 5<"$3"; echo $order >&4; echo $order >&6; exec 4>&- 6>&-; cat <&3 >/dev/null; cat <&5 >/dev/null; echo 1"#;
    workspace.write_config(SHELL_LANGUAGE).write("problems/p/manager.sh", manager);
    workspace.write("quiet.sh", format!("exec {}", workspace.get_path("solutions/p").display()));
    workspace
        .write_scripted_tests("g", &["spin 10", "spin 300"])
        .run_json("p quiet.sh --all")
        .assert_verdicts("AC TLE");
}

#[test]
fn each_pass_runs_in_a_new_directory_on_the_checker_supplied_input() {
    let workspace = create_problem("task = 'multi-pass'");
    let checker = "read got; case $(cat $1)-$got in 3-4) echo 4 > $3/nextpass.in;; 4-5) ;; 3-9 | 9-9) echo 9 > $3/nextpass.in;; *) exit 43;; esac; exit 42";
    workspace.write("problems/p/checker.sh", checker);
    workspace
        .write("solutions/p.sh", "read n; test -e kept && exit 1; touch kept; echo $((n + 1))")
        .run_json("p")
        .assert_verdicts("AC");
    workspace.write("solutions/p.sh", "echo 4").run_json("p").assert_verdicts("WA");
    workspace
        .write("solutions/p.sh", "echo 9")
        .run_json("p")
        .assert_verdicts("JE")
        .assert_stderr_contains("more than 2 passes");

    std::fs::remove_file(workspace.get_path("problems/p/checker.sh")).unwrap();
    workspace.write("problems/p/interactor.sh", format!("cat $1; {checker}"));
    workspace
        .write("solutions/p.sh", "read n; echo $((n + 1))")
        .run_json("p")
        .assert_verdicts("AC");
    workspace.write("solutions/p.sh", "read n; echo 4").run_json("p").assert_verdicts("WA");
}

#[test]
fn second_step_sees_only_what_the_first_has_written() {
    let workspace = create_problem("task = 'two-steps'");
    workspace
        .write("solutions/p.sh", "if [ $1 = 0 ]; then cat > $2; else echo $((2 * $(cat $2))); fi")
        .run_json("p")
        .assert_verdicts("AC");
    workspace
        .write("solutions/p.sh", "if [ $1 = 0 ]; then echo 6 > aside; else cat - aside; true; fi")
        .run_json("p")
        .assert_verdicts("WA");
    workspace
        .write("solutions/p.sh", "echo 6; exit $((1 - $1))")
        .run_json("p")
        .assert_verdicts("RE");
}

#[test]
fn outputs_are_judged_from_a_directory_and_a_missing_one_is_wrong() {
    let workspace = create_problem("task = 'output-only'");
    workspace
        .write_test("2", "4", "8")
        .write_test("3", "5", "10")
        .write("mine/1.out", "6\r\n")
        .write("mine/2.txt", "7");
    workspace.run_json("p mine --all").assert_verdicts("AC WA WA");
    workspace
        .write("mine.zip", crate::archives::create_zip(&[("out/1.out", "6"), ("out/3.out", "10")]))
        .run_json("p mine.zip --all")
        .assert_verdicts("AC WA AC");
    workspace
        .write_test("g/1", "", "1")
        .write("one.zip", crate::archives::create_zip(&[("g/1.out", "1")]))
        .run_json("p one.zip -g g")
        .assert_verdicts("AC");
    std::fs::remove_dir_all(workspace.get_path("testdata/p/g")).unwrap();
    workspace
        .write("a.sh", "read n; echo $((2 * n))")
        .run_json("p a.sh")
        .assert_result("AC 100/100");
}

#[test]
fn checker_may_use_the_cms_or_icpc_protocol() {
    let workspace = create_problem("checker_protocol = 'cms'");
    workspace.write("solutions/p.sh", "echo 5");
    for (checker, totals) in [
        ("test $(cat $2)-$(cat $3) = 6-5 && echo 0.5", "PARTIAL 50/100"),
        ("echo 0", "WA 0/100"),
        ("echo 2", "JE 0/100"),
        ("echo fine", "JE 0/100"),
        ("echo 1; exit 1", "JE 0/100"),
    ] {
        workspace.write("problems/p/checker.sh", checker).run_json("p").assert_result(totals);
    }
    workspace.write("problems/p/problem.toml", "checker_protocol = 'icpc'");
    workspace
        .write("problems/p/checker.sh", "read got; exit $((37 + got))")
        .run_json("p")
        .assert_result("AC 100/100");
}

#[test]
fn single_copy_receives_no_index() {
    let workspace = create_problem("task = 'communication'");
    workspace.write("problems/p/manager.sh", "read count < $1; test $count$# = 22 && echo 1");
    workspace.write("solutions/p.sh", "echo $# > $2").run_json("p").assert_verdicts("AC");
}

#[test]
fn grader_preserves_the_solution_include_path() {
    if crate::support::require_tool("g++") {
        let workspace = TestWorkspace::new();
        workspace
            .write_test("1", "", "1")
            .write("problems/p/task.h", "int f();")
            .write(
                "problems/p/grader.cpp",
                "#include <cstdio>\nint f(); int main() { printf(\"%d\", f()); }",
            )
            .write("own/task.h", "#error the problem's header has to win")
            .write("own/b.h", "const int B = 1;")
            .write("own/a.cpp", "#include \"task.h\"\n#include \"lib/a.h\"\nint f() { return B; }");
        workspace
            .write("own/lib/a.h", "#include \"b.h\"")
            .run_json("p own/a.cpp")
            .assert_result("CE 0/100");
        workspace
            .write("own/lib/a.h", "#include \"../b.h\"")
            .run_json("p own/a.cpp")
            .assert_result("AC 100/100");
    }
}
