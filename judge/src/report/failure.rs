//! Selects and orders the sections that explain a failure.

use super::diff;
use super::section::Section;
use crate::model::{Failure, FailureDetails, Verdict};
use crate::util::text::format_path;

pub fn create_sections(failure: &Failure) -> Vec<Section> {
    let empty_details = FailureDetails::default();
    let details = failure.result.details.as_deref().unwrap_or(&empty_details);
    let mut sections = vec![Section::from_excerpt(
        format!("input {}", format_path(&failure.input_file)),
        &failure.input_preview,
        9,
        0,
    )];
    if let Some(difference) = &details.difference {
        sections.push(Section {
            title: "diff: - expected, + got".to_owned(),
            rows: diff::compute_rows(difference),
        });
    } else if !details.transcript.is_empty() {
        sections.push(Section::from_excerpt(
            "dialogue: > solution, < interactor",
            &details.transcript,
            0,
            12,
        ));
    } else if matches!(
        failure.result.verdict,
        Verdict::WrongAnswer | Verdict::Presentation | Verdict::Partial
    ) {
        // A visualization replaces the excerpts of the answer and the output.
        let has_answer_or_output = !failure.answer_preview.is_empty() || !details.output.is_empty();
        if failure.visualization.is_none() && has_answer_or_output {
            sections.push(Section::from_excerpt("expected", &failure.answer_preview, 6, 0));
            sections.push(Section::from_excerpt("got", &details.output, 6, 0));
        }
    } else if !details.output.is_empty() {
        sections.push(Section::from_excerpt("output", &details.output, 3, 4));
    }
    if let Some(visualization) =
        failure.visualization.as_ref().filter(|visualization| !visualization.is_empty())
    {
        sections.push(Section::from_excerpt("picture", visualization, 40, 0));
    }
    if !details.stderr.is_empty() {
        // Stack traces are indented with tabs, which would otherwise be escaped as `\t`.
        let stderr: Vec<_> =
            details.stderr.iter().map(|&byte| if byte == b'\t' { b' ' } else { byte }).collect();
        sections.push(create_stderr_section(stderr.trim_ascii()));
    }
    sections
}

/// Shows the first lines of a sanitizer report, and mostly the last lines of any other `stderr`.
fn create_stderr_section(stderr: &[u8]) -> Section {
    let report_offset = [&b"Error: attempt to "[..], b"==ERROR: ", b": runtime error: "]
        .iter()
        .find_map(|marker| memchr::memmem::find(stderr, marker));
    match report_offset {
        Some(offset) => Section::from_excerpt(
            "stderr",
            &stderr[memchr::memrchr(b'\n', &stderr[..offset]).map_or(0, |end| end + 1)..],
            16,
            0,
        ),
        None => Section::from_excerpt("stderr", stderr, 3, 9),
    }
}
