// expect: WA 30
//! Treats only lowercase pieces as blockers.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;

struct WrongRules;

impl Rules for WrongRules {
    fn is_blocker(&self, letter: char) -> bool {
        letter.is_ascii_lowercase()
    }
}

fn main() {
    WrongRules.solve();
}
