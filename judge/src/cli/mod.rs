//! The command line: parses the arguments, starts the log, and dispatches to `commands`.

mod logging;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand, ValueHint};

use crate::build;
use crate::commands::run::watch::{self, is_child_run};
use crate::commands::status::Status;
use crate::commands::{
    add, completions, export, generate, grade, init, list, listen, new, run, stress, try_once,
    verify,
};
use crate::config::Config;
use crate::engine::Engine;
use crate::process::TrustLevel;

const EXAMPLES: &str = "\
Examples:
  judge run a.cpp                 judge a file on the tests that your tester saved
  judge try a.cpp                 run it on input that you type
  judge run p44731                judge solutions/p44731.* and show its score
  judge run p44731 mine.cpp       judge another solution
  judge run ./contest/a a.py      judge a directory of tests in place
  judge stress p44731 mine.cpp    find a small input on which it fails
  judge export p44731 -o out.rs   bundle a single file to submit

Exit status: 0 all accepted, 1 a solution failed, 2 the judge could not judge.";

/// A local judge for competitive programming: parallel tests, partial scores, clear diffs
#[derive(Parser)]
#[command(name = "judge", version, after_help = EXAMPLES)]
struct Arguments {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR", value_hint = ValueHint::DirPath, display_order = 100)]
    directory: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Build solutions, run them on the tests, and score them
    #[command(name = "run")]
    Run(run::Arguments),
    /// Run a solution once, and show its full output
    #[command(name = "try")]
    Try(try_once::Arguments),
    /// List problems, their groups, points and test counts
    #[command(name = "list")]
    List(list::Arguments),
    /// Save a new test
    #[command(name = "add")]
    Add(add::Arguments),
    /// Generate the tests that problem.toml specifies
    #[command(name = "generate")]
    Generate(generate::Arguments),
    /// Check a problem's inputs, answers and example solutions
    #[command(name = "verify")]
    Verify(verify::Arguments),
    /// Grade a class: judge each student's files on the workspace's problems
    #[command(name = "grade")]
    Grade(grade::Arguments),
    /// Find a failing input, shrink it, and save it as a test
    #[command(name = "stress")]
    Stress(stress::Arguments),
    /// Bundle a solution into a single file, judge it, and print it
    #[command(name = "export")]
    Export(export::Arguments),
    /// Create a workspace in the current directory, with three example problems
    #[command(name = "init", after_help = "Example:\n  judge init && judge run")]
    Init,
    /// Create a problem, and a solution from a template
    #[command(name = "new")]
    New(new::Arguments),
    /// Import problems from the Competitive Companion browser extension
    #[command(name = "listen")]
    Listen(listen::Arguments),
    /// Print a script that completes commands and problem ids
    #[command(name = "completions")]
    Completions(completions::Arguments),
    #[command(name = "precompile", hide = true)]
    Precompile { job: Vec<OsString> },
}

pub fn main() -> ExitCode {
    clap_complete::CompleteEnv::with_factory(Arguments::command)
        .var(completions::COMPLETION_ENV_VAR)
        .complete();
    ExitCode::from(Status::report_error(dispatch_command(Arguments::parse())) as u8)
}

fn dispatch_command(arguments: Arguments) -> Result<Status> {
    logging::initialize()?;
    let initial_directory = std::env::current_dir();
    if let Some(directory) = &arguments.directory {
        std::env::set_current_dir(directory)
            .with_context(|| format!("cannot enter {}", directory.display()))?;
    }
    match arguments.command {
        Command::Run(run) if run.watch && !is_child_run() => watch::run(&run, &initial_directory?),
        Command::Run(run) => run::run(&run, arguments.directory.as_deref()),
        Command::Try(once) => try_once::run(&once),
        Command::List(list) => list::run(&list),
        Command::Add(add) => add::run(&add),
        Command::Generate(generate) => generate::run(&generate),
        Command::Verify(verify) => verify::run(&verify),
        Command::Grade(grade) => grade::run(&grade),
        Command::Stress(stress) => stress::run(&stress, arguments.directory.as_deref()),
        Command::Export(export) => export::run(&export),
        Command::Init => init::run(),
        Command::New(new) => new::run(&new),
        Command::Listen(listen) => listen::run(&listen),
        Command::Completions(completions) => completions::run(&completions),
        Command::Precompile { job } => {
            let engine = Engine::start(Config::load()?, 1, TrustLevel::Trusted, Box::new(drop))?;
            engine.with_builder(engine.get_current_worker()?, |builder| {
                build::precompile_header(builder, &job)
            })?;
            Ok(Status::Accepted)
        }
    }
}
