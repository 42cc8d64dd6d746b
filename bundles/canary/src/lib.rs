//! The canary, for Node. `addon.d.ts` has the types.

use std::sync::{Mutex, PoisonError};

use canary::{Canary, CanaryGuard};
use glue::{AsciiJson, Json, config, error, to_js};
use guard_core::{Call, limits};
use napi::Result;
use napi_derive::napi;
use serde_json::Value;

/// Every canary that this process has shown to a model, oldest first. A static outlives a reload of the plugin.
static PLANTED: Mutex<Vec<Canary>> = Mutex::new(Vec::new());
/// Each remembered plant costs 32 KB, so a host that reloads without end forgets the oldest.
const MAX_PLANTED: usize = 256;

/// A canary and its guard.
#[napi]
pub struct Tripwire {
    guard: CanaryGuard,
}

impl Tripwire {
    /// The guard, for a waterfall.
    pub fn guard(&self) -> &CanaryGuard {
        &self.guard
    }
}

#[napi]
impl Tripwire {
    /// A guard for one canary.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: Json) -> Result<Self> {
        Ok(Self { guard: CanaryGuard::plant(config(options)?).map_err(error)? })
    }

    /// A guard that also trips on each canary that was planted this way before.
    #[napi(factory, catch_unwind)]
    pub fn replant(options: Json) -> Result<Self> {
        let mut planted = PLANTED.lock().unwrap_or_else(PoisonError::into_inner);
        let guard = CanaryGuard::replant(config(options)?, &planted).map_err(error)?;
        planted.retain(|earlier| earlier != guard.canary());
        if planted.len() == MAX_PLANTED {
            planted.remove(0);
        }
        planted.push(guard.canary().clone());
        Ok(Self { guard })
    }

    /// The whole canary.
    #[napi(catch_unwind)]
    pub fn expose(&self) -> &str {
        self.guard.canary().expose()
    }

    /// The description of `canary_context`.
    #[napi(catch_unwind)]
    pub fn notice(&self) -> String {
        self.guard.canary().notice()
    }

    /// The path of the incident log.
    #[napi(catch_unwind)]
    pub fn log_path(&self) -> Option<String> {
        self.guard.log_path().map(|path| path.display().to_string())
    }

    /// The result of `canary_context`.
    #[napi(catch_unwind)]
    pub fn context(&self) -> Result<Value> {
        to_js(self.guard.context())
    }

    /// The result of `canary_status`.
    #[napi(catch_unwind)]
    pub fn status(&self) -> Result<Value> {
        to_js(self.guard.status().map_err(|cause| error(format!("The incident log cannot be read: {cause}")))?)
    }

    /// The denial of a call, or null. A trip is logged.
    #[napi(catch_unwind)]
    pub fn check(&self, tool: String, args: AsciiJson) -> Result<Value> {
        to_js(self.guard.check(&Call::new(&tool, &args.0)))
    }

    /// Where a value holds the canary, or null.
    #[napi(catch_unwind)]
    pub fn scan(&self, value: AsciiJson) -> Result<Value> {
        limits::check_value(&value.0).map_err(error)?;
        to_js(self.guard.scan(&value.0))
    }

    /// The trip that a call causes, or null. It is logged if `log` is set.
    #[napi(catch_unwind)]
    pub fn trip(&self, tool: String, args: AsciiJson, log: bool) -> Result<Value> {
        let call = Call::new(&tool, &args.0);
        limits::check(&call).map_err(error)?;
        describe(if log { self.guard.enforce(&call) } else { self.guard.assert_no_canary(&call) })
    }

    /// The trip that a URL causes, or null.
    #[napi(catch_unwind)]
    pub fn trip_in_url(&self, tool: String, url: String) -> Result<Value> {
        describe(self.guard.assert_no_canary_in_url(&tool, &url))
    }
}

fn describe(outcome: std::result::Result<(), canary::CanaryTripError>) -> Result<Value> {
    to_js(outcome.err().map(|trip| (trip.to_string(), trip)))
}
