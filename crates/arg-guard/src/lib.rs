//! Checks a call's arguments against the tool's own JSON Schema, and tells the model how to fix them in one retry.
//!
//! ```
//! use arg_guard::{ArgGuard, Call, Config};
//! use serde_json::json;
//!
//! let guard = ArgGuard::new(Config::default());
//! let schema = json!({"type": "object", "properties": {"dir": {"type": "string"}}});
//! let args = json!({"dir": 123});
//!
//! let verdict = guard.check(&Call { parameters: Some(&schema), ..Call::new("publish", &args) });
//! assert_eq!(verdict.expect("a denial").reason, "publish.dir: expected string, got number (123)");
//! ```
//!
//! It reads drafts 7, 2019-09 and 2020-12, and touches neither the disk nor the network. It fails open: a call that
//! it cannot check goes ahead, and [`ArgGuard::status`] counts it.

mod bounds;
mod branches;
mod config;
mod dialects;
mod echo;
mod guard;
mod hints;
mod patterns;
mod reason;
mod repair;
mod schema;
mod status;
mod subschemas;
mod violation;

pub use config::{Config, Mode};
pub use guard::{ArgGuard, GUARD, Outcome};
pub use guard_core::{Call, Decision, Verdict};
pub use status::{Counters, PartlyChecked, Recorded, Status};
