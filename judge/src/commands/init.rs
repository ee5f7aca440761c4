//! The arguments and the output of `judge init`.

use anyhow::Result;

use super::status::Status;
use crate::console;
use crate::formats::Workspace;
use crate::formats::native::scaffold;

pub fn run() -> Result<Status> {
    let created_ids = scaffold::init_workspace(&Workspace { root: std::env::current_dir()? })?;
    if created_ids.is_empty() {
        console::print_line("the example problems are here already; nothing was changed")?;
    } else {
        console::print_line(format!(
            "created a workspace with {}; try `judge run`",
            created_ids.join(", ")
        ))?;
    }
    Ok(Status::Accepted)
}
