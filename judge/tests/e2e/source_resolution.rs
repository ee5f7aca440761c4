//! Resolving a source file or an id prefix to its tests.

use crate::testers::create_echo_sources;

#[test]
fn each_source_gets_only_the_tests_that_are_named_after_it() {
    let workspace = create_echo_sources(&["a.sh", "a_hard.sh", "b.sh", "1.sh", "untested.sh"]);
    for test in ["a_1", "a2", "a_hard_1", "ab", "tests/b/x", "1_1", "10"] {
        workspace.write(&format!("{test}.in"), "1").write(&format!("{test}.ans"), "1");
    }
    workspace.write_script("a.out", "");
    for (source, names) in [("a.sh", "a2 a_1"), ("a_hard.sh", "1"), ("b.sh", "x"), ("1.sh", "1")] {
        workspace.run_json(source).assert_exit_code(0).assert_test_names(names);
    }
    workspace.run_judge("run untested.sh").assert_error("has no tests");
    let output = workspace.run_json("a.sh untested.sh b.sh");
    output
        .assert_exit_code(0)
        .assert_stdout_contains(r#""problem":"a","solution":"a.sh""#)
        .assert_stdout_contains(r#""problem":"a","solution":"untested.sh""#)
        .assert_stdout_contains(r#""problem":"b","solution":"b.sh""#);
    assert_eq!(workspace.run_json("").assert_exit_code(0).stdout.lines().count(), 4);
    assert_eq!(workspace.run_json("a.sh b.sh").assert_exit_code(0).stdout.lines().count(), 2);
}

#[test]
fn source_resolves_to_a_problem_by_location_or_name() {
    let workspace = create_echo_sources(&[
        "solutions/p.sh",
        "scratch/P.sh",
        "problems/p/wrong/x.sh",
        "../plain/main.sh",
    ]);
    workspace
        .write_test("g/1", "1", "1")
        .write("solutions/p.py", "not judged")
        .write("../plain/test/s.in", "2")
        .write("../plain/test/s.out", "3");
    for source in ["solutions/p.sh", "scratch/P.sh", "problems/p/wrong/x.sh"] {
        workspace
            .run_json(source)
            .assert_exit_code(0)
            .assert_stdout_contains(source)
            .assert_verdicts("AC");
    }
    workspace.run_json("../plain/main.sh").assert_verdicts("WA");
}

#[test]
fn unique_id_prefix_resolves_to_the_problem() {
    let workspace = create_echo_sources(&[
        "solutions/d-max.sh",
        "solutions/e1-easy.sh",
        "solutions/e2-hard.sh",
    ]);
    for id in ["d-max", "e1-easy", "e2-hard"] {
        workspace
            .write(&format!("testdata/{id}/1.in"), "1")
            .write(&format!("testdata/{id}/1.out"), "1");
    }
    workspace.run_json("D").assert_exit_code(0).assert_stdout_contains("d-max");
    workspace.run_judge("run e").assert_error("`e` could be e1-easy, e2-hard");
    workspace.run_judge("run p").assert_error("there is no problem `p`");
}

#[test]
fn source_finds_the_tests_that_its_directory_finds() {
    for (input, answer) in [
        ("samples/1.in", "samples/1.out"),
        ("downloaded/large/1.in", "downloaded/large/1.ans"),
        ("tests/large/01", "tests/large/01.a"),
        ("inputs/1.txt", "outputs/1.txt"),
        ("input0.txt", "output0.txt"),
        ("1.IN", "1.OUT"),
    ] {
        let workspace = create_echo_sources(&["sol.sh"]);
        workspace.write(input, "1").write(answer, "2");
        for target in [".", "sol.sh"] {
            workspace.run_json(target).assert_verdicts("WA");
        }
    }
    // These tests belong to another problem.
    let workspace = create_echo_sources(&["sol.sh", "b/main.sh"]);
    workspace.write("b/1.in", "1").write("b/1.out", "1");
    workspace.run_judge("run sol.sh").assert_error("has no tests");
}

#[test]
fn source_test_directory_may_have_subdirectories() {
    let workspace = create_echo_sources(&["a.sh", "b.sh"]);
    workspace.write("tests/a/1.in", "1").write("tests/a/1.out", "1");
    workspace.write("tests/a/large/1.IN", "1").write("tests/a/large/1.OUT", "2");
    workspace.run_json("a.sh").assert_verdicts("AC WA");
}
