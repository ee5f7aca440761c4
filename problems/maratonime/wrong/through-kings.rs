// expect: WA 80
//! Does not treat kings as blockers.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;

struct WrongRules;

impl Rules for WrongRules {
    fn is_blocker(&self, letter: char) -> bool {
        !letter.eq_ignore_ascii_case(&'k')
    }
}

fn main() {
    WrongRules.solve();
}
