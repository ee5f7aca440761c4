//! Sandbox restrictions, and cleanup of processes and temporary files.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use landlock::{Access, CompatLevel, Compatible, RulesetAttr};
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{
    BackgroundProcess, CommandOutput, TestWorkspace, require_capability, wait_until,
};

/// Lists the command lines of the processes whose `TMPDIR` is under `workspace`.
fn list_processes(workspace: &TestWorkspace) -> Vec<String> {
    let read_proc_file = |process: &fs::DirEntry, name: &str| {
        String::from_utf8_lossy(&fs::read(process.path().join(name)).unwrap_or_default())
            .into_owned()
    };
    let marker = format!("TMPDIR={}/", workspace.root.display());
    let entries = fs::read_dir("/proc").unwrap().flatten();
    entries
        .filter(|process| read_proc_file(process, "environ").contains(&marker))
        .map(|process| read_proc_file(&process, "cmdline"))
        .collect()
}

fn list_leaked_resources(workspace: &TestWorkspace) -> Vec<String> {
    let files = workspace.root.join("tmp").read_dir().unwrap().map(|file| format!("{file:?}"));
    list_processes(workspace).into_iter().chain(files).collect()
}

pub fn require_landlock() -> bool {
    let ruleset = landlock::Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    require_capability(
        "Landlock with network rules",
        ruleset.handle_access(landlock::AccessNet::from_all(landlock::ABI::V4)).is_ok(),
    )
}

fn start_with_detached_child() -> (TestWorkspace, BackgroundProcess) {
    let workspace = TestWorkspace::with_scripted_solution("time_limit = 1000");
    workspace.write_scripted_tests("g", &["write leaked; detach sleep 600000; sleep 600000"]);
    let judge = BackgroundProcess::start(workspace.create_command("run p"));
    wait_until("the detached child runs", || {
        list_processes(&workspace).iter().any(|process| process.contains("sleep 600000"))
    });
    (workspace, judge)
}

#[test]
fn no_process_or_file_outlives_a_test() {
    let workspace = TestWorkspace::with_scripted_solution("time_limit = 0.1");
    workspace
        .write_scripted_tests(
            "g",
            &["detach sleep 600000; print ok", "detach sleep 600000; spin 60000"],
        )
        .run_json("p")
        .assert_verdicts("AC TLE");
    assert_eq!(list_leaked_resources(&workspace), [""; 0]);
}

#[test]
fn no_process_or_file_outlives_an_interrupted_judge() {
    for signal in [Signal::INT, Signal::TERM] {
        let (workspace, mut judge) = start_with_detached_child();
        kill_process(Pid::from_child(&judge.child), signal).unwrap();
        assert_eq!(judge.child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(list_leaked_resources(&workspace), [""; 0]);
    }
}

#[test]
fn solutions_end_even_if_the_judge_is_killed() {
    let (workspace, judge) = start_with_detached_child();
    drop(judge);
    wait_until("all is cleaned up", || list_leaked_resources(&workspace).is_empty());
}

#[test]
fn each_test_starts_in_an_empty_directory() {
    let workspace = TestWorkspace::new();
    workspace.write_script(
        "solutions/p",
        "ls -A | wc -l; mkdir -p a/b && touch a/b/c .d && chmod 0 a/b a . && echo made",
    );
    workspace
        .write_test("1", "", "0 made")
        .write_test("2", "", "0 made")
        .run_json("p -j 1")
        .assert_verdicts("AC AC");
}

#[test]
fn solution_does_not_inherit_environment_variables() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace.write_test("1", "getenv API_TOKEN", "unset");
    CommandOutput::capture(workspace.create_command("run p").env("API_TOKEN", "secret"))
        .assert_exit_code(0);
}

#[test]
fn solution_cannot_write_outside_read_answers_or_connect() {
    if !require_landlock() {
        return;
    }
    let workspace = TestWorkspace::with_scripted_solution("");
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    workspace
        .write("elsewhere/linked.out", "denied")
        .write("notes.txt", "")
        .create_symlink("shortcut", "testdata/p");
    let create_instruction =
        |opcode: &str, path: &str| format!("{opcode} {}", workspace.get_path(path).display());
    workspace
        .write("testdata/p/1.in", create_instruction("read", "elsewhere/linked.out"))
        .create_symlink("testdata/p/1.out", "../../elsewhere/linked.out");
    workspace.write_test("2", create_instruction("read", "testdata/p/2.out"), "denied").write_test(
        "3",
        create_instruction("read", "shortcut/3.out"),
        "denied",
    );
    workspace.write_test("4", create_instruction("write", "escaped"), "denied").write_test(
        "5",
        create_instruction("write", "notes.txt"),
        "denied",
    );
    workspace.write_test("6", format!("connect {}", server.local_addr().unwrap()), "denied");
    workspace.write_test(
        "7",
        format!("write own\nwrite /dev/null\n{}", create_instruction("read", "notes.txt")),
        "allowed allowed allowed",
    );
    workspace.run_json("p").assert_verdicts("AC AC AC AC AC AC AC");
}

#[test]
fn answers_in_the_solution_directory_are_unreadable() {
    if require_landlock() {
        let workspace = TestWorkspace::new();
        workspace.write("1.in", "").write("1.out", "42").write_script(
            "cheat",
            &format!("cat {} || echo 0", workspace.get_path("1.out").display()),
        );
        workspace.run_json(". cheat").assert_verdicts("WA");
    }
}

#[test]
fn input_of_any_size_can_be_reopened_by_name() {
    let workspace = TestWorkspace::new();
    let long_text = "1234567\n".repeat(100_000);
    workspace
        .write_script("solutions/p", "cat /dev/stdin > /dev/stdout")
        .write_test("1", "1\n", "1\n")
        .write_test("2", &long_text, &long_text)
        .run_json("p")
        .assert_verdicts("AC AC");
}

