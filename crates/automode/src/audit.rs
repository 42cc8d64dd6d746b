//! The audit log: one JSON line for each decision, and for what else changes auto mode's course.

use std::path::PathBuf;

use guard_core::{Decision, JsonlLog, timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ConfigError, LogConfig, Machine};

/// One line of the log. Every field is optional when read, so that the lines of any release open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    /// When, in ISO 8601.
    pub at: String,
    /// One of the names in [`event`].
    pub event: String,
    /// `allowed-once`, `rejected`, `asked`, `cancelled` or `unavailable`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub outcome: String,
    /// The tool's name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tool: String,
    /// Who decided: the [name](Tier::name) of a [`Tier`].
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tier: String,
    /// Why, in words.
    pub detail: String,
    /// The host's id for the session.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub session_id: String,
    /// The host's id for the call.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub call_id: String,
    /// The id of the rule that decided, or that asked for the review.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub rule: String,
    /// The call and what the rules made of it. Each judged call has it on exactly one line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<LoggedCall>,
    /// How many requests the model got.
    #[serde(skip_serializing_if = "is_default")]
    pub model_calls: u32,
    /// How long the decision took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<f64>,
}

/// What a replay needs to judge a call again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LoggedCall {
    /// The arguments, redacted and capped, without file contents or the agent's prose.
    pub args: Value,
    /// Whether a replay would judge another call: the cap cut `args`, or a file's content in it may have been run.
    #[serde(skip_serializing_if = "is_default")]
    pub clipped: bool,
    /// The directory that it ran in.
    pub cwd: String,
    /// The workspace, where it is not `cwd`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    /// Whether the host was asking for approval, which turns `pass` into `review`.
    #[serde(skip_serializing_if = "is_default")]
    pub approval: bool,
    /// What the rules decided, before any model or human.
    pub decision: Option<Decision>,
    /// The simple commands that `allow` globs would have to match to spare the review. Empty if globs cannot.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Record {
    pub(crate) fn now(event: &str, detail: impl Into<String>) -> Self {
        Self { at: timestamp(), event: event.to_owned(), detail: detail.into(), ..Self::default() }
    }
}

/// The values of [`Record::event`].
pub mod event {
    /// An approval request or a sandbox escalation was answered, or a human decided.
    pub const DECISION: &str = "decision";
    /// The gate let a call run.
    pub const ALLOW: &str = "pre-execute-allow";
    /// The gate let a file tool edit a trusted directory.
    pub const FILE_OP: &str = "pre-execute-fileop";
    /// The gate refused a call.
    pub const DENY: &str = "pre-execute-deny";
    /// The gate left a call to the human.
    pub const ASK: &str = "pre-execute-ask";
    /// The gate left a call to the human because its review failed.
    pub const FAIL_OPEN: &str = "pre-execute-fail-open";
    /// A model request failed, or its reply could not be read.
    pub const CLASSIFIER_FAIL: &str = "classifier-fail";
    /// The breaker tripped.
    pub const BREAKER: &str = "breaker";
    /// A human's decision reset a tripped breaker.
    pub const RESUME: &str = "resume";
    /// The plugin was loaded.
    pub const BOOT: &str = "boot";
}

/// Who settled a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// The hard floor.
    Deny,
    /// The rules proved it safe.
    Allow,
    /// The rules had no objection.
    Pass,
    /// The reviewer.
    Model,
    /// The reviewer, when it judged the same call earlier or at the same time.
    Cache,
    /// Nobody: the review failed or was cancelled.
    Failure,
    /// Left to the human, because the breaker has tripped.
    Breaker,
    /// Left to the human, because the reviewer could not be shown all of it.
    Unshowable,
    /// Left to the human, because there is no reviewer.
    NoReviewer,
    /// The human.
    Human,
}

impl Tier {
    /// The tier as the log spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Allow => "allow",
            Self::Pass => "pass",
            Self::Model => "classify:monitor",
            Self::Cache => "classify:cache",
            Self::Failure => "classify:fail",
            Self::Breaker => "ask:breaker",
            Self::Unshowable => "ask:unshowable",
            Self::NoReviewer => "ask:no-reviewer",
            Self::Human => "human",
        }
    }
}

impl LogConfig {
    /// The log that these options name on `machine`. Nothing is created until a line is written.
    pub fn open(&self, machine: &Machine) -> Result<JsonlLog, ConfigError> {
        let path = match self.path.strip_prefix("~/") {
            Some(under_home) => machine.home().join(under_home),
            None if self.path.is_empty() => machine.dsh_home().join("auto-mode").join("decisions.jsonl"),
            None => Some(PathBuf::from(&self.path))
                .filter(|path| path.is_absolute())
                .ok_or_else(|| ConfigError::LogPath(self.path.clone()))?,
        };
        Ok(JsonlLog::new(path).rotating(self.max_bytes.get(), self.keep))
    }
}
