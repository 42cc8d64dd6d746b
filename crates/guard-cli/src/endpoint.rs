//! The classifier behind an OpenAI-compatible endpoint.

use std::sync::Arc;
use std::time::Instant;

use automode::{ClassifierConfig, ModelError, ModelRequest, Review};
use guard_core::{REDACTED, excerpt, printable};
use serde_json::{Map, Value, json};
use ureq::http::Uri;
use ureq::tls::TlsConfig;

const MAX_REPLY_BYTES: u64 = 4 << 20;
const MESSAGE_CHARS: usize = 300;

/// A client. Building one sets up TLS, so only a call that needs a review pays for it.
pub struct Endpoint<'a> {
    config: &'a ClassifierConfig,
    agent: ureq::Agent,
}

/// What one review sent and got.
#[derive(Default)]
pub struct Traffic {
    pub requests: u32,
    /// Whether the model replied at all.
    pub answered: bool,
    /// What came of the last request, for a person who wants to know why there was no verdict.
    pub last: String,
}

/// Where requests go, if `base_url` is an HTTP address.
pub fn completions_url(base_url: &str) -> Option<Uri> {
    let (base, query) = base_url.split_at(base_url.find('?').unwrap_or(base_url.len()));
    let base = base.trim_end_matches('/').trim_end_matches("/chat/completions");
    let url: Uri = format!("{base}/chat/completions{query}").parse().ok()?;
    (matches!(url.scheme_str(), Some("http" | "https")) && url.host().is_some_and(|host| !host.is_empty()))
        .then_some(url)
}

impl<'a> Endpoint<'a> {
    pub fn new(config: &'a ClassifierConfig) -> Self {
        #[expect(deprecated, reason = "ring builds in seconds, and its successor AWS-LC in minutes")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut options = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .http_status_as_error(false)
            // A redirect would send the user's words to an address that they did not choose.
            .max_redirects(0)
            .user_agent(concat!("dsh-guard/", env!("CARGO_PKG_VERSION")));
        let url = completions_url(&config.base_url);
        if matches!(url.as_ref().and_then(Uri::host), Some("localhost" | "127.0.0.1" | "[::1]")) {
            options = options.proxy(None);
        }
        Self { config, agent: options.build().into() }
    }

    /// Makes the review's requests until it is over.
    pub fn answer(&self, review: &mut Review) -> Traffic {
        let mut traffic = Traffic::default();
        while let Some(request) = review.request() {
            std::thread::sleep(request.delay);
            let reply = self.complete(request);
            traffic.requests += 1;
            traffic.answered |= matches!(reply, Ok(_) | Err(ModelError::Truncated));
            traffic.last = match &reply {
                Ok(text) => format!("the reply was not a verdict: \"{}\"", excerpt(text.trim(), MESSAGE_CHARS)),
                Err(error) => error.to_string(),
            };
            review.resume(reply);
        }
        traffic
    }

    fn complete(&self, request: &ModelRequest) -> Result<String, ModelError> {
        let deadline = Instant::now() + request.timeout;
        // OpenAI's word for `off`.
        let effort = request.reasoning.as_deref().map(|effort| if effort == "off" { "none" } else { effort });
        let messages =
            json!([{ "role": "system", "content": request.system }, { "role": "user", "content": request.prompt }]);
        let mut body = Map::new();
        body.insert("model".to_owned(), self.config.model.as_str().into());
        body.insert("messages".to_owned(), messages);
        body.insert("max_tokens".to_owned(), request.max_tokens.into());
        body.insert("temperature".to_owned(), request.temperature.into());
        body.extend(effort.map(|effort| ("reasoning_effort".to_owned(), effort.into())));
        loop {
            let (status, reply) = self.post(&body, deadline)?;
            if (200..300).contains(&status) {
                return content(&reply);
            }
            let message = error_message(&reply);
            if matches!(status, 400 | 422) {
                if let Some(effort) = effort.filter(|_| reply.to_lowercase().contains("reasoning")) {
                    return Err(ModelError::Reasoning(efforts_named(&message, effort)));
                }
                if adapt(&mut body, &message) {
                    continue;
                }
            }
            return Err(ModelError::from_status(status, &message));
        }
    }

