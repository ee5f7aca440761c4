//! `judge run` on several solutions or problems.

use crate::support::SHELL_LANGUAGE;
use crate::verify::create_valid_problem;

#[test]
fn directory_of_solutions_is_reported_as_a_table() {
    let workspace = create_valid_problem();
    workspace.write_config(SHELL_LANGUAGE);
    workspace
        .write("class/ana.sh", "cat")
        .write("class/bo/main.sh", "echo 1")
        .write("class/cy.rs", "fn")
        .write("class/marks.csv", "");
    let output = workspace.run_judge("run p class");
    let rows: Vec<_> = output
        .assert_exit_code(1)
        .stdout
        .lines()
        .map(|row| row.split_whitespace().take(5).collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(
        rows[1..],
        [
            "solution small large verdict score",
            "ana.sh AC 40 AC 60",
            "bo/main.sh AC 40 WA WA",
            "cy.rs CE CE CE 0/100"
        ]
    );
    assert_eq!(workspace.run_json("p class").stdout.lines().count(), 3);
    workspace
        .write("class/di.hs", "")
        .write("class/ed/sol.txt", "")
        .run_judge("run p class")
        .assert_error("di.hs")
        .assert_stderr_contains("no source file in class/ed");
}

#[test]
fn one_broken_problem_does_not_stop_the_others() {
    create_valid_problem()
        .write("problems/broken/problem.toml", "=")
        .run_json("")
        .assert_error("broken/problem.toml:1")
        .assert_stdout_contains(r#""problem":"p""#);
}

#[test]
fn one_dangling_link_does_not_stop_the_other_solutions() {
    let workspace = create_valid_problem();
    workspace
        .write_config(SHELL_LANGUAGE)
        .write("class/a.sh", "cat")
        .create_symlink("class/b.sh", "gone.sh");
    workspace
        .run_json("p class")
        .assert_error("class/b.sh is a broken link")
        .assert_stdout_contains(r#"a.sh","verdict":"AC""#);
}

#[test]
fn table_keeps_the_distinguishing_part_of_each_path() {
    let workspace = create_valid_problem();
    workspace
        .write_config(SHELL_LANGUAGE)
        .write("class/ana/p/a.sh", "cat")
        .write("class/bo/p/b.sh", "cat");
    workspace
        .run_judge("run p class")
        .assert_stdout_contains("ana/p/a.sh")
        .assert_stdout_contains("bo/p/b.sh");
}
