//! Python sources.

pub mod bundle;
pub mod imports;
