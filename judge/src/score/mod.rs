//! Computes scores from test results. This module is pure: it visits the tests in tree order, so
//! the outcome does not depend on the order in which they finished.

mod rule;
mod summary;

#[cfg(test)]
mod tests;

pub use rule::Subtotal;
pub use summary::{
    Results, ScoreSummary, SkipPolicy, compute_score_summary, is_rejection, should_stop,
};
