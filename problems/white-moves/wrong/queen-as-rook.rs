// expect: WA 40
//! Forgets that queens also move diagonally.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::{self, Step};

struct Mistake;

impl Rules for Mistake {
    fn directions(&self, name: &str) -> &[Step] {
        if name == "bishop" { chess::BISHOP } else { chess::ROOK }
    }
}

fn main() {
    Mistake.solve();
}
