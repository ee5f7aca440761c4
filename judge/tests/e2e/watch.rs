//! `judge run --watch`.

use crate::support::{BackgroundProcess, TestWorkspace};

#[test]
fn every_kind_of_save_starts_a_run() {
    let workspace = TestWorkspace::new();
    let main = "#[path = \"../lib/n.rs\"] mod n; fn main() { print!(\"{}\", n::N); }";
    workspace
        .write_test("g/1", "", "1")
        .write("solutions/p.rs", main)
        .write("lib/n.rs", "pub const N: u8 = 1;");
    let judge = BackgroundProcess::start(workspace.create_command("run p --watch --format json"));
    let wait_for_result = |verdict: &str, score: u32| {
        judge.stdout.wait_for_line(&format!(r#"p.rs","verdict":"{verdict}","score":{score},"#))
    };
    wait_for_result("AC", 100);
    workspace.write("lib/n.rs", "pub const N: u8 = 2;");
    wait_for_result("WA", 0);
    for (edit, verdict, score) in [("fn", "CE", 0), ("fn main() { print!(\"1\") }", "AC", 100)] {
        workspace.write("solutions/.p.rs.tmp", edit);
        std::fs::rename(
            workspace.get_path("solutions/.p.rs.tmp"),
            workspace.get_path("solutions/p.rs"),
        )
        .unwrap();
        wait_for_result(verdict, score);
    }
    workspace.write_test("new/1", "", "2");
    wait_for_result("WA", 0);
    workspace.write("testdata/p/new/1.out", "1");
    wait_for_result("AC", 100);
    workspace.write("problems/p/problem.toml", "[[group]");
    judge.stderr.wait_for_line("problem.toml:1");
    workspace.write("problems/p/problem.toml", "[[group]]\nname = 'g'\npoints = 7");
    wait_for_result("AC", 7);
}

#[test]
fn stale_run_is_cancelled() {
    let workspace = TestWorkspace::with_scripted_solution("time_limit = 3000");
    let judge = BackgroundProcess::start(
        workspace
            .write_scripted_tests("g", &["sleep 6000000"])
            .create_command("run p --watch --format json"),
    );
    judge.stderr.wait_for_line("watching");
    crate::support::wait_until("the run has begun", || {
        walkdir::WalkDir::new(workspace.root.join("tmp")).min_depth(2).into_iter().next().is_some()
    });
    workspace.write_scripted_tests("g", &["print ok"]);
    judge.stdout.wait_for_line(r#""verdict":"AC""#);
}

#[test]
fn directory_that_is_replaced_is_still_watched() {
    let workspace = TestWorkspace::new();
    let judge = BackgroundProcess::start(
        workspace
            .write_test("1", "", "1")
            .write_script("solutions/p", "echo 1")
            .create_command("run p --watch --format json"),
    );
    judge.stdout.wait_for_line(r#""verdict":"AC""#);
    for (output_text, verdict) in [("2", "WA"), ("1", "AC")] {
        workspace.write_script("new/p", "exit 1");
        std::fs::rename(
            workspace.get_path("solutions"),
            workspace.get_path(&format!("old-{output_text}")),
        )
        .unwrap();
        std::fs::rename(workspace.get_path("new"), workspace.get_path("solutions")).unwrap();
        judge.stdout.wait_for_line(r#""verdict":"RE""#);
        workspace.write_script("solutions/p", &format!("echo {output_text}"));
        judge.stdout.wait_for_line(&format!(r#""verdict":"{verdict}""#));
    }
}

#[test]
fn module_that_is_imported_indirectly_is_watched() {
    if crate::support::require_tool("python3") {
        let workspace = TestWorkspace::new();
        workspace
            .write("solutions/p.py", "from lib.a import N; print(N)")
            .write("solutions/lib/a.py", "from .b import N");
        let judge = BackgroundProcess::start(
            workspace
                .write_test("1", "", "1")
                .write("solutions/lib/b.py", "N = 1")
                .create_command("run p --watch --format json"),
        );
        judge.stdout.wait_for_line(r#""verdict":"AC""#);
        workspace.write("solutions/lib/b.py", "N = 2");
        judge.stdout.wait_for_line(r#""verdict":"WA""#);
    }
}

#[test]
fn without_a_target_the_last_saved_source_is_judged() {
    let workspace = TestWorkspace::new();
    workspace.write_config(crate::support::SHELL_LANGUAGE);
    workspace.write("a_1.in", "").write("a_1.ans", "1");

    let judge = BackgroundProcess::start(
        workspace.write("a.sh", "echo 1").create_command("run --watch --format json"),
    );
    judge.stdout.wait_for_line(r#"a.sh","verdict":"AC""#);
    workspace.write("b_1.in", "").write("b_1.ans", "1");
    for (source, script, verdict) in
        [("b.sh", "echo 2", "WA"), ("a.sh", "exit 1", "RE"), ("b.sh", "echo  1", "AC")]
    {
        workspace.write(".saving", script);
        std::fs::rename(workspace.get_path(".saving"), workspace.get_path(source)).unwrap();
        let report = judge.stdout.wait_for_line("verdict");
        assert!(report.contains(&format!(r#"{source}","verdict":"{verdict}""#)), "{report}");
    }
}

#[test]
fn watch_started_in_an_empty_directory_judges_the_saved_file() {
    let workspace = TestWorkspace::new();
    let judge = BackgroundProcess::start(workspace.create_command("run --watch --format json"));
    judge.stderr.wait_for_line("watching for changes");
    workspace
        .write_test("1", "", "1")
        .write_script("solutions/p.sh", "echo 1")
        .write_script("solutions/p.other", "echo 2");
    workspace
        .write("testdata/q/1.in", "")
        .write("testdata/q/1.out", "1")
        .write_script("solutions/q.sh", "echo 1");
    judge.stdout.wait_for_line(r#"q.sh","verdict":"AC""#);
    workspace.write_script("solutions/p.sh", "echo 3");
    // With the whole problem as the target, `p.other` would come first.
    assert!(judge.stdout.wait_for_line(r#""problem":"p""#).contains(r#"p.sh","verdict":"WA""#));
}

#[test]
fn file_read_by_the_checker_is_watched() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace.write_scripted_tests("all", &["print ok"]).write("../data/code", "0");
    workspace.write_script(
        "problems/p/checker",
        &format!("exit $(cat {}/data/c*)", workspace.root.display()),
    );
    let judge = BackgroundProcess::start(workspace.create_command("run p --watch --format json"));
    judge.stdout.wait_for_line(r#""verdict":"AC""#);
    workspace.write("../data/code", "1");
    judge.stdout.wait_for_line(r#""verdict":"WA""#);
}
