// expect: WA 20
//! Takes every piece for a rook.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::{self, Step};

struct Mistake;

impl Rules for Mistake {
    fn directions(&self, _kind: char) -> &[Step] {
        chess::ROOK
    }
}

fn main() {
    Mistake.solve();
}
