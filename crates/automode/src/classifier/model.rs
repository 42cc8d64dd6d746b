//! What passes between automode and the host that talks to the model.

use std::time::Duration;

/// One request for the host to make: a system message and a user message, with no tools.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelRequest {
    /// The system message.
    pub system: String,
    /// The user message. The two stages' messages differ only in their last paragraph.
    pub prompt: String,
    /// The longest reply.
    pub max_tokens: u32,
    /// The sampling temperature.
    pub temperature: f64,
    /// The reasoning effort by name, or `None` to leave it out.
    pub reasoning: Option<String>,
    /// How long to wait before sending it. Only a retry waits.
    pub delay: Duration,
    /// How long it may take once sent.
    pub timeout: Duration,
}

/// Why a model gave no reply. A reply that is merely empty is `Ok("")`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// The request's `timeout` passed.
    #[error("the request timed out")]
    Timeout,
    /// The call was cancelled.
    #[error("the request was cancelled")]
    Cancelled,
    /// The reply reached `max_tokens`.
    #[error("the reply reached classifier.maxTokens")]
    Truncated,
    /// The route refuses the reasoning effort. This lists the ones that it takes, if they are known.
    #[error("the route refuses classifier.reasoningLevel")]
    Reasoning(Vec<String>),
    /// Something that may pass: a rate limit, a server error, a broken connection.
    #[error("{0}")]
    Outage(String),
    /// Something that will not: a wrong key, model or address.
    #[error("{0}")]
    Config(String),
}

impl ModelError {
    /// The error for an HTTP status other than success.
    pub fn from_status(status: u16, message: &str) -> Self {
        let message = format!("HTTP {status}: {message}");
        if matches!(status, 408 | 409 | 425 | 429 | 500..) { Self::Outage(message) } else { Self::Config(message) }
    }
}

/// The effort in `supported` that is closest to `wanted`, and the cheaper one on a tie.
pub(super) fn nearest_effort(wanted: &str, supported: &[String]) -> Option<String> {
    const SCALE: [&str; 7] = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];
    let rank = |effort: &str| SCALE.iter().position(|known| *known == if effort == "none" { "off" } else { effort });
    let target = rank(wanted)?;
    let ranked = supported.iter().filter(|effort| *effort != wanted).filter_map(|effort| Some((rank(effort)?, effort)));
    ranked.min_by_key(|(rank, _)| (rank.abs_diff(target), *rank)).map(|(_, effort)| effort.clone())
}
