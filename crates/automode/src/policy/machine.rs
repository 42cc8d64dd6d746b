//! The machine that calls would run on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The machine that calls would run on.
#[derive(Clone)]
pub struct Machine {
    vars: BTreeMap<String, String>,
    /// Files and directories of the guards' own, beside the usual ones.
    pub(super) protected: Vec<PathBuf>,
}

/// Shows no values, since some are credentials.
impl std::fmt::Debug for Machine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Machine").field("home", &self.home()).finish_non_exhaustive()
    }
}

impl Machine {
    /// The machine as this process's environment describes it.
    pub fn current() -> Self {
        let text =
            |text: std::ffi::OsString| text.into_string().unwrap_or_else(|raw| raw.to_string_lossy().into_owned());
        Self::from_vars(std::env::vars_os().map(|(name, value)| (text(name), text(value))))
    }

    /// The machine that these environment variables describe. They should be the ones that commands get.
    pub fn from_vars(vars: impl IntoIterator<Item = (String, String)>) -> Self {
        let name = |name: String| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
        let mut vars: BTreeMap<_, _> =
            vars.into_iter().filter(|(_, value)| !value.is_empty()).map(|(key, value)| (name(key), value)).collect();
        if !vars.contains_key("HOME") {
            let home =
                vars.get("USERPROFILE").cloned().or_else(|| Some(std::env::home_dir()?.to_string_lossy().into_owned()));
            vars.extend(home.map(|home| ("HOME".to_owned(), home)));
        }
        Self { vars, protected: Vec::new() }
    }

    /// Adds a file or directory of a guard's own, which no call may change.
    #[must_use]
    pub fn protecting(mut self, path: impl AsRef<Path>) -> Self {
        self.protected.push(std::path::absolute(&path).unwrap_or_else(|_| path.as_ref().to_owned()));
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
        Path::new(self.var("HOME").unwrap_or("/"))
    }

    pub(super) fn dir(&self, variable: &str, default: &str) -> PathBuf {
        self.var(variable).map_or_else(|| self.home().join(default), |path| self.expand_tilde(path).into())
    }

    pub(super) fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(name).map(String::as_str)
    }

    pub(super) fn expand_tilde(&self, path: &str) -> String {
        match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\'])) {
            Some(rest) => format!("{}{rest}", self.home().display()),
            None => path.to_owned(),
        }
    }

    /// Whether the variable `name` is, by its name or its value, a credential.
    pub(super) fn is_credential(&self, name: &str) -> bool {
        guard_core::is_secret_name(name) || self.var(name).is_some_and(|value| guard_core::redact(value) != value)
    }

    /// The `NAME=value` lines of the environment that hold credentials.
    pub(super) fn credentials(&self) -> String {
        self.vars
            .iter()
            .filter(|(name, _)| self.is_credential(name))
            .map(|(name, value)| format!("{name}={value}\n"))
            .collect()
    }
}
