//! The deterministic half of automode: what a call would do, and what the rules say about it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use guard_core::{Call, Decision, Verdict};
use serde::{Deserialize, Serialize};

/// The options that the rules read.
#[derive(Clone, Debug)]
pub struct PolicyConfig {
    /// JavaScript regular expressions that add to the hard floor. Every list takes `$defaults`.
    pub deny: Vec<String>,
    /// Globs for simple commands that run without review.
    pub allow: Vec<String>,
    /// Tools that only read.
    pub read_only_tools: Vec<String>,
    /// Directories that are trusted like the workspace.
    pub allow_paths: Vec<String>,
    /// Whether file tools edit the workspace without review.
    pub allow_inside_working_directory: bool,
    /// Ids of built-in rules to turn off.
    pub disabled_rules: Vec<String>,
}

impl Default for PolicyConfig {
    fn default() -> Self {
        let defaults = || vec!["$defaults".to_owned()];
        Self {
            deny: defaults(),
            allow: defaults(),
            read_only_tools: defaults(),
            allow_paths: Vec::new(),
            allow_inside_working_directory: true,
            disabled_rules: Vec::new(),
        }
    }
}

/// An option that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{option}: {value:?} {problem}")]
pub struct PolicyError {
    option: &'static str,
    value: String,
    problem: String,
}

/// The machine that calls would run on.
#[derive(Clone, Debug)]
pub struct Machine {
    vars: BTreeMap<String, String>,
}

impl Machine {
    /// The machine as this process's environment describes it.
    pub fn current() -> Self {
        Self::from_vars(std::env::vars())
    }

    /// The machine that these environment variables describe.
    pub fn from_vars(vars: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { vars: vars.into_iter().collect() }
    }

    /// Adds a file or directory of a guard's own, which no call may change.
    #[must_use]
    pub fn protecting(self, _path: impl AsRef<Path>) -> Self {
        self
    }

    /// `$DSH_HOME`, or `~/.dsh`.
    pub fn dsh_home(&self) -> PathBuf {
        self.dir("DSH_HOME", ".dsh")
    }

    /// `dsh-guard` under the XDG config directory.
    pub fn config_dir(&self) -> PathBuf {
        self.dir("XDG_CONFIG_HOME", ".config").join("dsh-guard")
    }

    /// `dsh-guard` under the XDG state directory.
    pub fn state_dir(&self) -> PathBuf {
        self.dir("XDG_STATE_HOME", ".local/state").join("dsh-guard")
    }

    /// The user's home directory.
    pub fn home(&self) -> &Path {
        Path::new(self.vars.get("HOME").map_or("/", String::as_str))
    }

    fn dir(&self, variable: &str, default: &str) -> PathBuf {
        self.vars.get(variable).map_or_else(|| self.home().join(default), PathBuf::from)
    }
}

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

/// A built-in rule.
#[derive(Debug, Serialize)]
pub struct Rule {
    /// The stable id, as `disabledRules` takes it.
    pub id: &'static str,
    /// What the rule decides.
    pub decision: Decision,
    /// What it covers, in a sentence.
    pub summary: &'static str,
    /// The safer way.
    pub alternative: &'static str,
}

/// Every built-in rule.
pub static RULES: &[&Rule] = &[];

/// One objection to a call.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The rule that objects.
    pub rule: &'static Rule,
    /// The resolved facts, such as the unsaved files that would go.
    pub detail: String,
    /// The simple command that caused it, as an `allow` glob would have to match it, if such a glob can cover it.
    pub command: Option<String>,
}

/// One command that a call would run, and what it would do.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// The command after expansion.
    pub command: String,
    /// Its effects in words, with resolved paths.
    pub effects: Vec<String>,
}

/// A script on disk that a call would run.
#[derive(Clone, Debug, Serialize)]
pub struct Script {
    /// Its resolved path, or `package.json: NAME`.
    pub name: String,
    /// Its whole text.
    pub body: String,
}

/// What the rules found in a call.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// The strictest finding, or `allow` or `pass`. A sandbox escalation that is not `allow` is `review`.
    pub verdict: Verdict,
    /// Every objection.
    pub findings: Vec<Finding>,
    /// The scripts that were read.
    pub scripts: Vec<Script>,
    /// Byte ranges of a `bash` call's `command` that are data only, such as a heredoc written to a file.
    pub inert: Vec<std::ops::Range<usize>>,
}

impl Assessment {
    /// The commands found and their effects.
    pub fn steps(&self) -> Vec<Step> {
        Vec::new()
    }
}

/// What one session's calls created or first edited, which the session may therefore delete or revert.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {}

impl Ledger {
    /// Notes the state of what the call would write. Call it last before the call runs.
    pub fn begin(&mut self, _call_id: &str, _assessment: &Assessment) {}

    /// Records what the call made. Call it as soon as the call has run, even if it failed.
    pub fn finish(&mut self, _call_id: &str) {}
}

/// The rules, with the user's options checked and applied.
#[derive(Debug)]
pub struct Policy {
    machine: Machine,
}

impl Policy {
    /// Checks `config`.
    pub fn new(_config: &PolicyConfig, machine: Machine) -> Result<Self, PolicyError> {
        Ok(Self { machine })
    }

    /// The machine that this policy protects.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// Judges `call`. It never panics: its own failure is a denial.
    pub fn assess(&self, _call: &Call<'_>, _place: Place<'_>, _ledger: &Ledger) -> Assessment {
        let verdict = Verdict::new(Decision::Review, "automode", "opaque.tool", "The call's effects are not known.");
        Assessment { verdict, findings: Vec::new(), scripts: Vec::new(), inert: Vec::new() }
    }
}
