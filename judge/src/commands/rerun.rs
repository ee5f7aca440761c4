//! Formats the command line that reruns one failed test.

use std::path::Path;

use super::judging_flags::JudgingFlags;
use crate::util::text::{join_shell_args, shorten_path};

/// The parts of the original command line that a rerun repeats.
pub struct RerunCommand<'a> {
    /// The value of `-C`.
    pub directory: Option<&'a Path>,
    pub problem: &'a str,
    pub solution: Option<&'a Path>,
    pub flags: &'a JudgingFlags,
}

impl RerunCommand<'_> {
    pub fn format_for_test(&self, test: &str) -> String {
        // A path that starts with a dash would be parsed as a flag.
        let format_path_arg = |path: &Path| {
            let arg = path.to_string_lossy();
            if arg.starts_with('-') { format!("./{arg}") } else { arg.into_owned() }
        };
        let mut args = vec!["judge".to_owned()];
        if let Some(directory) = self.directory {
            args.extend(["-C".to_owned(), format_path_arg(directory)]);
        }
        args.extend(["run".to_owned(), self.problem.to_owned()]);
        args.extend(self.solution.map(shorten_path).map(format_path_arg));
        if test.starts_with('-') {
            args.push(format!("--test={test}"));
        } else {
            args.extend(["--test".to_owned(), test.to_owned()]);
        }
        args.extend(self.flags.to_args());
        join_shell_args(&args)
    }
}
