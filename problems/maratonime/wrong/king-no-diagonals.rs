// expect: WA 70
//! Omits the king's diagonal steps.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::{self, Step};

struct WrongRules;

impl Rules for WrongRules {
    fn get_steps(&self, kind: char) -> &[Step] {
        if kind == 'k' { chess::ROOK_STEPS } else { rules::get_steps(kind) }
    }
}

fn main() {
    WrongRules.solve();
}
