// expect: WA 0
//! Lists Black's pieces as well.

#[path = "../rules.rs"]
mod rules;

use rules::{Piece, Rules};

struct WrongRules;

impl Rules for WrongRules {
    fn is_listed(&self, _piece: Piece) -> bool {
        true
    }
}

fn main() {
    WrongRules.solve();
}
