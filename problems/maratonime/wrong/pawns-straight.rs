// expect: WA 0
//! Has pawns capture straight ahead too.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::Step;

struct Mistake;

impl Rules for Mistake {
    fn steps(&self, kind: char) -> &[Step] {
        if kind == 'p' { &[(-1, 1), (0, 1), (1, 1)] } else { rules::steps(kind) }
    }
}

fn main() {
    Mistake.solve();
}
