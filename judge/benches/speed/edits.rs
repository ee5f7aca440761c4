//! From an edit to its verdict in each language, against the plain compiler and a shell loop.

use crate::workspace::{BenchWorkspace, add_setup, compare_timings, generate_unique_number};

const CPP_SOURCE: &str = r#"#pragma GCC optimize("O3,unroll-loops")
#define _USE_MATH_DEFINES
#include <bits/stdc++.h>
#include <ext/pb_ds/assoc_container.hpp>
#include <ext/pb_ds/tree_policy.hpp>
using namespace std;
using namespace __gnu_pbds;
tree<long, null_type, less<long>, rb_tree_tag, tree_order_statistics_node_update> seen;
int main() {
    vector<long> v(2);
    for (auto& x : v) cin >> x, seen.insert(x + EDIT);
    cout << v[0] + v[1] + seen.order_of_key(0) << '\n';
}
"#;

const RUST_SOURCE: &str = r#"use itertools::Itertools;
use proconio::input;
fn main() {
    input! { numbers: [u64; 2] }
    let sums = numbers.iter().sorted().tuple_windows().map(|(a, b)| a + b);
    println!("{}", sums.filter(|&sum| sum != 1000 + EDIT).join(" "));
}
"#;

const MANIFEST: &str = "[package]\nname = 'a'\nedition = '2024'\n[dependencies]\nitertools = '=0.14.0'\nproconio = { version = '=0.5.0', features = ['derive'] }";

const JAVA_SOURCE: &str = "import java.io.*;
import java.util.*;
public class Main {
    public static void main(String[] arguments) throws IOException {
        var words = new StringTokenizer(new BufferedReader(new InputStreamReader(System.in)).readLine());
        List<Long> numbers = new ArrayList<>(EDIT);
        while (words.hasMoreTokens()) numbers.add(Long.parseLong(words.nextToken()));
        System.out.println(numbers.get(0) + numbers.get(1));
    }
}
";

pub fn bench_cpp(workspace: &BenchWorkspace) {
    workspace.write_sum_problem("edit-cpp", 20);
    workspace.write("edit-cpp/a.cpp", CPP_SOURCE.replace("EDIT", "0"));
    workspace.precompile_header("run edit-cpp edit-cpp/a.cpp");
    measure_edits(
        workspace,
        "edit-cpp",
        "edit-cpp/a.cpp",
        CPP_SOURCE,
        "g++ -O2 -std=gnu++20 edit-cpp/a.cpp -o a",
        "./a",
    );
}

/// This needs the network once, for the crates.
pub fn bench_crates(workspace: &BenchWorkspace) {
    workspace.write_sum_problem("edit-crates", 20);
    workspace.write("edit-crates/Cargo.toml", MANIFEST);
    let build =
        "cargo build -q --release --manifest-path edit-crates/Cargo.toml --target-dir target";
    measure_edits(
        workspace,
        "edit-crates",
        "edit-crates/src/main.rs",
        RUST_SOURCE,
        build,
        "target/release/a",
    );
}

pub fn bench_builtin(workspace: &BenchWorkspace) {
    let source = std::fs::read_to_string(workspace.get_path("solutions/p44731.rs")).unwrap();
    let edited = source.replacen(
        "fn main() {",
        "fn main() {\n    assert!(std::env::args().count() < 9 + EDIT);",
        1,
    );
    measure_edits(
        workspace,
        "p44731",
        "edit-shipped/a.rs",
        &edited,
        "rustc -O edit-shipped/a.rs -o a",
        "./a",
    );
}

pub fn bench_java(workspace: &BenchWorkspace) {
    workspace.write_sum_problem("edit-java", 20);
    measure_edits(
        workspace,
        "edit-java",
        "edit-java/Main.java",
        JAVA_SOURCE,
        "javac edit-java/Main.java",
        "java -cp edit-java Main",
    );
}

/// Each edit replaces `EDIT` in the text with a new number.
fn measure_edits(
    workspace: &BenchWorkspace,
    id: &str,
    file: &str,
    text: &str,
    build: &str,
    run_line: &str,
) {
    let edit_source =
        || _ = workspace.write(file, text.replace("EDIT", &generate_unique_number().to_string()));
    let tests = format!(
        "for input in $(find testdata/{id} -name '*.in'); do {run_line} < $input | cmp - ${{input%in}}out; done"
    );
    compare_timings(
        7,
        &[
            add_setup(
                edit_source,
                workspace.create_judge_candidate("judge", &format!("run {id} {file}"), 0),
            ),
            add_setup(
                edit_source,
                workspace.create_shell_candidate("by hand", format!("{build}; {tests}")),
            ),
            add_setup(
                edit_source,
                workspace.create_shell_candidate("only its build", build.to_owned()),
            ),
        ],
    );
}
