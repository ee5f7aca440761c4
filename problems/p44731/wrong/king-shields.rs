// expect: WA 0
//! Treats the king as a blocker, so the square behind it appears safe.

#[path = "../rules.rs"]
mod rules;

use rules::chess::Square;
use rules::{Board, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn is_blocker(&self, board: &Board, square: Square) -> bool {
        square == board.king || board.get_piece(square).is_some()
    }
}

fn main() {
    WrongRules.solve();
}
