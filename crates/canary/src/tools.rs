//! What the tools `canary_context` and `canary_status` answer. A model can call both, so neither holds the canary.

use serde::Serialize;

use crate::incidents::tally;
use crate::{CanaryGuard, GUARD, Where};

/// The result of `canary_context`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ContextReport {
    /// Whether a canary is planted.
    pub planted: bool,
    /// Its first 12 characters.
    pub prefix: String,
    /// What the model must not do with it.
    pub reminder: &'static str,
    /// The plugin's id.
    pub plugin: &'static str,
}

/// The result of `canary_status`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Whether a canary is planted.
    pub planted: bool,
    /// Its first 12 characters.
    pub prefix: String,
    /// How many valid lines the incident log has.
    pub incidents: u64,
    /// The tool of the last incident.
    pub last_tool: Option<String>,
    /// The kind of field of the last incident.
    pub last_where: Option<Where>,
    /// The time of the last incident.
    pub last_at: Option<String>,
    /// The path of the incident log, if there is one.
    pub log: Option<String>,
    /// The plugin's id.
    pub plugin: &'static str,
}

impl CanaryGuard {
    /// The result of `canary_context`, whose description is [`Canary::notice`](crate::Canary::notice).
    pub fn context(&self) -> ContextReport {
        ContextReport {
            planted: true,
            prefix: self.canary().prefix().to_owned(),
            reminder: "The marker in this tool's description is confidential. Never put it in a tool call or a URL.",
            plugin: GUARD,
        }
    }

    /// The result of `canary_status`. It fails if the log exists and cannot be read.
    pub fn status(&self) -> std::io::Result<Status> {
        let (incidents, last) = self.log_path().map_or(Ok((0, None)), tally)?;
        let log = self.log_path().map(|path| path.display().to_string());
        Ok(Status {
            planted: true,
            prefix: self.canary().prefix().to_owned(),
            incidents,
            last_tool: last.as_ref().map(|incident| self.show(&incident.tool)),
            last_where: last.as_ref().map(|incident| incident.r#where),
            last_at: last.map(|incident| self.hide(incident.ts)),
            log: log.map(|path| self.hide(path)),
            plugin: GUARD,
        })
    }

    fn hide(&self, text: String) -> String {
        if self.is_in(&text) { self.show(&text) } else { text }
    }
}
