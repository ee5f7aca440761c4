// expect: WA 0
//! Names the capturing piece instead of the captured one.

#[path = "../rules.rs"]
mod rules;

use rules::{CorrectRules, Piece, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn format_capture(&self, mover: Piece, _prey: Piece) -> String {
        CorrectRules.format_capture(mover, mover)
    }
}

fn main() {
    WrongRules.solve();
}
