use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use guard_core::{Call, Decision, Verdict, limits, timestamp};
use serde_json::Value;

use crate::patterns::MAX_BACKTRACKED;
use crate::schema::Schema;
use crate::{Config, Counters, Mode, PartlyChecked, Recorded, Status, bounds, echo, reason};

/// The guard's name in verdicts.
pub const GUARD: &str = "arg-guard";

const RECENT: usize = 10;
/// Far more tools than a model can be offered. Past it the cache starts again, so memory stays flat.
const MAX_CACHED: usize = 2048;

/// What the guard makes of one call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The guard is turned off.
    Disabled,
    /// The tool is in `skip`.
    Skipped,
    /// The arguments fit, or there is no schema that they could break.
    Allowed,
    /// The arguments break the schema for this reason, and the call does not run.
    Denied(String),
    /// The arguments break the schema for this reason, and the call runs because the mode is `warn`.
    Warned(String),
    /// The call could not be checked for this reason, and runs.
    Failed(String),
}

impl Outcome {
    /// The denial, if this is one.
    pub fn into_verdict(self) -> Option<Verdict> {
        match self {
            Self::Denied(reason) => Some(Verdict::new(Decision::Deny, GUARD, "args.invalid", reason)),
            _ => None,
        }
    }
}

/// Denies the calls whose arguments break their tool's schema.
#[derive(Debug)]
pub struct ArgGuard {
    config: Config,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    schemas: BTreeMap<String, Arc<Schema>>,
    counters: Counters,
    violations: VecDeque<Recorded>,
}

impl ArgGuard {
    /// A guard with empty counters.
    pub fn new(config: Config) -> Self {
        Self { config, state: Mutex::default() }
    }

    /// The denial of `call`, or `None` when it may go ahead. The outcome is counted.
    pub fn check(&self, call: &Call<'_>) -> Option<Verdict> {
        let outcome = self.inspect(call);
        self.record(call.tool, &outcome);
        outcome.into_verdict()
    }

    /// The verdict of [`ArgGuard::check`], with nothing counted.
    pub fn dry_run(&self, call: &Call<'_>) -> Option<Verdict> {
        self.inspect(call).into_verdict()
    }

    /// What [`ArgGuard::check`] would make of `call`, with nothing counted.
    pub fn inspect(&self, call: &Call<'_>) -> Outcome {
        if !self.config.enabled {
            return Outcome::Disabled;
        }
        if self.config.skip.iter().any(|tool| tool == call.tool) {
            return Outcome::Skipped;
        }
        let Some(parameters) = call.parameters else { return Outcome::Allowed };
        if let Err(exceeded) = limits::check(call) {
            return Outcome::Failed(exceeded.to_string());
        }
        let schema = self.schema(call.tool, parameters);
        if schema.is_too_slow_for(call.args) {
            return Outcome::Failed(format!("A key is longer than this schema's limit of {MAX_BACKTRACKED} bytes."));
        }
        match (bounds::with_stack(schema.reference_depth(), || reason::of(call, &schema)), self.config.mode) {
            (None, _) => Outcome::Failed("The guard failed on this call.".into()),
            (Some(None), _) => Outcome::Allowed,
            (Some(Some(reason)), Mode::Deny) => Outcome::Denied(reason),
            (Some(Some(reason)), Mode::Warn) => Outcome::Warned(reason),
        }
    }

    /// Counts a call that ran unchecked because of a failure outside this guard, such as a host's schema lookup.
    pub fn count_error(&self) {
        self.state().counters.errors += 1;
    }

    /// The result of `arg_guard_status`.
    pub fn status(&self) -> Status {
        let state = self.state();
        let partly = state.schemas.iter().filter(|(_, schema)| !schema.ignored().is_empty());
        Status {
            enabled: self.config.enabled,
            mode: self.config.mode,
            skip: self.config.skip.clone(),
            counters: state.counters,
            violations: state.violations.iter().cloned().collect(),
            partly_checked: partly
                .map(|(tool, schema)| PartlyChecked { tool: echo::name(tool), ignored: schema.ignored().to_vec() })
                .collect(),
        }
    }

    /// The compiled form of `parameters`, which is compiled again whenever the tool's schema has changed.
    fn schema(&self, tool: &str, parameters: &Value) -> Arc<Schema> {
        let cached = self.state().schemas.get(tool).cloned();
        cached.filter(|schema| schema.source() == parameters).unwrap_or_else(|| {
            let schema = Arc::new(Schema::compile(parameters));
            let schemas = &mut self.state().schemas;
            if schemas.len() >= MAX_CACHED {
                schemas.clear();
            }
            schemas.insert(tool.to_owned(), Arc::clone(&schema));
            schema
        })
    }

    fn record(&self, tool: &str, outcome: &Outcome) {
        let State { counters, violations, .. } = &mut *self.state();
        match outcome {
            Outcome::Disabled => {}
            Outcome::Skipped => counters.skipped += 1,
            Outcome::Allowed => counters.allowed += 1,
            Outcome::Denied(_) => counters.denied += 1,
            Outcome::Warned(_) => counters.warned += 1,
            Outcome::Failed(_) => counters.errors += 1,
        }
        counters.checked = counters.allowed + counters.denied + counters.warned;
        if let Outcome::Denied(reason) | Outcome::Warned(reason) = outcome {
            if violations.len() == RECENT {
                violations.pop_front();
            }
            violations.push_back(Recorded { at: timestamp(), tool: echo::name(tool), reason: reason.clone() });
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
