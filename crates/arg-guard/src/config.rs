use serde::{Deserialize, Serialize};

/// What happens to a call that breaks its schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// It does not run.
    #[default]
    Deny,
    /// It runs, and the violation is recorded.
    Warn,
}

/// Arg-guard's options.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Config {
    /// Whether anything is checked.
    pub enabled: bool,
    /// What happens to a call that breaks its schema.
    pub mode: Mode,
    /// The names of tools that are not checked.
    pub skip: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self { enabled: true, mode: Mode::Deny, skip: Vec::new() }
    }
}
