//! Tries every white piece against every square.

mod rules;

use rules::{CorrectRules, Rules};

fn main() {
    CorrectRules.solve();
}
