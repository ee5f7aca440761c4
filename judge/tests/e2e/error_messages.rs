//! The complete output of the judge for representative invalid inputs.

use snapbox::{assert_data_eq, file};

use crate::support::TestWorkspace;

const SETTINGS: &str = "problems/p/problem.toml";
const CONFIG: &str = "../config/judge/config.toml";

/// A command that must exit with 2 once `files` are added to a valid problem `p`.
struct ErrorCase {
    arguments: &'static str,
    /// Each file's path and content.
    files: &'static [(&'static str, &'static str)],
}

const fn define_case(
    arguments: &'static str,
    files: &'static [(&'static str, &'static str)],
) -> ErrorCase {
    ErrorCase { arguments, files }
}

const CASES: &[ErrorCase] = &[
    // Arguments.
    define_case("run p44713", &[]),
    define_case("run p missing.cpp", &[]),
    define_case("run p a.xyz", &[("a.xyz", "")]),
    define_case("run p --group al", &[]),
    define_case("run p --test all/2", &[]),
    define_case("run p --site katis", &[]),
    define_case("new c --lang rsut", &[]),
    define_case("new ../c", &[]),
    define_case("new p", &[(SETTINGS, "")]),
    define_case("add p all/1", &[]),
    define_case("export p -o solutions/p.sh", &[]),
    // problem.toml.
    define_case("run p", &[(SETTINGS, "time_limt = 1")]),
    define_case("run p", &[(SETTINGS, "time_limit =")]),
    define_case("run p", &[(SETTINGS, "time_limit = -1")]),
    define_case("run p", &[(SETTINGS, "time_limit = '1s'")]),
    define_case("run p", &[(SETTINGS, "compare = 'token'")]),
    define_case("run p", &[(SETTINGS, "input_file = '../x'")]),
    define_case("run p", &[(SETTINGS, "interactive = true")]),
    define_case("run p", &[(SETTINGS, "task = 'communication'")]),
    define_case("run p", &[(SETTINGS, "[group]")]),
    define_case("run p", &[(SETTINGS, "[[group]]\nname = 'all'\ntime_limit = 1")]),
    define_case("run p", &[(SETTINGS, "[[group]]\nname = 'all'\n[[group]]\nname = 'all'")]),
    define_case("run p", &[(SETTINGS, "[[group]]\nname = 'all'\nrequires = ['all']")]),
    define_case("run p", &[(SETTINGS, "[[group]]\nname = 'All'")]),
    // config.toml.
    define_case("run p", &[(CONFIG, "[language.cpp]\nflgs = []")]),
    define_case("run p", &[(CONFIG, "[language.new]\nlike = 'rsut'")]),
    define_case("run p a.go", &[("a.go", ""), (CONFIG, "language.go.tool = 'no-such-compiler'")]),
    // Test files and jury programs.
    define_case("run p", &[("testdata/p/all/2.in", "")]),
    define_case("run p", &[("testdata/p/all/2.in.txt", "")]),
    define_case("run p", &[("testdata/p/all/1.ans", "2")]),
    define_case("run p", &[("problems/p/checker.sh", ""), ("problems/p/checker.py", "")]),
    define_case("run p", &[("problems/p/checker.sh", "exit 3")]),
    define_case(
        "add p all/2 --input in",
        &[("in", "2"), ("problems/p/validator.sh", "echo even >&2; exit 1")],
    ),
    define_case("stress p", &[]),
    // Generation.
    define_case("generate p", &[]),
    define_case(
        "generate p",
        &[(SETTINGS, "[[group]]\nname = 'g'\ngenerate = ['gne 1']"), ("problems/p/gen.sh", "")],
    ),
    define_case(
        "generate p",
        &[
            (SETTINGS, "[[group]]\nname = 'g'\ngenerate = ['gen {5..1}']"),
            ("problems/p/gen.sh", ""),
        ],
    ),
    define_case(
        "generate p",
        &[
            (SETTINGS, "[[group]]\nname = 'g'\ngenerate = ['gen 1']"),
            ("problems/p/gen.sh", "exit 3"),
        ],
    ),
    define_case(
        "run p",
        &[(SETTINGS, "[[group]]\nname = 'g'\ngenerate = ['gen 1']"), ("problems/p/gen.sh", "")],
    ),
    // Other formats.
    define_case("run t.zip solutions/p.sh", &[("t.zip", "not a zip")]),
    define_case(
        "run t solutions/p.sh",
        &[("t/problem.conf", "n_tests 1"), ("t/1.in", ""), ("t/1.out", "")],
    ),
    define_case("run t solutions/p.sh", &[("t/chk.cpp", ""), ("t/1.in", ""), ("t/1.out", "")]),
    define_case(
        "run t solutions/p.sh",
        &[("t/problem.yaml", "problem_format_version: 2031-01"), ("t/data/secret/1.in", "")],
    ),
    define_case(
        "run t solutions/p.sh",
        &[("t/handler.yml", "checker: novel"), ("t/1.inp", ""), ("t/1.cor", "")],
    ),
];

#[test]
fn invalid_inputs_exit_with_2_and_a_complete_message() {
    let mut transcript = String::new();
    for case in CASES {
        let workspace = TestWorkspace::new();
        workspace.write_test("all/1", "1\n", "1\n").write_script("solutions/p.sh", "cat");
        for (path, content) in case.files {
            workspace.write(path, content);
            transcript += &format!("# {path}: {content:?}\n");
        }
        let output = workspace.run_judge(case.arguments);
        let text = output.assert_exit_code(2).strip_measurements() + &output.stderr;
        let text = text.replace(workspace.root.to_str().unwrap(), "ROOT");
        transcript += &format!("$ judge {}\n{text}\n", case.arguments);
    }
    assert_data_eq!(transcript, file!["snapshots/error-messages.txt"].raw());
}
