//! The build cache.

use std::fs;

use crate::support::{BackgroundProcess, CommandOutput, TestWorkspace, require_tool, wait_until};

/// Defines a language whose compiler logs the call, copies the source and runs `extra_commands`.
pub fn create_mock_compiler_workspace(extra_commands: &str, extra_config: &str) -> TestWorkspace {
    let workspace = TestWorkspace::with_private_cache();
    let compiler = format!(
        "echo $3 >> {}; cp $1 $2; {extra_commands}",
        workspace.get_path("compilations").display()
    );
    let language = "extensions = ['toy']\ncompile = ['{tool}', '{source}', '{binary}', '{flags}']\nrun = ['sh', '{binary}']";
    workspace.write_script("toyc", &compiler).write_config(&format!(
        "{extra_config}\n[language.toy]\ntool = {:?}\nwritable = [{:?}]\n{language}",
        workspace.get_path("toyc"),
        workspace.get_path("")
    ));
    workspace.write_test("1", "", "ok").write("solutions/p.toy", "echo ok");
    workspace
}

fn count_compilations(workspace: &TestWorkspace) -> usize {
    fs::read_to_string(workspace.get_path("compilations")).unwrap_or_default().lines().count()
}

fn list_cache_entries(workspace: &TestWorkspace) -> Vec<walkdir::DirEntry> {
    walkdir::WalkDir::new(&workspace.cache)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .collect()
}

#[test]
fn only_a_changed_source_flag_or_compiler_triggers_a_rebuild() {
    let workspace = create_mock_compiler_workspace("", "");
    let run_and_count_compilations = |verdict: &str| {
        workspace.run_json("p").assert_verdicts(verdict);
        count_compilations(&workspace)
    };
    assert_eq!((run_and_count_compilations("AC"), run_and_count_compilations("AC")), (1, 1));
    workspace.write("solutions/p.toy", "echo ok");
    assert_eq!(run_and_count_compilations("AC"), 1);
    workspace.write("solutions/p.toy", "echo no");
    assert_eq!(run_and_count_compilations("WA"), 2);
    workspace.write_config(&format!(
        "{}\nflags = ['-O']",
        workspace.read("../config/judge/config.toml")
    ));
    assert_eq!(run_and_count_compilations("WA"), 3);
    workspace.write("toyc", workspace.read("toyc") + "echo echo ok > $2");
    assert_eq!(run_and_count_compilations("AC"), 4);
}

#[test]
fn change_to_a_rust_module_is_detected() {
    let workspace = TestWorkspace::new();
    workspace.write_test("1", "", "1").write(
        "solutions/p.rs",
        "#[path = \"my lib/n.rs\"] mod n; fn main() { print!(\"{}\", n::N); }",
    );
    workspace
        .write("solutions/my lib/n.rs", "pub const N: u8 = 1;")
        .run_json("p")
        .assert_verdicts("AC");
    workspace
        .write("solutions/my lib/n.rs", "pub const N: u8 = 2;")
        .run_json("p")
        .assert_verdicts("WA");
}

#[test]
fn changed_or_new_header_is_detected() {
    if require_tool("gcc") {
        let workspace = TestWorkspace::new();
        let source = "#include <stdio.h>\n#include \"a.h\"\n#if __has_include(\"late.h\")\n#include \"late.h\"\n#endif\nint main() { printf(\"%d\", N); }";
        workspace
            .write_test("1", "", "1")
            .write("solutions/p.c", source)
            .write("solutions/a.h", "#include \"b #$.h\"");
        workspace.write("solutions/b #$.h", "#define N 1").run_json("p").assert_verdicts("AC");
        workspace.write("solutions/b #$.h", "#define N 2").run_json("p").assert_verdicts("WA");
        workspace
            .write("solutions/late.h", "#undef N\n#define N 1")
            .run_json("p")
            .assert_verdicts("AC");
    }
}

#[test]
fn source_modified_during_its_build_is_not_cached_under_the_old_key() {
    let workspace =
        create_mock_compiler_workspace("if [ -e $1.next ]; then mv $1.next $1; cp $1 $2; fi", "");
    workspace.write("solutions/p.toy.next", "echo no").run_json("p").assert_verdicts("WA");
    workspace.write("solutions/p.toy", "echo ok").run_json("p").assert_verdicts("AC");
}

#[test]
fn interrupted_build_leaves_no_cache_entry() {
    let workspace = create_mock_compiler_workspace(
        "if [ -e $1.hang ]; then echo echo half > $2; sleep 600; fi",
        "",
    );
    let judge = BackgroundProcess::start(
        workspace.write("solutions/p.toy.hang", "").create_command("run p solutions/p.toy"),
    );
    wait_until("the compiler runs", || count_compilations(&workspace) == 1);
    drop(judge);
    wait_until("the partial build is removed", || list_cache_entries(&workspace).is_empty());
    fs::remove_file(workspace.get_path("solutions/p.toy.hang")).unwrap();
    workspace.run_json("p").assert_verdicts("AC");
}

