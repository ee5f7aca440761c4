// expect: WA 0
//! Lets uppercase pieces capture too.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;

struct WrongRules;

impl Rules for WrongRules {
    fn get_kind(&self, letter: char) -> Option<char> {
        Some(letter.to_ascii_lowercase())
    }
}

fn main() {
    WrongRules.solve();
}
