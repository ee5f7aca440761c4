// expect: WA 70
//! Lets a pawn on row 2 capture with its double step.

#[path = "../rules.rs"]
mod rules;

use rules::chess::Square;
use rules::{Board, CorrectRules, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn can_capture(&self, board: &Board) -> bool {
        let get_letter = |row| board.get_piece(Square { row, ..board.target });
        let is_double_step =
            board.target.row == 3 && get_letter(2).is_none() && get_letter(1) == Some('p');
        is_double_step || CorrectRules.can_capture(board)
    }
}

fn main() {
    WrongRules.solve();
}
