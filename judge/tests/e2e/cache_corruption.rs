//! A corrupt cache entry is rebuilt or gives JE. It never determines a solution's verdict.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use crate::support::{BackgroundProcess, TestWorkspace, require_tool, wait_until};

pub fn list_cached_files(workspace: &TestWorkspace) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(&workspace.cache).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

pub fn truncate_to_half(path: &PathBuf) {
    let file = File::options().write(true).open(path).unwrap();
    file.set_len(file.metadata().unwrap().len() / 2).unwrap();
}

#[test]
fn each_truncated_file_is_rebuilt() {
    if !require_tool("gcc") {
        return;
    }
    let workspace = TestWorkspace::with_private_cache();
    workspace
        .write_test("1", "", "3")
        .write("solutions/p.c", "#include <stdio.h>\nint main() { puts(\"3\"); }");
    workspace.run_json("p").assert_result("AC 100/100");
    let paths = list_cached_files(&workspace);
    assert!(paths.iter().any(|path| path.ends_with("program")));
    for path in paths {
        truncate_to_half(&path);
        workspace.run_json("p").assert_result("AC 100/100");
    }
}

#[test]
fn truncated_library_in_the_cargo_directory_is_rebuilt() {
    let workspace = TestWorkspace::with_private_cache();
    workspace
        .write_test("1", "", "1")
        .write("Cargo.toml", "[package]\nname = 'mylib'\nversion = '0.1.0'\nedition = '2024'\n")
        .write("src/lib.rs", "pub const VALUE: u8 = 1;")
        .write("solutions/p.rs", "fn main() { println!(\"{}\", mylib::VALUE); }");
    workspace.run_json("p").assert_result("AC 100/100");
    for path in list_cached_files(&workspace) {
        if !path.ends_with(".manifest") {
            truncate_to_half(&path);
        }
    }
    workspace.run_json("p").assert_result("AC 100/100");
}

#[test]
fn extracted_zip_with_a_missing_test_is_extracted_again() {
    if !require_tool("python3") {
        return;
    }
    let workspace = TestWorkspace::with_private_cache();
    workspace.write_test("1", "", "3").write_test("2", "", "4").write_script("three", "echo 3");
    let mut zip = Command::new("python3");
    assert!(
        zip.args(["-m", "zipfile", "-c", "p.zip", "testdata/p"])
            .current_dir(workspace.get_path(""))
            .status()
            .unwrap()
            .success()
    );
    workspace.run_json("p.zip three").assert_verdicts("AC WA");
    for path in list_cached_files(&workspace) {
        if path.file_stem().unwrap() == "2" {
            fs::remove_file(path).unwrap();
        }
    }
    workspace.run_json("p.zip three").assert_verdicts("AC WA");
}

#[test]
fn cache_that_is_removed_during_a_run_gives_a_judge_error() {
    let workspace = TestWorkspace::with_private_cache();
    let marker = workspace.get_path("../removed");
    let language = "extensions = ['copy']\ntool = 'cp'\ncompile = ['{tool}', '{source}', '{binary}']\nrun = ['sh', '{binary}']";
    workspace
        .write_config(&format!("[language.copy]\n{language}"))
        .write_test("1", "", "3")
        .write_test("2", "", "3")
        .write(
            "solutions/p.copy",
            format!(
                "touch started; until [ -e {} ]; do sleep 0.01; done; echo 3",
                marker.display()
            ),
        );
    let mut judge =
        BackgroundProcess::start(workspace.create_command("run p -j 1 --time-limit 60"));
    wait_until("the first test has started", || {
        let mut entries = walkdir::WalkDir::new(workspace.root.join("tmp")).into_iter().flatten();
        entries.any(|entry| entry.file_name() == "started")
    });
    fs::remove_dir_all(&workspace.cache).unwrap();
    workspace.write("../removed", "");
    judge.stderr.wait_for_line("were changed or removed during the run");
    assert_eq!(judge.child.wait().unwrap().code(), Some(2));
}
