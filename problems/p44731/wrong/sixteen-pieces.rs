// expect: WA 0
//! Has a capacity of 16 pieces, as for one side of a real game.

#[path = "../rules.rs"]
mod rules;

use rules::{Board, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn load_boards(&self, mut boards: Vec<Board>) -> Vec<Board> {
        boards.iter_mut().for_each(|board| board.pieces.truncate(16));
        boards
    }
}

fn main() {
    WrongRules.solve();
}
