//! Tries every piece against every square adjacent to the king.

mod rules;

use rules::{CorrectRules, Rules};

fn main() {
    CorrectRules.solve();
}
