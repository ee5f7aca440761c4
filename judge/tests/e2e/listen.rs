//! `judge listen`, and the workflow from import to export.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::{BackgroundProcess, CommandOutput, TestWorkspace};

struct Listener {
    workspace: TestWorkspace,
    address: String,
    _judge: BackgroundProcess,
}

impl Listener {
    fn start() -> Self {
        Self::start_with_flags("")
    }

    fn start_with_flags(flags: &str) -> Self {
        let workspace = TestWorkspace::new();
        let judge =
            BackgroundProcess::start(workspace.create_command(&format!("listen --port 0 {flags}")));
        let address = judge
            .stderr
            .wait_for_line("listening")
            .split(' ')
            .find(|token| token.starts_with("127.0.0.1:"))
            .unwrap()
            .to_owned();
        Self { workspace, address, _judge: judge }
    }

    /// Sends `request` and returns the response's status code.
    fn send_request(&self, request: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response.split(' ').nth(1).unwrap().to_owned()
    }

    fn post_body(&self, headers: &str, body: &str) -> String {
        self.send_request(&format!(
            "POST / HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        ))
    }

    fn import_problem(&self, payload: &Value) {
        assert_eq!(
            self.post_body(
                "Content-Type: application/json\r\nOrigin: moz-extension://1",
                &payload.to_string()
            ),
            "200"
        );
    }

    fn list_ids(&self) -> Vec<String> {
        judge::formats::Workspace { root: self.workspace.get_path("") }.list_problem_ids()
    }
}

fn create_payload(name: &str, url: &str) -> Value {
    json!({
        "name": name, "group": "Round 1", "url": url, "interactive": false, "memoryLimit": 64, "timeLimit": 1500,
        "tests": [{"input": "2\r\n1 2", "output": "2\n"}], "testType": "single",
        "input": {"type": "stdin"}, "output": {"type": "stdout"}, "batch": {"id": "1", "size": 1},
    })
}

#[test]
fn import_stress_and_export_produce_a_standalone_source() {
    let listener = Listener::start();
    listener.import_problem(&create_payload(
        "A. Maximum",
        "https://codeforces.com/contest/1/problem/A",
    ));
    let workspace = &listener.workspace;
    assert!(
        workspace
            .read("problems/a-maximum/problem.toml")
            .contains("site = \"codeforces\"\ntime_limit = 1.5\nmemory_limit = 64")
    );
    workspace.run_json("a-maximum").assert_result("WA 0/100");

    let main = "mod pick; fn main() { let line = std::io::stdin().lines().nth(1).unwrap().unwrap();
        println!(\"{}\", pick::best(line.split_whitespace().map(|n| n.parse().unwrap()))); }";
    let create_module = |start: &str| {
        format!(
            "pub fn best(all: impl Iterator<Item = i32>) -> i32 {{ all.fold({start}, i32::max) }}"
        )
    };
    workspace
        .write("solutions/a-maximum.rs", main)
        .write("solutions/pick.rs", create_module("0"))
        .run_json("a-maximum")
        .assert_result("AC 100/100");
    workspace.write_script("problems/a-maximum/generator", "echo 3; echo -7 $((3 - $2)) -9");
    workspace
        .write_script("problems/a-maximum/brute", "tail -n 1 | tr ' ' '\\n' | sort -n | tail -n 1");
    workspace.write_script(
        "problems/a-maximum/validator",
        "read n; read list; set -- $list; [ $n = $# ] && [ $n -gt 0 ]",
    );
    workspace.run_judge("stress a-maximum --count 100").assert_exit_code(1);
    assert_eq!(workspace.read("testdata/a-maximum/stress/1.in"), "1\n-9\n");
    workspace.run_judge("export a-maximum").assert_exit_code(1);

    workspace
        .write("solutions/pick.rs", create_module("i32::MIN"))
        .run_judge("export a-maximum -o ../submit.rs")
        .assert_exit_code(0);
    CommandOutput::capture(
        std::process::Command::new("rustc").arg("submit.rs").current_dir(&workspace.root),
    )
    .assert_exit_code(0);
    let input = std::fs::File::open(workspace.get_path("testdata/a-maximum/stress/1.in")).unwrap();
    CommandOutput::capture(std::process::Command::new(workspace.root.join("submit")).stdin(input))
        .assert_stdout_contains("-9");
}

#[test]
fn every_title_maps_to_a_safe_unique_id() {
    let listener = Listener::start();
    let long_title = "x".repeat(999);
    let titles = [
        "../../etc/passwd",
        "Б. Шахматы",
        "Same",
        "Same",
        "same!",
        "...",
        "\"\n\u{1b}]=",
        &long_title,
    ];
    std::thread::scope(|scope| {
        for (number, title) in titles.into_iter().enumerate() {
            let listener = &listener;
            scope.spawn(move || {
                listener.import_problem(&create_payload(
                    title,
                    &format!("https://example.com/{number}"),
                ))
            });
        }
    });
    assert_eq!(
        listener.list_ids(),
        [
            "b-shakhmaty",
            "etc-passwd",
            "problem",
            "problem-2",
            "same",
            "same-2",
            "same-3",
            &long_title[..40]
        ]
    );
    listener.workspace.run_judge("list").assert_exit_code(0);
}

#[test]
fn reimport_preserves_existing_files() {
    let listener = Listener::start();
    let mut payload = create_payload("A", "https://open.kattis.com/problems/a");
    listener.import_problem(&payload);
    let workspace = &listener.workspace;
    let settings = workspace.read("problems/a/problem.toml") + "tolerance = 0.1\n";
    workspace
        .write("problems/a/problem.toml", &settings)
        .write("solutions/a.rs", "mine")
        .write("testdata/a/sample/2.in", "own")
        .write("testdata/a/sample/2.out", "");
    payload["tests"].as_array_mut().unwrap().push(json!({"input": "new\n", "output": "1\n"}));
    listener.import_problem(&payload);
    assert_eq!(listener.list_ids(), ["a"]);
    let files = [
        "problems/a/problem.toml",
        "solutions/a.rs",
        "testdata/a/sample/1.in",
        "testdata/a/sample/2.in",
        "testdata/a/sample/3.in",
    ];
    assert_eq!(
        files.map(|file| workspace.read(file)),
        [&*settings, "mine", "2\n1 2\n", "own", "new\n"]
    );
}

#[test]
fn named_files_and_interactivity_are_stored() {
    let listener = Listener::start();
    let mut payload = create_payload("A", "https://usaco.org/1");
    (payload["input"], payload["output"]) = (
        json!({"type": "file", "fileName": "a.in"}),
        json!({"type": "file", "fileName": "../a.out"}),
    );
    payload["interactive"] = true.into();
    listener.import_problem(&payload);
    assert!(
        listener
            .workspace
            .read("problems/a/problem.toml")
            .ends_with("input_file = \"a.in\"\ninteractive = true\n")
    );
    listener.workspace.run_json("a").assert_error("write its interactor");
}

#[test]
fn web_origins_and_invalid_requests_are_rejected_without_stopping_the_server() {
    let listener = Listener::start();
    let (json, body) = ("Content-Type: application/json", create_payload("A", "").to_string());
    let mut idle_connection = TcpStream::connect(&listener.address).unwrap();
    for origin in ["https://example.com", "HTTP://localhost", "null"] {
        assert_eq!(listener.post_body(&format!("{json}\r\nOrigin: {origin}"), &body), "403");
    }
    assert_eq!(listener.post_body("Content-Type: text/plain", &body), "415");
    assert_eq!(listener.post_body(json, "{\"name\": 1}"), "400");
    assert_eq!(listener.send_request("GET / HTTP/1.1\r\n\r\n"), "405");
    assert_eq!(listener.send_request("\0\r\n"), "400");
    assert_eq!(
        listener.send_request(&format!(
            "POST / HTTP/1.1\r\n{json}\r\nContent-Length: 99999999999\r\n\r\n"
        )),
        "413"
    );
    assert_eq!(
        listener.send_request(&format!("POST / HTTP/1.1\r\nX: {}", "x".repeat(20_000))),
        "431"
    );
    assert_eq!(listener.list_ids(), [""; 0]);
    assert_eq!(listener.post_body(&format!("{json}; charset=utf-8"), &body), "200");
    let mut response = String::new();
    idle_connection.read_to_string(&mut response).unwrap();
    assert!(response.starts_with("HTTP/1.1 408"), "{response}");
}

#[test]
fn trimmed_sample_does_not_fail_a_correct_solution() {
    let listener = Listener::start();
    listener.import_problem(&create_payload("A", "https://jutge.org/problems/P1"));
    let workspace = &listener.workspace;
    workspace
        .write_script("right", "echo 2; echo")
        .run_json("a right")
        .assert_verdicts("AC")
        .assert_stderr_contains("lost their trailing blanks");
    workspace.write_script("indented", "echo ' 2'").run_json("a indented").assert_verdicts("PE");
    workspace
        .write("testdata/a/mine/1.in", "")
        .write("testdata/a/mine/1.out", "2")
        .run_json("a right")
        .assert_verdicts("PE AC");
}

#[test]
fn equivalent_urls_map_to_one_problem() {
    let listener = Listener::start();
    listener.import_problem(&create_payload(
        "C. Maximum",
        "https://codeforces.com/contest/10/problem/C",
    ));
    let mut without_samples =
        create_payload("C. Maximum", "http://m2.codeforces.ml/problemset/problem/10/C?locale=en");
    without_samples["tests"] = json!([]);
    listener.import_problem(&without_samples);
    listener.import_problem(&create_payload(
        "A. Maximum",
        "https://codeforces.com/contest/11/problem/A",
    ));
    assert_eq!(listener.list_ids(), ["c-maximum"]);
    let mut same_title =
        create_payload("C. Maximum", "https://codeforces.com/contest/99/problem/C");
    same_title["tests"][0]["output"] = json!("3");
    listener.import_problem(&same_title);
    assert_eq!(listener.list_ids(), ["c-maximum", "c-maximum-2"]);
}

#[test]
fn hacker_cup_solutions_may_use_its_files_or_not() {
    let listener = Listener::start();
    let mut payload = create_payload(
        "Walk",
        "https://www.facebook.com/codingcompetitions/hacker-cup/2024/problems/A",
    );
    payload["input"] = json!({"type": "regex", "pattern": "walk_.*input[.]txt"});
    payload["output"] = json!({"type": "file", "fileName": "walk_output.txt"});
    listener.import_problem(&payload);
    listener.workspace.write_config(crate::support::SHELL_LANGUAGE);
    for script in ["head -1 walk_input.txt > walk_output.txt", "head -1"] {
        listener.workspace.write("mine.sh", script).run_json("walk mine.sh").assert_verdicts("AC");
    }
}

#[test]
fn interactive_problem_gets_a_working_interactor_template() {
    for (language, extension, tool) in
        [("rust", "rs", "rustc"), ("cpp", "cpp", "g++"), ("go", "py", "python3")]
    {
        let listener = Listener::start_with_flags(&format!("--lang {language}"));
        let mut payload = create_payload("Guess", "https://codeforces.com/contest/1/problem/B");
        payload["interactive"] = json!(true);
        listener.import_problem(&payload);
        let (workspace, file) =
            (&listener.workspace, format!("problems/guess/interactor.{extension}"));
        workspace
            .write_config(crate::support::SHELL_LANGUAGE)
            .write("mine.sh", "read n; echo ? $n; read reply; echo ! $reply");
        workspace.run_judge("run guess mine.sh").assert_error("TO BE FILLED IN");
        if crate::support::require_tool(tool) {
            workspace
                .write(&file, workspace.read(&file).split_once('\n').unwrap().1)
                .run_json("guess mine.sh")
                .assert_verdicts("AC");
            workspace.write("mine.sh", "read n").run_json("guess mine.sh").assert_verdicts("WA");
        }
    }
}

#[test]
fn placeholder_limits_are_not_stored() {
    let listener = Listener::start();
    listener.import_problem(&create_payload("A", "https://jutge.org/problems/P1"));
    listener.import_problem(&create_payload("B", "https://codeforces.com/contest/1/problem/B"));
    let count_limits = |id: &str| {
        listener.workspace.read(&format!("problems/{id}/problem.toml")).matches("_limit =").count()
    };
    assert_eq!((count_limits("a"), count_limits("b")), (0, 2));
}
