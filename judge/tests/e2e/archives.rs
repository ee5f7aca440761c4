//! Zip archives, archive naming schemes and multi-problem contests.

use std::io::{Cursor, Write};

use crate::support::{SHELL_LANGUAGE, TestWorkspace};

pub fn create_zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn create_echo_workspace() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.write_config(SHELL_LANGUAGE).write("echo.sh", "cat");
    workspace
}

#[test]
fn archive_naming_schemes_are_paired_and_grouped() {
    let naming_schemes = [
        (&["I.2 O.2", "I.10 O.10"][..], "2 10"),
        (&["input.1 output.1"], "1"),
        (&["tests/01 tests/01.a", "tests/02 tests/02.a"], "01 02"),
        (&["in/01 out/01.a"], "01"),
        (&["kas.in1 kas.ou1"], "kas.1"),
        (
            &[
                "kas.dummy.in.1 kas.dummy.out.1",
                "kas.in.1a kas.out.1a",
                "kas.in.1b kas.out.1b",
                "kas.in.2 kas.out.2",
            ],
            "kas.1a kas.1b kas.2 kas.1",
        ),
    ];
    for (pairs, names) in naming_schemes {
        let workspace = create_echo_workspace();
        for pair in pairs {
            for name in pair.split(' ') {
                workspace.write(&format!("t/{name}"), pair);
            }
        }
        workspace.run_json("t echo.sh").assert_exit_code(0).assert_test_names(names);
    }
}

#[test]
fn zip_is_judged_as_a_directory_and_reextracted_on_change() {
    let workspace = create_echo_workspace();
    let create_archive = |answer| {
        create_zip(&[("wrapper/1.in", "1"), ("wrapper\\1.out", answer), ("__MACOSX/._1.in", "")])
    };
    workspace.write("t.zip", create_archive("1")).run_json("t.zip echo.sh").assert_verdicts("AC");
    workspace.write("t.zip", create_archive("22")).run_json("t.zip echo.sh").assert_verdicts("WA");
    workspace.run_json("t.zip/wrapper echo.sh").assert_verdicts("WA");
    workspace.run_judge("add t.zip g/1").assert_error("can be added only");
}

#[test]
fn corrupt_path_traversing_or_oversized_zip_is_rejected() {
    let workspace = create_echo_workspace();
    workspace
        .write("t.zip", "no zip")
        .run_judge("run t.zip echo.sh")
        .assert_error("cannot unpack t.zip");
    for name in ["../1.in", "/tmp/1.in", "a\\..\\..\\1.in"] {
        workspace
            .write("t.zip", create_zip(&[(name, "")]))
            .run_judge("run t.zip echo.sh")
            .assert_error("points outside the archive");
    }
    let mut zip = create_zip(&[("1.in", "1")]);
    let size_offset = zip.windows(4).position(|signature| signature == b"PK\x01\x02").unwrap() + 24;
    zip[size_offset..size_offset + 4].copy_from_slice(&(3_u32 << 30).to_le_bytes());
    workspace
        .write("t.zip", zip)
        .run_judge("run t.zip echo.sh")
        .assert_error("more than 500 times its size");
}

#[test]
fn contest_lists_its_problems_and_is_never_judged_as_one() {
    let workspace = create_echo_workspace();
    let files = [
        ("kas/kas.in.1", "1"),
        ("kas/kas.out.1", "1"),
        ("day2/b/problem.toml", ""),
        ("day2/b/1.in", "1"),
        ("day2/b/1.out", "2"),
    ];
    for (name, text) in files {
        workspace.write(&format!("round/{name}"), text);
    }
    workspace.write("round.zip", create_zip(&files));
    for contest in ["round", "round.zip"] {
        workspace
            .run_judge(&format!("run {contest} echo.sh"))
            .assert_error("name one of its directories: day2/b, kas");
        workspace
            .run_judge(&format!("list {contest}"))
            .assert_exit_code(0)
            .assert_stdout_contains("kas\n")
            .assert_stdout_contains("b\n");
        workspace.run_json(&format!("{contest}/kas echo.sh")).assert_verdicts("AC");
    }
}

#[test]
fn numbered_input_without_its_dot_a_answer_is_reported() {
    let workspace = create_echo_workspace();
    workspace.write("t/01", "1").write("t/01.a", "1").write("t/02", "2").write("t/libm.a", "");
    workspace
        .run_json("t echo.sh")
        .assert_verdicts("AC JE")
        .assert_stderr_contains("t/02 has no answer");
    // Without any `.a` answer, a bare number is a compiled solution.
    workspace.write("u/1.in", "1").write("u/1.out", "1").write("u/1001", "");
    workspace.run_json("u echo.sh").assert_verdicts("AC");
}

