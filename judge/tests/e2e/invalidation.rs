//! No cached artifact survives a change to something that it was derived from.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::support::{TestWorkspace, require_tool};

pub const CMS_TASK: &str = "name: t\ntime_limit: 1\nmemory_limit: 64\ninfile: ''\noutfile: ''\n";

fn create_cargo_package() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace
        .write("Cargo.toml", "[package]\nname = 'mylib'\nversion = '0.1.0'\nedition = '2024'\n")
        .write("src/bin/a.rs", "fn main() { println!(\"{}\", mylib::VALUE); }")
        .write("p/1.in", "")
        .write("p/1.out", "1");
    workspace
}

#[test]
fn cargo_library_is_rebuilt_regardless_of_its_modification_time() {
    let workspace = create_cargo_package();
    workspace
        .write("src/lib.rs", "pub const VALUE: u8 = 1;")
        .run_json("p src/bin/a.rs")
        .assert_result("AC 100/100");
    workspace.write("src/lib.rs", "pub const VALUE: u8 = 2;");
    let last_year = SystemTime::now() - Duration::from_hours(365 * 24);
    File::open(workspace.get_path("src/lib.rs")).unwrap().set_modified(last_year).unwrap();
    workspace.run_json("p src/bin/a.rs").assert_result("WA 0/100");
    workspace.write("src/lib.rs", "broken").run_json("p src/bin/a.rs").assert_result("CE 0/100");
}

