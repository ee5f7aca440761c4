// expect: WA 60
//! Reads `r` as a rook; it is the queen, *rainha*.

#[path = "../rules.rs"]
mod rules;

use rules::{CorrectRules, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn get_kind(&self, letter: char) -> Option<char> {
        CorrectRules.get_kind(if letter == 'r' { 't' } else { letter })
    }
}

fn main() {
    WrongRules.solve();
}
