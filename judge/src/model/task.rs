//! The task kinds, which define how a solution runs on a test. `engine/tasks/` implements them.

use serde::Serialize;

use super::JuryProgram;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub enum TaskKind {
    /// The solution reads the input and prints an output, which is then checked.
    #[default]
    Batch,
    /// The solution communicates with an interactor, and only the interactor reads the input.
    Interactive {
        interactor: JuryProgram,
    },
    Communication(Communication),
    /// The solution runs again for as long as the checker or the interactor gives it a new input.
    MultiPass {
        max_passes: u32,
        interactor: Option<JuryProgram>,
    },
    /// The solution runs twice, and the second run sees only a file that the first has written.
    TwoSteps,
    /// The solution is a directory or a zip of outputs. A program is run as in a batch task.
    OutputOnly,
}

/// Instances of the solution communicate with a manager, each over two FIFOs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Communication {
    pub manager: JuryProgram,
    pub instance_count: usize,
    /// The FIFOs are an instance's stdin and stdout. Otherwise their paths are passed as arguments.
    pub uses_stdio: bool,
}

/// The files that a solution uses instead of stdin and stdout.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct NamedFiles {
    pub input: Option<String>,
    pub output: Option<String>,
    /// The solution may also use stdin and stdout.
    pub are_optional: bool,
}

impl TaskKind {
    /// Whether a test is incomplete without an answer.
    pub fn requires_answers(&self) -> bool {
        self.get_interactor_or_manager().is_none()
    }

    /// The jury program that runs concurrently with the solution.
    pub fn get_interactor_or_manager(&self) -> Option<&JuryProgram> {
        match self {
            Self::Batch | Self::TwoSteps | Self::OutputOnly => None,
            Self::Interactive { interactor } => Some(interactor),
            Self::Communication(task) => Some(&task.manager),
            Self::MultiPass { interactor, .. } => interactor.as_ref(),
        }
    }
}
