// expect: WA 0
//! Limits rays to distance 6 instead of 7.

#[path = "../rules.rs"]
mod rules;

use rules::Rules;
use rules::chess::{Square, Step};

struct WrongRules;

impl Rules for WrongRules {
    fn cast_ray(&self, from: Square, step: Step) -> Vec<Square> {
        from.cast_ray(step).into_iter().take(6).collect()
    }
}

fn main() {
    WrongRules.solve();
}
