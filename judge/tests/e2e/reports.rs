//! The text, JSON, JUnit and HTML report formats.

use std::process::{Command, Stdio};

use quick_xml::events::Event;
use snapbox::{assert_data_eq, file};

use crate::support::{CommandOutput, TestWorkspace, require_tool};

const INJECTION_TEXT: &str = "</pre><script>document.title='owned'</script>]]>&amp;ESC[2J";

fn create_mixed_failures() -> TestWorkspace {
    let workspace = TestWorkspace::with_scripted_solution("compare = 'exact'");
    workspace.write_test("a-fine/1", "print 1", "1");
    workspace.write_test("b-spaces/1", "print 1\nprint 2 3 ", "1\n2 3");
    workspace.write_test(
        "c-missing line/1",
        "print 1\nprint 3\nprint 4\nerr debug: n=4",
        "1\n2\n3\n4",
    );
    workspace.write_test(
        "d-long/1",
        format!("print {}9 {}", "1 ".repeat(500), "2 ".repeat(500)),
        format!("{}8 {}", "1 ".repeat(500), "2 ".repeat(500)),
    );
    workspace.write_test("e-invisible/1", "print a\u{200b}b\tc", "ab c").write_test(
        "f-crash/1",
        "print 1\nexit 7",
        "1",
    );
    workspace
}

fn create_injection_workspace() -> TestWorkspace {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace
        .write_test(
            "<b>\x1b[1m\"/1\n2",
            format!("print {INJECTION_TEXT}\nerr {INJECTION_TEXT}"),
            b"\xff\x00\xef\xbf\xbf",
        )
        .write_test("fine/1", "print 1", "1");
    workspace
}

#[test]
fn failure_order_is_independent_of_the_job_count() {
    for jobs in [1, 7] {
        assert_data_eq!(
            create_mixed_failures()
                .run_judge(&format!("run p --verbose -j {jobs}"))
                .assert_exit_code(1)
                .strip_measurements(),
            file!["snapshots/failures.txt"].raw()
        );
    }
}

#[test]
fn rerun_command_reruns_that_one_test() {
    let workspace = create_mixed_failures();
    let output = workspace.run_judge("-C solutions run p p --time-limit 3 --verbose");
    let command = output.stdout.lines().find_map(|line| {
        line.strip_prefix("  rerun: judge ").filter(|command| command.contains("missing"))
    });
    workspace.run_judge(&format!("{} --format json", command.unwrap())).assert_verdicts("WA");
}

#[test]
fn large_failure_is_truncated() {
    let workspace = TestWorkspace::with_scripted_solution("");
    let output = workspace
        .write_test(
            "1",
            format!("flood 8\nflood-err 8\n{}", "x".repeat(100_000)),
            "2\n".repeat(1 << 20),
        )
        .run_judge("run p");
    assert!(output.assert_exit_code(1).stdout.len() < 2000, "{}", output.stdout);
}

#[test]
fn json_has_the_documented_shape() {
    let output = TestWorkspace::with_scripted_solution("[[group]]\nname = 'g'\npoints = 60")
        .write_scripted_tests("g", &["print ok"])
        .run_json("p");
    let expected = r#"{"version":1,"problem":"p","solution":"solutions/p","verdict":"AC","score":60,"max_score":60,"groups":[{"name":"g","verdict":"AC","score":60,"max_score":60,"tests":[{"name":"1","verdict":"AC","cpu_ms":[..],"wall_ms":[..],"memory_kib":[..],"message":null}]}]}"#;
    assert_data_eq!(output.stdout.trim_end(), expected);
}

#[test]
fn control_characters_are_escaped() {
    let workspace = create_injection_workspace();
    let solution_output = workspace.run_judge("run p");
    let checker_output = workspace
        .write_script("problems/p/checker", r"printf '\033[31m\007' >&2; exit 1")
        .run_judge("run p");
    let file_name_output = workspace.write("testdata/p/\x1b]0;x.in", "").run_judge("run p");
    for (output, escaped) in [
        (solution_output, r"\x1b[2J"),
        (checker_output, r"\x1b[31m\x07"),
        (file_name_output, r"\x1b]0;x.in"),
    ] {
        let text = output.stdout + &output.stderr;
        assert!(
            text.contains(escaped)
                && !text.contains(|character: char| character.is_control() && character != '\n'),
            "{text:?}"
        );
    }
}

#[test]
fn colors_follow_the_environment() {
    let workspace = create_mixed_failures();
    let has_color = |env: &[&str]| {
        CommandOutput::capture(
            workspace.create_command("run p").envs(env.iter().map(|name| (name, "1"))),
        )
        .stdout
        .contains('\x1b')
    };
    assert_eq!(
        [
            has_color(&[]),
            has_color(&["CLICOLOR_FORCE"]),
            has_color(&["CLICOLOR_FORCE", "NO_COLOR"])
        ],
        [false, true, false]
    );
}

