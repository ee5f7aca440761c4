//! `judge run --format events`.

use serde_json::{Value, json};

use crate::support::{CommandOutput, TestWorkspace, require_tool};

/// Parses every line of stdout, and returns the events whose `type` is `event_type`.
fn parse_events(output: &CommandOutput, event_type: &str) -> Vec<Value> {
    let events = output.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    events.filter(|event| event["type"] == event_type).collect()
}

/// Returns `TEST=VERDICT` for each `test_finished` event, sorted by test.
fn format_verdicts(output: &CommandOutput) -> String {
    let mut verdicts: Vec<_> = parse_events(output, "test_finished")
        .iter()
        .map(|event| format!("{}={}", event["test"], event["verdict"]).replace('"', ""))
        .collect();
    verdicts.sort();
    verdicts.join(" ")
}

#[test]
fn stream_has_the_build_each_result_and_the_json_report() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace.write_scripted_tests("g", &["print no", "print ok", "print bad"]);
    let output = workspace.run_judge("run p -j 1 --format events");
    output.assert_exit_code(1);
    assert_eq!(parse_events(&output, "build_finished")[0]["success"], true);
    assert_eq!(format_verdicts(&output), "g/1=WA g/2=AC g/3=WA");
    // Reports keep a diff only for a group's first failure, but events have one for each.
    assert_eq!(
        parse_events(&output, "test_finished")[2]["diff"],
        json!([
            {"kind": "expected", "line": 1, "text": "ok"},
            {"kind": "actual", "line": 1, "text": "bad"},
        ])
    );
    let last_event: Value = serde_json::from_str(output.stdout.lines().last().unwrap()).unwrap();
    assert_eq!(last_event["type"], "run_finished");
    let report = workspace.run_json("p").parse_json();
    for key in ["version", "problem", "solution", "verdict", "score", "max_score"] {
        assert_eq!(last_event[key], report[key], "{key}");
    }
}

#[test]
fn probe_timeout_is_not_emitted() {
    let workspace = TestWorkspace::with_scripted_solution("");
    // 500 ms exceeds a probe run's 20% of the time limit, so the scheduler reruns these tests.
    workspace.write_scripted_tests("g", &["spin 500; print ok"; 2]);
    let output = workspace.run_judge("run p -j 2 --time-limit 2 --format events");
    assert_eq!(format_verdicts(output.assert_exit_code(0)), "g/1=AC g/2=AC");
}

#[test]
fn skipped_tests_are_emitted() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace.write_scripted_tests("g", &["print no", "print ok"]);
    let output = workspace.run_judge("run p -j 1 --fail-fast --format events");
    assert_eq!(format_verdicts(&output), "g/1=WA g/2=SKIP");
}

#[test]
fn failed_build_has_the_compiler_log() {
    if !require_tool("g++") {
        return;
    }
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace
        .write_scripted_tests("g", &["print ok"])
        .write("a.cpp", "int main() { undeclared_name; }");
    let output = workspace.run_judge("run p a.cpp --format events");
    let build = &parse_events(output.assert_exit_code(1), "build_finished")[0];
    assert_eq!(build["source"], "a.cpp");
    assert_eq!(build["success"], false);
    assert!(build["log"].as_str().unwrap().contains("undeclared_name"));
    assert_eq!(parse_events(&output, "run_finished")[0]["verdict"], "CE");
}

#[test]
fn errors_are_diagnostics() {
    let output = TestWorkspace::with_scripted_solution("").run_judge("run missing --format events");
    let diagnostic = parse_events(output.assert_exit_code(2), "diagnostic").pop().unwrap();
    assert_eq!(diagnostic["level"], "error");
    assert!(diagnostic["message"].as_str().unwrap().contains("missing"));
}

#[test]
fn verify_rejects_the_format() {
    TestWorkspace::new().run_judge("verify --format events").assert_error("invalid value 'events'");
}
