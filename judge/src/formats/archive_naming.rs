//! Parses the test file names of olympiad archives.

/// Returns whether `name` is an input, and its test label. Supports `I.1` and `O.1`, `input.1` and
/// `output.1`, `task.in1` and `task.ou1`, and `task.in.1a` and `task.out.1a`. In the last scheme
/// the number is the group, and `task.dummy.in.1` is a sample.
pub fn parse_archive_test_name(name: &str) -> Option<(bool, String)> {
    let match_marker = |marker: &str, input: &str, answer: &str| {
        (marker == input || marker == answer).then_some(marker == input)
    };
    let (stem, extension) = name.rsplit_once('.')?;
    let digits = extension.trim_end_matches(|character: char| character.is_ascii_lowercase());
    if digits.parse::<u32>().is_err() {
        let (marker, number) =
            extension.split_at_checked(2).filter(|(_, number)| number.parse::<u32>().is_ok())?;
        return Some((match_marker(marker, "in", "ou")?, format!("{stem}.{number}")));
    }
    if let Some(is_input) = match_marker(stem, "I", "O").or(match_marker(stem, "input", "output")) {
        return Some((is_input, extension.to_owned()));
    }
    let (task, marker) = stem.rsplit_once('.')?;
    let label = match task.strip_suffix(".dummy") {
        Some(task) => format!("sample/{task}.{extension}"),
        None => format!("{digits}/{task}.{extension}"),
    };
    Some((match_marker(marker, "in", "out")?, label))
}
