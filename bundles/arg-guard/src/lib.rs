//! Arg-guard, for Node. `addon.d.ts` has the types.

use std::collections::HashMap;

use arg_guard::{ArgGuard, Outcome};
use glue::{Json, config, to_js};
use guard_core::Call;
use napi::Result;
use napi_derive::napi;
use serde_json::{Value, json};

const MAX_SCHEMAS: usize = 2048;

/// Arg-guard and its counters.
#[napi]
pub struct ArgChecker {
    guard: ArgGuard,
    /// Parsed schemas by their JSON text, which crosses several times faster than a tree of small objects.
    schemas: HashMap<String, Value>,
}

impl ArgChecker {
    /// The guard, and the schema that `text` holds. Text that does not parse is a schema that cannot be read.
    pub fn with_schema(&mut self, text: Option<String>) -> (&ArgGuard, Option<&Value>) {
        if self.schemas.len() >= MAX_SCHEMAS {
            self.schemas.clear();
        }
        let parse = |text: &String| serde_json::from_str(text).unwrap_or_default();
        (&self.guard, text.map(|text| &*self.schemas.entry(text).or_insert_with_key(parse)))
    }
}

#[napi]
impl ArgChecker {
    /// A guard with a row's config.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: Json) -> Result<Self> {
        Ok(Self { guard: ArgGuard::new(config(options)?), schemas: HashMap::new() })
    }

    /// The denial of a call, or null. The outcome is counted.
    #[napi(catch_unwind)]
    pub fn check(&mut self, tool: String, args: Json, schema: Option<String>) -> Result<Value> {
        let (guard, parameters) = self.with_schema(schema);
        to_js(guard.check(&Call { parameters, ..Call::new(&tool, &args.0) }))
    }

    /// The result of `arg_guard_check`.
    #[napi(catch_unwind)]
    pub fn dry_run(&mut self, tool: String, args: Json, schema: Option<String>) -> Value {
        let (guard, parameters) = self.with_schema(schema);
        let call = Call { parameters, ..Call::new(&tool, &args.0) };
        let unchecked = |why: &str| json!({"kind": "allow", "unchecked": why});
        match guard.inspect(&call) {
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
