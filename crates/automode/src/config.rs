//! The `auto-mode` options, as a DSH row and the CLI's config file both spell them.

use std::num::{NonZeroU32, NonZeroU64};

use serde::{Deserialize, Serialize};

use crate::PolicyError;

/// The entry that stands for a list's built-in entries.
pub(crate) const DEFAULTS: &str = "$defaults";

/// Every option of automode. An unknown key is an error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    /// JavaScript regular expressions that add to the hard floor.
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
    /// The model that reviews calls.
    pub classifier: ClassifierConfig,
    /// Guidance for that model.
    pub rules: ProseRules,
    /// Whether a failed review denies the call. Otherwise the human is asked.
    pub fail_closed: bool,
    /// Whether calls are reviewed even when the host would not ask for approval. The hard floor holds either way.
    pub pre_execute_gate: bool,
    /// How long one model request may take.
    pub timeout_ms: NonZeroU32,
    /// How many characters of the user's words and of earlier calls the reviewer gets.
    pub classify_context_chars: usize,
    /// How many characters of a call the reviewer gets. A call that does not fit goes to the human.
    pub max_args_chars: usize,
    /// How many refusals in a row pause auto mode.
    pub breaker_consecutive: NonZeroU32,
    /// How many refusals in all pause auto mode.
    pub breaker_total: NonZeroU32,
    /// Hooks only: whether they grant calls as well as stop them.
    pub auto_approve: bool,
    /// The audit log.
    pub log: LogConfig,
}

/// The reviewer's route and settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ClassifierConfig {
    /// The DSH provider. Empty follows the session.
    pub provider: String,
    /// The model. In DSH, empty follows the session.
    pub model: String,
    /// How many of the user's messages and earlier calls the reviewer gets.
    pub max_transcript_messages: usize,
    /// The longest reply, reasoning included.
    pub max_tokens: NonZeroU32,
    /// The sampling temperature.
    pub temperature: f64,
    /// How hard the model thinks.
    pub reasoning_level: ReasoningLevel,
    /// Hooks only: an OpenAI-compatible endpoint. Empty means that hooks have no reviewer.
    pub base_url: String,
    /// Hooks only: the environment variable that holds the endpoint's key. Empty sends no key.
    pub api_key_env: String,
}

/// How hard the reviewer thinks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum ReasoningLevel {
    #[default]
    Off,
    Low,
    Medium,
    High,
}

impl ReasoningLevel {
    /// The level as the config spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// Sentences for the reviewer. They are never matched against a call. Each list takes `$defaults`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProseRules {
    /// What to refuse unless the user asked for it.
    pub deny: Vec<String>,
    /// Exceptions to `deny`.
    pub allow: Vec<String>,
    /// Facts, such as which repositories and buckets are the user's own.
    pub environment: Vec<String>,
}

/// Where the audit log goes, and how it rotates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct LogConfig {
    /// An absolute path, or one under `~/`. Empty means `auto-mode/decisions.jsonl` under the DSH home.
    pub path: String,
    /// The size at which the file is renamed and a new one begun.
    pub max_bytes: NonZeroU64,
    /// How many renamed files to keep. Without it, all stay.
    pub keep: Option<usize>,
}

/// An option that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    /// A pattern, path or rule id.
    #[error(transparent)]
    Policy(#[from] PolicyError),
    /// The temperature.
    #[error("classifier.temperature: {0} is not between 0 and 2")]
    Temperature(f64),
    /// The log's path.
    #[error("log.path: {0:?} is neither absolute nor under ~/")]
    LogPath(String),
}

fn positive(number: u32) -> NonZeroU32 {
    NonZeroU32::new(number).unwrap_or(NonZeroU32::MIN)
}

impl Default for Config {
    fn default() -> Self {
        let defaults = || vec![DEFAULTS.to_owned()];
        Self {
            deny: defaults(),
            allow: defaults(),
            read_only_tools: defaults(),
            allow_paths: Vec::new(),
            allow_inside_working_directory: true,
            disabled_rules: Vec::new(),
            classifier: ClassifierConfig::default(),
            rules: ProseRules::default(),
            fail_closed: true,
            pre_execute_gate: true,
            timeout_ms: positive(45_000),
            classify_context_chars: 6000,
            max_args_chars: 4000,
            breaker_consecutive: positive(3),
            breaker_total: positive(20),
            auto_approve: false,
            log: LogConfig::default(),
        }
    }
}

impl Default for ClassifierConfig {
    fn default() -> Self {
        Self {
            provider: String::new(),
            model: String::new(),
            max_transcript_messages: 40,
            max_tokens: positive(2048),
            temperature: 0.0,
            reasoning_level: ReasoningLevel::Off,
            base_url: String::new(),
            api_key_env: String::new(),
        }
    }
}

impl Default for ProseRules {
    fn default() -> Self {
        let defaults = || vec![DEFAULTS.to_owned()];
        Self { deny: defaults(), allow: defaults(), environment: defaults() }
    }
}

impl Default for LogConfig {
    fn default() -> Self {
        Self { path: String::new(), max_bytes: positive(10 << 20).into(), keep: None }
    }
}
