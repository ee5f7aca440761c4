//! Interactive problems.

use crate::support::TestWorkspace;

const DOUBLING_INTERACTOR: &str =
    "cat $1; read reply || { echo unexpected end >&2; exit 8; }; echo $reply > $2; [ $reply = 42 ]";

fn create_interactive_problem(interactor: &str, solution: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace
        .write("problems/p/problem.toml", "time_limit = 0.2\noutput_limit = 1")
        .write("testdata/p/1.in", "21");
    workspace
        .write_script("problems/p/interactor", interactor)
        .write_script("solutions/p", solution);
    workspace
}

#[test]
fn verdict_is_independent_of_process_scheduling() {
    let cases = [
        ("read n; echo 42", "AC"),
        ("read n; echo 42; echo more; echo more", "AC"),
        ("echo 42", "AC"),
        ("read n; echo 41", "WA"),
        ("read n; echo 41; exit 3", "WA"),
        ("read n; echo 41; while :; do :; done", "WA"),
        ("exit 0", "WA"),
        ("read n; exit 3", "RE"),
        ("read n; echo 42; exit 3", "RE"),
    ];
    for (solution, verdict) in cases {
        let workspace = create_interactive_problem(DOUBLING_INTERACTOR, solution);
        for number in 2..=20 {
            workspace.write(&format!("testdata/p/{number}.in"), "21");
        }
        workspace.run_json("p -j 8").assert_verdicts(&[verdict; 20].join(" "));
    }
}

#[test]
fn rejection_takes_precedence_over_an_earlier_crash() {
    let slow_interactor = "read reply; i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done; exit 1";
    create_interactive_problem(slow_interactor, "echo 41; exit 3")
        .run_json("p")
        .assert_verdicts("WA");
}

#[test]
fn limits_apply_to_interactive_solutions() {
    create_interactive_problem(DOUBLING_INTERACTOR, "while :; do :; done")
        .run_json("p")
        .assert_verdicts("TLE");
    create_interactive_problem(DOUBLING_INTERACTOR, "read n; echo 42; while :; do :; done")
        .run_json("p")
        .assert_verdicts("TLE");
    create_interactive_problem("cat > /dev/null", "exec yes").run_json("p").assert_verdicts("OLE");
}

#[test]
fn deadlock_suggests_a_missing_flush_and_shows_the_transcript() {
    create_interactive_problem(DOUBLING_INTERACTOR, "read n; read more")
        .run_judge("run p")
        .assert_exit_code(1)
        .assert_stdout_contains("TLE 1")
        .assert_stdout_contains("flush")
        .assert_stdout_contains("| < 21");
    create_interactive_problem(DOUBLING_INTERACTOR, "read n; echo 41")
        .run_judge("run p")
        .assert_stdout_contains("| < 21\n      | > 41\n");
}

#[test]
fn interactor_that_crashes_or_hangs_is_a_judge_error() {
    create_interactive_problem("kill -SEGV $$", "read n").run_json("p").assert_result("JE 0/100");
    create_interactive_problem("sleep 600", "read n").run_json("p").assert_result("JE 0/100");
}

#[test]
fn checker_judges_what_the_interactor_wrote() {
    let workspace = create_interactive_problem(DOUBLING_INTERACTOR, "read n; echo 42");
    workspace
        .write_script("problems/p/checker", "grep -qx 42 $2 && echo points 0.5 >&2 && exit 7")
        .run_json("p")
        .assert_result("PARTIAL 50/100");
}

#[test]
fn early_solution_exit_is_wa_even_if_the_interactor_crashes() {
    create_interactive_problem("read reply || kill -ABRT $$", "exit 0")
        .run_json("p")
        .assert_verdicts("WA");
}

#[test]
#[cfg(target_os = "linux")]
fn slow_interactor_is_not_a_deadlock() {
    let slow_interactor = format!(
        "'{}' 'spin 1600'; {DOUBLING_INTERACTOR}",
        crate::support::SCRIPTED_SOLUTION.display()
    );
    create_interactive_problem(&slow_interactor, "read n; echo 42")
        .run_json("p")
        .assert_verdicts("AC");
}

#[test]
fn interactor_may_close_its_output_early() {
    create_interactive_problem("cat $1; exec >&-; read reply; [ $reply = 1 ]", "exec wc -l")
        .run_json("p")
        .assert_verdicts("AC");
}

#[test]
fn interaction_uses_named_files() {
    let workspace =
        create_interactive_problem(DOUBLING_INTERACTOR, "read n < a.in; echo $((2 * n)) > a.out");
    workspace
        .write("problems/p/problem.toml", "input_file = 'a.in'\noutput_file = 'a.out'")
        .run_json("p")
        .assert_verdicts("AC");
}
