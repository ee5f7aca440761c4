// expect: WA 0
//! Skips a white piece instead of stopping before it.

#[path = "../rules.rs"]
mod rules;

use rules::{Piece, Rules};

struct Mistake;

impl Rules for Mistake {
    fn blocks(&self, other: Piece) -> bool {
        !other.is_white
    }
}

fn main() {
    Mistake.solve();
}
