//! Takes canaries and credentials out of text, in linear time and with nothing to compile at start.
//!
//! The text is often a command that a reviewer will judge, so a credential's place must not be a hiding place for code.

mod flags;
mod known;
mod named;
mod pairs;
mod scanner;
mod shapes;

use std::borrow::Cow;
use std::ops::Range;

pub use known::KnownSecrets;
pub use named::is_secret_name;

/// What stands in for a canary or a credential.
pub const REDACTED: &str = "[REDACTED]";

/// `text` with every canary and credential replaced by [`REDACTED`].
///
/// It knows tokens by their shape, PEM private keys, webhooks, passwords in URLs, in SQL and under common programs'
/// flags, authorization and cookie headers, and the values of assignments, flags and keys whose name says that they are
/// secret. Substitutions, variables and paths stay.
///
/// ```
/// assert_eq!(guard_core::redact("DB_PASSWORD=hunter2 ./migrate"), "DB_PASSWORD=[REDACTED] ./migrate");
/// assert_eq!(guard_core::redact("TOKEN=$(cat key) ./deploy"), "TOKEN=$(cat key) ./deploy");
/// ```
pub fn redact(text: &str) -> Cow<'_, str> {
    let secrets = secrets(text.as_bytes());
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut redacted = String::with_capacity(text.len());
    let mut kept_from = 0;
    for secret in secrets {
        if secret.start > kept_from || redacted.is_empty() {
            redacted.push_str(text.get(kept_from..secret.start).unwrap_or_default());
            redacted.push_str(REDACTED);
        }
        kept_from = kept_from.max(secret.end);
    }
    redacted.push_str(text.get(kept_from..).unwrap_or_default());
    Cow::Owned(redacted)
}

/// Whether [`redact`] hides a quoted secret that holds spaces or shell operators, such as a passphrase.
///
/// `eval` could run such a value, so the redacted text is no proof of what a command does.
pub fn redaction_may_hide_code(text: &str) -> bool {
    let text = text.as_bytes();
    let mut found = Vec::new();
    named::find(text, &mut found);
    found.into_iter().filter_map(|secret| text.get(secret)).flatten().copied().any(is_shell_syntax)
}

fn secrets(text: &[u8]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    shapes::find(text, &mut found);
    named::find(text, &mut found);
    found.sort_by_key(|secret| secret.start);
    found
}

fn is_shell_syntax(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')' | b'`')
}

fn tail(text: &[u8], start: usize) -> &[u8] {
    text.get(start..).unwrap_or_default()
}

/// The bytes from `start` on for which `belongs` holds.
fn run(text: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> &[u8] {
    let rest = tail(text, start);
    rest.split(|&byte| !belongs(byte)).next().unwrap_or(rest)
}
