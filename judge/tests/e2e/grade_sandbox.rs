//! `judge grade` isolates untrusted submissions.

use crate::grade::{CORRECT_SOLUTION, create_course, list_grades};
use crate::support::{CommandOutput, require_tool};

#[test]
fn feedback_shows_samples_and_nothing_of_a_hidden_test() {
    let Some(workspace) = create_course() else { return };
    workspace.write(
        "class/spy/echo.sh",
        "read word; echo saw $word; echo saw $word >&2; test $word = shown || exit 177",
    );
    workspace
        .write("class/broken/echo.rs", "fn main() { missing(); }")
        .write("class/broken/other.sh", "echo TOPSECRET");
    workspace.write("problems/Other/checker.sh", "cat $2 >&2; exit 3");
    workspace.run_judge("grade class --feedback class/pages").assert_exit_code(2);
    let (leaking_page, broken_page) =
        (workspace.read("class/pages/spy.html"), workspace.read("class/pages/broken.html"));
    assert!(
        leaking_page.contains("saw shown")
            && leaking_page.contains("<td>high</td><td><b class=\"RE\">"),
        "{leaking_page}"
    );
    assert!(
        broken_page.contains("--&gt; echo.rs:1")
            && broken_page.contains("in this scope")
            && broken_page.contains("Not judged"),
        "{broken_page}"
    );
    for page in [leaking_page, broken_page] {
        let body = page.split_once("<body>").unwrap().1;
        for secret in ["TOPSECRET", "private-name", "177", " ms", "testdata", "entries"] {
            assert!(!body.contains(secret), "{secret} is in {body}");
        }
    }
    assert_eq!(list_grades(&workspace.run_judge("grade class --format json")).len(), 2);
    workspace
        .write("mine/spy.html", "my notes")
        .run_judge("grade class --feedback mine")
        .assert_error("is not replaced");
}

#[test]
fn student_reads_only_their_own_files() {
    let Some(workspace) = create_course() else { return };
    let format_path = |name: &str| workspace.get_path(name).display().to_string();
    workspace
        .write("class/good/echo.sh", CORRECT_SOLUTION)
        .write("notes.sh", CORRECT_SOLUTION)
        .write(
            "model.rs",
            "fn main() { std::io::copy(&mut std::io::stdin(), &mut std::io::stdout()).unwrap(); }",
        );
    for (name, source) in [
        ("classmate", "class/good/echo.sh"),
        ("model", "solutions/echo.sh"),
        ("teacher", "notes.sh"),
    ] {
        workspace.write(&format!("class/{name}/echo.sh"), format!(". {}", format_path(source)));
    }
    workspace
        .write("class/lister/echo.sh", format!("ls {} >/dev/null && cat", format_path("class")));
    workspace
        .write("class/own/echo.sh", ". $(dirname $0)/part.sh")
        .write("class/own/part.sh", CORRECT_SOLUTION);
    workspace.write("class/includer/echo.rs", format!("include!({:?});", format_path("model.rs")));
    workspace.write(
        "class/variable/echo.rs",
        format!("const _: &str = env!(\"TOKEN\");\n{}", workspace.read("model.rs")),
    );
    workspace
        .write("class/rustacean/echo.rs", "include!(\"part.rs\");")
        .write("class/rustacean/part.rs", workspace.read("model.rs"))
        .write("class/rustacean/rust-toolchain", "1.0");
    let output = CommandOutput::capture(
        workspace.create_command("grade class -p echo --format json").env("TOKEN", "x"),
    );
    assert_eq!(
        list_grades(output.assert_exit_code(0)),
        [
            "classmate: 0",
            "good: 100",
            "includer: 0",
            "lister: 0",
            "model: 0",
            "own: 100",
            "rustacean: 100",
            "teacher: 0",
            "variable: 0"
        ]
    );
}

