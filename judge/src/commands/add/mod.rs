//! The arguments and the output of `judge add`.

mod new_test;

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, ValueHint};

use super::completions::create_problem_id_completer;
use super::judging_flags::JudgingFlags;
use super::status::Status;
use crate::console;
use crate::util::test_file::MAX_TEST_SIZE;
use crate::util::text::{clean, format_path};
use new_test::add_test;

const EXAMPLES: &str = "\
Examples:
  echo '1 a1 1 Rb8' | judge add p44731 rooks/corner
  judge add p44731 mixed/long --input long.txt --answer long.ans";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A source file, a problem id or id prefix, or a directory
    #[arg(value_name = "TARGET", add = create_problem_id_completer())]
    problem: String,
    /// The test's path under testdata/PROBLEM
    #[arg(value_name = "GROUP/NAME")]
    label: String,
    /// The input [default: stdin]
    #[arg(long = "input", value_name = "F", value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,
    /// The answer [default: the brute's output, or else the solution's]
    #[arg(long = "answer", value_name = "F", value_hint = ValueHint::FilePath)]
    answer: Option<PathBuf>,
    /// The solution whose output is the answer
    #[arg(long = "solution", value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "answer")]
    solution: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let session = JudgingFlags::default().start_session()?;
    let saved_files = add_test(
        &session,
        &arguments.problem,
        &arguments.label,
        arguments.solution.as_ref(),
        || {
            let input = read_test_data(arguments.input.as_deref())?;
            Ok((
                input,
                arguments.answer.as_deref().map(|path| read_test_data(Some(path))).transpose()?,
            ))
        },
    )?;
    let saved_files: Vec<_> = saved_files.iter().map(|file| format_path(file)).collect();
    console::print_line(format!("saved {}", saved_files.join(" and ")))?;
    Ok(Status::Accepted)
}

/// Reads an input or an answer from `path`, or from stdin if `path` is `None` or `-`.
fn read_test_data(path: Option<&Path>) -> Result<Vec<u8>> {
    let path = path.filter(|path| *path != "-");
    let name = path.map_or("stdin".to_owned(), format_path);
    let create_size_error = || anyhow!("{name} is over the limit of 2 GiB for a test file");
    let reader: Box<dyn Read> = match path {
        Some(path) if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_TEST_SIZE) => {
            return Err(create_size_error());
        }
        Some(path) => Box::new(File::open(path).with_context(|| format!("cannot read {name}"))?),
        None => Box::new(io::stdin()),
    };
    if path.is_none() && io::stdin().is_terminal() {
        console::print_note("type the text, then Ctrl-D on a line of its own");
    }
    let text = clean::read_all(reader.take(MAX_TEST_SIZE + 1))
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(text.len() as u64 <= MAX_TEST_SIZE, create_size_error());
    Ok(text)
}
