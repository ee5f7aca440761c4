//! Text normalization for input files, and formatting for terminal output.

pub mod clean;
mod display;
mod escape;
mod glob;
mod head_tail;
mod names;
mod number;

pub use display::{
    format_command_line, format_path, join_shell_args, pluralize, quote_shell_arg, shorten_path,
    truncate_list,
};
pub use escape::{escape_control_chars, escape_lines, escape_person_name, truncate};
pub use glob::Glob;
pub use head_tail::HeadTail;
pub use names::{compare_natural, format_suggestion};
pub use number::Number;

/// Whitespace as defined by C's `isspace`, which online judges use to split tokens.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
