// expect: WA 0
//! Lets pawns capture backward too.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::{self, Step};

struct WrongRules;

impl Rules for WrongRules {
    fn get_steps(&self, kind: char) -> &[Step] {
        if kind == 'p' { chess::BISHOP_STEPS } else { rules::get_steps(kind) }
    }
}

fn main() {
    WrongRules.solve();
}
