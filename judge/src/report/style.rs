//! ANSI styles. They are always written; `anstream` strips them if the stream does not support
//! color.

use anstyle::{AnsiColor, Style};

use crate::model::Verdict;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

pub fn get_verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Accepted => AnsiColor::Green.on_default().bold(),
        Verdict::Partial | Verdict::Presentation | Verdict::TimeLimit => {
            AnsiColor::Yellow.on_default().bold()
        }
        Verdict::Skipped => DIM,
        Verdict::JudgeError => AnsiColor::Magenta.on_default().bold(),
        _ => AnsiColor::Red.on_default().bold(),
    }
}
