//! `judge export`.

use crate::support::{SHELL_LANGUAGE, TestWorkspace, require_tool};

fn create_problem() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.write("problems/p/problem.toml", "site = 'codeforces'").write_test("1", "", "6");
    workspace
}

#[test]
fn single_file_is_exported_byte_for_byte() {
    let source = "\u{feff}// mod other;\r\nfn main() { let _ = \"mod x;\"; print!(\"6\") }";
    let workspace = create_problem();
    assert_eq!(
        workspace.write("solutions/p.rs", source).run_judge("export p").assert_exit_code(0).stdout,
        source
    );
    assert_eq!(workspace.run_judge("export p -o out.rs").assert_exit_code(0).stdout, "");
    assert_eq!(workspace.read("out.rs"), source);
    workspace
        .run_judge("export p -o solutions/../solutions/p.rs")
        .assert_error("part of a solution or a problem");
}

#[test]
fn rust_modules_are_inlined_with_their_comments() {
    let workspace = create_problem();
    let main = "mod a;\n#[path = \"../lib/c.rs\"]\npub mod c;\nmod outer { pub mod inner; }\n#[cfg(test)] mod absent;\ninclude!(\"items.rs\");
        fn main() { print!(\"{}\", a::b::B + c::d::D + outer::inner::E + F + include_str!(\"two.txt\").len()) }";
    workspace
        .write("solutions/p.rs", main)
        .write("solutions/a.rs", "//! About a.\npub mod b; // last line");
    workspace
        .write("solutions/a/b/mod.rs", "\u{feff}pub const B: usize = 1;")
        .write("lib/c.rs", "pub mod d;")
        .write("lib/d.rs", "pub const D: usize = 1;");
    workspace
        .write("solutions/outer/inner.rs", "pub const E: usize = 1;")
        .write("solutions/items.rs", "const F: usize = 1;")
        .write("solutions/two.txt", "\"\n");
    workspace
        .run_judge("export p")
        .assert_exit_code(0)
        .assert_stdout_contains("//! About a.")
        .assert_stdout_contains("// last line\n}");
}

#[test]
fn headers_are_inlined_once_even_under_conditions() {
    if !require_tool("g++") {
        return;
    }
    let workspace = create_problem();
    let main = "#include \"cstdio\"\n#ifdef LOCAL\n#include \"lib/a.h\"\n#endif\n#include \"lib/a.h\" // why\n# include \"lib/b.h\"\n#include \"lib/a.h\"
        // #include \"gone.h\"\nint main() { printf(\"%d\", a + b + c); }";
    workspace
        .write("solutions/p.cpp", main)
        .write("solutions/lib/a.h", "#pragma once\n#include \"c.h\"\nint a = 1; // about a");
    workspace.write(
        "solutions/lib/b.h",
        "#ifndef B\n#define B\n#include \"../lib/c.h\"\n#include \"b.h\"\nint b = 2;\n#endif\n",
    );
    workspace
        .write("solutions/lib/c.h", "#pragma once\nint c = 3;\n")
        .run_judge("export p")
        .assert_exit_code(0)
        .assert_stdout_contains("// about a")
        .assert_stdout_contains("// why");
}

#[test]
fn file_that_fails_or_is_too_large_is_not_exported() {
    let workspace = create_problem();
    let wrong_output = workspace
        .write_script("solutions/p.sh", "echo 5")
        .write_config(SHELL_LANGUAGE)
        .run_judge("export p -o out");
    wrong_output.assert_exit_code(1).assert_stderr_contains("gets WA");
    assert!(!workspace.get_path("out").exists());
    workspace.run_judge("export p --force").assert_exit_code(1).assert_stdout_contains("echo 5");
    let oversized_output = workspace
        .write_script("solutions/p.sh", &format!("echo 6 #{}", "x".repeat(70_000)))
        .run_judge("export p");
    assert_eq!(
        oversized_output.assert_exit_code(1).assert_stderr_contains("size limit of 64 KiB").stdout,
        ""
    );
}

#[test]
fn exported_file_is_judged_in_isolation() {
    if require_tool("python3") {
        let workspace = create_problem();
        workspace
            .write("solutions/p.py", "from helper import N; print(N)")
            .write("solutions/helper.py", "N = 6")
            .run_json("p")
            .assert_verdicts("AC");
        let dynamic_import = format!(
            "import sys; sys.path.append({:?}); print(__import__('helper').N)",
            workspace.get_path("solutions")
        );
        workspace.write("solutions/p.py", dynamic_import).run_json("p").assert_verdicts("AC");
        if cfg!(target_os = "linux") {
            workspace
                .run_judge("export p")
                .assert_exit_code(1)
                .assert_stderr_contains("gets RE")
                .assert_stderr_contains("helper");
        }
    }
}

#[test]
fn python_modules_and_packages_are_bundled() {
    if require_tool("python3") {
        let workspace = create_problem();
        let main = "#!/usr/bin/env python3\nfrom __future__ import annotations\nimport math, lib.two as two\nfrom lib import three\nprint(two.N * three.f() + len(two.TEXT) - 6)";
        workspace
            .write("solutions/p.py", main)
            .write("lib/__init__.py", "")
            .write("lib/unused.py", "UNUSED = 1");
        workspace.write("lib/two.py", "# Copyright Ann\r\nN = 2\r\nTEXT = \'\'\'a\\n\\\\b\n\"\'\'\'\nif __name__ == '__main__':\n    import lib.unused\n");
        workspace.write("lib/three.py", "from .two import N\ndef f():\n    \"\"\"Documentation\n    of f.\"\"\"\n    return N + 1\n");
        workspace.write("solutions/p.py", main.replace("import math,", "import sys, os\nsys.path.append(os.path.dirname(__file__) + '/..')\nimport math,")).run_json("p").assert_verdicts("AC");
        let text = workspace
            .run_judge("export p")
            .assert_exit_code(0)
            .assert_stdout_contains("Copyright Ann")
            .stdout
            .clone();
        assert!(!text.contains("UNUSED") && !text.contains("Documentation"), "{text}");
    }
}

#[test]
fn only_required_headers_on_the_include_path_are_inlined() {
    if require_tool("g++") {
        let workspace = create_problem();
        let directory = workspace.get_path("lib");
        workspace.write_config(&format!("[language.cpp]\nmore_flags = ['-I', {directory:?}]"));
        workspace
            .write("lib/my/all", "#include <my/six.h>\n#include <my/big.h>\n")
            .write("lib/debug.h", "#error only at home");
        let comments = "// A long remark.\n".repeat(4000);
        workspace.write("lib/my/six.h", format!("// Copyright Ann\n#pragma once\nnamespace my {{\n{comments}template <class T = int> T six() {{ return 6; }}\n}}"));
        workspace.write(
            "lib/my/big.h",
            format!(
                "namespace my {{ template <class T> struct Big {{ int n[40000] = {{{}}}; }}; }}",
                "1,".repeat(40000)
            ),
        );
        let main = "#include <cstdio>\n#include <my/all>\n#ifdef LOCAL\n#include <debug.h>\n#endif\nusing T = int;\nint main() { printf(\"%d\", my::six()); }";
        let output = workspace.write("solutions/p.cpp", main).run_judge("export p");
        assert!(
            !output
                .assert_exit_code(0)
                .assert_stdout_contains("Copyright Ann")
                .stdout
                .contains("only at home")
        );
    }
}

#[test]
fn java_class_is_renamed_to_the_site_main_class() {
    if require_tool("javac") {
        let workspace = create_problem();
        let source = "package a.b;\npublic class Six { static Six it; public static void main(String[] a) { System.out.print(Main.N + \"Six\".length()); } }\nclass Main { static int N = 3; }";
        workspace.write("solutions/p.java", source);
        let output = workspace.run_judge("export p --site atcoder");
        assert!(
            output
                .assert_exit_code(0)
                .assert_stdout_contains("public class Main { static Main it;")
                .assert_stdout_contains("Six.N + \"Six\"")
                .stdout
                .starts_with('\n')
        );
        workspace
            .run_judge("export p")
            .assert_exit_code(0)
            .assert_stdout_contains("public class Six");
    }
}

#[test]
fn module_that_includes_itself_is_rejected() {
    create_problem()
        .write("solutions/p.rs", "#[path = \"p.rs\"] mod again;")
        .run_judge("export p")
        .assert_error("does it include itself?");
}

#[test]
fn export_never_overwrites_workspace_files() {
    let workspace = create_problem();
    workspace.write_script("solutions/p", "echo 6").write("solutions/other.cpp", "");
    for file in ["solutions/other.cpp", "testdata/p/1.in", "problems/p/problem.toml"] {
        workspace
            .run_judge(&format!("export p -o {file} --force"))
            .assert_error("part of a solution or a problem");
    }
    workspace.run_judge("export p -o out").assert_exit_code(0).assert_stderr_contains("wrote out");
}

#[test]
fn force_exports_what_cannot_be_judged() {
    let workspace = create_problem();
    workspace
        .write("problems/p/problem.toml", "interactive = true")
        .write("solutions/p.rs", "fn main() {}");
    assert_eq!(workspace.run_judge("export p").assert_error("is interactive").stdout, "");
    workspace.run_judge("export p --force").assert_exit_code(2).assert_stdout_contains("fn main");
}

#[test]
fn only_an_unchanged_earlier_export_is_replaced() {
    let workspace = create_problem();
    workspace
        .write_script("solutions/p", "echo 6")
        .write("chess.cc", "mine")
        .create_symlink("link", "chess.cc");
    // A copy of the solution is byte-identical to an export, but the judge did not write it.
    workspace.write("copy", workspace.run_judge("export p").stdout);
    for file in ["chess.cc", "link", "copy"] {
        workspace
            .run_judge(&format!("export p -o {file} --force"))
            .assert_error("not an unchanged earlier export");
    }
    workspace.run_judge("export p -o out").assert_exit_code(0);
    workspace
        .write_script("solutions/p", "echo 6 # again")
        .run_judge("export p -o out")
        .assert_exit_code(0);
    workspace
        .write("out", workspace.read("out") + "# edited")
        .run_judge("export p -o out")
        .assert_exit_code(2);
    assert!(
        workspace.read("out").ends_with("again\n# edited") && workspace.read("chess.cc") == "mine"
    );
}
