// expect: WA 0
//! Indexes a flat array, so the king's steps wrap around between columns a and h.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::{Square, Step};

struct WrongRules;

impl Rules for WrongRules {
    fn get_neighbor(&self, king: Square, step: Step) -> Option<Square> {
        king.add_step_wrapping(step)
    }
}

fn main() {
    WrongRules.solve();
}
