//! `judge grade`.

use std::fs;

use serde_json::Value;

use crate::archives::create_zip;
use crate::sandbox::require_landlock;
use crate::support::{CommandOutput, SHELL_LANGUAGE, TestWorkspace, require_tool};

pub const CORRECT_SOLUTION: &str = "cat";
/// This passes the sample and the group `low`.
const PARTIAL_SOLUTION: &str = "tr 7 0";

/// The problems `echo` and `Other`, in which the answer is the input.
pub fn create_course() -> Option<TestWorkspace> {
    let workspace = TestWorkspace::new();
    workspace.write_config(SHELL_LANGUAGE).write("solutions/echo.sh", CORRECT_SOLUTION);
    workspace.write("problems/echo/problem.toml", "time_limit = 1\n[[group]]\nname = 'low'\npoints = 40\n[[group]]\nname = 'high'\npoints = 60");
    for (label, text) in [
        ("echo/sample/1", "shown\n"),
        ("echo/low/1", "5\n"),
        ("echo/high/private-name", "TOPSECRET7\n"),
        ("Other/1", "1\n"),
    ] {
        workspace
            .write(&format!("testdata/{label}.in"), text)
            .write(&format!("testdata/{label}.out"), text);
    }
    require_landlock().then_some(workspace)
}

/// Lists each student's name and grades, as in `ann: 40, missing`.
pub fn list_grades(output: &CommandOutput) -> Vec<String> {
    let format_line = |line| {
        let student: Value = serde_json::from_str(line).unwrap();
        let grades = student["problems"].as_array().unwrap().iter().map(|grade| {
            match grade["status"].as_str().unwrap() {
                "judged" => grade["score"].to_string(),
                other => other.to_owned(),
            }
        });
        format!(
            "{}: {}",
            student["student"].as_str().unwrap(),
            grades.collect::<Vec<_>>().join(", ")
        )
    };
    output.stdout.lines().map(format_line).collect()
}

