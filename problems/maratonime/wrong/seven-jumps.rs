// expect: WA 70
//! Omits one of the knight's jumps.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::Step;

struct WrongRules;

impl Rules for WrongRules {
    fn get_steps(&self, kind: char) -> &[Step] {
        if kind == 'c' { &rules::KNIGHT_STEPS[1..] } else { rules::get_steps(kind) }
    }
}

fn main() {
    WrongRules.solve();
}
