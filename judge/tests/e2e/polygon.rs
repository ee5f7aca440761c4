//! Polygon packages.

use crate::package_support::{CORRECT_SOLUTION, PARTIAL_SOLUTION, create_task};
use crate::support::TestWorkspace;

fn create_polygon_package(judging: &str, groups: &str) -> TestWorkspace {
    let xml = format!(
        r#"<problem><judging {judging}><testset name="pretests"/><testset name="tests">
        <time-limit>1500</time-limit><memory-limit>67108864</memory-limit>
        <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
        <tests><test method="manual" group="a" points="10"/><test method="generated" cmd="gen 7" group="a" points="20"/>
        <test method="generated" cmd="many" from-file="3" group="b" points="30"/><test method="generated" cmd="many" from-file="4" group="b" points="40"/></tests>
        <groups>{groups}</groups></testset></judging>
        <files><executables><executable><source path="files/gen.sh"/><binary path="files/gen.exe"/></executable><executable><source path="files/many.sh"/></executable></executables></files>
        <assets><checker><source path="files/check.sh"/></checker><solutions>
        <solution tag="main"><source path="solutions/right.sh"/></solution><solution tag="wrong-answer"><source path="solutions/small.sh"/></solution>
        </solutions></assets></problem>"#
    );
    create_task(&[
        ("problem.xml", &xml),
        ("tests/01", "1\r\n"),
        // This answer is for an input that is not in the package.
        ("tests/02.a", "999"),
        ("files/gen.sh", "echo $1"),
        ("files/many.sh", "echo 3 > 3; echo 4 > 4"),
        ("files/check.sh", "cmp -s $2 $3"),
        ("solutions/right.sh", CORRECT_SOLUTION),
        ("solutions/small.sh", PARTIAL_SOLUTION),
    ])
}

#[test]
fn polygon_groups_score_by_their_policy_and_dependencies() {
    let workspace = create_polygon_package("", "");
    workspace
        .run_json("task small.sh")
        .assert_result("WA 80/100")
        .assert_stderr_contains("the answers of 4 tests come from task/solutions/right.sh");
    workspace.run_judge("verify task").assert_exit_code(0);
    workspace.run_judge("run task").assert_stdout_contains("1.5 s, 64 MiB");
    workspace
        .write("task/files/check.sh", "echo points 5 >&2; exit 7")
        .run_json("task right.sh")
        .assert_result("PARTIAL 20/100");
    workspace
        .write("task/solutions/small.sh", CORRECT_SOLUTION)
        .run_judge("verify task")
        .assert_exit_code(1);

    create_polygon_package("", r#"<group name="a" points-policy="complete-group"/>"#)
        .run_json("task small.sh")
        .assert_result("WA 70/100");
    let dependent_group = r#"<group name="b" points-policy="each-test"><dependencies><dependency group="a"/></dependencies></group>"#;
    create_polygon_package("", dependent_group)
        .run_json("task small.sh")
        .assert_result("WA 10/100");
    let percent_workspace =
        create_polygon_package(r#"treat-points-from-checker-as-percent="true""#, "");
    percent_workspace
        .write("task/files/check.sh", "echo points 5 >&2; exit 7")
        .run_json("task right.sh")
        .assert_result("PARTIAL 5/100");
    create_polygon_package(r#"run-count="2""#, "")
        .run_judge("run task")
        .assert_error("run a solution twice");
}

#[test]
fn tests_are_generated_once_atomically_and_outside_the_package() {
    let workspace = create_polygon_package("", "");
    let count_files = || walkdir::WalkDir::new(workspace.get_path("task")).into_iter().count();
    let before = count_files();
    workspace.write("task/files/gen.sh", "od -An -N3 -tu4 /dev/urandom").write("zero.sh", "echo 2");
    let get_failing_input = || {
        workspace
            .run_judge("run task zero.sh --test 02")
            .assert_exit_code(1)
            .stdout
            .lines()
            .find(|line| line.contains("| "))
            .unwrap()
            .to_owned()
    };
    let first = get_failing_input();
    assert_eq!((get_failing_input(), count_files()), (first, before));
    workspace.write("task/files/gen.sh", "echo 123");
    assert!(get_failing_input().contains("123"));
    workspace
        .write("task/files/gen.sh", "exit 1")
        .run_judge("run task")
        .assert_error("`gen 7` failed");
    workspace.run_judge("list task").assert_exit_code(0);
    std::fs::remove_file(workspace.get_path("task/tests/01")).unwrap();
    workspace.run_judge("run task").assert_error("tests/01 is missing");
}

#[test]
fn polygon_checker_gets_the_group_only_if_it_reads_it() {
    let workspace = create_polygon_package("", "");
    let checker = "test \"$4 $5 $6 $7\" = '--testset tests --group b'";
    workspace.write("task/files/check.sh", format!("# checker.group()\n{checker}"));
    workspace.run_json("task right.sh").assert_verdicts("WA WA AC AC");
    workspace
        .write("task/files/check.sh", "test $# = 3")
        .run_json("task right.sh")
        .assert_verdicts("AC AC AC AC");
}
