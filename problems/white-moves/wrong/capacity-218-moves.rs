// expect: WA 40
//! Has a capacity of 218 moves, the record for a position of a real game.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;

struct WrongRules;

impl Rules for WrongRules {
    fn get_move_capacity(&self) -> usize {
        218
    }
}

fn main() {
    WrongRules.solve();
}
