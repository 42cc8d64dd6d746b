//! The two-stage review, as a state machine that leaves the talking to its host.

mod model;
mod prompt;
mod reply;

use std::time::Duration;

use guard_core::{excerpt, printable};

pub use model::{ModelError, ModelRequest};
pub(crate) use prompt::{Subject, input, system};
pub use reply::{Judgement, parse_judgement, parse_screening};

use crate::Config;

const RETRY_DELAY: Duration = Duration::from_millis(500);

/// How much of an error or of an unreadable reply is quoted.
const QUOTED_CHARS: usize = 300;

/// Why a review ended with no judgement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    Cancelled,
    Outage(String),
    Config(String),
    Unreadable,
}

/// How a review ended. Identical calls that waited for it can [adopt](crate::Review::adopt) it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conclusion(pub(crate) Result<Judgement, Failure>);

#[derive(Debug)]
pub(crate) struct Classifier {
    request: ModelRequest,
    /// The length of the part of the prompt that both stages share.
    input_len: usize,
    is_screening: bool,
    has_retried: bool,
    has_changed_effort: bool,
    pub(crate) conclusion: Option<Conclusion>,
    pub(crate) requests: u32,
    /// What went wrong on the way, for the log.
    pub(crate) faults: Vec<String>,
}

impl Classifier {
    pub(crate) fn new(system: String, input: String, config: &Config) -> Self {
        let input_len = input.len();
        let request = ModelRequest {
            system,
            prompt: input + prompt::SCREEN,
            max_tokens: config.classifier.max_tokens.get(),
            temperature: config.classifier.temperature,
            reasoning: Some(config.classifier.reasoning_level.name().to_owned()),
            delay: Duration::ZERO,
            timeout: Duration::from_millis(config.timeout_ms.get().into()),
        };
        Self {
            request,
            input_len,
            is_screening: true,
            has_retried: false,
            has_changed_effort: false,
            conclusion: None,
            requests: 0,
            faults: Vec::new(),
        }
    }

    pub(crate) fn request(&self) -> Option<&ModelRequest> {
        self.conclusion.is_none().then_some(&self.request)
    }

    pub(crate) fn resume(&mut self, reply: Result<String, ModelError>) {
        if self.conclusion.is_some() {
            return;
        }
        self.requests += u32::from(!matches!(reply, Err(ModelError::Reasoning(_))));
        self.request.delay = Duration::ZERO;
        let ending = match reply {
            Ok(text) if self.is_screening && parse_screening(&text) => {
                Some(Ok(Judgement { allowed: true, reason: "The reviewer saw no risk.".to_owned() }))
            }
            Ok(_) | Err(ModelError::Truncated) if self.is_screening => {
                self.is_screening = false;
                self.request.prompt.truncate(self.input_len);
                self.request.prompt.push_str(prompt::JUDGE);
                None
            }
            Ok(text) => Some(parse_judgement(&text).ok_or_else(|| {
                self.fault(&format!("unreadable reply \"{}\"", quoted(&text)));
                Failure::Unreadable
            })),
            Err(error) => self.recover(error).map(Err),
        };
        self.conclusion = ending.map(Conclusion);
    }

    /// Prepares another attempt if `error` deserves one, or else returns the failure.
    fn recover(&mut self, error: ModelError) -> Option<Failure> {
        let message = quoted(&error.to_string());
        // A route refuses the same effort in every review, and the fallback is no failure.
        let has_fallback = matches!(error, ModelError::Reasoning(_)) && self.request.reasoning.is_some();
        if error != ModelError::Cancelled && !has_fallback {
            self.fault(&message);
        }
        match error {
            ModelError::Reasoning(supported) if has_fallback => {
                let refused = self.request.reasoning.take().filter(|_| !self.has_changed_effort);
                self.request.reasoning = refused.and_then(|refused| model::nearest_effort(&refused, &supported));
                self.has_changed_effort = true;
                None
            }
            ModelError::Outage(_) if !self.has_retried => {
                self.has_retried = true;
                self.request.delay = RETRY_DELAY;
                None
            }
            ModelError::Cancelled => Some(Failure::Cancelled),
            ModelError::Timeout => {
                Some(Failure::Outage(format!("{message} after {} ms", self.request.timeout.as_millis())))
            }
            ModelError::Outage(_) => Some(Failure::Outage(message)),
            ModelError::Config(_) | ModelError::Truncated | ModelError::Reasoning(_) => Some(Failure::Config(message)),
        }
    }

    fn fault(&mut self, message: &str) {
        let stage = if self.is_screening { 1 } else { 2 };
        let effort = self.request.reasoning.as_deref().unwrap_or("unset");
        self.faults.push(format!("stage {stage}, reasoning {effort}: {message}"));
    }
}

fn quoted(text: &str) -> String {
    printable(&excerpt(text.trim(), QUOTED_CHARS)).into_owned()
}
