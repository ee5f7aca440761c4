//! The text output of `judge list` for one problem.

use crate::model::{Problem, ROOT, figures};
use crate::report::style::BOLD;
use crate::report::table::{Cell, CellStyle, Column, Table};
use crate::util::text::escape_control_chars;

pub fn format_listing(problem: &Problem) -> String {
    let title = problem
        .title
        .as_ref()
        .map(|title| format!("  {}", escape_control_chars(title)))
        .unwrap_or_default();
    let create_row = |name: Cell, points: Option<f64>, test_count: usize| {
        vec![
            name,
            Cell::align_right(points.map_or("-".to_owned(), figures::format_points)),
            Cell::align_right(test_count.to_string()),
        ]
    };
    let groups = problem
        .iter_subgroups()
        .filter(|group| group.items.is_empty() || group.iter_tests().next().is_some());
    let mut rows: Vec<_> = groups
        .map(|group| {
            create_row(Cell::align_left(&group.name), group.points, group.iter_tests().count())
        })
        .collect();
    rows.push(create_row(
        Cell::align_left("total").with_style(CellStyle::Strong),
        problem.groups[ROOT].points,
        problem.tests.len(),
    ));
    let columns = ["group", "points", "tests"].map(Column::from_label).into();
    format!(
        "{BOLD}{}{BOLD:#}{title}\n{}",
        escape_control_chars(&problem.id),
        Table { columns, rows }.format_text()
    )
}
