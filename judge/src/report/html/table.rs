//! The HTML renderer of the table model.

use maud::{Html, html};

use super::parts::render_time_meter;
use crate::report::table::{Alignment, Cell, CellStyle, Column, Table};

pub fn render_table(table: &Table) -> Html {
    let mut columns: Vec<_> = table.columns.iter().enumerate().collect();
    columns.sort_by_key(|(_, column)| !column.is_pinned);
    html! {
        div.wide { table.matrix {
            tr {
                @for &(index, column) in &columns {
                    (render_heading(column, table.get_heading_alignment(index)))
                }
            }
            @for row in &table.rows {
                tr {
                    @for &(index, column) in &columns {
                        @match row.get(index) {
                            Some(cell) if index == 0 => (render_row_header(cell)),
                            Some(cell) => (render_data_cell(cell, column)),
                            None => {},
                        }
                    }
                }
            }
        } }
    }
}

fn render_heading(column: &Column, alignment: Alignment) -> Html {
    html! {
        th class=[get_alignment_class(alignment)] {
            (column.html_heading)
            @if let Some(suffix) = &column.heading_suffix { " " span.quiet { (suffix) } }
        }
    }
}

/// `bdi` isolates a right-to-left name, and `wbr` lets a long path wrap after each `/`.
fn render_row_header(cell: &Cell) -> Html {
    let text = html! {
        bdi {
            @for component in cell.text.split_inclusive('/') {
                (component)
                @if component.ends_with('/') { wbr; }
            }
        }
    };
    html! { th { (render_content(cell, text)) } }
}

fn render_data_cell(cell: &Cell, column: &Column) -> Html {
    let class = column.css_class.or(get_alignment_class(cell.alignment));
    html! {
        td class=[class] title=[cell.tooltip.as_deref()] {
            (render_content(cell, html! { (cell.text) }))
            @if let Some(ratio) = cell.time_ratio { " " (render_time_meter(ratio)) }
        }
    }
}

/// Wraps `text` in the markup for the tone and the link of `cell`.
fn render_content(cell: &Cell, text: Html) -> Html {
    let content = match cell.tone {
        CellStyle::Plain => text,
        CellStyle::Strong => html! { strong { (text) } },
        CellStyle::Muted => html! { span.quiet { (text) } },
        CellStyle::Verdict(verdict) => html! { b class=(verdict.as_code()) { (text) } },
    };
    match &cell.link {
        Some(id) => html! { a href={ "#" (id) } { (content) } },
        None => content,
    }
}

fn get_alignment_class(alignment: Alignment) -> Option<&'static str> {
    (alignment == Alignment::Right).then_some("figure")
}
