// expect: WA 0
//! Sorts moves by row instead of by column.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::Square;

struct WrongRules;

impl Rules for WrongRules {
    fn sort_moves(&self, moves: &mut [Square]) {
        moves.sort_by_key(|square| (square.row, square.column));
    }
}

fn main() {
    WrongRules.solve();
}
