//! The config file.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use automode::Automode;
use host_adapter::{Config, Guards, Machine, Waterfall};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_path_to_error::{Segment, Track};

use crate::endpoint::completions_url;
use crate::input::read_text;

pub const AUTOMODE_ALONE: Guards = Guards { canary: false, arg_guard: false, automode: true };

#[derive(Clone, Default, clap::Args)]
pub struct ConfigFile {
    /// The config [default: ~/.config/dsh-guard/config.yaml]
    #[arg(long = "config", value_name = "FILE")]
    named: Option<PathBuf>,
}

impl ConfigFile {
    pub fn at(path: &Path) -> Self {
        Self { named: Some(path.to_owned()) }
    }

    pub fn path(&self, machine: &Machine) -> PathBuf {
        self.named.clone().unwrap_or_else(|| machine.config_dir().join("config.yaml"))
    }

    /// Reads the file. Only the default one may be missing.
    pub fn read(&self, machine: &Machine) -> Result<Config> {
        let path = self.path(machine);
        let text = match read_text(&path) {
            Err(error) if self.named.is_none() && is_absent(&error) => return Ok(Config::default()),
            text => text.with_context(|| format!("cannot read the config {}", path.display()))?,
        };
        parse(&text).with_context(|| self.invalid(machine))
    }

    /// The guards under `config`, which came from this file. They protect the file and this program too.
    pub fn build(&self, config: Config, guards: Guards, machine: &Machine) -> Result<Waterfall> {
        let named = self.named.as_ref().and_then(|path| std::path::absolute(path).ok());
        let protected = named.into_iter().chain(std::env::current_exe()).fold(machine.clone(), Machine::protecting);
        Waterfall::new(config, guards, protected).with_context(|| self.invalid(machine))
    }

    /// The guards as the file configures them on this machine.
    pub fn waterfall(&self, guards: Guards) -> Result<Waterfall> {
        let machine = Machine::current();
        self.build(self.read(&machine)?, guards, &machine)
    }

    /// Automode alone, with the file's options as `adjust` leaves them.
    pub fn automode(&self, adjust: impl FnOnce(&mut automode::Config)) -> Result<Automode> {
        let machine = Machine::current();
        let mut config = self.read(&machine)?;
        adjust(&mut config.auto_mode);
        self.build(config, AUTOMODE_ALONE, &machine)?.automode.context("automode is off")
    }

    fn invalid(&self, machine: &Machine) -> String {
        format!("the config {} is not valid", self.path(machine).display())
    }
}

/// Whether `error` says that there is no such file, as opposed to one that cannot be read.
pub fn is_absent(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Reads YAML. A document with nothing in it is the default value.
pub fn from_yaml<T: DeserializeOwned + Default>(text: &str) -> Result<T> {
    // Loose booleans would read `reasoningLevel: off` as false, and a snippet in an error could show a canary.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    let mut track = Track::new();
    let read = serde_saphyr::with_deserializer_from_str_with_options(text, options, |yaml| {
        Option::<T>::deserialize(serde_path_to_error::Deserializer::new(yaml, &mut track))
    });
    let read = read.map_err(|error| anyhow!(error.render_with_formatter(&serde_saphyr::UserMessageFormatter)));
    match (read, track.path()) {
        (Err(error), key) if key.iter().next_back().is_some_and(|last| !matches!(last, Segment::Unknown)) => {
            Err(error).context(key)
        }
        (read, _) => Ok(read?.unwrap_or_default()),
    }
}

fn parse(text: &str) -> Result<Config> {
    let config: Config = from_yaml(text)?;
    let classifier = &config.auto_mode.classifier;
    ensure!(
        classifier.base_url.is_empty() || completions_url(&classifier.base_url).is_some(),
        "auto-mode: classifier.baseUrl must be an address that starts with http:// or https://"
    );
    ensure!(
        classifier.api_key_env.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'),
        "auto-mode: classifier.apiKeyEnv takes the name of an environment variable, not the key itself"
    );
    Ok(config)
}

/// The directory that a dry run takes as the workspace.
#[derive(clap::Args)]
pub struct Workspace {
    /// The workspace, where the calls would run [default: the current directory]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
}

impl Workspace {
    pub fn path(&self) -> Result<PathBuf> {
        let path = std::path::absolute(self.cwd.as_deref().unwrap_or(Path::new(".")))?;
        ensure!(path.is_dir(), "--cwd: {} is not a directory", path.display());
        Ok(path)
    }
}
