//! Latency of Python jury programs, infinite loops, and `verify` after an edit.

use crate::peers::format_task_maker_command;
use crate::workspace::{
    BenchWorkspace, SUM_SOURCE, add_setup, compare_timings, generate_unique_number,
};

const GENERATOR: &str = "import random, sys\nrandom.seed(int(sys.argv[1]))\nprint(random.randint(1, 99), random.randint(1, 99))\n";
const BRUTE: &str = "print(sum(map(int, input().split())))\n";
const CHECKER: &str = "import sys\noutput, answer = (open(path).read().split() for path in sys.argv[2:])\nsys.exit(output != answer)\n";

/// Returns the interpreter's path, as a version manager's shim would dominate the timing.
fn find_python(workspace: &BenchWorkspace) -> String {
    let output = workspace
        .create_command("python3 -c 'import sys; print(sys.executable)'")
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

pub fn bench_python_stress(workspace: &BenchWorkspace) {
    for (name, text) in [("gen.py", GENERATOR), ("brute.py", BRUTE), ("a.cpp", SUM_SOURCE)] {
        workspace.write(&format!("loose/{name}"), text);
    }
    let (python, solution) = (find_python(workspace), workspace.compile_source("loose/a.cpp"));
    let iteration_script = format!(
        "{python} loose/gen.py $seed > in; {python} loose/brute.py < in > out; {} < in | cmp - out",
        solution.display()
    );
    compare_timings(
        5,
        &[
            workspace.create_judge_candidate("judge", "stress loose/a.cpp --count 200", 0),
            workspace.create_shell_candidate(
                "by hand",
                format!("for seed in {{1..200}}; do {iteration_script}; done"),
            ),
        ],
    );
}

pub fn bench_python_checker(workspace: &BenchWorkspace) {
    workspace.write_sum_problem("checked", 200);
    workspace.write("problems/checked/checker.py", CHECKER);
    let (python, solution) =
        (find_python(workspace), workspace.compile_source("solutions/checked.cpp"));
    let iteration_script = format!(
        "{} < $input > out; {python} problems/checked/checker.py $input out ${{input%in}}out",
        solution.display()
    );
    compare_timings(
        5,
        &[
            workspace.create_judge_candidate("judge", "run checked", 0),
            workspace.create_shell_candidate(
                "by hand",
                format!("for input in testdata/checked/*.in; do {iteration_script}; done"),
            ),
        ],
    );
}

pub fn bench_infinite_loop(workspace: &BenchWorkspace) {
    workspace.write_problem(
        "endless",
        "int main() { for (volatile int i = 0;; i = i + 1); }",
        20,
        |_| Default::default(),
    );
    workspace.write("problems/endless/problem.toml", "time_limit = 1");
    compare_timings(3, &[workspace.create_judge_candidate("20 tests, 1 s each", "run endless", 1)]);
}

/// A CMS task with ten solutions and 30 tests, which task-maker can judge too.
pub fn bench_incremental_verify(workspace: &BenchWorkspace) {
    let write_solution = |name: &str, number: usize| {
        let work = format!(
            "volatile long busy = {number}; for (int i = 0; i < 5000000; i++) busy = busy + i;"
        );
        workspace.write(
            &format!("task/sol/{name}.cpp"),
            format!(
                "// @check-accepted: all\n{}",
                SUM_SOURCE.replace("long a", &format!("{work} long a"))
            ),
        );
    };
    workspace.write(
        "task/task.yaml",
        "name: task\ntitle: Task\ntime_limit: 1\nmemory_limit: 256\ninfile: ''\noutfile: ''\n",
    );
    workspace.write("task/gen/generator.py", GENERATOR);
    workspace.write(
        "task/gen/GEN",
        (1..=30)
            .fold("#ST: 100\n#STNAME: all\n".to_owned(), |plan, seed| format!("{plan}{seed}\n")),
    );
    write_solution("solution", 0);
    for number in 1..10 {
        write_solution(&format!("other{number}"), generate_unique_number());
    }
    let edit_source = || write_solution("other1", generate_unique_number());
    let mut candidates = vec![
        add_setup(
            edit_source,
            workspace.create_judge_candidate(
                "judge run, that one alone",
                "run task task/sol/other1.cpp",
                0,
            ),
        ),
        add_setup(edit_source, workspace.create_judge_candidate("judge verify", "verify task", 0)),
        add_setup(
            edit_source,
            workspace.create_judge_candidate("judge verify --fresh", "verify task --fresh", 0),
        ),
    ];
    if let Some(line) = format_task_maker_command(workspace, "copy/task") {
        // It writes into the task, so it gets a copy.
        let script = format!("mkdir -p copy; cp -ru task copy; {line}");
        candidates
            .push(add_setup(edit_source, workspace.create_shell_candidate("task-maker", script)));
    }
    compare_timings(5, &candidates);
}
