//! The shipped problems are embedded in the binary, so a new test file must rebuild it.

fn main() {
    for directory in ["problems", "solutions", "testdata"] {
        println!("cargo::rerun-if-changed={directory}");
    }
}
