// expect: WA 20
//! Treats every piece as a rook.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::{self, Step};

struct WrongRules;

impl Rules for WrongRules {
    fn get_directions(&self, _name: &str) -> &[Step] {
        chess::ROOK_STEPS
    }
}

fn main() {
    WrongRules.solve();
}
