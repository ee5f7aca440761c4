// expect: WA 0
//! Reports every stalemate as checkmate.

#[path = "../rules.rs"]
mod rules;

use rules::{Board, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn is_in_check(&self, _board: &Board) -> bool {
        true
    }
}

fn main() {
    WrongRules.solve();
}
