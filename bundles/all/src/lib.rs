//! The three addons in one, and host-adapter's waterfall over them. `addon.d.ts` has the types.

// Linking an addon crate is what registers its exports.
extern crate automode_addon as _;

use arg_guard_addon::ArgChecker;
use canary_addon::Tripwire;
use glue::{Json, to_js};
use host_adapter::Call;
use napi::Result;
use napi_derive::napi;
use serde_json::Value;

/// The denial of the guards that come before automode, or null. A row that is turned off passes null for its guard.
#[napi(catch_unwind)]
pub fn screen(
    tripwire: Option<&Tripwire>,
    checker: Option<&mut ArgChecker>,
    tool: String,
    args: Json,
    schema: Option<String>,
) -> Result<Value> {
    let (arg_guard, parameters) = checker.map(|checker| checker.with_schema(schema)).unzip();
    let call = Call { parameters: parameters.flatten(), ..Call::new(&tool, &args.0) };
    to_js(host_adapter::screen(&call, tripwire.map(Tripwire::guard), arg_guard))
}
