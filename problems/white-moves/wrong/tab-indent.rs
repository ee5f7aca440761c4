// expect: PE 0
//! Indents moves with a tab.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;

struct WrongRules;

impl Rules for WrongRules {
    fn get_indent(&self) -> &str {
        "\t"
    }
}

fn main() {
    WrongRules.solve();
}