#[test]
fn file_that_a_cargo_build_script_reads_is_a_dependency() {
    let workspace = create_cargo_package();
    workspace
        .write("Cargo.toml", workspace.read("Cargo.toml") + "[dependencies]\ntable = { path = 'table' }")
        .write("src/lib.rs", "pub use table::VALUE;")
        .write("table/Cargo.toml", "[package]\nname = 'table'\nversion = '0.1.0'\nedition = '2024'")
        .write("table/src/lib.rs", "pub const VALUE: &str = env!(\"VALUE\");")
        .write("table/build.rs", r#"fn main() { println!("cargo::rustc-env=VALUE={}", std::fs::read_to_string("value.txt").unwrap()); }"#);
    workspace.write("table/value.txt", "1").run_json("p src/bin/a.rs").assert_result("AC 100/100");
    workspace.write("table/value.txt", "2").run_json("p src/bin/a.rs").assert_result("WA 0/100");
}

#[test]
fn compiler_without_a_dependency_file_is_traced() {
    let workspace = TestWorkspace::new();
    let compile = "['sh', '-c', 'cat $(cat $0) > $1', '{source}', '{binary}']";
    workspace
        .write_config(&format!("[language.link]\nextensions = ['link']\ntool = 'sh'\ncompile = {compile}\nrun = ['cat', '{{binary}}']"))
        .write_test("1", "", "1")
        .write("solutions/p.link", workspace.get_path("library/value").to_str().unwrap());
    workspace.write("library/value", "1").run_json("p").assert_result("AC 100/100");
    workspace.write("library/value", "2").run_json("p").assert_result("WA 0/100");
}

#[test]
fn java_is_rebuilt_when_a_sibling_class_changes_or_appears() {
    if !require_tool("javac") {
        return;
    }
    let workspace = TestWorkspace::new();
    let main = "import lib.*;\nclass Main { public static void main(String[] a) { System.out.println(Value.ONE); } }";
    let create_class = |package: &str, value: u8| {
        format!("{package} public class Value {{ public static final int ONE = {value}; }}")
    };
    workspace.write_test("1", "", "1").write("solutions/p.java", main);
    workspace
        .write("solutions/lib/Value.java", create_class("package lib;", 2))
        .run_json("p")
        .assert_result("WA 0/100");
    workspace
        .write("solutions/lib/Value.java", create_class("package lib;", 1))
        .run_json("p")
        .assert_result("AC 100/100");
    workspace
        .write("solutions/Value.java", create_class("", 3))
        .run_json("p")
        .assert_result("WA 0/100");
}

#[test]
fn generated_tests_track_nested_headers_python_packages_and_flags() {
    if !require_tool("gcc") || !require_tool("python3") {
        return;
    }
    let workspace = TestWorkspace::new();
    workspace
        .write("t/task.yaml", CMS_TASK)
        .write("t/gen/GEN", "#ST: 100\n1\n")
        .write("t/gen/generator.py", "print(__import__('pack' + 'age').VALUE)")
        .write("t/gen/package/__init__.py", "VALUE = 1")
        .write("t/sol/solution.c", "#include <stdio.h>\n#include \"lib/a.h\"\nint main() { int x; scanf(\"%d\", &x); printf(\"%d\\n\", x + K); }")
        .write("t/sol/lib/a.h", "#ifndef K\n#include \"b.h\"\n#endif");
    let assert_answer = |answer: u8| {
        workspace
            .write_script("guess", &format!("echo {answer}"))
            .run_json("t guess")
            .assert_result("AC 100/100")
            .stderr
            .contains("generating")
    };
    workspace.write("t/sol/lib/b.h", "#define K 1");
    assert!(assert_answer(2));
    assert!(!assert_answer(2), "the inputs were generated again without a change");
    workspace.write("t/sol/lib/b.h", "#define K 2");
    assert_answer(3);
    workspace.write("t/gen/package/__init__.py", "VALUE = 10");
    assert_answer(12);
    workspace.write_config("[site.cms]\nlanguage.c.more_flags = ['-DK=5']");
    assert_answer(15);
}

#[test]
fn generate_tracks_flags_and_the_files_that_programs_read() {
    if !require_tool("gcc") {
        return;
    }
    let workspace = TestWorkspace::new();
    workspace
        .write("problems/p/problem.toml", "[[group]]\nname = 'all'\ngenerate = ['gen 1']")
        .write_script("problems/p/gen", "cat \"$(dirname \"$0\")\"/tables/*")
        .write("problems/p/tables/a", "1\n")
        .write("solutions/p.c", "#include <stdio.h>\nint main() { printf(\"%d\\n\", K); }")
        .write_config("[language.c]\nmore_flags = ['-DK=1']");
    workspace.run_judge("generate").assert_exit_code(0);
    workspace
        .write_config("[language.c]\nmore_flags = ['-DK=2']")
        .run_judge("generate")
        .assert_exit_code(0);
    assert_eq!(workspace.read("testdata/p/all/gen-1.out"), "2\n");
    workspace
        .write("problems/p/tables/a", "2\n")
        .run_judge("run p")
        .assert_error("its generator has changed");
    workspace.write("problems/p/tables/b", "3\n").run_judge("generate").assert_exit_code(0);
    assert_eq!(workspace.read("testdata/p/all/gen-1.in"), "2\n3\n");
}

#[test]
fn verify_tracks_every_file_that_a_program_reads_or_looks_for() {
    if !require_tool("python3") {
        return;
    }
    let workspace = TestWorkspace::new();
    // The path is computed and outside the problem directory, so only tracing can find it.
    let create_program = |name: &str| {
        format!(
            "import pathlib, sys\npath = pathlib.Path(__file__).parents[3] / ('{name}' + '.txt')\nsys.exit(path.exists() and path.read_text() == 'reject' or 'solution' in open(sys.argv[-2]).read() if sys.argv[1] != '--group' else path.exists() and path.read_text() == 'reject')"
        )
    };
    workspace
        .write_test("1", "", "ok")
        .write_script("solutions/p", "echo ok")
        .write("problems/p/validator.py", create_program("input"))
        .write("problems/p/checker.py", create_program("output"));
    workspace.run_judge("verify p").assert_exit_code(0);
    workspace.run_judge("verify p").assert_exit_code(0).assert_stdout_contains("reused");
    for name in ["../input.txt", "../output.txt"] {
        workspace.write(name, "reject").run_judge("verify p").assert_exit_code(1);
        workspace.write(name, "accept").run_judge("verify p").assert_exit_code(0);
        workspace.write(name, "reject").run_judge("verify p").assert_exit_code(1);
        fs::remove_file(workspace.get_path(name)).unwrap();
        workspace.run_judge("verify p").assert_exit_code(0);
    }
}

#[test]
fn derived_time_limit_tracks_a_header_of_an_accepted_solution() {
    if !require_tool("gcc") {
        return;
    }
    let workspace = TestWorkspace::new();
    workspace
        .write("k/problem.yaml", "name: K")
        .write("k/data/secret/1.in", "")
        .write("k/data/secret/1.ans", "")
        .write("k/submissions/accepted/a.c", "#include <time.h>\n#include \"../../delay.h\"\nint main() { while (clock() < DELAY); }")
        .write_script("empty", "");
    workspace
        .write("k/delay.h", "#define DELAY 0")
        .run_judge("run k empty")
        .assert_stderr_contains("time limit 1 s");
    assert!(!workspace.run_judge("run k empty").assert_exit_code(0).stderr.contains("time limit"));
    workspace
        .write("k/delay.h", "#define DELAY 300000")
        .run_judge("run k empty")
        .assert_stderr_contains("time limit 2 s");
}
