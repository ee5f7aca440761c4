//! The other commands and formats.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::Mutex;

use crate::workspace::{
    BenchWorkspace, COPY_SOURCE, SUM_SOURCE, compare_timings, generate_numbers,
};

const CHECKER: &str = "#include <fstream>\n#include <string>\nint main(int, char** v) {
    std::ifstream o(v[2]), a(v[3]); std::string x, y;
    while (getline(a, y)) if (!getline(o, x) || x != y) return 1; }";
const INTERACTOR: &str = "#include <cstdio>\nint main(int, char** v) {
    int n, x; if (fscanf(fopen(v[1], \"r\"), \"%d\", &n) != 1) return 3;
    while (n--) { printf(\"%d\\n\", n); fflush(stdout); if (scanf(\"%d\", &x) != 1 || x != n) return 1; } }";

pub fn bench_checker(workspace: &BenchWorkspace) {
    for (count, bytes) in [(1000, 99), (4, 20_000_000)] {
        let [plain, checked] = ["plain", "checked"].map(|kind| format!("{kind}-{count}x{bytes}"));
        for id in [&plain, &checked] {
            workspace.write_problem(id, COPY_SOURCE, count, |seed| {
                (generate_numbers(bytes, seed), generate_numbers(bytes, seed))
            });
        }
        workspace.write(&format!("problems/{checked}/checker.cpp"), CHECKER);
        compare_timings(
            5,
            &[&plain, &checked]
                .map(|id| workspace.create_judge_candidate(id, &format!("run {id}"), 0)),
        );
    }
}

pub fn bench_interaction(workspace: &BenchWorkspace) {
    for (tests, queries) in [(1000, 10), (2, 100_000)] {
        let id = format!("{tests}x{queries}-queries");
        workspace
            .write_problem(&id, COPY_SOURCE, tests, |_| (format!("{queries}\n"), String::new()));
        workspace.write(&format!("problems/{id}/interactor.cpp"), INTERACTOR);
        compare_timings(3, &[workspace.create_judge_candidate(&id, &format!("run {id}"), 0)]);
    }
}

pub fn bench_formats(workspace: &BenchWorkspace) {
    for (number, input) in workspace.write_sum_problem("formats", 10_000).iter().enumerate() {
        for extension in ["in", "ans"] {
            let name = format!("icpc/data/secret/{}/{number}.{extension}", number % 10);
            workspace.write(&name, std::fs::read(input).unwrap());
        }
    }
    workspace.write("icpc/problem.yaml", "type: scoring");
    compare_timings(
        3,
        &["text", "json", "junit", "html"].map(|format| {
            workspace.create_judge_candidate(format, &format!("run formats --format {format}"), 0)
        }),
    );
    let lists = [
        ("list, 59 tests", "list p44731"),
        ("list, 10,000 tests", "list formats"),
        ("list, ICPC, 10,000 tests", "list icpc"),
    ];
    compare_timings(
        9,
        &lists.map(|(name, arguments)| workspace.create_judge_candidate(name, arguments, 0)),
    );
}

pub fn bench_export(workspace: &BenchWorkspace) {
    compare_timings(
        15,
        &[
            workspace.create_judge_candidate("run p44731", "run p44731", 0),
            workspace.create_judge_candidate("export p44731", "export p44731", 0),
        ],
    );
}

pub fn bench_watch(workspace: &BenchWorkspace) {
    workspace.write_problem("watched", SUM_SOURCE, 20, |_| ("1 2\n".to_owned(), "3\n".to_owned()));
    let mut judge = workspace
        .create_judge_command("run watched --watch --format json")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let reports = Mutex::new(BufReader::new(judge.stdout.take().unwrap()).lines());
    let wait_for_report = || _ = reports.lock().unwrap().next().unwrap().unwrap();
    wait_for_report();
    let save_and_wait = || {
        workspace.write("testdata/watched/0.out", "3\n");
        wait_for_report();
    };
    compare_timings(
        15,
        &[
            workspace.create_judge_candidate("judge run", "run watched", 0),
            ("from a save to --watch's verdict", Box::new(save_and_wait)),
        ],
    );
    judge.kill().and_then(|()| judge.wait()).unwrap();
}
