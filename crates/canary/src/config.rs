use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Canary, InvalidCanaryError};

/// Where incidents go when neither the config nor the environment says.
pub const DEFAULT_INCIDENT_LOG: &str = ".dsh-canary.jsonl";

/// The canary's options.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Config {
    /// A fixed canary. Leave it unset to get a fresh one. It is never serialized.
    #[serde(skip_serializing)]
    pub canary: Option<Canary>,
    /// The path of the incident log.
    pub incident_log: Option<PathBuf>,
}

impl Config {
    /// Fills what is unset from `DSH_CANARY` and `DSH_CANARY_LOG`. An empty variable counts as unset.
    pub fn with_env(self) -> Result<Self, InvalidCanaryError> {
        self.with_vars(|name| std::env::var_os(name))
    }

    /// [`Config::with_env`], for a host that has its own view of the environment.
    pub fn with_vars(self, var: impl Fn(&str) -> Option<OsString>) -> Result<Self, InvalidCanaryError> {
        let var = |name| var(name).filter(|value| !value.is_empty());
        let canary = match self.canary {
            Some(canary) => Some(canary),
            None => var("DSH_CANARY").map(|value| value.to_string_lossy().parse()).transpose()?,
        };
        Ok(Self { canary, incident_log: self.incident_log.or_else(|| var("DSH_CANARY_LOG").map(PathBuf::from)) })
    }
}
