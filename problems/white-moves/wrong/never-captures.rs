// expect: WA 0
//! Stops before black pieces too.

#[path = "../rules.rs"]
mod rules;

use rules::{Piece, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn can_capture(&self, _mover: Piece, _other: Piece) -> bool {
        false
    }
}

fn main() {
    WrongRules.solve();
}