#[test]
fn resource_limits_apply_to_each_submission() {
    if !require_tool("gcc") {
        return;
    }
    let Some(workspace) = create_course() else { return };
    let create_c_source = |body: &str| {
        format!(
            "#include <stdio.h>\n#include <unistd.h>\n#include <signal.h>\n#include <sys/stat.h>\nint main() {{ {body} }}"
        )
    };
    // Each program passes only if its operation is allowed, and terminates without being killed.
    let programs = [
        (
            "spawner",
            "for (int i = 0; i < 1500; i++) { int p = fork(); if (p < 0) return 1; if (!p) { sleep(20); return 0; } } puts(\"1\");",
        ),
        (
            "filler",
            "static char b[1 << 24]; for (int i = 0; i < 40; i++) { char n[9]; sprintf(n, \"%d\", i); fwrite(b, 1, sizeof b, fopen(n, \"w\")); usleep(2000); } puts(\"1\");",
        ),
        ("killer", "if (kill(getppid(), 0) == 0) puts(\"1\");"),
        ("nester", "for (int i = 0; i < 5000; i++) if (mkdir(\"d\", 0700) || chdir(\"d\")) break;"),
    ];
    for (name, body) in programs {
        workspace.write(&format!("class/{name}/other.c"), create_c_source(body));
    }
    workspace
        .write("class/bomber/other.c", "#include \"/dev/zero\"")
        .write("class/zed/other.sh", CORRECT_SOLUTION);
    let output = workspace.run_judge("grade class -p Other --time-limit 10 --format json");
    assert_eq!(
        list_grades(output.assert_exit_code(0)),
        ["bomber: 0", "filler: 0", "killer: 0", "nester: 0", "spawner: 0", "zed: 100"]
    );
    output.assert_stdout_contains(r#""verdict":"OLE""#).assert_stdout_contains(r#""verdict":"CE""#);
}

#[test]
fn toolchain_that_fails_in_the_sandbox_is_a_judge_error() {
    let Some(workspace) = create_course() else { return };
    let library = workspace.write("library.sh", "").get_path("library.sh");
    let run = format!("['{{tool}}', '-c', '. {} && . $0', '{{source}}']", library.display());
    workspace.write_config(&format!(
        "[language.shell]\nextensions = ['sh']\ntool = 'sh'\nrun = {run}\ntemplate = 'true'"
    ));
    workspace
        .write("class/ann/echo.sh", CORRECT_SOLUTION)
        .run_json("echo")
        .assert_result("AC 100/100");
    workspace
        .run_judge("grade class")
        .assert_exit_code(2)
        .assert_stdout_contains("does not work under confinement");
}

#[test]
fn grading_without_a_sandbox_requires_the_unconfined_flag() {
    use seccompiler::{SeccompAction, SeccompFilter};
    let Some(workspace) = create_course() else { return };
    workspace.write("class/ann/echo.sh", CORRECT_SOLUTION);
    // The filter applies only to the spawned thread and its child processes.
    let rules = [(libc::SYS_landlock_create_ruleset, vec![])].into();
    let unsupported_action = SeccompAction::Errno(libc::ENOSYS as u32);
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        unsupported_action,
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let program: seccompiler::BpfProgram = filter.unwrap().try_into().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            seccompiler::apply_filter(&program).unwrap();
            workspace
                .run_judge("grade class")
                .assert_error("cannot sandbox")
                .assert_stderr_contains("--unconfined");
            assert_eq!(
                list_grades(&workspace.run_judge("grade class --unconfined --format json")),
                ["ann: 100, missing"]
            );
        });
    });
}

#[test]
fn program_cannot_find_the_size_of_an_answer() {
    if !require_tool("python3") {
        return;
    }
    let Some(workspace) = create_course() else { return };
    let source = format!(
        r#"import os, sys
answer = {:?}
os.symlink(answer, "link")
os.chdir(os.path.dirname(answer))
for find_size in [
    lambda: os.stat(answer), lambda: os.lstat("1.out"), lambda: os.stat(os.environ["TMPDIR"] + "/link"),
    lambda: os.fstat(os.open(answer, os.O_PATH)), lambda: os.stat("/proc/self/cwd/1.out"),
]:
    try: print(find_size())
    except OSError: pass
os.system("stat -c %s 1.out")
assert "testdata" not in os.readlink("/proc/self/fd/0")
assert os.stat(__file__).st_size > 0 and os.stat("/dev/stdin") == os.fstat(0)
print(sys.stdin.read())"#,
        workspace.get_path("testdata/Other/1.out")
    );
    let text = "1\n".repeat(100_000);
    workspace.write("testdata/Other/1.in", &text).write("testdata/Other/1.out", &text);
    workspace
        .write("class/ann/other.py", source)
        .run_judge("run Other class/ann/other.py")
        .assert_exit_code(1);
    assert_eq!(
        list_grades(&workspace.run_judge("grade class -p Other --format json")),
        ["ann: 100"]
    );
}
