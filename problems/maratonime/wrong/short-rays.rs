// expect: WA 30
//! Limits rays to distance 6 instead of 7.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;

struct WrongRules;

impl Rules for WrongRules {
    fn get_range(&self, kind: char) -> usize {
        rules::get_range(kind).min(6)
    }
}

fn main() {
    WrongRules.solve();
}
