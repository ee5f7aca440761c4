// expect: PE 0
//! Prints a space after each item instead of before it.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;

struct WrongRules;

impl Rules for WrongRules {
    fn format_line(&self, number: usize, answer: &str) -> String {
        format!("{number}: {answer} ")
    }
}

fn main() {
    WrongRules.solve();
}
