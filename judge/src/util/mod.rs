//! Paths, test file storage and text handling that every layer uses.

pub mod paths;
pub mod platform;
pub mod test_file;
pub mod text;

pub const MIB: u64 = 1 << 20;
