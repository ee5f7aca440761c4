// expect: WA 0
//! Checks bounds with `> 0` instead of `>= 0`.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::{Square, Step};

struct WrongRules;

impl Rules for WrongRules {
    fn cast_ray(&self, from: Square, step: Step) -> Vec<Square> {
        from.cast_ray(step)
            .into_iter()
            .filter(|square| square.column > 0 && square.row > 0)
            .collect()
    }
}

fn main() {
    WrongRules.solve();
}
