// expect: WA 0
//! Captures white pieces too.

#[path = "../rules.rs"]
mod rules;

use rules::{Piece, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn can_capture(&self, _mover: Piece, _other: Piece) -> bool {
        true
    }
}

fn main() {
    WrongRules.solve();
}
