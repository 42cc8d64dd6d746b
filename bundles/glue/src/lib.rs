//! The crossing between Node and Rust that every addon shares.
//!
//! Every export needs `#[napi(catch_unwind)]`: without it, a panic aborts the host.

mod crossing;
mod node;

pub use crossing::{AsciiJson, Json};
use napi_derive::module_init;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Reads a row's config, which may be absent. An error names the key.
pub fn config<T: DeserializeOwned + Default>(Json(config): Json) -> napi::Result<T> {
    if config.is_null() { Ok(T::default()) } else { from_js(Json(config)) }
}

/// Reads a typed argument. An error names the key.
pub fn from_js<T: DeserializeOwned>(Json(value): Json) -> napi::Result<T> {
    serde_path_to_error::deserialize(value).map_err(error)
}

/// A result as an export returns it.
pub fn to_js(result: impl Serialize) -> napi::Result<Value> {
    serde_json::to_value(result).map_err(error)
}

/// A JavaScript error whose message is `cause`.
pub fn error(cause: impl ToString) -> napi::Error {
    napi::Error::from_reason(cause.to_string())
}

/// The default hook prints a panic's message, which may quote a canary or a credential.
#[module_init]
fn report_panics_by_place() {
    std::panic::set_hook(Box::new(|panic| {
        use std::io::Write;
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        // `eprintln` would abort the host if stderr is closed.
        let _ = writeln!(std::io::stderr(), "dsh-guard: internal error at {place}");
    }));
}