#[test]
fn several_judges_share_a_cache_that_stays_within_its_limit() {
    let workspace =
        create_mock_compiler_workspace("head -c 400000 /dev/zero > $2.ballast", "cache_limit = 1");
    let run_solution = |number: usize| {
        workspace.run_json(&format!("p {}.toy", number / 2)).assert_verdicts("AC").code
    };
    for number in 0..9 {
        workspace.write(&format!("{number}.toy"), "echo ok");
    }
    std::thread::scope(|scope| {
        for number in 0..16 {
            scope.spawn(move || run_solution(number));
        }
    });
    run_solution(16);
    let size: u64 =
        list_cache_entries(&workspace).iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!(size <= 1 << 20, "{size}");
}

#[test]
#[cfg(target_os = "linux")]
fn precompiled_header_preserves_verdicts_and_diagnostics() {
    if !require_tool("g++") {
        return;
    }
    let workspace = TestWorkspace::with_private_cache();
    let main = "int main() { std::vector<int> v(1); std::cout << (sizeof v > 24 ? \"checked\" : \"plain\"); }";
    let run_solution = |preamble: &str| {
        workspace.write("solutions/p.cpp", format!("{preamble}\n{main}")).run_json("p")
    };
    workspace.write_test("1", "", "plain").write("solutions/twice.h", "#include <bits/stdc++.h>");
    run_solution("#include <bits/stdc++.h>").assert_verdicts("AC");
    let is_header = |file: &walkdir::DirEntry| {
        file.path().ends_with("opening_lines.h.gch")
            && file.path().starts_with(workspace.cache.join("judge/entries"))
    };
    wait_until("the header is precompiled", || {
        list_cache_entries(&workspace).iter().any(is_header)
    });
    run_solution("// edited\n#include <bits/stdc++.h>\n#include \"twice.h\"").assert_verdicts("AC");
    run_solution("#define _GLIBCXX_DEBUG\n#include <bits/stdc++.h>").assert_verdicts("WA");
    // This source's preamble is precompiled separately, with the same semantics.
    wait_until("its preamble is precompiled", || {
        list_cache_entries(&workspace).iter().filter(|file| is_header(file)).count() == 2
    });
    run_solution("#define _GLIBCXX_DEBUG\n#include <bits/stdc++.h>\nstatic_assert(__LINE__ == 3);")
        .assert_verdicts("WA");
    run_solution("#define _GLIBCXX_DEBUG\n#include <bits/stdc++.h>\nint x = y;")
        .assert_stdout_contains("solutions/p.cpp:3:9: error");
    run_solution("#include <cstdio>").assert_result("CE 0/100");
    run_solution("#include <bits/stdc++.h>\nint f(); int g = f();").assert_result("CE 0/100");
}

#[test]
fn change_is_detected_in_a_directory_with_dollar_signs() {
    let workspace = TestWorkspace::new();
    workspace
        .write_test("1", "", "1")
        .write("a$$b/p.rs", "mod n; fn main() { print!(\"{}\", n::N); }");
    workspace
        .write("a$$b/n.rs", "pub const N: u8 = 1;")
        .run_json("p a$$b/p.rs")
        .assert_verdicts("AC");
    workspace
        .write("a$$b/n.rs", "pub const N: u8 = 2;")
        .run_json("p a$$b/p.rs")
        .assert_verdicts("WA");
}

#[test]
fn headers_of_every_source_in_a_directory_are_dependencies() {
    if require_tool("gcc") {
        let workspace = TestWorkspace::with_scripted_solution("");
        workspace
            .write("problems/p/checker/a.c", "#include \"../one.h\"\nint main() { return CODE; }");
        workspace
            .write("problems/p/checker/z.c", "int z;")
            .write("problems/p/one.h", "#include \"two.h\"");
        workspace
            .write_test("1", "", "")
            .write("problems/p/two.h", "#define CODE 0")
            .run_json("p")
            .assert_verdicts("AC");
        workspace.write("problems/p/two.h", "#define CODE 1").run_json("p").assert_verdicts("WA");
    }
}

pub const PRINT_N: &str = "#include <stdio.h>\nint main() { printf(\"%d\", N); }";

