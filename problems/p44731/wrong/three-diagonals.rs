// expect: WA 40
//! Has a sign error in the table of diagonals.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::Step;

struct WrongRules;

impl Rules for WrongRules {
    fn get_directions(&self, kind: char) -> &[Step] {
        if kind == 'B' { &[(1, 1), (1, -1), (-1, 1), (-1, 1)] } else { rules::get_directions(kind) }
    }
}

fn main() {
    WrongRules.solve();
}
