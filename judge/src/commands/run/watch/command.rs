//! `judge run --watch`: starts a new run whenever a dependency changes.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::Result;

use super::{ChangeDetector, ChildRun};
use crate::commands::run::Arguments;
use crate::commands::status::Status;
use crate::console;
use crate::report::{Format, RunFormat};

const CLEAR_SCREEN: &[u8] = b"\x1b[2J\x1b[H";

pub fn run(arguments: &Arguments, start_directory: &Path) -> Result<Status> {
    let session = arguments.start_session()?;
    let command_line: Vec<_> = std::env::args_os().skip(1).collect();
    let mut detector =
        ChangeDetector::new(session, arguments.problem.as_ref(), &arguments.solutions)?;
    loop {
        if arguments.format == RunFormat::Report(Format::Text) && io::stdout().is_terminal() {
            console::print_raw(|out| out.write_all(CLEAR_SCREEN))?;
        }
        console::print_note("watching for changes; Ctrl-C stops");
        let target = detector.last_saved.as_ref().filter(|_| arguments.problem.is_none());
        let child = ChildRun::start(&command_line, start_directory, target, &detector.report_path)?;
        detector.wait_for_change()?;
        child.cancel();
        detector.discard_report();
    }
}