    fn post(&self, body: &Map<String, Value>, deadline: Instant) -> Result<(u16, String), ModelError> {
        let url = completions_url(&self.config.base_url);
        let url = url.ok_or_else(|| ModelError::Config("classifier.baseUrl is not an HTTP address".to_owned()))?;
        let timeout = deadline.saturating_duration_since(Instant::now());
        let mut request = self.agent.post(url).config().timeout_global(Some(timeout)).build();
        let key = self.key()?;
        if let Some(key) = &key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let body = serde_json::to_vec(body).unwrap_or_default();
        let mut response = request.content_type("application/json").send(body).map_err(transport_error)?;
        let bytes = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec().map_err(transport_error)?;
        let reply = String::from_utf8_lossy(&bytes);
        // Servers quote a key that they refuse.
        let quoted = key.filter(|_| !response.status().is_success());
        Ok((response.status().as_u16(), quoted.map_or_else(|| reply.to_string(), |key| reply.replace(&key, REDACTED))))
    }

    fn key(&self) -> Result<Option<String>, ModelError> {
        let name = &self.config.api_key_env;
        if name.is_empty() {
            return Ok(None);
        }
        let key = std::env::var(name).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        key.map(Some).ok_or_else(|| ModelError::Config(format!("{name}, which classifier.apiKeyEnv names, is not set")))
    }
}

/// Changes what a server has refused, as OpenAI's reasoning models refuse two usual fields. Each can change only once.
fn adapt(body: &mut Map<String, Value>, message: &str) -> bool {
    if message.contains("max_completion_tokens")
        && let Some(limit) = body.shift_remove("max_tokens")
    {
        body.insert("max_completion_tokens".to_owned(), limit);
        return true;
    }
    message.contains("temperature") && body.shift_remove("temperature").is_some()
}

fn content(reply: &str) -> Result<String, ModelError> {
    let parsed = host_adapter::read_json(reply.as_bytes()).unwrap_or_default();
    let Some(choice) = parsed.pointer("/choices/0") else {
        // Gateways report a provider's failure with status 200.
        return Err(match parsed.get("error") {
            Some(_) => ModelError::Outage(error_message(reply)),
            None => ModelError::Config("the reply from classifier.baseUrl is not a chat completion".to_owned()),
        });
    };
    if choice.get("finish_reason").is_some_and(|reason| reason == "length") {
        return Err(ModelError::Truncated);
    }
    Ok(match choice.pointer("/message/content") {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(parts)) => parts.iter().filter_map(|part| part.get("text")?.as_str()).collect(),
        _ => String::new(),
    })
}

fn error_message(reply: &str) -> String {
    let parsed: Value = serde_json::from_str(reply).unwrap_or_default();
    let message = ["/error/message", "/error", "/message"].iter().find_map(|field| parsed.pointer(field)?.as_str());
    printable(&excerpt(message.unwrap_or(reply).trim(), MESSAGE_CHARS)).into_owned()
}

/// The words of a refusal, other than the effort refused. Automode picks the nearest effort among them.
fn efforts_named(message: &str, refused: &str) -> Vec<String> {
    let words = message.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    words.filter(|word| !word.is_empty() && *word != refused).map(str::to_owned).collect()
}

fn transport_error(error: ureq::Error) -> ModelError {
    match error {
        ureq::Error::Timeout(_) => ModelError::Timeout,
        ureq::Error::Io(_) | ureq::Error::ConnectionFailed | ureq::Error::HostNotFound | ureq::Error::Protocol(_) => {
            ModelError::Outage(error.to_string())
        }
        _ => ModelError::Config(excerpt(&error.to_string(), MESSAGE_CHARS)),
    }
}