#[test]
fn closed_pipe_is_not_a_error() {
    let workspace = TestWorkspace::with_scripted_solution("");
    for format in ["text", "json", "junit", "html"] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = CommandOutput::capture(
            workspace
                .write_scripted_tests("g", &["print ok"])
                .create_command(&format!("run p --format {format}"))
                .stdout(writer),
        );
        assert_eq!(output.assert_exit_code(0).stderr, "");
    }
}

fn list_xml_elements(xml: &str) -> Vec<String> {
    assert!(
        !xml.contains(|character: char| (character.is_control() && character != '\n')
            || character == '\u{ffff}')
    );
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut names = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => names.push(tag.name().as_ref().to_owned()),
            Event::Eof => return names,
            _ => {}
        }
    }
}

#[test]
fn junit_is_well_formed_for_any_output() {
    let output = create_injection_workspace().run_judge("run p --format junit");
    output
        .assert_exit_code(1)
        .assert_stdout_contains(r#"tests="2" failures="1" errors="0" skipped="0""#);
    assert_eq!(
        list_xml_elements(&output.stdout),
        ["testsuites", "testsuite", "testcase", "failure", "testcase"]
    );
}

#[test]
fn in_junit_a_compile_error_is_a_failure() {
    create_injection_workspace()
        .write("a.rs", "fn")
        .run_judge("run p a.rs --format junit")
        .assert_exit_code(1)
        .assert_stdout_contains(r#"<failure type="CE""#);
}

#[test]
fn in_a_browser_the_page_shows_output_as_text() {
    let workspace = create_injection_workspace();
    let page = workspace.run_judge("run p --format html");
    assert!(!page.stdout.contains("<script") && !page.stdout.contains("://"));
    if !require_tool("chromium") {
        return;
    }
    workspace.write("report.html", &page.stdout);
    let mut browser = Command::new("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    // Chromium does not start as root otherwise.
    if rustix::process::geteuid().is_root() {
        browser.arg("--no-sandbox");
    }
    browser
        .arg(format!("--user-data-dir={}", workspace.get_path("profile").display()))
        .arg("--dump-dom")
        .arg(workspace.get_path("report.html"));
    let dom = CommandOutput::capture(browser.stderr(Stdio::null()));
    dom.assert_stdout_contains("<title>judge: p WA</title>")
        .assert_stdout_contains("&lt;script&gt;document.title")
        .assert_stdout_contains("<meter")
        .assert_stdout_contains("<mark>");
}

#[test]
fn by_default_one_failure_is_shown_in_full_within_60_lines() {
    let workspace = TestWorkspace::with_scripted_solution("");
    let instructions = "err noise\nprint wrong\n".repeat(30);
    for group in 1..=40 {
        workspace.write_test(
            &format!("g{group}/1"),
            format!("{instructions}{}", "\n".repeat((group + 33) % 40)),
            "ok",
        );
    }
    let output = workspace.write_script("problems/p/visualizer", "seq 100").run_judge("run p");
    output
        .assert_stdout_contains("rerun: judge run p --test g7/1")
        .assert_stdout_contains("WA g1/1  line 1")
        .assert_stdout_contains("39 other failures");
    assert_eq!(
        (output.stdout.lines().count(), output.stdout.matches("rerun:").count()),
        (60, 1),
        "{}",
        output.stdout
    );
    assert_eq!(workspace.run_judge("run p --verbose").stdout.matches("rerun:").count(), 40);
}

#[test]
fn outputs_of_equal_length_are_compared_line_by_line() {
    let workspace = TestWorkspace::with_scripted_solution("");
    let output = workspace
        .write_test("1", "print NO\nprint YES\nprint NO\nprint YES", "YES\nNO\nYES\nYES")
        .run_judge("run p");
    output.assert_stdout_contains("    1 - YES\n    1 + NO\n    2 - NO\n    2 + YES\n");
}

#[test]
fn problem_that_cannot_be_loaded_is_in_the_document() {
    let workspace = TestWorkspace::with_scripted_solution("");
    workspace.write_scripted_tests("g", &["print ok"]).write("problems/broken/problem.toml", "=");
    workspace
        .run_judge("run --format junit")
        .assert_exit_code(2)
        .assert_stdout_contains(r#"<testsuites tests="2" failures="0" errors="1""#);
    workspace
        .run_judge("run --format html")
        .assert_exit_code(2)
        .assert_stdout_contains("broken/problem.toml:1");
}

#[test]
fn failure_with_a_full_score_is_explained() {
    let workspace = TestWorkspace::with_scripted_solution("[[group]]\nname = 'g'\npoints = 100");
    workspace
        .write_scripted_tests("g", &["print ok"])
        .write_scripted_tests("stress", &["print no"])
        .run_judge("run p")
        .assert_stdout_contains("stress/1 carries no points");
}
