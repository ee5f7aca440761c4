// expect: WA 40
//! Omits the queen's diagonal directions.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::{self, Step};

struct WrongRules;

impl Rules for WrongRules {
    fn get_directions(&self, kind: char) -> &[Step] {
        if kind == 'B' { chess::BISHOP_STEPS } else { chess::ROOK_STEPS }
    }
}

fn main() {
    WrongRules.solve();
}
