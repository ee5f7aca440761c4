//! Rust sources that use crates, and their exports.

use std::process::Command;

use crate::support::{CommandOutput, TestWorkspace, require_capability, require_tool};

/// Creates a package whose `src/bin/a.rs` must print 6 on Codeforces, and a sibling library crate.
fn create_package(library: &str, main: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    let create_manifest = |name: &str, extra_keys: &str| {
        format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{extra_keys}")
    };
    let dependencies = "[dependencies]\nalgo = { path = '../algo', package = 'my-algo', features = ['fast'] }\nunused = { path = '../nowhere' }";
    workspace
        .write("round/Cargo.toml", create_manifest("round", dependencies))
        .write("round/src/bin/a.rs", main);
    workspace.write(
        "algo/Cargo.toml",
        create_manifest(
            "my-algo",
            "[features]\nfast = []\nslow = []\n[dependencies]\nbase = { path = '../base' }",
        ),
    );
    workspace
        .write("algo/src/lib.rs", library)
        .write("base/Cargo.toml", create_manifest("base", ""));
    workspace.write("base/src/lib.rs", "#![no_std]\nextern crate alloc;\npub const ONE: u32 = 1;\n#[macro_export] macro_rules! show { () => { $crate::ONE } }");
    workspace.write("round/src/bin/a.tests/problem.toml", "site = 'codeforces'");
    workspace.write("round/src/bin/a.tests/1.in", "").write("round/src/bin/a.tests/1.out", "6");
    workspace
}

#[test]
fn path_crates_are_built_and_rebuilt_on_change() {
    let workspace = create_package(
        "pub const N: u32 = base::ONE + 5;",
        "fn main() { print!(\"{}\", algo::N) }",
    );
    workspace
        .run_json("round/src/bin/a.rs")
        .assert_verdicts("AC")
        .assert_stderr_contains("building the crates algo");
    assert_eq!(workspace.run_json("round/src/bin/a.rs").assert_verdicts("AC").stderr, "");
    workspace
        .write("base/src/lib.rs", "pub const ONE: u32 = 2;")
        .run_json("round/src/bin/a.rs")
        .assert_verdicts("WA");
    workspace
        .write("base/src/lib.rs", "pub const")
        .run_json("round/src/bin/a.rs")
        .assert_result("CE 0/100");
}

#[test]
fn export_removes_unused_library_items_and_preserves_behavior() {
    let library = "//! Copyright Ann.\n//! Keep this line.\n#![deny(missing_docs)]\n#[macro_use] extern crate base;\n\
        /// Documentation.\npub mod math;\n#[doc = \"x\"] pub mod big;\n#[doc = \"x\"] pub mod prelude { pub use crate::{big::TABLE, math::{Twice, three}}; }\n\
        /// Prints.\n#[macro_export] macro_rules! print_it { ($x:expr) => { print!(\"{}\", $crate::math::same($x)) } }\n\
        #[cfg_attr(feature = \"slow\", path = \"big.rs\")] #[cfg_attr(feature = \"fast\", path = \"zero.rs\")] #[doc = \"x\"] pub mod chosen;\n\
        #[cfg(test)] mod tests { const IN_A_TEST: u8 = 0; }";
    let math = "#![allow(missing_docs)]\npub fn same(n: u32) -> u32 { n }\npub fn never_called() {}\n\
        #[cfg(feature = \"fast\")] pub fn three() -> u32 { let gen = 2; gen + show!() * ::base::ONE }\n#[cfg(feature = \"slow\")] pub fn three() -> u32 { 0 }\n\
        pub trait Twice { fn twice(self) -> u32; }\nimpl Twice for u32 { fn twice(self) -> u32 { crate::math::same(self) * 2 } }";
    let main = "use algo::{prelude::*, print_it};\nmacro_rules! show { () => { 0 } }\nfn main() { print_it!(three().twice() + show!() + algo::chosen::ZERO) }";
    let workspace = create_package(library, main);
    workspace.write("algo/src/math.rs", math).write(
        "algo/src/big.rs",
        format!("/// Big.\npub const TABLE: [u8; 40000] = [{}];", "1, ".repeat(40000)),
    );
    workspace.write("algo/src/zero.rs", "/// Nothing.\npub const ZERO: u32 = 0;");
    workspace.run_judge("export round/src/bin/a.rs -o alone.rs").assert_exit_code(0);
    let text = workspace.read("alone.rs");
    assert!(text.contains("Copyright Ann.\n//! Keep this line."), "{text}");
    for absent in ["TABLE", "never_called", "IN_A_TEST", "Documentation", "slow"] {
        assert!(!text.contains(absent), "{absent} in {text}");
    }
    CommandOutput::capture(
        Command::new("rustc")
            .args(["--edition=2024", "alone.rs"])
            .current_dir(workspace.get_path("")),
    )
    .assert_exit_code(0);
    CommandOutput::capture(&mut Command::new(workspace.get_path("alone")))
        .assert_stdout_contains("6");
}

#[test]
fn procedural_macro_is_run_but_not_exported() {
    let library = "#[proc_macro] pub fn six(_: proc_macro::TokenStream) -> proc_macro::TokenStream { \"6\".parse().unwrap() }";
    let workspace = create_package(library, "fn main() { print!(\"{}\", algo::six!()) }");
    workspace.write("algo/Cargo.toml", "[package]\nname = 'my-algo'\nedition = '2021'\n[lib]\nproc-macro = true\n[features]\nfast = []");
    workspace.run_json("round/src/bin/a.rs").assert_verdicts("AC");
    workspace
        .run_judge("export round/src/bin/a.rs")
        .assert_error("`my-algo` is a procedural macro");
}

#[test]
fn site_crates_need_no_manifest_and_are_specific_to_the_site() {
    let workspace = TestWorkspace::new();
    let source = "use itertools::Itertools;\nfn main() { proconio::input!(n: u32); print!(\"{}\", (1..=n).join(if cfg!(atcoder) { \"+\" } else { \"-\" })) }";
    workspace.write("a.rs", source).write("a_1.in", "3").write("a_1.ans", "1+2+3");
    let output = workspace.run_json("a.rs --site atcoder");
    if require_capability(
        "the crates' registry",
        !output.stdout.contains("cannot fetch the crates"),
    ) {
        output.assert_verdicts("AC");
        assert_eq!(
            workspace.run_judge("export a.rs --site atcoder").assert_exit_code(0).stdout,
            source
        );
        workspace.run_json("a.rs --site codeforces").assert_result("CE 0/100");
    }
}

#[test]
fn export_fails_on_an_api_newer_than_the_site_rust_version() {
    let workspace = TestWorkspace::new();
    workspace
        .write("a.rs", "fn main() { print!(\"{}\", 11u32.div_ceil(2)) }")
        .write("a_1.in", "")
        .write("a_1.ans", "6");
    if require_tool("clippy-driver") {
        workspace.write_config("[site.jutge.language.rust]\nversion = '1.70'");
        workspace
            .run_judge("export a.rs --site jutge --ignore-case")
            .assert_exit_code(1)
            .assert_stderr_contains(
                "line 1 uses `div_ceil`, which needs Rust 1.73.0, and the site has 1.70",
            );
    }
    let system_rustc = Command::new("/usr/bin/rustc").arg("-V").output();
    if require_capability(
        "Rust 1.63",
        system_rustc.is_ok_and(|output| output.stdout.starts_with(b"rustc 1.63")),
    ) {
        workspace
            .write_config("")
            .run_judge("export a.rs --site jutge")
            .assert_exit_code(1)
            .assert_stderr_contains("gets CE")
            .assert_stderr_contains("int_roundings");
    }
}
