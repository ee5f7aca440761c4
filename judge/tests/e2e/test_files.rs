//! Discovery, decoding and validation of test files.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use crate::archives::create_echo_workspace;
use crate::support::{TestWorkspace, require_capability};

fn encode_utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

pub fn list_encodings(text: &str) -> [Vec<u8>; 6] {
    let crlf_text = text.replace('\n', "\r\n");
    [
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        format!("\u{feff}{text}").into(),
        encode_utf16(&crlf_text, u16::to_le_bytes),
        encode_utf16(text, u16::to_be_bytes),
        crlf_text.into(),
    ]
}

pub fn create_echo_problem(settings: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.write_script("solutions/p", "exec cat").write("problems/p/problem.toml", settings);
    workspace
}

#[test]
fn test_files_are_normalized_from_every_encoding() {
    let workspace = create_echo_problem("compare = 'exact'");
    for (size, text) in ["1 é\n2\n".to_owned(), "a long line é\n".repeat(20_000)].iter().enumerate()
    {
        for (number, encoded) in list_encodings(text).iter().enumerate() {
            workspace.write_test(&format!("input-{size}-{number}"), encoded, text).write_test(
                &format!("answer-{size}-{number}"),
                text,
                encoded,
            );
        }
    }
    workspace.run_json("p").assert_result("AC 100/100");
    workspace
        .write_script("problems/p/checker", "cmp $1 $2 && cmp $2 $3")
        .run_json("p")
        .assert_result("AC 100/100");
}

#[test]
fn test_name_variants_are_discovered_and_other_files_ignored() {
    let workspace = create_echo_problem("");
    for (input, answer) in [
        ("1.IN", "1.Out"),
        ("2.in", "2.ANS"),
        ("10.v1.2.in", "10.v1.2.out"),
        ("a b/é/deep.in", "a b/é/deep.ans"),
    ] {
        workspace
            .write(&format!("testdata/p/{input}"), "1")
            .write(&format!("testdata/p/{answer}"), "1");
    }
    for ignored_file in [
        ".DS_Store",
        "._1.in",
        ".1.in.swp",
        "1.in~",
        "#1.in#",
        "1.out.bak",
        "Thumbs.db",
        "README",
        "readme.txt",
        "__MACOSX/1.in",
    ] {
        workspace.write(&format!("testdata/p/{ignored_file}"), "x");
    }
    workspace.write_test("empty", "", "").write("testdata/p/2.out", "1\r\n");
    workspace
        .write("shared/x.in", "1")
        .write("shared/x.out", "1")
        .create_symlink("testdata/p/linked", "../../shared");
    let output = workspace.run_json("p");
    output.assert_test_names("1 2 10.v1.2 empty é/deep x").assert_result("AC 100/100");
    assert_eq!(output.stderr, "");
}

#[test]
fn incomplete_test_is_reported_with_a_fix_and_other_tests_run() {
    let cases: [(&[&str], &str); 6] = [
        (&["2.in"], "testdata/p/2.in has no answer: add 2.out"),
        (&["2.out"], "testdata/p/2.out has no input: add 2.in"),
        (&["2.in.txt"], "rename it to 2.in"),
        (&["2.expected"], "rename it to 2.out"),
        (&["in2.txt"], "in2.txt has no answer"),
        (&["2.in", "2.out", "2.ans"], "2.ans and testdata/p/2.out disagree"),
    ];
    for (files, expected) in cases {
        let workspace = create_echo_problem("");
        for file in files {
            workspace.write(&format!("testdata/p/{file}"), file);
        }
        workspace
            .write_test("1", "1", "1")
            .run_json("p")
            .assert_verdicts("AC JE")
            .assert_result("JE 0/100")
            .assert_stderr_contains(expected);
    }
}

#[test]
fn unrecognized_file_produces_a_warning() {
    create_echo_problem("")
        .write_test("1", "1", "1")
        .write("testdata/p/2.txt", "")
        .run_json("p")
        .assert_exit_code(0)
        .assert_stderr_contains("ignoring testdata/p/2.txt");
}

#[test]
fn problem_or_group_without_tests_is_an_error() {
    let workspace = create_echo_problem("[[group]]\nname = 'large'\npoints = 5");
    workspace.run_json("p").assert_error("p has no tests");
    workspace
        .write_test("Large/1", "1", "1")
        .run_json("p")
        .assert_error("the group `large` has no tests in testdata/p; did you mean `Large`?");
}

