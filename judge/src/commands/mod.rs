//! One module per command, with its arguments, its logic and its report.

pub mod add;
pub mod completions;
pub mod export;
pub mod generate;
pub mod grade;
pub mod init;
mod judging_flags;
pub mod list;
pub mod listen;
pub mod new;
mod rerun;
pub mod run;
pub mod status;
pub mod stress;
pub mod try_once;
pub mod verify;
