//! Secrets that are known because another text showed them to be.

use std::collections::BTreeSet;

use super::{REDACTED, secrets};

/// A shorter value would match all over a text, and is hardly a secret.
const SHORTEST: usize = 4;

const CAPACITY: usize = 256;

/// The credentials of a source text, to hide in text that is derived from it.
///
/// Expanding a variable parts a secret from the name that [`redact`](crate::redact) knows it by:
///
/// ```
/// let mut secrets = guard_core::KnownSecrets::default();
/// secrets.learn("DB_PASSWORD=hunter2; ./login $DB_PASSWORD");
/// let mut expanded = "./login hunter2".to_owned();
/// secrets.hide(&mut expanded);
/// assert_eq!(expanded, "./login [REDACTED]");
/// ```
#[derive(Default)]
pub struct KnownSecrets(BTreeSet<String>);

impl KnownSecrets {
    /// Adds the credentials in `source`, up to 256 in all.
    pub fn learn(&mut self, source: &str) {
        let values = secrets(source.as_bytes()).into_iter().filter_map(|secret| source.get(secret));
        for value in values.filter(|value| value.len() >= SHORTEST && !REDACTED.contains(value)) {
            if self.0.len() < CAPACITY {
                self.0.insert(value.to_owned());
            }
        }
    }

    /// Replaces each of them in `text`.
    pub fn hide(&self, text: &mut String) {
        // Backwards, so that a value goes before one that it starts with.
        for value in self.0.iter().rev() {
            if text.contains(value) {
                *text = text.replace(value, REDACTED);
            }
        }
    }
}
