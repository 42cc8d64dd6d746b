//! The deterministic half of automode: what a call would do, and what the rules say about it.
//!
//! `tools` and `programs` turn a call into effects. `analysis` judges each effect, asking `disk` what is there.

mod analysis;
mod assessment;
mod disk;
#[cfg(test)]
mod fixture;
mod inline;
mod ledger;
mod machine;
mod patterns;
mod programs;
mod rules;
mod settings;
#[cfg(test)]
mod tests;
mod tools;

use std::path::Path;

pub use assessment::{Assessment, Finding, Script, Step};
use guard_core::{Call, contain};
pub use ledger::Ledger;
pub use machine::Machine;
pub use rules::{RULES, Rule};
pub use settings::PolicyError;

use self::analysis::Analysis;
use self::disk::{Workspaces, Zones};
use self::settings::Settings;
use crate::Config;

/// Where a call runs.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    /// The project, which is trusted.
    pub workspace: &'a Path,
    /// The directory that relative paths start from.
    pub cwd: &'a Path,
}

impl<'a> Place<'a> {
    /// The top of `workspace`.
    pub fn at(workspace: &'a Path) -> Self {
        Self { workspace, cwd: workspace }
    }
}

/// The rules, with the user's options checked and applied.
#[derive(Debug)]
pub struct Policy {
    machine: Machine,
    zones: Zones,
    workspaces: Workspaces,
    settings: Settings,
}

impl Policy {
    /// Checks the options in `config` that the rules read.
    pub fn new(config: &Config, machine: Machine) -> Result<Self, PolicyError> {
        let settings = Settings::new(config, &machine)?;
        Ok(Self { zones: Zones::new(&machine), workspaces: Workspaces::default(), settings, machine })
    }

    /// The machine that this policy protects.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// Judges `call`. It never panics: its own failure is a denial.
    pub fn assess(&self, call: &Call<'_>, place: Place<'_>, ledger: &Ledger) -> Assessment {
        let assessment = contain(|| {
            let mut analysis = Analysis::new(self, place, ledger);
            tools::judge(&mut analysis, call);
            analysis.conclude(call.args.get("sandbox_permissions").is_some_and(|mode| !mode.is_null()))
        });
        assessment.unwrap_or_else(|| Assessment::failed("Automode failed while it judged this call"))
    }
}
