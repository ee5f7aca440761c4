//! A seeded property: after any edit, a command reports what it reports with an empty cache.

use std::fs;

use serde_json::Value;

use crate::cache_corruption::{list_cached_files, truncate_to_half};
use crate::invalidation::CMS_TASK;
use crate::support::{CommandOutput, TestWorkspace, require_tool};

const ROUND_COUNT: usize = 2;

/// A file that is edited, and its contents. `None` removes it.
type EditableFile = (&'static str, &'static [Option<&'static str>]);

const SOLUTION: &str = "#include <stdio.h>\n#include \"lib/outer.h\"\nint main() { int x; scanf(\"%d\", &x); printf(\"%d\\n\", x + K + FLAG); }";
const SHARED_FILES: [EditableFile; 2] = [
    (
        "../config/judge/config.toml",
        &[
            Some("[language.c]\nmore_flags = ['-DFLAG=0']"),
            Some("[language.c]\nmore_flags = ['-DFLAG=1']"),
        ],
    ),
    ("limit.txt", &[Some("99"), Some("1"), None]),
];

/// The report without its timings, its memory figures, and its count of reused results.
fn normalize_report(output: &CommandOutput) -> (Option<i32>, Vec<Value>) {
    fn remove_measurements(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|key, _| {
                    !["cpu_ms", "wall_ms", "memory_kib", "reused", "slowest_accepted", "file"]
                        .contains(&key.as_str())
                });
                for value in fields.values_mut() {
                    remove_measurements(value);
                }
            }
            Value::Array(items) => {
                for value in items.iter_mut() {
                    remove_measurements(value);
                }
            }
            _ => {}
        }
    }
    let mut reports: Vec<Value> =
        output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for value in reports.iter_mut() {
        remove_measurements(value);
    }
    (output.code, reports)
}

fn write_variant(workspace: &TestWorkspace, (path, variants): EditableFile, index: usize) {
    match variants[index] {
        Some(content) => _ = workspace.write(path, content),
        None => _ = fs::remove_file(workspace.get_path(path)),
    }
}

/// Edits each file once in each round, in a random order, and sometimes damages the cache too.
fn assert_cache_is_transparent(
    workspace: &TestWorkspace,
    files: &[EditableFile],
    arguments: &str,
    seed: u64,
) {
    let mut random = fastrand::Rng::with_seed(seed);
    let files = [files, &SHARED_FILES].concat();
    let mut indices = vec![0; files.len()];
    for file in &files {
        write_variant(workspace, *file, 0);
    }
    workspace.run_judge(arguments).assert_exit_code(0);
    let mut distinct_reports = Vec::new();
    for _ in 0..ROUND_COUNT {
        let mut order: Vec<_> = (0..files.len()).collect();
        random.shuffle(&mut order);
        for edited in order {
            let variant_count = files[edited].1.len();
            indices[edited] = (indices[edited] + random.usize(1..variant_count)) % variant_count;
            write_variant(workspace, files[edited], indices[edited]);
            if random.u8(..4) == 0 {
                truncate_to_half(random.choice(&list_cached_files(workspace)).unwrap());
            }
            let empty_cache = tempfile::tempdir().unwrap();
            let expected = normalize_report(&CommandOutput::capture(
                workspace.create_command(arguments).env("XDG_CACHE_HOME", empty_cache.path()),
            ));
            assert_eq!(
                normalize_report(&workspace.run_judge(arguments)),
                expected,
                "after editing {}",
                files[edited].0
            );
            if !distinct_reports.contains(&expected) {
                distinct_reports.push(expected);
            }
        }
    }
    assert!(distinct_reports.len() > files.len() / 2, "the edits hardly changed the report");
}

/// A shell command that fails if `$1` exceeds the number in `limit.txt`.
fn create_limit_check(workspace: &TestWorkspace) -> String {
    format!(
        "limit=$(cat {}/limit.*) || limit=5\n[ \"$1\" -le \"$limit\" ]",
        workspace.get_path("").display()
    )
}

#[test]
fn workspace_is_verified_as_with_an_empty_cache() {
    if !require_tool("gcc") {
        return;
    }
    let workspace = TestWorkspace::with_private_cache();
    workspace
        .write("solutions/p.c", SOLUTION)
        .write("testdata/p/1.in", "2\n")
        .write("testdata/p/2.in", "7\n")
        .write("testdata/p/2.out", "8\n")
        .write_script("problems/p/validator", &format!("set -- $(cat)\n{} 2>/dev/null", create_limit_check(&workspace).replace("|| limit", "2>/dev/null || limit")))
        .write_script("problems/p/brute", "read x; for d in \"$(dirname \"$0\")\"/terms/*; do x=$((x + $(cat \"$d\"))); done; echo $x")
        .write("problems/p/terms/one", "1");
    let files: [EditableFile; 5] = [
        ("solutions/lib/outer.h", &[Some("#include \"inner.h\""), Some("#include \"../other.h\"")]),
        ("solutions/lib/inner.h", &[Some("#define K 1"), Some("#define K 2")]),
        ("solutions/other.h", &[Some("#define K 3"), Some("#define K 1")]),
        ("problems/p/terms/more", &[None, Some("0"), Some("4")]),
        ("testdata/p/1.out", &[Some("3\n"), Some("4\n")]),
    ];
    assert_cache_is_transparent(&workspace, &files, "verify p --format json", 1);
}

#[test]
fn package_is_judged_as_with_an_empty_cache() {
    if !require_tool("gcc") {
        return;
    }
    let workspace = TestWorkspace::with_private_cache();
    let generator = format!(
        "{} || set -- 0\necho $(($1 + $(cat offset* 2>/dev/null || echo 0)))",
        create_limit_check(&workspace)
    );
    workspace
        .write("t/task.yaml", CMS_TASK)
        .write_script("t/gen/generator.sh", &generator)
        .write("t/sol/solution.c", SOLUTION);
    let files: [EditableFile; 5] = [
        ("t/gen/GEN", &[Some("#ST: 100\n2\n"), Some("#ST: 50\n2\n#ST: 50\n7\n")]),
        ("t/gen/offset.txt", &[None, Some("10"), Some("20")]),
        (
            "t/sol/lib/outer.h",
            &[Some("#include \"inner.h\""), Some("#include \"inner.h\"\n#define FLAG 5")],
        ),
        ("t/sol/lib/inner.h", &[Some("#define K 1"), Some("#define K 2")]),
        ("guess.sh", &[Some("echo 3"), Some("echo 4")]),
    ];
    assert_cache_is_transparent(&workspace, &files, "run t guess.sh --format json", 2);
}
