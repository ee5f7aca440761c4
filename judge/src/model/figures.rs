//! Formats scores, limits and resource usage for reports.

use std::collections::HashMap;
use std::time::Duration;

use super::{Report, TestReport, Verdict};
use crate::util::MIB;
use crate::util::text::escape_control_chars;

/// Formats `points` with at most two decimals, never rounding up to an integer.
pub fn format_points(points: f64) -> String {
    let rounded = (points * 100.0).round() / 100.0;
    let displayed =
        if rounded > points + 1e-7 && rounded.fract() == 0.0 { rounded - 0.01 } else { rounded };
    format!("{displayed:.2}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub fn format_score(score: f64, max_score: Option<f64>) -> String {
    match max_score {
        Some(max_score) if max_score == 0.0 && score == 0.0 => "-".to_owned(),
        Some(max_score) => format!("{}/{}", format_points(score), format_points(max_score)),
        None => format_points(score),
    }
}

/// The limits and the named files under which a solution was judged.
pub fn format_limits(report: &Report) -> String {
    let names = report.named_files.input.iter().chain(&report.named_files.output);
    let files: String =
        names.map(|name| format!(", file {}", escape_control_chars(name))).collect();
    format!("{} s, {} MiB{files}", report.limits.time.as_secs_f64(), report.limits.memory / MIB)
}

/// Formats the accepted and total test counts, as in "9/11". A shared test counts once.
pub fn format_pass_count<'a>(tests: impl IntoIterator<Item = &'a TestReport>) -> String {
    let mut is_accepted = HashMap::new();
    for TestReport { test, result } in tests {
        *is_accepted.entry(test.original).or_insert(false) |= result.verdict == Verdict::Accepted;
    }
    format!("{}/{}", is_accepted.values().filter(|&&accepted| accepted).count(), is_accepted.len())
}

pub fn format_time(time: Duration) -> String {
    match time.as_secs_f64() * 1000.0 {
        0.0 => "-".to_owned(),
        milliseconds @ ..10.0 => format!("{milliseconds:.1} ms"),
        milliseconds => format!("{milliseconds:.0} ms"),
    }
}

pub fn format_memory(bytes: u64) -> String {
    if bytes == 0 { "-".to_owned() } else { format!("{:.1} MiB", bytes as f64 / MIB as f64) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_are_not_rounded_up_to_an_integer() {
        assert_eq!(
            [100.0, 99.999, 200.0 / 3.0, 0.0, 12.5].map(format_points),
            ["100", "99.99", "66.67", "0", "12.5"]
        );
    }
}
