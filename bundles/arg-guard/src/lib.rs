//! Arg-guard, for Node. `addon.d.ts` has the types.

use std::collections::HashMap;
use std::sync::Arc;

use arg_guard::{ArgGuard, Outcome};
use glue::{Json, config, to_js};
use guard_core::Call;
use napi::Result;
use napi_derive::napi;
use serde_json::{Value, json};

/// Parsed schemas by their JSON text, which crosses several times faster than a tree of small objects.
#[derive(Debug, Default)]
pub struct Schemas(HashMap<String, Value>);

impl Schemas {
    const CAPACITY: usize = 2048;

    /// The schema that `text` holds. Text that does not parse gives null, which is a schema that cannot be read.
    pub fn parse(&mut self, text: Option<String>) -> Option<&Value> {
        if self.0.len() >= Self::CAPACITY {
            self.0.clear();
        }
        Some(self.0.entry(text?).or_insert_with_key(|text| serde_json::from_str(text).unwrap_or_default()))
    }
}

/// Arg-guard and its counters.
#[napi]
pub struct ArgChecker {
    guard: Arc<ArgGuard>,
    schemas: Schemas,
}

impl ArgChecker {
    /// The guard, for a waterfall.
    pub fn guard(&self) -> Arc<ArgGuard> {
        Arc::clone(&self.guard)
    }
}

#[napi]
impl ArgChecker {
    /// A guard with a row's config.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: Json) -> Result<Self> {
        Ok(Self { guard: ArgGuard::new(config(options)?).into(), schemas: Schemas::default() })
    }

    /// The denial of a call, or null. The outcome is counted.
    #[napi(catch_unwind)]
    pub fn check(&mut self, tool: String, args: Json, schema: Option<String>) -> Result<Value> {
        to_js(self.guard.check(&Call { parameters: self.schemas.parse(schema), ..Call::new(&tool, &args.0) }))
    }

    /// The result of `arg_guard_check`.
    #[napi(catch_unwind)]
    pub fn dry_run(&mut self, tool: String, args: Json, schema: Option<String>) -> Value {
        let call = Call { parameters: self.schemas.parse(schema), ..Call::new(&tool, &args.0) };
        let unchecked = |why: &str| json!({"kind": "allow", "unchecked": why});
        match self.guard.inspect(&call) {
            Outcome::Denied(reason) => json!({"kind": "deny", "reason": reason}),
            Outcome::Warned(reason) => json!({"kind": "allow", "warning": reason}),
            Outcome::Allowed if call.parameters.is_some() => json!({"kind": "allow"}),
            Outcome::Allowed => unchecked("No tool with this name has a schema."),
            Outcome::Disabled => unchecked("The guard is turned off."),
            Outcome::Skipped => unchecked("The tool is in `skip`."),
            Outcome::Failed(why) => unchecked(&why),
        }
    }

    /// Counts a call that ran unchecked because the shim failed.
    #[napi(catch_unwind)]
    pub fn count_error(&self) {
        self.guard.count_error();
    }

    /// The guard's part of `arg_guard_status`.
    #[napi(catch_unwind)]
    pub fn status(&self) -> Result<Value> {
        to_js(self.guard.status())
    }
}
