//! What the shim and the addon tell each other. `addon.d.ts` has the same types.

use automode::{HumanAnswer, ModelError, ModelRequest, Ruling, Said};
use guard_core::Decision;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What the shim must do next for a call.
#[derive(Serialize)]
#[serde(tag = "next", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Step<'a> {
    /// Act on the ruling.
    Act {
        decision: Decision,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<&'a str>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        tripped: bool,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        warnings: &'a [String],
    },
    /// Pass on what the user has said.
    Hear,
    /// Wait for the review of an identical call.
    Wait { leader: u32 },
    /// Ask the model.
    Ask {
        system: &'a str,
        prompt: &'a str,
        max_tokens: u32,
        temperature: f64,
        reasoning: Option<&'a str>,
        delay_ms: f64,
        timeout_ms: f64,
    },
}

impl<'a> From<&'a Ruling> for Step<'a> {
    fn from(Ruling { verdict, tripped, warnings, .. }: &'a Ruling) -> Self {
        let reason = (verdict.decision >= Decision::Review).then_some(verdict.reason.as_str());
        Self::Act { decision: verdict.decision, reason, tripped: *tripped, warnings }
    }
}

impl<'a> From<&'a ModelRequest> for Step<'a> {
    fn from(request: &'a ModelRequest) -> Self {
        Self::Ask {
            system: &request.system,
            prompt: &request.prompt,
            max_tokens: request.max_tokens,
            temperature: request.temperature,
            reasoning: request.reasoning.as_deref(),
            delay_ms: request.delay.as_millis() as f64,
            timeout_ms: request.timeout.as_millis() as f64,
        }
    }
}

/// A human's message, or their answer to `question`.
#[derive(Deserialize)]
pub(crate) struct Utterance {
    question: Option<String>,
    text: String,
}

impl Utterance {
    pub(crate) fn said(&self) -> Said<'_> {
        let answer = &self.text;
        self.question.as_deref().map_or(Said::Message(answer), |question| Said::Answer { question, answer })
    }
}

/// A call in the transcript that ran.
#[derive(Deserialize)]
pub(crate) struct PastCall {
    pub(crate) tool: String,
    /// JSON text.
    args: String,
}

impl PastCall {
    pub(crate) fn args(&self) -> Value {
        serde_json::from_str(&self.args).unwrap_or_default()
    }
}

/// How a stream of `ctx.llm` ended.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Reply {
    /// The finish chunk's kind, or the shim's `timeout` or `cancelled`.
    finish: String,
    text: String,
    code: String,
    message: String,
    status: Option<u16>,
    /// The route's reasoning efforts, after it refused one.
    efforts: Vec<String>,
}

impl From<Reply> for Result<String, ModelError> {
    fn from(Reply { finish, text, code, message, status, efforts }: Reply) -> Self {
        let cause = format!("{code}: {message}");
        Err(match (finish.as_str(), code.as_str(), status) {
            ("stop", ..) => return Ok(text),
            ("tool-calls", ..) | (_, "EMPTY_RESPONSE", _) => return Ok(String::new()),
            ("max-tokens", ..) => ModelError::Truncated,
            ("timeout", ..) => ModelError::Timeout,
            ("cancelled", ..) => ModelError::Cancelled,
            (_, "UNSUPPORTED_REASONING_EFFORT", _) => ModelError::Reasoning(efforts),
            (_, _, Some(status @ 400..)) => ModelError::from_status(status, &cause),
            (_, code, _) if TRANSIENT_CODES.contains(&code) => ModelError::Outage(cause),
            _ => ModelError::Config(cause),
        })
    }
}

const TRANSIENT_CODES: &[&str] =
    &["RATE_LIMIT", "SERVER", "TIMEOUT", "TRANSPORT", "STREAM_CLOSED", "MALFORMED_RESPONSE", "ABORTED", "UNKNOWN"];

/// The host takes any other value for `unavailable` too.
pub(crate) fn human_answer(outcome: &str) -> HumanAnswer {
    let answers = [HumanAnswer::Allowed, HumanAnswer::Rejected, HumanAnswer::Cancelled];
    answers.into_iter().find(|answer| answer.name() == outcome).unwrap_or(HumanAnswer::Unavailable)
}
