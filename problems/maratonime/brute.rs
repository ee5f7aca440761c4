//! Tries every move of every lowercase piece.

mod rules;

use rules::{CorrectRules, Rules};

fn main() {
    CorrectRules.solve();
}
