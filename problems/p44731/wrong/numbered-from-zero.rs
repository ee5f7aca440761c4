// expect: WA 0
//! Numbers the boards from 0.

#[path = "../rules.rs"]
mod rules;

use rules::{CorrectRules, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn format_line(&self, number: usize, answer: &str) -> String {
        CorrectRules.format_line(number - 1, answer)
    }
}

fn main() {
    WrongRules.solve();
}
