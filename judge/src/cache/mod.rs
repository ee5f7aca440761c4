//! The on-disk cache of derived artifacts, and its invalidation.
//!
//! Each kind of artifact has a key type, which lists what the artifact depends on. Files that are
//! known only after a program has run are in a `Dependencies` list.

mod access_log;
pub mod archive;
mod archive_key;
mod dependencies;
mod eviction;
mod file_fingerprint;
mod key;
mod manifest;
mod store;

pub use access_log::AccessLog;
use archive_key::ArchiveKey;
pub use dependencies::{AccessKind, Dependencies, is_system_path, is_virtual_path};
pub use file_fingerprint::FileFingerprint;
pub use key::{CacheKey, Fingerprint};
pub use store::{Cache, CacheEntry, FileMode, MutableEntry};
