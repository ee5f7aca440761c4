//! Every write to a user's directory is atomic.

use crate::support::{TestWorkspace, require_mount_namespaces};

/// Runs a shell script in which `$1` is the judge, on a disk of 64 KiB.
fn run_on_small_disk(workspace: &TestWorkspace, script: &str) -> String {
    let setup =
        format!("mkdir small; mount -t tmpfs -o size=64k none small; cd small; {script}; exit");
    workspace.run_judge_in_shell("unshare -rm", &setup, "").stdout
}

#[test]
fn init_on_a_full_disk_leaves_no_files() {
    if require_mount_namespaces() {
        assert_eq!(run_on_small_disk(&TestWorkspace::new(), "$1 init; echo $?; ls -A"), "2\n");
    }
}

#[test]
fn export_on_a_full_disk_keeps_the_earlier_file() {
    if require_mount_namespaces() {
        let workspace = TestWorkspace::new();
        workspace
            .write_test("1", "", "")
            .write_script("short", "")
            .write_script("long", &"#".repeat(100_000));
        let script =
            "$1 export p ../short -o out; $1 export p ../long -o out; echo $?; ls -A; cat out";
        assert_eq!(run_on_small_disk(&workspace, script), "2\nout\n#!/bin/sh\n\n");
    }
}

#[test]
fn interrupted_add_leaves_the_whole_test_and_no_temporary_file() {
    let workspace = TestWorkspace::new();
    workspace.write_test("1", "", "").write("large", "1234567\n".repeat(8 << 20));
    let mut judge = crate::support::BackgroundProcess::start(
        workspace.create_command("add p g/a --input large --answer large"),
    );
    while !workspace.get_path("testdata/p/g").exists() {
        assert!(
            judge.child.try_wait().unwrap().is_none()
                || workspace.get_path("testdata/p/g").exists()
        );
    }
    let process = rustix::process::Pid::from_child(&judge.child);
    let _ = rustix::process::kill_process(process, rustix::process::Signal::INT);
    judge.child.wait().unwrap();
    let entries = std::fs::read_dir(workspace.get_path("testdata/p/g")).unwrap().flatten();
    let mut files: Vec<_> =
        entries.map(|entry| (entry.file_name(), entry.metadata().unwrap().len())).collect();
    files.sort();
    assert_eq!(files, [("a.in".into(), 64 << 20), ("a.out".into(), 64 << 20)]);
}