/// Shell commands that each print `denied` if they fail, as all of them should.
fn create_denied_commands(workspace: &TestWorkspace) -> String {
    let notes = workspace.write("notes.txt", "kept").get_path("notes.txt");
    let notes = notes.display();
    let commands = [
        format!("echo x > {notes}"),
        format!("chmod 777 {notes}"),
        format!("touch -d 2001-01-01 {notes}"),
    ];
    let commands =
        commands.map(|command| format!("({command}) 2>/dev/null || echo denied")).join("\n");
    format!("{commands}\n{} udp", crate::support::SCRIPTED_SOLUTION.display())
}

const ALL_DENIED: &str = "denied denied denied denied";

#[test]
fn solutions_checkers_and_build_scripts_are_sandboxed() {
    if !require_landlock() {
        return;
    }
    let workspace = TestWorkspace::new();
    let denied_commands = create_denied_commands(&workspace);
    let allowed_commands = "touch own && chmod 600 own && touch -d 2001-01-01 own";
    workspace
        .write_test("1", "", ALL_DENIED)
        .write_script("solutions/p", &format!("{allowed_commands} && {denied_commands}"))
        .run_json("p")
        .assert_verdicts("AC");
    let assert_all_denied =
        format!("said=$( {denied_commands} ); [ \"$(echo $said)\" = '{ALL_DENIED}' ]");
    workspace
        .write_script("problems/p/checker", &assert_all_denied)
        .run_json("p")
        .assert_verdicts("AC");
    workspace
        .write("k/data/secret/1.in", "")
        .write("k/data/secret/1.ans", "")
        .write("k/problem.yaml", "validation: custom\nlimits: {time_limit: 5}");
    workspace.write_script(
        "k/output_validators/v/build",
        &format!("{assert_all_denied} && echo 'exit 42' | sed '1i#!/bin/sh' > run && chmod +x run"),
    );
    workspace.run_json("k solutions/p").assert_verdicts("AC");
    assert_eq!(workspace.read("notes.txt"), "kept");
}

#[test]
fn solution_and_compiler_cannot_read_answers_or_jury_programs() {
    if !require_landlock() || !crate::support::require_tool("gcc") {
        return;
    }
    let workspace = TestWorkspace::new();
    let create_including_source = |file: &str| {
        format!(
            "#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include {:?}\n); }}",
            workspace.get_path(file)
        )
    };
    workspace
        .write_test("1", "", "42")
        .write_script("problems/p/brute", "echo 42")
        .write("my/lib/n.h", "42");
    workspace
        .write("a.c", create_including_source("my/lib/n.h"))
        .run_json("p a.c")
        .assert_verdicts("AC");
    workspace
        .write("a.c", create_including_source("testdata/p/1.out"))
        .run_json("p a.c")
        .assert_result("CE 0/100");
    workspace
        .write_script("b", &format!("sh {}", workspace.get_path("problems/p/brute").display()))
        .run_json("p b")
        .assert_verdicts("RE");
    // A cached build is not reused for a problem whose answer file it includes.
    workspace.write("plain/1.in", "").write("plain/1.out", "42").write("plain/n.h", "42");
    workspace
        .write("a.c", create_including_source("plain/1.out"))
        .run_json("p a.c")
        .assert_verdicts("AC");
    workspace.run_json("plain a.c").assert_result("CE 0/100");
    workspace
        .write("a.c", create_including_source("plain/n.h"))
        .run_json("plain a.c")
        .assert_verdicts("AC");
}

#[test]
fn temporary_files_and_shared_memory_work_and_are_cleaned_up() {
    if !crate::support::require_tool("gcc") || !crate::support::require_tool("python3") {
        return;
    }
    let workspace = TestWorkspace::new();
    let name = format!("/judge-test-{}", std::process::id());
    let c_source = format!("#include <fcntl.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <sys/mman.h>
        int main() {{ char name[] = \"/tmp/xXXXXXX\"; FILE* file = tmpfile(); fputs(\"6\", file); rewind(file);
        if (mkstemp(name) > 0 && shm_open(\"{name}\", O_RDWR | O_CREAT, 0600) > 0) putchar(getc(file)); }}");
    workspace
        .write_test("1", "", "6")
        .write("a.c", c_source)
        .run_json("p a.c")
        .assert_verdicts("AC");
    assert!(!std::path::Path::new(&format!("/dev/shm{name}")).exists());
    for pool in [
        "multiprocessing.Pool",
        "multiprocessing.pool.ThreadPool",
        "multiprocessing.get_context('spawn').Pool",
    ] {
        let source = format!(
            "import multiprocessing.pool\nif __name__ == '__main__':\n    with {pool}(2) as pool: print(sum(pool.map(abs, [-1, 2, 3])))"
        );
        workspace.write("a.py", source).run_json("p a.py --time-limit 10").assert_verdicts("AC");
    }
    // numba writes its `cache=True` artifacts to this directory.
    workspace
        .write_script("b", "mkdir $XDG_CACHE_HOME/numba && echo 6")
        .run_json("p b")
        .assert_verdicts("AC");
}

#[test]
fn sigint_at_any_time_leaks_no_resources() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace.write_scripted_tests("g", &["write leaked"; 40]);
    for step in 0..150 {
        let mut judge =
            workspace.create_command("run p").stdout(std::process::Stdio::null()).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_micros(step * 80));
        kill_process(Pid::from_child(&judge), Signal::INT).unwrap();
        judge.wait().unwrap();
    }
    assert_eq!(list_leaked_resources(&workspace), [""; 0]);
}
