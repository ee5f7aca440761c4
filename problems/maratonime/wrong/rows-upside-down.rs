// expect: WA 0
//! Counts the target's row from the top.

#[path = "../rules.rs"]
mod rules;

use rules::chess::Square;
use rules::{Board, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn get_target(&self, board: &Board) -> Square {
        Square { row: 7 - board.target.row, ..board.target }
    }
}

fn main() {
    WrongRules.solve();
}
