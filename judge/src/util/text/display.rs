//! Formats paths, command lines and counts for display.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Makes `path` relative if it is under the current directory.
pub fn shorten_path(path: &Path) -> &Path {
    static CURRENT_DIRECTORY: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    let relative_path = path.strip_prefix(&*CURRENT_DIRECTORY).unwrap_or(path);
    if relative_path.as_os_str().is_empty() { Path::new(".") } else { relative_path }
}

/// The result of `shorten_path`, with control characters escaped.
pub fn format_path(path: &Path) -> String {
    super::escape_control_chars(shorten_path(path).as_os_str().as_encoded_bytes())
}

/// Quotes `arg` if it contains shell metacharacters.
pub fn quote_shell_arg(arg: &str) -> String {
    shlex::try_quote(arg).unwrap_or_default().into_owned()
}

pub fn join_shell_args<'a>(args: impl IntoIterator<Item = &'a String>) -> String {
    args.into_iter().map(|arg| quote_shell_arg(arg)).collect::<Vec<_>>().join(" ")
}

/// Joins `args` into a shell-quoted command line, with control characters escaped.
pub fn format_command_line(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let args: Vec<_> = args.into_iter().map(|arg| arg.as_ref().display().to_string()).collect();
    super::escape_control_chars(join_shell_args(&args))
}

/// The first `max_count` of `items`, followed by "and N more" if any are omitted.
pub fn truncate_list(items: impl IntoIterator<Item = String>, max_count: usize) -> Vec<String> {
    let mut items = items.into_iter().fuse();
    let mut list: Vec<_> = items.by_ref().take(max_count).collect();
    let omitted_count = items.count();
    if omitted_count > 0 {
        list.push(format!("and {omitted_count} more"));
    }
    list
}

/// A count with its noun, as in "1 test" and "2 tests".
pub fn pluralize(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
