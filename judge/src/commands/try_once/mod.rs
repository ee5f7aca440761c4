//! The arguments and the output of `judge try`.

mod execution;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueHint};

use super::completions::create_problem_id_completer;
use super::judging_flags::JudgingFlags;
use super::status::Status;
use crate::console;
use crate::report::text;
use crate::util::text::escape_lines;
use execution::{TryOptions, run_solution_once};

const EXAMPLES: &str = "\
Examples:
  judge try a.cpp                  type the input
  judge try a.cpp big.txt > out    a file as the input
  judge try p44731 sample/1        a test as the input
  judge try a.cpp 2 --gdb          the debugger, on test 2";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A source file, a problem id or id prefix, or a directory
    #[arg(value_name = "TARGET", add = create_problem_id_completer())]
    problem: String,
    /// A test's name, or a file [default: stdin]
    #[arg(value_hint = ValueHint::FilePath)]
    input: Option<String>,
    /// The solution to run, if TARGET is not one [default: solutions/PROBLEM.*]
    #[arg(short = 's', long = "solution", value_name = "FILE", value_hint = ValueHint::FilePath)]
    solution: Option<PathBuf>,
    /// Start the debugger on this input, with a debug build
    #[arg(long = "gdb")]
    gdb: bool,
    #[command(flatten)]
    judging: JudgingFlags,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let session = arguments.judging.start_session()?;
    let problem = session.open_problem(&arguments.problem)?;
    let solution = session.resolve_single_solution(&problem, arguments.solution.as_ref())?;
    let options = TryOptions { input: arguments.input.as_deref(), use_debugger: arguments.gdb };
    let show_warnings = |warnings: &str| console::print_to_stderr(&escape_lines(warnings));
    let Some(result) = run_solution_once(&session, problem, &solution, options, show_warnings)?
    else {
        return Ok(Status::Accepted);
    };
    console::print_to_stderr(&text::format_single_run(&result));
    Ok(result.verdict.into())
}
