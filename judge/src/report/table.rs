//! The table model that the text and HTML reports share, and its text renderer. The HTML renderer
//! is in `html/table.rs`.

use std::fmt::Write;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::style::{BOLD, DIM, get_verdict_style};
use crate::model::Verdict;
use crate::util::text::{escape_control_chars, escape_person_name};

/// The first cell of each row is the row's header. A row may have fewer cells than `columns`.
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

pub struct Column {
    text_heading: String,
    pub(super) html_heading: String,
    /// Muted text after the heading. HTML only.
    pub(super) heading_suffix: Option<String>,
    pub(super) css_class: Option<&'static str>,
    /// HTML puts pinned columns first, so that they are visible without horizontal scrolling.
    pub(super) is_pinned: bool,
    is_html_only: bool,
}

pub struct Cell {
    /// Control characters are already escaped.
    pub(super) text: String,
    pub(super) tone: CellStyle,
    pub(super) alignment: Alignment,
    /// The id of the target element on the same page. HTML only.
    pub(super) link: Option<String>,
    /// HTML only.
    pub(super) tooltip: Option<String>,
    /// CPU time divided by the time limit, rendered as a meter. HTML only.
    pub(super) time_ratio: Option<f64>,
}

/// The emphasis of a cell, which each renderer maps to an ANSI style or to markup.
#[derive(Clone, Copy)]
pub enum CellStyle {
    Plain,
    Strong,
    Muted,
    Verdict(Verdict),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Alignment {
    Left,
    Right,
}

impl Table {
    /// The alignment of a column's heading, which is that of its cell in the first row.
    pub(super) fn get_heading_alignment(&self, column_index: usize) -> Alignment {
        let cell = self.rows.first().and_then(|row| row.get(column_index));
        cell.map_or(Alignment::Left, |cell| cell.alignment)
    }

    /// Formats the table as padded columns with ANSI styles.
    pub fn format_text(&self) -> String {
        let mut lines = vec![String::new(); self.rows.len() + 1];
        for (index, column) in self.columns.iter().enumerate() {
            if column.is_html_only {
                continue;
            }
            let heading = Cell {
                alignment: self.get_heading_alignment(index),
                ..Cell::align_left(&column.text_heading).with_style(CellStyle::Muted)
            };
            let mut cells = vec![Some(&heading)];
            cells.extend(self.rows.iter().map(|row| row.get(index)));
            let width = cells.iter().flatten().map(|cell| cell.text.width()).max().unwrap_or(0);
            for (line, cell) in lines.iter_mut().zip(cells) {
                if let Some(cell) = cell {
                    cell.write_padded(line, width);
                }
            }
        }
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }
}

impl Column {
    /// A column headed by a user-defined `name`, such as a problem id, whose case is preserved.
    pub fn from_name(name: &str) -> Self {
        let heading = escape_control_chars(name);
        Self {
            text_heading: heading.clone(),
            html_heading: heading,
            heading_suffix: None,
            css_class: None,
            is_pinned: false,
            is_html_only: false,
        }
    }

    /// A column headed by a lowercase ASCII `label`, which HTML capitalizes.
    pub fn from_label(label: &'static str) -> Self {
        let mut column = Self::from_name(label);
        if let Some(initial) = column.html_heading.get_mut(..1) {
            initial.make_ascii_uppercase();
        }
        column
    }

    pub fn with_html_heading(self, heading: &'static str) -> Self {
        Self { html_heading: heading.to_owned(), ..self }
    }

    pub fn with_heading_suffix(self, heading_suffix: Option<String>) -> Self {
        Self { heading_suffix, ..self }
    }

    pub fn with_css_class(self, css_class: &'static str) -> Self {
        Self { css_class: Some(css_class), ..self }
    }

    pub fn pin_in_html(self) -> Self {
        Self { is_pinned: true, ..self }
    }

    pub fn hide_in_text(self) -> Self {
        Self { is_html_only: true, ..self }
    }
}

impl Cell {
    pub fn align_left(text: impl AsRef<[u8]>) -> Self {
        Self {
            text: escape_control_chars(text),
            tone: CellStyle::Plain,
            alignment: Alignment::Left,
            link: None,
            tooltip: None,
            time_ratio: None,
        }
    }

    pub fn align_right(text: impl AsRef<[u8]>) -> Self {
        Self { alignment: Alignment::Right, ..Self::align_left(text) }
    }

    pub fn from_person_name(name: &str) -> Self {
        Self { text: escape_person_name(name), ..Self::align_left("") }
    }

    pub fn from_verdict(verdict: Verdict) -> Self {
        Self::align_left(verdict.as_code()).with_style(CellStyle::Verdict(verdict))
    }

    pub fn with_style(self, tone: CellStyle) -> Self {
        Self { tone, ..self }
    }

    fn write_padded(&self, line: &mut String, width: usize) {
        let style = match self.tone {
            CellStyle::Plain => Style::new(),
            CellStyle::Strong => BOLD,
            CellStyle::Muted => DIM,
            CellStyle::Verdict(verdict) => get_verdict_style(verdict),
        };
        let text = &self.text;
        let padding = " ".repeat(width - text.width());
        let _ = match self.alignment {
            Alignment::Left => write!(line, "  {style}{text}{style:#}{padding}"),
            Alignment::Right => write!(line, "  {padding}{style}{text}{style:#}"),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::html::render_table;

    fn create_table() -> Table {
        let verdict =
            Cell { link: Some("run-0-0".to_owned()), ..Cell::from_verdict(Verdict::WrongAnswer) };
        Table {
            columns: vec![
                Column::from_label("solution").pin_in_html(),
                Column::from_name("easy"),
                Column::from_label("score").pin_in_html(),
                Column::from_label("notes").with_css_class("notes").hide_in_text(),
            ],
            rows: vec![
                vec![
                    Cell::align_left("棋/a"),
                    verdict,
                    Cell::align_right("7"),
                    Cell::align_left("<\x1b>"),
                ],
                vec![Cell::align_left("2 more")],
            ],
        }
    }

    #[test]
    fn text_pads_by_display_width_and_omits_html_only_columns() {
        assert_eq!(
            anstream::adapter::strip_str(&create_table().format_text()).to_string(),
            "  solution  easy  score\n  棋/a      WA        7\n  2 more\n"
        );
    }

    #[test]
    fn html_puts_pinned_columns_first_and_escapes_text() {
        assert_eq!(
            render_table(&create_table()).into_string(),
            concat!(
                r#"<div class="wide"><table class="matrix"><tr><th>Solution</th>"#,
                r#"<th class="figure">Score</th><th>easy</th><th>Notes</th></tr>"#,
                r#"<tr><th><bdi>棋/<wbr>a</bdi></th><td class="figure">7</td>"#,
                r##"<td><a href="#run-0-0"><b class="WA">WA</b></a></td>"##,
                r#"<td class="notes">&lt;\x1b&gt;</td></tr>"#,
                "<tr><th><bdi>2 more</bdi></th></tr></table></div>",
            )
        );
    }
}
