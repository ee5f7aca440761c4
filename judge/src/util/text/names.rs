//! Natural sort order, and suggestions for misspelled names.

use std::cmp::Ordering;

/// Compares names in natural order: digit runs by value, so `2` precedes `10`.
pub fn compare_natural(left: &str, right: &str) -> Ordering {
    // Comparing keys makes the order total, which sorting relies on.
    fn split_sort_keys(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| match run[0] {
            b'0'..=b'9' => {
                let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
                (b'0', digits.len(), digits)
            }
            other => (other.to_ascii_lowercase(), 0, &[][..]),
        })
    }
    split_sort_keys(left).cmp(split_sort_keys(right)).then_with(|| left.cmp(right))
}

/// The suffix for an error about the unknown `name`: "; did you mean `x`?" if one of `candidates`
/// is similar, and otherwise up to `MAX_SUGGESTIONS` of them, ordered by edit distance.
pub fn format_suggestion(
    name: &str,
    candidates: impl IntoIterator<Item = impl AsRef<str>>,
) -> String {
    const MAX_SUGGESTIONS: usize = 12;
    let name = super::truncate(name, 100).to_lowercase();
    let rank_candidate = |candidate: &str| {
        let lowercase = candidate.to_lowercase();
        let distance = strsim::osa_distance(&name, &lowercase);
        let is_close = distance <= name.len().div_ceil(3) || lowercase.contains(&name);
        (!is_close, distance, format!("`{candidate}`"))
    };
    let mut ranked: Vec<_> =
        candidates.into_iter().map(|candidate| rank_candidate(candidate.as_ref())).collect();
    ranked.sort();
    ranked.dedup();
    let nearest: Vec<_> =
        ranked.iter().take(MAX_SUGGESTIONS).map(|(.., quoted)| quoted.as_str()).collect();
    match ranked.first() {
        None => String::new(),
        Some((false, ..)) => format!("; did you mean {}?", nearest[0]),
        Some(_) if ranked.len() > MAX_SUGGESTIONS => {
            format!("; the nearest are {}", nearest.join(", "))
        }
        Some(_) => format!("; choose from {}", nearest.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_by_value() {
        let mut names = ["b", "a10", "10", "a2", "02", "2", "A3", "1"];
        names.sort_by(|a, b| compare_natural(a, b));
        assert_eq!(names, ["1", "02", "2", "10", "a2", "A3", "a10", "b"]);
    }
}
