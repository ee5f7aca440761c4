//! Java sources.

pub mod bundle;
pub mod dependencies;
mod inlining;
pub mod syntax;
