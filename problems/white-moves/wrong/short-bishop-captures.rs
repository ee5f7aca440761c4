// expect: WA 80
//! Lets a bishop move to distance 7, but capture only up to distance 6.

#[path = "../rules.rs"]
mod rules;

use rules::{Piece, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn can_capture(&self, mover: Piece, other: Piece) -> bool {
        let distance = mover.square.row.abs_diff(other.square.row);
        !other.is_white && (mover.name != "bishop" || distance < 7)
    }
}

fn main() {
    WrongRules.solve();
}
