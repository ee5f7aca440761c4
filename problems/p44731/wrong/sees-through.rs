// expect: WA 60
//! Lets pieces attack through one another.

#[path = "../rules.rs"]
mod rules;

use rules::chess::Square;
use rules::{Board, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn is_blocker(&self, _board: &Board, _square: Square) -> bool {
        false
    }
}

fn main() {
    WrongRules.solve();
}
