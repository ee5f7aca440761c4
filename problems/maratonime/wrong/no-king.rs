// expect: WA 70
//! Omits the king's captures.

#[path = "../rules.rs"]
mod rules;

use rules::{CorrectRules, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn get_kind(&self, letter: char) -> Option<char> {
        CorrectRules.get_kind(letter).filter(|&kind| kind != 'k')
    }
}

fn main() {
    WrongRules.solve();
}
