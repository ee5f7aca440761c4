//! `judge add`.

use crate::support::TestWorkspace;

#[test]
fn add_saves_a_normalized_test_and_never_overwrites() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace
        .write("answer", "\u{feff}7\r\n")
        .run_judge_with_stdin("add p g/one --answer answer", "print 7")
        .assert_exit_code(0);
    assert_eq!(
        [workspace.read("testdata/p/g/one.in"), workspace.read("testdata/p/g/one.out")],
        ["print 7\n", "7\n"]
    );
    workspace
        .run_judge_with_stdin("add p g/one", "print 8")
        .assert_error("has a test g/one already");
    workspace
        .write("testdata/p/g/two.ANS", "kept")
        .run_judge_with_stdin("add p g/two", "print 8")
        .assert_error("already");
    assert_eq!(workspace.read("testdata/p/g/one.out"), "7\n");
    for label in ["../escape", "/root", "g/", "g/.hidden", "g/x~"] {
        workspace.run_judge(&format!("add p {label}")).assert_error("cannot be used as a name");
    }
}

#[test]
fn add_takes_the_answer_from_brute_or_else_from_the_solution() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace
        .write("input", "print mine")
        .run_judge("add p g/1 --input input")
        .assert_exit_code(0)
        .assert_stderr_contains("the solution itself");
    workspace.run_judge_with_stdin("add p g/crash", "exit 3").assert_error("exit code 3");
    workspace
        .write_script("problems/p/brute", "echo trusted")
        .run_judge("add p g/2 --input input")
        .assert_exit_code(0)
        .assert_stderr_contains("brute");
    assert_eq!(
        [workspace.read("testdata/p/g/1.out"), workspace.read("testdata/p/g/2.out")],
        ["mine\n", "trusted\n"]
    );
    workspace.run_json("p").assert_test_names("1 2");
}

#[test]
fn add_passes_a_nested_group_to_the_validator() {
    let workspace =
        TestWorkspace::with_scripted_solution("[[group]]\nname = 'main/small'\npoints = 1");
    workspace.write_script("problems/p/validator", "[ \"$2\" = main/small ]");
    workspace.run_judge_with_stdin("add p main/small/1", "print 1").assert_exit_code(0);
}

#[test]
#[cfg(target_os = "linux")]
fn add_stops_reading_after_one_ctrl_d() {
    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let terminal = openpt(flags).unwrap();
    unlockpt(&terminal).unwrap();
    let workspace = TestWorkspace::with_scripted_solution("");
    let mut command = workspace.create_command("add p g/1");
    command.stdin(ioctl_tiocgptpeer(&terminal, flags).unwrap());
    let judge = crate::support::BackgroundProcess::start(command);
    rustix::io::write(&terminal, b"1\n\x04").unwrap();
    judge.stdout.wait_for_line("saved testdata/p/g/1.in");
}

#[test]
fn add_takes_its_answer_from_the_named_solution() {
    let workspace = TestWorkspace::new();
    workspace
        .write_test("1", "", "")
        .write_script("solutions/p.sh", "echo 1")
        .write_script("solutions/p.other", "echo 2");
    workspace.run_judge_with_stdin("add p g/a", "0").assert_error("--solution");
    workspace
        .run_judge_with_stdin("add p g/a --solution solutions/p.other", "0")
        .assert_exit_code(0);
    assert_eq!(workspace.read("testdata/p/g/a.out"), "2\n");
}
