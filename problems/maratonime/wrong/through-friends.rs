// expect: WA 30
//! Is blocked only by the opponent's pieces.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;

struct Mistake;

impl Rules for Mistake {
    fn blocks(&self, letter: char) -> bool {
        letter.is_ascii_uppercase()
    }
}

fn main() {
    Mistake.solve();
}
