//! Runs the three solutions.

use std::io::Write;
use std::process::{Command, Output, Stdio};

pub const P44731: &str = env!("CARGO_BIN_EXE_p44731");
pub const MARATONIME: &str = env!("CARGO_BIN_EXE_maratonime");
pub const WHITE_MOVES: &str = env!("CARGO_BIN_EXE_white-moves");
/// A `maratonime` input without its target.
pub const BOARD: &str =
    "........\n........\n........\n..R.....\n...p....\n........\n........\n........\n";

pub fn run_program(program: &str, input: &[u8]) -> Output {
    let mut child = Command::new(program)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

pub fn get_stdout(program: &str, input: &str) -> String {
    let output = run_program(program, input.as_bytes());
    assert!(output.status.success(), "{input:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}
