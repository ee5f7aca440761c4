// expect: WA 0
//! Does not clear the pieces between boards.

#[path = "../rules.rs"]
mod rules;

use rules::{Board, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn load_boards(&self, mut boards: Vec<Board>) -> Vec<Board> {
        for index in 1..boards.len() {
            let stale = boards[index - 1].pieces.clone();
            boards[index].pieces.extend(stale);
            boards[index].pieces.truncate(63);
        }
        boards
    }
}

fn main() {
    WrongRules.solve();
}
