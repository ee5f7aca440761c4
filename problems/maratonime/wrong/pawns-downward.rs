// expect: WA 0
//! Lets pawns capture toward row 1.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::Step;

struct WrongRules;

impl Rules for WrongRules {
    fn get_steps(&self, kind: char) -> &[Step] {
        if kind == 'p' { &[(-1, -1), (1, -1)] } else { rules::get_steps(kind) }
    }
}

fn main() {
    WrongRules.solve();
}
