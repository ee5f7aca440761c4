// expect: WA 70
//! Checks only the upper bounds of a knight's step, so a negative index wraps as in Python.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::{Square, Step};

struct WrongRules;

impl Rules for WrongRules {
    fn add_step(&self, kind: char, square: Square, step: Step) -> Option<Square> {
        let wrap_delta = |index: i32, delta: i32| {
            if kind == 'c' && index + delta < 0 { delta + 8 } else { delta }
        };
        square.add_step((wrap_delta(square.column, step.0), wrap_delta(square.row, step.1)))
    }
}

fn main() {
    WrongRules.solve();
}
