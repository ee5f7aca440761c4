// expect: WA 0
//! Ends each ray just before a piece, so no piece is ever defended.

#[path = "../rules.rs"]
mod rules;

use rules::chess::Square;
use rules::{Board, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn is_safe(&self, board: &Board, square: Square) -> bool {
        board.get_piece(square).is_some() || !self.is_attacked(board, square)
    }
}

fn main() {
    WrongRules.solve();
}
