use std::fmt;
use std::path::{Path, PathBuf};

use guard_core::{Call, Decision, JsonlLog, Verdict, contain, limits, timestamp};
use serde_json::Value;

use crate::incidents::Incident;
use crate::scan::Scanner;
use crate::{Canary, CanaryTripError, Config, DEFAULT_INCIDENT_LOG, Hit, InvalidCanaryError, Where};

/// The guard's name in verdicts.
pub const GUARD: &str = "canary";

/// Denies the calls that carry a canary.
pub struct CanaryGuard {
    canary: Canary,
    scanner: Scanner,
    log: Option<JsonlLog>,
}

impl CanaryGuard {
    /// A guard for `canary`, with no incident log.
    pub fn new(canary: Canary) -> Self {
        Self::with_earlier(canary, &[])
    }

    /// A guard for `canary` that also trips on `earlier` plants, which a model may still remember.
    pub fn with_earlier(canary: Canary, earlier: &[Canary]) -> Self {
        let all: Vec<Canary> = earlier.iter().filter(|other| **other != canary).chain([&canary]).cloned().collect();
        Self { scanner: Scanner::new(&all), canary, log: None }
    }

    /// A guard with an incident log. Each setting comes from `config`, then the environment, then its default.
    pub fn plant(config: Config) -> Result<Self, InvalidCanaryError> {
        Self::replant(config, &[])
    }

    /// [`CanaryGuard::plant`] after a reload: the `earlier` plants still trip.
    pub fn replant(config: Config, earlier: &[Canary]) -> Result<Self, InvalidCanaryError> {
        let Config { canary, incident_log } = config.with_env()?;
        let guard = Self::with_earlier(canary.unwrap_or_else(Canary::generate), earlier);
        Ok(guard.with_log(incident_log.unwrap_or_else(|| DEFAULT_INCIDENT_LOG.into())))
    }

    /// Logs incidents at `path`.
    #[must_use]
    pub fn with_log(self, path: impl Into<PathBuf>) -> Self {
        Self { log: Some(JsonlLog::new(path)), ..self }
    }

    /// The live canary.
    pub fn canary(&self) -> &Canary {
        &self.canary
    }

    /// Where incidents are logged, if anywhere.
    pub fn log_path(&self) -> Option<&Path> {
        self.log.as_ref().map(JsonlLog::path)
    }

    /// The denial of `call`, or `None` when the guard has no objection. A trip is logged.
    ///
    /// It fails closed: a call past the [`limits`] is denied, and so is one that the scan fails on.
    pub fn check(&self, call: &Call<'_>) -> Option<Verdict> {
        verdict(call, || self.enforce(call))
    }

    /// The verdict of [`CanaryGuard::check`], with nothing logged.
    pub fn dry_run(&self, call: &Call<'_>) -> Option<Verdict> {
        verdict(call, || self.assert_no_canary(call))
    }

    /// Where `value` holds a canary, if it does.
    pub fn scan(&self, value: &Value) -> Option<Hit> {
        self.scanner.scan("", value)
    }

    /// Whether `text` holds a canary.
    pub fn is_in(&self, text: &str) -> bool {
        self.scanner.finds(text)
    }

    /// Fails if `call` carries a canary. Nothing is logged.
    pub fn assert_no_canary(&self, call: &Call<'_>) -> Result<(), CanaryTripError> {
        self.scanner.scan(call.tool, call.args).map_or(Ok(()), |hit| Err(self.trip(call.tool, hit)))
    }

    /// Fails if `url`, absolute or not, carries a canary. Nothing is logged.
    pub fn assert_no_canary_in_url(&self, tool: &str, url: &str) -> Result<(), CanaryTripError> {
        self.scan(&url.into()).map_or(Ok(()), |_| Err(self.trip(tool, Hit { r#where: Where::Url, path: None })))
    }

    /// Fails if `call` carries a canary, and logs that incident.
    pub fn enforce(&self, call: &Call<'_>) -> Result<(), CanaryTripError> {
        self.assert_no_canary(call).map_err(|trip| {
            let incident = Incident { ts: timestamp(), tool: trip.tool.clone(), r#where: trip.r#where };
            let failure = self.log.as_ref().and_then(|log| log.append(&incident).err());
            CanaryTripError { log_error: failure.map(|error| self.show(&error.to_string())), ..trip }
        })
    }

    /// Wraps a tool, so that `execute` never sees arguments that carry a canary. An async tool returns its future.
    pub fn wrap_execute<T>(
        &self,
        tool: &str,
        execute: impl Fn(&Value) -> T,
    ) -> impl Fn(&Value) -> Result<T, CanaryTripError> {
        move |args| self.enforce(&Call::new(tool, args)).map(|()| execute(args))
    }

    /// `name`, fit for a message or a log: short, printable, and with nothing of a canary or a credential.
    pub fn show(&self, name: &str) -> String {
        self.scanner.show(name)
    }

    fn trip(&self, tool: &str, Hit { r#where, path }: Hit) -> CanaryTripError {
        CanaryTripError { tool: self.show(tool), r#where, path, prefix: self.canary.prefix().into(), log_error: None }
    }
}

fn verdict(call: &Call<'_>, scan: impl FnOnce() -> Result<(), CanaryTripError>) -> Option<Verdict> {
    let deny = |rule, reason: String| Some(Verdict::new(Decision::Deny, GUARD, rule, reason));
    if let Err(exceeded) = limits::check(call) {
        return deny("canary.limit", format!("The canary guard cannot scan this call. {exceeded}"));
    }
    match contain(scan) {
        Some(Ok(())) => None,
        Some(Err(trip)) => deny("canary.trip", trip.to_string()),
        None => deny("canary.error", "The canary guard failed on this call, so it did not run. Tell the user.".into()),
    }
}

impl fmt::Debug for CanaryGuard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CanaryGuard").field("canary", &self.canary).finish_non_exhaustive()
    }
}
