//! Toolchain selection, compiler flags and linking.

use crate::build_cache::{PRINT_N, create_mock_compiler_workspace};
use crate::support::{CommandOutput, TestWorkspace, require_tool};

#[test]
#[cfg(target_os = "linux")]
fn without_static_libraries_the_plain_build_is_used() {
    let workspace = create_mock_compiler_workspace(
        "if [ \"$3\" = -static ]; then echo 'ld: cannot find -lc'; echo 'ld returned 1'; exit 1; fi",
        "",
    );
    workspace.write_config(&format!(
        "{}\nstatic_flags = ['-static']",
        workspace.read("../config/judge/config.toml")
    ));
    workspace.run_json("p").assert_verdicts("AC");
    workspace.write("solutions/p.toy", "echo  ok").run_json("p").assert_verdicts("AC");
    assert_eq!(workspace.read("compilations"), "-static\n\n\n");
}

#[test]
fn user_defined_strlen_does_not_override_libc() {
    if require_tool("gcc") {
        let workspace = TestWorkspace::new();
        let source = "int puts(const char*); unsigned long strlen(const char* s) { return 1; } int main() { puts(\"abc\"); }";
        workspace
            .write_test("1", "", "abc")
            .write("solutions/p.c", source)
            .run_json("p")
            .assert_verdicts("AC");
    }
}

#[test]
fn sanitizer_in_user_flags_works() {
    if require_tool("gcc") {
        let workspace = TestWorkspace::new();
        workspace.write_config("language.c.flags = ['-DN=1', '-fsanitize=address']");
        workspace
            .write_test("1", "", "1")
            .write("solutions/p.c", PRINT_N)
            .run_json("p")
            .assert_verdicts("AC");
    }
}

#[test]
fn sibling_version_file_selects_the_toolchain() {
    let workspace = TestWorkspace::new();
    // The shim mimics pyenv and rustup, which read a version file in the working directory.
    workspace.write_script("shim", "case $1 in -I) echo $(dirname $0)/python$(cat .python-version 2>/dev/null || echo old);; esac");
    workspace.write_script("pythonold", "echo old").write_script("pythonnew", "echo new");
    workspace.write_config(&format!("language.python.tool = {:?}", workspace.get_path("shim")));
    workspace
        .write_test("1", "", "new")
        .write("solutions/p.py", "")
        .run_json("p")
        .assert_verdicts("WA");
    workspace.write("solutions/.python-version", "new").run_json("p").assert_verdicts("AC");
}

#[test]
fn rust_toolchain_that_is_not_installed_is_reported() {
    if require_tool("rustup") {
        let workspace = TestWorkspace::new();
        workspace
            .write_test("1", "", "")
            .write("solutions/p.rs", "fn main() {}")
            .write("rust-toolchain.toml", "[toolchain]\nchannel = '1.2.0'");
        CommandOutput::capture(workspace.create_command("run p").env_remove("RUSTUP_TOOLCHAIN"))
            .assert_error("as rust-toolchain.toml picks it");
    }
}