#[test]
fn zips_open_with_each_compression_method_and_as_kpp() {
    use zip::CompressionMethod::{Bzip2, Ppmd, Stored, Xz};
    let workspace = create_echo_workspace();
    for (name, method) in [("a.zip", Bzip2), ("b.zip", Ppmd), ("c.kpp", Xz)] {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for entry in ["1.in", "1.out"] {
            let options = zip::write::SimpleFileOptions::default().compression_method(method);
            zip.start_file(entry, options).unwrap();
            zip.write_all(b"1\n").unwrap();
        }
        workspace.write(name, zip.finish().unwrap().into_inner());
        workspace.run_json(&format!("{name} echo.sh")).assert_verdicts("AC");
    }
    // The crate cannot write these two methods. Each stream decodes to `1\n`.
    const CRC: u32 = 0x6751_fc53;
    let deflate64: (u16, &[u8]) = (9, b"\x33\xe4\x02\x00");
    let lzma: (u16, &[u8]) =
        (14, b"\x09\x04\x05\x00\x5d\0\0\x80\0\0\x18\x82\x9c\xff\xff\xff\xff\xf0\0\0\0");
    for (method, stream) in [deflate64, lzma] {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (entry, content) in [("1.in", stream), ("1.out", b"1\n")] {
            let options = zip::write::SimpleFileOptions::default();
            zip.start_file(entry, options.compression_method(Stored)).unwrap();
            zip.write_all(content).unwrap();
        }
        let mut zip = zip.finish().unwrap().into_inner();
        let header = memchr::memmem::find(&zip, b"PK\x01\x02").unwrap();
        zip[header + 10..][..2].copy_from_slice(&method.to_le_bytes());
        zip[header + 16..][..4].copy_from_slice(&CRC.to_le_bytes());
        zip[header + 24..][..4].copy_from_slice(&2_u32.to_le_bytes());
        let name = format!("method-{method}.zip");
        workspace.write(&name, zip).run_json(&format!("{name} echo.sh")).assert_verdicts("AC");
    }
}

#[test]
fn zip_with_shift_jis_names_keeps_every_test() {
    // The second bytes of these characters are `\` and `~`.
    let replacements: [(&[u8], &[u8]); 3] =
        [(b"@1", b"\x94\x5c"), (b"@2", b"\x95\x5c"), (b"@3", b"\x83\x7e")];
    let mut files = vec![("1.in".to_owned(), "1"), ("1.out".to_owned(), "1")];
    for stem in ["test@1", "test@2", "test@3\\1"] {
        files.extend([(format!("{stem}.in"), "1"), (format!("{stem}.out"), "2")]);
    }
    let mut zip =
        create_zip(&files.iter().map(|(name, text)| (&**name, *text)).collect::<Vec<_>>());
    for (placeholder, bytes) in replacements {
        let needle = [b"test", placeholder].concat();
        for offset in memchr::memmem::find_iter(&zip.clone(), &needle) {
            zip[offset + 4..offset + 6].copy_from_slice(bytes);
        }
    }
    create_echo_workspace()
        .write("t.zip", zip)
        .run_json("t.zip echo.sh --all")
        .assert_verdicts("AC WA WA WA");
}

#[test]
fn two_zip_entries_with_one_path_are_rejected() {
    let zip = create_zip(&[("t/1.in", "1"), ("t\\1.in", "2"), ("t/1.out", "1")]);
    create_echo_workspace()
        .write("t.zip", zip)
        .run_judge("run t.zip echo.sh")
        .assert_error("`t/1.in`: File exists");
}

#[test]
fn class_exports_of_anonymous_students_and_the_default_group_are_read() {
    if !cfg!(target_os = "linux") {
        return;
    }
    let workspace = create_echo_workspace();
    workspace.write_test("1", "1", "1");
    for path in [
        "anon_aB3xZ_901_p.sh",
        "LATE_anon_12345_902_p.sh",
        "Default group_assignsubmission_file/p.sh",
        "Team A_7_assignsubmission_file_p.sh",
    ] {
        workspace.write(&format!("class/{path}"), "cat");
    }
    let output = workspace.run_judge("grade class --format csv");
    let rows: Vec<_> = output.stdout.lines().skip(1).collect();
    let names: Vec<_> = rows.iter().filter_map(|row| row.split('"').nth(1)).collect();
    assert_eq!(names, ["anon_12345", "anon_aB3xZ", "Default group", "Team A"], "{output:?}");
    assert!(rows.iter().all(|row| row.contains(",100")), "{rows:?}");
}
