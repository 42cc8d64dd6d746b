use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};

/// The options of all three guards. Each section takes the keys of the DSH row with its name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The `canary` section.
    #[serde(deserialize_with = "section")]
    pub canary: canary::Config,
    /// The `arg-guard` section.
    #[serde(deserialize_with = "section")]
    pub arg_guard: arg_guard::Config,
    /// The `auto-mode` section.
    #[serde(deserialize_with = "section")]
    pub auto_mode: automode::Config,
}

/// A YAML heading with nothing under it is null.
fn section<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// An option that cannot be used, with its section.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    /// In `canary`, or in `DSH_CANARY`.
    #[error("canary: {0}")]
    Canary(#[from] canary::InvalidCanaryError),
    /// In `auto-mode`.
    #[error("auto-mode: {0}")]
    Automode(#[from] automode::ConfigError),
}

/// Which guards run. It parses from a list such as `canary,automode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guards {
    /// The tripwire.
    pub canary: bool,
    /// The schema check.
    pub arg_guard: bool,
    /// The policy and its reviewer.
    pub automode: bool,
}

impl Guards {
    /// All three.
    pub const ALL: Self = Self { canary: true, arg_guard: true, automode: true };
}

/// A name that is not a guard's.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a guard; the guards are canary, arg-guard and automode")]
pub struct UnknownGuard(String);

impl FromStr for Guards {
    type Err = UnknownGuard;

    fn from_str(list: &str) -> Result<Self, UnknownGuard> {
        let mut guards = Self { canary: false, arg_guard: false, automode: false };
        for name in list.split(',').map(str::trim) {
            match name {
                "canary" => guards.canary = true,
                "arg-guard" => guards.arg_guard = true,
                "automode" | "auto-mode" => guards.automode = true,
                _ => return Err(UnknownGuard(name.to_owned())),
            }
        }
        Ok(guards)
    }
}
