// expect: WA 0
//! Indexes a flat array, so steps wrap around between columns a and h.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::{Square, Step};

struct WrongRules;

impl Rules for WrongRules {
    fn add_step(&self, _kind: char, square: Square, step: Step) -> Option<Square> {
        square.add_step_wrapping(step)
    }
}

fn main() {
    WrongRules.solve();
}
