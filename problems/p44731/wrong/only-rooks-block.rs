// expect: WA 60
//! Treats only rooks as blockers.

#[path = "../rules.rs"]
mod rules;

use rules::chess::Square;
use rules::{Board, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn is_blocker(&self, board: &Board, square: Square) -> bool {
        board.get_piece(square) == Some('R')
    }
}

fn main() {
    WrongRules.solve();
}
