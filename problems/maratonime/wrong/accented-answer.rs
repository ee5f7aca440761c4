// expect: WA 0
//! Prints `Não`, with the diacritic, instead of `Nao`.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;

struct WrongRules;

impl Rules for WrongRules {
    fn format_answer(&self, can_capture: bool) -> &str {
        if can_capture { "Sim" } else { "Não" }
    }
}

fn main() {
    WrongRules.solve();
}
