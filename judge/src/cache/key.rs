//! Typed cache keys, and the hashes that are computed from them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A struct whose fields are all the inputs of one kind of artifact.
pub trait CacheKey: Serialize {
    /// The kind of artifact, unique among key types. The log shows it.
    const KIND: &'static str;
    /// Whether the artifact can be recomputed. If not, it is invalidated neither by
    /// `--no-optimizations` nor by a new version of the judge.
    const IS_DERIVED: bool = true;
}

/// A 128-bit hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint([u8; 16]);

impl Fingerprint {
    /// A value that cannot be serialized gets a unique fingerprint, so nothing is reused for it.
    pub fn from_value(value: &(impl Serialize + ?Sized)) -> Self {
        match postcard::to_vec(value) {
            Ok(bytes) => Self::from_bytes(&bytes),
            Err(_) => Self::create_unique(),
        }
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
    }

    /// A fingerprint that equals no other.
    pub fn create_unique() -> Self {
        // `fastrand`'s 64-bit seed comes from the clock alone.
        let entropy = (std::process::id(), std::time::SystemTime::now(), fastrand::u64(..));
        Self::from_bytes(&postcard::to_vec(&entropy).unwrap_or_default())
    }
}

impl From<blake3::Hash> for Fingerprint {
    fn from(hash: blake3::Hash) -> Self {
        Self(hash.as_bytes().as_chunks().0[0])
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", u128::from_be_bytes(self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn field_boundaries_change_the_fingerprint() {
        assert_eq!(Fingerprint::from_value(&("ab", "c")), Fingerprint::from_value(&("ab", "c")));
        assert_ne!(Fingerprint::from_value(&("ab", "c")), Fingerprint::from_value(&("a", "bc")));
    }

    #[test]
    fn unique_fingerprints_differ() {
        assert_ne!(Fingerprint::create_unique(), Fingerprint::create_unique());
    }
}