#[test]
fn files_match_by_name_in_any_case_at_any_depth() {
    let Some(workspace) = create_course() else { return };
    workspace
        .write("class/ann/deep/down/ECHO.sh", PARTIAL_SOLUTION)
        .write("class/ann/other.SH", CORRECT_SOLUTION)
        .write("class/ann/report.pdf", "");
    workspace.write(
        "class/bob.zip",
        create_zip(&[("hw/echo/main.sh", CORRECT_SOLUTION), ("__MACOSX/hw/._echo.sh", "")]),
    );
    workspace
        .write("class/cy/ecko.sh", CORRECT_SOLUTION)
        .write("class/cy/hw/other (1).sh", CORRECT_SOLUTION)
        .write("class/cy/hw/pyvenv.cfg", "")
        .write("class/cy/hw/lib/other.sh", "")
        .write("class/roster.csv", "");
    fs::create_dir(workspace.get_path("class/dee")).unwrap();
    let output = workspace.run_judge("grade class --format json");
    assert_eq!(
        list_grades(output.assert_exit_code(0)),
        ["ann: 40, 100", "bob: 100, missing", "cy: missing, 100", "dee: missing, missing"]
    );
    output.assert_stderr_contains("roster.csv is in no student's directory");
    workspace
        .run_judge("grade class")
        .assert_stdout_contains("cy: no problem matches ecko.sh")
        .assert_stdout_contains("dee: nothing was submitted")
        .assert_stdout_contains("140\n");
    assert_eq!(
        list_grades(
            workspace
                .run_judge("grade class -p Other --format json")
                .assert_stdout_contains(r#"["report.pdf"]"#)
        )[0],
        "ann: 100"
    );
}

#[test]
fn unjudgeable_submission_is_not_scored_zero() {
    let Some(workspace) = create_course() else { return };
    workspace
        .write("class/twice/echo.sh", CORRECT_SOLUTION)
        .write("class/twice/old/Echo.sh", PARTIAL_SOLUTION)
        .write("class/twice/other.sh", CORRECT_SOLUTION);
    workspace
        .write("class/main/main.sh", CORRECT_SOLUTION)
        .write("class/haskell/echo.hs", "")
        .write("class/text/echo.sh.txt", CORRECT_SOLUTION)
        .write("class/rar.rar", "Rar!")
        .write("class/torn.zip", "PK");
    workspace
        .create_symlink("class/link/echo.sh", "../../solutions/echo.sh")
        .write("class/escape.zip", create_zip(&[("../echo.sh", CORRECT_SOLUTION)]));
    let output = workspace.run_judge("grade class --format json");
    assert_eq!(
        list_grades(output.assert_exit_code(2)),
        [
            "escape: not judged, not judged",
            "haskell: not judged, missing",
            "link: not judged, missing",
            "main: not judged, not judged",
            "rar: not judged, not judged",
            "text: not judged, missing",
            "torn: not judged, not judged",
            "twice: not judged, 100",
        ]
    );
    let csv = workspace.run_judge("grade class --format csv");
    csv.assert_stdout_contains(r#""twice","not judged",100,"100 + ?","echo is not judged: 2 files match it: echo.sh, old/Echo.sh""#);
    workspace
        .write("problems/Other/checker.sh", "exit 3")
        .run_judge("grade class")
        .assert_stdout_contains("twice: Other is not judged")
        .assert_stdout_contains("the checker failed");
}

#[test]
fn moodle_and_canvas_naming_schemes_are_parsed() {
    let Some(workspace) = create_course() else { return };
    workspace.write(
        "moodle.zip",
        create_zip(&[
            ("Lab 1/Ann Lee_11_assignsubmission_file_/echo.sh", CORRECT_SOLUTION),
            ("Lab 1/Ann Lee_11_assignsubmission_onlinetext_/onlinetext.html", ""),
            ("Lab 1/Ann Lee_12_assignsubmission_file/echo.sh", PARTIAL_SOLUTION),
            ("Lab 1/Zoë Núñez_13_assignsubmission_file_other.sh", CORRECT_SOLUTION),
        ]),
    );
    assert_eq!(
        list_grades(&workspace.run_judge("grade moodle.zip --format json")),
        ["Ann Lee (11): 100, missing", "Ann Lee (12): 40, missing", "Zoë Núñez: missing, 100"]
    );
    workspace
        .write("canvas/leeann_11_901_echo-2.sh", PARTIAL_SOLUTION)
        .write("canvas/leeann_11_902_Other.sh", CORRECT_SOLUTION);
    workspace
        .write("canvas/wubo_LATE_12_903_work.zip", create_zip(&[("echo.sh", CORRECT_SOLUTION)]))
        .write("canvas/xi_13_text.html", "");
    workspace
        .write("canvas/yo_14_904_echo.sh", CORRECT_SOLUTION)
        .write("canvas/yo_14_905_echo-1.sh", PARTIAL_SOLUTION);
    assert_eq!(
        list_grades(&workspace.run_judge("grade canvas --format json")),
        [
            "leeann: 40, 100",
            "wubo: 100, missing",
            "xi: missing, missing",
            "yo: not judged, missing"
        ]
    );
    for (name, file) in [("17_ann", "echo.sh"), ("18_bob", "other.sh")] {
        workspace
            .write(&format!("plain/lab_3_{name}.zip"), create_zip(&[(file, CORRECT_SOLUTION)]));
    }
    assert_eq!(
        list_grades(&workspace.run_judge("grade plain --format json")),
        ["lab_3_17_ann: 100, missing", "lab_3_18_bob: missing, 100"]
    );
    workspace.write("one.zip", create_zip(&[("ann/src/echo.sh", CORRECT_SOLUTION)]));
    assert_eq!(
        list_grades(&workspace.run_judge("grade one.zip --format json")),
        ["ann: 100, missing"]
    );
}

#[test]
fn student_names_are_escaped_in_csv_and_html() {
    let Some(workspace) = create_course() else { return };
    for name in ["007", "=1+1", "山田\u{3000}太郎", "علی\u{200c}رضا", "a,\"b\";=2", "<b>\x1b[2J"]
    {
        workspace.write(&format!("class/{name}/echo.sh"), PARTIAL_SOLUTION);
    }
    let csv = workspace
        .run_judge("grade class --format csv --feedback pages")
        .assert_exit_code(0)
        .stdout
        .clone();
    let rows: Vec<_> = csv.strip_prefix('\u{feff}').unwrap().split_terminator("\r\n").collect();
    assert_eq!(rows[0], r#""student","echo","Other","total","notes""#);
    let names =
        ["'007", r"<b>\x1b[2J", "'=1+1", "علی\u{200c}رضا", r#"a,""b"";=2"#, "山田\u{3000}太郎"];
    assert_eq!(rows[1..], names.map(|name| format!(r#""{name}",40,"",40,"""#)));
    assert_eq!(workspace.get_path("pages").read_dir().unwrap().count(), 6);
    workspace.run_judge("grade class --format html").assert_stdout_contains("&lt;b&gt;\\x1b");
}

#[test]
fn every_language_works_for_students() {
    let Some(workspace) = create_course() else { return };
    let sources = [
        (
            "g++",
            "cpp",
            "#include <iostream>\n#include <thread>\nint main() { std::thread([] { std::cout << std::cin.rdbuf(); }).join(); }",
        ),
        ("python3", "py", "import collections\nprint(input())"),
        (
            "javac",
            "java",
            "public class Main { public static void main(String[] a) throws Exception { System.in.transferTo(System.out); } }",
        ),
        (
            "go",
            "go",
            "package main\nimport (\"io\"; \"os\")\nfunc main() { io.Copy(os.Stdout, os.Stdin) }",
        ),
        ("node", "js", "process.stdin.pipe(process.stdout)"),
        (
            "mcs",
            "cs",
            "class A { static void Main() { System.Console.WriteLine(System.Console.ReadLine()); } }",
        ),
        ("kotlinc", "kt", "fun main() = println(readln())"),
    ];
    let mut expected = Vec::new();
    for (tool, extension, text) in sources {
        if !require_tool(tool) {
            continue;
        }
        workspace.write(&format!("class/{extension}/other.{extension}"), text);
        expected.push(format!("{extension}: 100"));
    }
    expected.sort();
    assert_eq!(list_grades(&workspace.run_judge("grade class -p Other --format json")), expected);
}

#[test]
fn multi_file_submission_is_built_and_ambiguous_builds_are_not_scored() {
    if !require_tool("gcc") {
        return;
    }
    let Some(workspace) = create_course() else { return };
    let main = "#include <stdio.h>\n#include \"part.h\"\nint main() { printf(\"%d\\n\", part()); }";
    let (header, part) = ("int part(void);", "int part(void) { return 1; }");
    let students: [(&str, &[(&str, &str)]); 7] = [
        ("alone", &[("other.c", main), ("part.h", header)]),
        (
            "broken-scratch",
            &[
                ("other.c", "#include <stdio.h>\nint main() { puts(\"1\"); }"),
                ("scratch.c", "oops"),
            ],
        ),
        (
            "directory",
            &[("other/main.c", main), ("other/include/part.h", header), ("other/lib/part.c", part)],
        ),
        (
            "duplicate",
            &[("other.c", main), ("part.h", header), ("part.c", part), ("old/part.c", part)],
        ),
        ("flat", &[("other.c", main), ("part.h", header), ("part.c", part)]),
        ("letter-case", &[("other.c", main), ("Part.h", header), ("part.c", part)]),
        ("linked", &[("other.c", main), ("part.h", header)]),
    ];
    for (student, files) in students {
        for (name, text) in files {
            workspace.write(&format!("class/{student}/{name}"), text);
        }
    }
    workspace.create_symlink("class/linked/part.c", "../flat/part.c");
    assert_eq!(
        list_grades(&workspace.run_judge("grade class -p Other --format json")),
        [
            "alone: 0",
            "broken-scratch: 100",
            "directory: 100",
            "duplicate: not judged",
            "flat: 100",
            "letter-case: not judged",
            "linked: not judged"
        ]
    );
}

#[test]
fn grading_aborts_if_the_model_solution_fails() {
    let Some(workspace) = create_course() else { return };
    workspace.write("class/ann/echo.sh", CORRECT_SOLUTION).write("testdata/echo/low/1.out", "6\n");
    let output = workspace.run_judge("grade class");
    output.assert_error("the model solution solutions/echo.sh gets WA on low/1");
    assert_eq!(output.stdout, "");
}
