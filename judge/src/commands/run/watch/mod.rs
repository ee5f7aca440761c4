//! `judge run --watch`: change detection, and the child processes that do the runs.

mod child;
mod command;
mod dependency_report;
mod detector;
mod snapshot;
mod watcher;

pub use command::run;

use child::ChildRun;
pub use child::{exit_on_cancellation, get_saved_target, is_child_run};
pub use dependency_report::report_dependencies;
use detector::ChangeDetector;
