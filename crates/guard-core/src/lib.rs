//! What the dsh-guard guards share: the [`Call`] that they judge and the [`Verdict`] that they give.
//!
//! ```
//! use guard_core::{Decision, Verdict};
//!
//! let proven = Verdict::new(Decision::Allow, "automode", "safe", "It only reads.");
//! let tripped = Verdict::new(Decision::Deny, "canary", "canary.trip", "CANARY_TRIP");
//! assert_eq!(proven.strictest(tripped).guard, "canary");
//! ```

mod call;
mod contain;
pub mod limits;
mod lock;
mod log;
mod redact;
mod text;
mod verdict;
mod walk;

pub use call::Call;
pub use contain::contain;
pub use lock::{lock_within, open_private};
pub use log::{JsonlLog, timestamp};
pub use redact::{KnownSecrets, REDACTED, is_secret_name, redact, redaction_may_hide_code};
pub use text::{clip, excerpt, printable};
pub use verdict::{Decision, Verdict};
pub use walk::{Node, Step, dotted, walk};
