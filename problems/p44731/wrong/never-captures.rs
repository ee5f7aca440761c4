// expect: WA 0
//! Excludes every occupied square from the moves.

#[path = "../rules.rs"]
mod rules;

use rules::chess::Square;
use rules::{Board, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn is_safe(&self, board: &Board, square: Square) -> bool {
        board.get_piece(square).is_none() && !self.is_attacked(board, square)
    }
}

fn main() {
    WrongRules.solve();
}
