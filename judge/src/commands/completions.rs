//! The arguments and the output of `judge completions`, and the completion of ids.

use anyhow::Result;
use clap::{Args, ValueEnum};
use clap_complete::env::{Bash, EnvCompleter, Fish, Zsh};
use clap_complete::{
    ArgValueCompleter, CompletionCandidate, PathCompleter, engine::ValueCompleter,
};

use super::status::Status;
use crate::console;
use crate::formats::{Workspace, builtin};

/// The completion scripts invoke `judge` with this variable set, so the list of ids is always
/// current.
pub const COMPLETION_ENV_VAR: &str = "JUDGE_COMPLETE";

const EXAMPLES: &str = "\
Examples:
  source <(judge completions bash)    in ~/.bashrc
  source <(judge completions zsh)     in ~/.zshrc, after compinit
  judge completions fish | source     in ~/.config/fish/config.fish";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    shell: Shell,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    #[value(name = "bash")]
    Bash,
    #[value(name = "zsh")]
    Zsh,
    #[value(name = "fish")]
    Fish,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let shell: &dyn EnvCompleter = match arguments.shell {
        Shell::Bash => &Bash,
        Shell::Zsh => &Zsh,
        Shell::Fish => &Fish,
    };
    console::print_raw(|writer| {
        shell.write_registration(COMPLETION_ENV_VAR, "judge", "judge", "judge", writer)
    })?;
    Ok(Status::Accepted)
}

/// Completes problem ids, or directories if no id matches the prefix.
pub fn create_problem_id_completer() -> ArgValueCompleter {
    ArgValueCompleter::new(|prefix: &std::ffi::OsStr| {
        let workspace =
            std::env::current_dir().ok().and_then(|directory| Workspace::find(&directory));
        let mut ids =
            workspace.map_or_else(builtin::list_ids, |workspace| workspace.list_problem_ids());
        ids.retain(|id| id.as_bytes().starts_with(prefix.as_encoded_bytes()));
        if ids.is_empty() {
            PathCompleter::dir().complete(prefix)
        } else {
            ids.into_iter().map(CompletionCandidate::new).collect()
        }
    })
}
