// expect: WA 0
//! Continues the ray after a capture.

#[path = "../rules.rs"]
mod rules;

use rules::{Piece, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn is_blocker(&self, other: Piece) -> bool {
        other.is_white
    }
}

fn main() {
    WrongRules.solve();
}
