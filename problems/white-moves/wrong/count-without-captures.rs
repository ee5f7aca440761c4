// expect: WA 0
//! Excludes captures from the count.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;

struct WrongRules;

impl Rules for WrongRules {
    fn count_moves(&self, moves: &[Vec<String>]) -> usize {
        moves.iter().flatten().filter(|text| !text.contains("capturing")).count()
    }
}

fn main() {
    WrongRules.solve();
}