#[test]
fn oversized_file_and_excessive_nesting_are_rejected() {
    let workspace = create_echo_problem("");
    workspace.write_test("1", "1", "1").write_test("huge", "", "");
    std::fs::File::create(workspace.get_path("testdata/p/huge.in"))
        .unwrap()
        .set_len(3 << 30)
        .unwrap();
    workspace.run_json("p").assert_verdicts("AC JE").assert_error("over the limit of 2 GiB");
    workspace
        .write_test(&"d/".repeat(40), "1", "1")
        .run_json("p")
        .assert_error("32 nested directories");
}

#[test]
fn loops_pipes_and_broken_links_do_not_hang_the_run() {
    let workspace = create_echo_problem("");
    workspace
        .write_test("g/1", "1", "1")
        .create_symlink("testdata/p/g/loop", "..")
        .run_json("p")
        .assert_verdicts("AC")
        .assert_exit_code(0)
        .assert_stderr_contains("symlink loop");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(workspace.get_path("testdata/p/g/2.in"))
            .status()
            .unwrap()
            .success()
    );
    workspace
        .write("testdata/p/g/2.out", "")
        .create_symlink("testdata/p/g/3.in", "3.in")
        .create_symlink("testdata/p/more", "nowhere");
    workspace
        .run_json("p")
        .assert_verdicts("JE AC JE JE")
        .assert_error("2.in is not a regular file")
        .assert_stderr_contains("3.in is a broken link")
        .assert_stderr_contains("more is a broken link");
}

#[test]
fn names_that_are_not_utf8_stay_distinct() {
    let workspace = create_echo_workspace();
    fs::create_dir(workspace.get_path("t")).unwrap();
    for (stem, answer) in [(&b"echo_\xfe"[..], "1"), (b"echo_\xff", "2")] {
        for (extension, text) in [("in", "1"), ("out", answer)] {
            let name = std::ffi::OsStr::from_bytes(stem);
            let path = workspace.get_path("t").join(name).with_extension(extension);
            // APFS rejects such names.
            if !require_capability("non-UTF-8 file names", fs::write(path, text).is_ok()) {
                return;
            }
        }
    }
    workspace
        .run_json("t echo.sh")
        .assert_verdicts("AC WA")
        .assert_test_names(r"echo_\xfe echo_\xff");
    workspace.write("t/echo.sh", "cat").run_json("t/echo.sh").assert_verdicts("AC WA");
}

#[test]
fn unreadable_directory_is_an_error_and_never_a_shorter_test_list() {
    // Root ignores permissions, except in a user namespace that does not map it.
    let is_root = rustix::process::geteuid().is_root();
    let can_unshare = || {
        let status = std::process::Command::new("unshare").args(["-U", "true"]).status();
        status.is_ok_and(|status| status.success())
    };
    if !require_capability("user namespaces", !is_root || can_unshare()) {
        return;
    }
    let prefix = if is_root { "unshare -U" } else { "" };
    let cases: [(&[&str], &str, &str); 9] = [
        (&["t/1", "t/large/1"], "t/large", "t echo.sh"),
        (&["t/1", "hidden/large/1"], "hidden", "t echo.sh"),
        (&["t/data/secret/1", "t/data/secret/large/1"], "t/data/secret/large", "t echo.sh"),
        (&["t/data/secret/1"], "t/data", "t echo.sh"),
        (&["testdata/p/1", "problems/p/x"], "problems/p", "p echo.sh"),
        (&["echo_1", "tests/echo_2"], "tests", "echo.sh"),
        (&["echo_1", "tests/echo/2"], "tests/echo", "echo.sh"),
        (&["echo_1", ".cph/x"], ".cph", "echo.sh"),
        (&["samples/1"], "samples", "echo.sh"),
    ];
    for (tests, directory, target) in cases {
        let workspace = create_echo_workspace();
        for test in tests {
            workspace.write(&format!("{test}.in"), "1").write(&format!("{test}.ans"), "1");
        }
        if directory == "hidden" {
            workspace.create_symlink("t/large", "../hidden/large");
        }
        let set_mode = |mode| {
            fs::set_permissions(workspace.get_path(directory), fs::Permissions::from_mode(mode))
                .unwrap()
        };
        for mode in [0o000, 0o444] {
            set_mode(mode);
            let output = workspace.run_judge_in_shell(prefix, "", &format!("run {target}"));
            set_mode(0o755);
            output.assert_error("Permission denied");
        }
    }
}

#[test]
fn broken_link_to_a_group_is_a_judge_error() {
    for directory in ["t/tests", "t/data/secret"] {
        let workspace = create_echo_workspace();
        workspace
            .write(&format!("{directory}/1.in"), "1")
            .write(&format!("{directory}/1.ans"), "1");
        workspace.create_symlink(&format!("{directory}/large"), "missing");
        workspace.run_judge("run t echo.sh --time-limit 1").assert_error("large is a broken link");
    }
}
