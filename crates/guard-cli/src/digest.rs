//! Names for values that are too long or too odd to use as they are.

use serde::Serialize;
use sha2::{Digest, Sha256};

/// The SHA-256 of `value`'s JSON, in hex.
pub fn sha256(value: &impl Serialize) -> String {
    let hash = Sha256::digest(serde_json::to_vec(value).unwrap_or_default());
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}
