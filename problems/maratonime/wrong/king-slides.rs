// expect: WA 70
//! Lets the king move like the queen.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;

struct WrongRules;

impl Rules for WrongRules {
    fn get_range(&self, kind: char) -> usize {
        if kind == 'k' { 7 } else { rules::get_range(kind) }
    }
}

fn main() {
    WrongRules.solve();
}
