//! A float that serializes as an integer when it has no fractional part.

use serde::{Deserialize, Serialize, Serializer};

/// In JSON and TOML, an integral value is written as `60` instead of `60.0`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(transparent)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let integer = self.0 as i64;
        if integer as f64 == self.0 {
            serializer.serialize_i64(integer)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}