#[test]
fn new_header_earlier_on_the_search_path_is_detected() {
    if !require_tool("g++") {
        return;
    }
    let optional = "#if __has_include(<sub/n.h>)\n#include <sub/n.h>\n#else\n#define N 1\n#endif";
    for (include, uses_flags) in [
        ("#include <sub/n.h>", true),
        ("#include \"sub/n.h\"", false),
        (optional, true),
        (optional, false),
    ] {
        let workspace = TestWorkspace::new();
        let [first_directory, second_directory] =
            ["early", "late"].map(|name| workspace.get_path(name).display().to_string());
        workspace
            .write_test("1", "", "1")
            .write("solutions/p.cpp", format!("{include}\n{PRINT_N}"))
            .write("early/other.h", "");
        if include != optional {
            workspace.write("late/sub/n.h", "#define N 1");
        }
        workspace.write_config(&if uses_flags {
            format!("language.cpp.flags = ['-I{first_directory}', '-I', '{second_directory}']")
        } else {
            String::new()
        });
        let include_path = if uses_flags {
            String::new()
        } else {
            format!("{first_directory}:{second_directory}")
        };
        let run_solution = || {
            CommandOutput::capture(
                workspace
                    .create_command("run p --format json")
                    .env("CPLUS_INCLUDE_PATH", &include_path),
            )
        };
        run_solution().assert_verdicts("AC");
        workspace.write("early/sub/n.h", "#define N 2");
        run_solution().assert_verdicts("WA");
    }
}

#[test]
fn rebuilt_library_is_detected() {
    let workspace = TestWorkspace::new();
    let library = workspace.get_path("libn.rlib");
    let build_library = |n: u8| {
        workspace.write("n.rs", format!("pub const N: u8 = {n};"));
        CommandOutput::capture(
            std::process::Command::new("rustc")
                .args(["--crate-type=lib", "n.rs"])
                .current_dir(workspace.get_path("")),
        )
        .assert_exit_code(0);
    };
    workspace.write_config(&format!(
        "language.rust.flags = ['--edition=2021', '--extern', 'n={}']",
        library.display()
    ));
    workspace
        .write_test("1", "", "1")
        .write("solutions/p.rs", "fn main() { print!(\"{}\", n::N); }");
    build_library(1);
    workspace.run_json("p").assert_verdicts("AC");
    build_library(2);
    workspace.run_json("p").assert_verdicts("WA");
}

#[test]
fn unescaped_path_in_rustc_dep_info_is_parsed_literally() {
    let workspace = TestWorkspace::new();
    workspace
        .write_test("1", "", "1")
        .write("solutions/p.rs", "#[path = \"n$$.rs\"] mod n; fn main() { print!(\"{}\", n::N); }");
    workspace
        .write("solutions/n$.rs", "")
        .write("solutions/n$$.rs", "pub const N: u8 = 1;")
        .run_json("p")
        .assert_verdicts("AC");
    workspace.write("solutions/n$$.rs", "pub const N: u8 = 2;").run_json("p").assert_verdicts("WA");
}

#[test]
#[cfg(target_os = "linux")]
fn copy_of_a_source_finds_the_same_headers_as_the_source() {
    if !require_tool("g++") {
        return;
    }
    let workspace = TestWorkspace::with_private_cache();
    workspace
        .write_test("1", "", "")
        .write("solutions/b.h", "int b;")
        .write("solutions/lib/a.h", "#include \"b.h\"");
    let run_solution = |declarations: &str, flags: &str| {
        workspace
            .write(
                "solutions/p.cpp",
                format!("#include <cstdio>\n{declarations}\nint main() {{ return b; }}"),
            )
            .run_json(&format!("p {flags}"))
    };
    run_solution("int b;", "").assert_result("AC 100/100");
    wait_until("the header is precompiled", || {
        list_cache_entries(&workspace).iter().any(|file| {
            file.path().extension().is_some_and(|extension| extension == "gch")
                && file.path().starts_with(workspace.cache.join("judge/entries"))
        })
    });
    // Jutge appends text to the source, so that build also uses a staged copy.
    for flags in ["", "--site jutge"] {
        run_solution("#if __has_include(\"b.h\")\n#include \"b.h\"\n#endif", flags)
            .assert_result("AC 100/100");
        run_solution("#define NAME \"b.h\"\n#include NAME", flags).assert_result("AC 100/100");
        run_solution("#include \"lib/a.h\"", flags).assert_result("CE 0/100");
    }
}

#[test]
fn appending_text_does_not_make_a_utf16_source_compile() {
    if !require_tool("g++") {
        return;
    }
    let source: Vec<_> =
        "\u{feff}int main() {}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    TestWorkspace::new()
        .write_test("1", "", "")
        .write("solutions/p.cpp", source)
        .run_json("p --site jutge")
        .assert_result("CE 0/100");
}
