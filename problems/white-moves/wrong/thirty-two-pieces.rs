// expect: WA 0
//! Has a capacity of 32 pieces, as for a real game.

#[path = "../rules.rs"]
mod rules;

use rules::{Piece, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn load_pieces(&self, mut pieces: Vec<Piece>) -> Vec<Piece> {
        pieces.truncate(32);
        pieces
    }
}

fn main() {
    WrongRules.solve();
}
