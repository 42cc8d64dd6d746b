//! Runs canary, arg-guard and automode on a tool call, in that order, inside a host of your own.
//!
//! [`Waterfall::check`] is a dry run that needs nothing but the call:
//!
//! ```
//! use host_adapter::{Call, Config, Decision, Guards, Machine, Place, Waterfall};
//!
//! let waterfall = Waterfall::new(Config::default(), Guards::ALL, Machine::current())?;
//! let schema = serde_json::json!({ "properties": { "file_path": { "type": "string" } } });
//! let args = serde_json::json!({ "file_path": 123 });
//! let call = Call { parameters: Some(&schema), ..Call::new("read", &args) };
//!
//! let verdict = waterfall.check(&call, Place::at(&std::env::current_dir()?));
//! assert_eq!((verdict.decision, verdict.guard), (Decision::Deny, "arg-guard"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A real host implements [`Model`], keeps a [`SharedSession`] for each conversation, and does this:
//!
//! | when | the host calls |
//! |---|---|
//! | a session starts | [`Canary::notice`](canary::Canary::notice), and shows that text to the model |
//! | the user writes | [`Automode::hear`](automode::Automode::hear) |
//! | the model calls a tool | [`Waterfall::judge`], and acts on the [`Ruling`] |
//! | the user answers a `review` | [`Automode::human_answered`](automode::Automode::human_answered) |
//! | the tool runs | [`Ruling::begin`] before it, and [`Session::finish`] after it |
//!
//! `cargo run --example embed` is such a host. One without an async runtime uses [`Waterfall::screen`] and then drives
//! [`automode`] itself.

mod config;
pub mod hooks;
mod json;
mod judge;
mod waterfall;

pub use async_trait::async_trait;
pub use automode::{HumanAnswer, Machine, ModelError, ModelRequest, Place, Request, Ruling, Said, Session};
pub use config::{Config, ConfigError, Guards, UnknownGuard};
pub use guard_core::{Call, Decision, Verdict};
pub use json::{JsonError, MAX_JSON_BYTES, read_json};
pub use judge::{Model, SharedSession};
pub use waterfall::{Waterfall, screen};
pub use {arg_guard, automode, canary};
