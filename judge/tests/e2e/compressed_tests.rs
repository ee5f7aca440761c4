//! Gzipped test files and Git LFS pointers.

use std::io::Write;

use crate::archives::create_echo_workspace;
use crate::test_files::create_echo_problem;

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1
oid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393
size 12345
";

fn compress_gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzipped_tests_reach_every_program_decompressed() {
    let workspace = create_echo_problem("compare = 'exact'");
    let long_text = "a long line\n".repeat(20_000);
    workspace
        .write("testdata/p/1.in.gz", [compress_gzip("1\r\n"), compress_gzip("2")].concat())
        .write("testdata/p/1.out", "1\n2\n")
        .write("testdata/p/2.in.gz", compress_gzip(&long_text))
        .write("testdata/p/2.ans.gz", compress_gzip(&long_text))
        .write("testdata/p/2.out", &long_text);
    workspace.run_json("p").assert_test_names("1 2").assert_result("AC 100/100");
    workspace
        .write_script("problems/p/checker", "cmp $1 $2 && cmp $2 $3")
        .run_json("p")
        .assert_result("AC 100/100");
    workspace
        .write_script("problems/p/validator", "grep -q '^[1a]'")
        .run_judge("verify p")
        .assert_exit_code(0);
    workspace.write_script("wrong", "echo 0");
    workspace
        .run_judge("run p wrong --test 2")
        .assert_exit_code(1)
        .assert_stdout_contains("| a long line");
}

#[test]
fn smallest_failure_is_selected_by_decompressed_size() {
    let workspace = create_echo_problem("");
    workspace.write("testdata/p/a/1.out", "").write_test("b/1", "medium\n".repeat(5000), "");
    workspace.write("testdata/p/a/1.in.gz", compress_gzip(&"large\n".repeat(20_000)));
    let output = workspace.run_judge("run p --all");
    assert!(!output.assert_stdout_contains("| medium").stdout.contains("| large"), "{output:?}");
}

#[test]
fn gzipped_tests_are_found_in_packages_and_next_to_a_source() {
    let workspace = create_echo_workspace();
    workspace.write("t/problem.yaml", "limits: {time_limit: 1}");
    for path in ["t/data/secret/1.in", "t/data/secret/1.ans", "echo_1.in", "echo_1.ans"] {
        workspace.write(&format!("{path}.gz"), compress_gzip("1\n"));
    }
    workspace.run_json("echo.sh").assert_verdicts("AC");
    workspace.write("t/submissions/accepted/a.sh", "cat");
    workspace
        .write("t/input_validators/a.sh", "grep -qx 1 && exit 42")
        .run_judge("verify t")
        .assert_exit_code(0);
    workspace.write("t/data/secret/2.in.xz", "").write("t/data/secret/2.ans.xz", "");
    workspace
        .run_json("t echo.sh")
        .assert_verdicts("AC JE")
        .assert_stderr_contains("2.in.xz: only gzip is supported");
}

#[test]
fn truncated_gzip_file_or_an_lfs_pointer_is_a_judge_error() {
    let compressed = compress_gzip("1\n");
    let truncated = &compressed[..compressed.len() - 4];
    for (extension, content, expected) in [
        (".gz", truncated, "cannot decompress testdata/p/2."),
        (".gz", LFS_POINTER.as_bytes(), "is a Git LFS pointer"),
        ("", LFS_POINTER.as_bytes(), "is a Git LFS pointer"),
    ] {
        for [corrupt, intact] in [["in", "out"], ["out", "in"]] {
            let workspace = create_echo_problem("");
            workspace.write_test("1", "1", "1").write(&format!("testdata/p/2.{intact}"), "1");
            workspace.write(&format!("testdata/p/2.{corrupt}{extension}"), content);
            workspace.run_json("p").assert_verdicts("AC JE").assert_error(expected);
            workspace
                .write_script("problems/p/checker", "true")
                .run_json("p")
                .assert_verdicts("AC JE");
        }
    }
    create_echo_workspace()
        .write("t.zip", LFS_POINTER)
        .run_judge("run t.zip echo.sh")
        .assert_error("t.zip is a Git LFS pointer");
}

#[test]
fn gzipped_icpc_test_keeps_its_settings_and_files() {
    let workspace = create_echo_workspace();
    workspace
        .write("t/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 1}")
        .write("t/data/secret/1.in.gz", compress_gzip("1\n"))
        .write("t/data/secret/1.ans", "2\n")
        .write("t/data/secret/1.yaml", "args: [number.txt]")
        .write("t/data/secret/1.files/number.txt", "2\n");
    workspace.write("a.sh", "cat $1").run_json("t a.sh").assert_verdicts("AC");
}
