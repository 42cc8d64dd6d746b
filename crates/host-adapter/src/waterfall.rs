use arg_guard::ArgGuard;
use automode::{Automode, Machine, Place};
use canary::CanaryGuard;
use guard_core::{Call, Decision, Verdict};

use crate::{Config, ConfigError, Guards};

/// The guards in their order: canary, arg-guard, automode. The first denial ends a call's way.
///
/// The order matters. arg-guard echoes values and automode sends them to a model, so neither may see a canary; and
/// an ill-formed call is not worth a review.
pub struct Waterfall {
    /// The tripwire, if it runs.
    pub canary: Option<CanaryGuard>,
    /// The schema check, if it runs.
    pub arg_guard: Option<ArgGuard>,
    /// The policy and its reviewer, if they run.
    pub automode: Option<Automode>,
}

impl Waterfall {
    /// Builds `guards` from `config`. The canary is the config's, else `DSH_CANARY`, else a fresh one.
    pub fn new(config: Config, guards: Guards, mut machine: Machine) -> Result<Self, ConfigError> {
        let canary = guards.canary.then(|| CanaryGuard::plant(config.canary)).transpose()?;
        if let Some(log) = canary.as_ref().and_then(|canary| std::path::absolute(canary.log_path()?).ok()) {
            machine = machine.protecting(log);
        }
        Ok(Self {
            canary,
            arg_guard: guards.arg_guard.then(|| ArgGuard::new(config.arg_guard)),
            automode: guards.automode.then(|| Automode::new(config.auto_mode, machine)).transpose()?,
        })
    }

    /// A dry run of one call on its own: no model, no log, no counter.
    pub fn check(&self, call: &Call<'_>, place: Place<'_>) -> Verdict {
        let denial = before_automode(|| self.canary.as_ref()?.dry_run(call), || self.arg_guard.as_ref()?.dry_run(call));
        denial.or_else(|| Some(self.automode.as_ref()?.check(call, place))).unwrap_or_else(no_objection)
    }

    /// The real run of the guards before automode, for a host that drives [`Automode`] itself.
    ///
    /// `Ok` is the automode that the call goes on to. `Err` is the final verdict: a denial, or `pass` with no automode.
    pub fn screen(&self, call: &Call<'_>) -> Result<&Automode, Verdict> {
        match screen(call, self.canary.as_ref(), self.arg_guard.as_ref()) {
            Some(denial) => Err(denial),
            None => self.automode.as_ref().ok_or_else(no_objection),
        }
    }
}

/// The real run of the guards before automode, for a host that keeps each guard itself. It gives the first denial.
pub fn screen(call: &Call<'_>, canary: Option<&CanaryGuard>, arg_guard: Option<&ArgGuard>) -> Option<Verdict> {
    before_automode(|| canary?.check(call), || arg_guard?.check(call))
}

fn before_automode(
    canary: impl FnOnce() -> Option<Verdict>,
    arg_guard: impl FnOnce() -> Option<Verdict>,
) -> Option<Verdict> {
    canary().or_else(arg_guard)
}

fn no_objection() -> Verdict {
    Verdict::new(Decision::Pass, "waterfall", "pass", "No guard objects.")
}
