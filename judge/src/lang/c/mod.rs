//! C and C++ sources.

pub mod bundle;
mod include_parser;
pub mod includes;
pub mod preamble;
pub mod relocation;
