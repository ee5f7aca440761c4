//! Runs a stress generator with as many of the arguments `seed` and `size` as it accepts.

use anyhow::{Context, Result};

use crate::build::Program;
use crate::engine::{CompiledProblem, Worker, jury_calls};
use crate::util::paths::get_file_stem;

/// The `size` argument cycles from 1 to this value.
pub const MAX_SIZE: u64 = 100;

pub struct Generator<'a> {
    compiled_problem: &'a CompiledProblem<'a>,
    program: &'a Program,
    argument_count: usize,
}

#[derive(Clone, Copy)]
pub struct Arguments {
    pub seed: u64,
    pub size: u64,
}

impl<'a> Generator<'a> {
    /// Detects the argument count. Most generators ignore extra arguments; one that fails with two
    /// is retried with only the seed, and then with none.
    pub fn new(
        compiled_problem: &'a CompiledProblem<'a>,
        program: &'a Program,
        first_arguments: Arguments,
    ) -> Result<Self> {
        let worker = compiled_problem.engine.get_current_worker()?;
        let create_generator = |argument_count| Self { compiled_problem, program, argument_count };
        match create_generator(2).generate_input(worker, first_arguments) {
            Ok(_) => Ok(create_generator(2)),
            Err(error) => [1, 0]
                .map(create_generator)
                .into_iter()
                .find(|generator| generator.generate_input(worker, first_arguments).is_ok())
                .ok_or(error),
        }
    }

    pub fn generate_input(&self, worker: &Worker, arguments: Arguments) -> Result<Vec<u8>> {
        let generated = jury_calls::run_generator(
            self.compiled_problem,
            worker,
            self.program,
            &self.format_args(arguments),
        );
        generated.with_context(|| format!("`{}` failed", self.format_command(arguments)))
    }

    /// Formats the generator's command line for display.
    pub fn format_command(&self, arguments: Arguments) -> String {
        [vec![get_file_stem(&self.program.source)], self.format_args(arguments)].concat().join(" ")
    }

    fn format_args(&self, Arguments { seed, size }: Arguments) -> Vec<String> {
        [seed, size][..self.argument_count].iter().map(u64::to_string).collect()
    }
}
