//! What the user said and what the agent did, for the reviewer.

use guard_core::{excerpt, redact};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::lines::{Lines, Size};
use crate::Config;

/// Something that a human wrote. Only this can authorise a call.
#[derive(Clone, Copy, Debug)]
pub enum Said<'a> {
    /// A message to the agent. A subagent's prompt is not one.
    Message(&'a str),
    /// The answer to a question that the agent asked through the host.
    Answer {
        /// The agent's words.
        question: &'a str,
        /// What the human picked or typed.
        answer: &'a str,
    },
}

/// The reviewer's context, as redacted lines of JSON, oldest first.
///
/// Calls are noted as they are judged, not read from a transcript: one that the canary stopped never gets here, so
/// a disguised canary, which redaction cannot see, never reaches the reviewer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct History {
    intent: Lines,
    calls: Lines,
    /// How often the user has spoken, so that even a repeated instruction is a new one.
    heard: u64,
}

/// Room for the JSON around a message.
const FRAME_CHARS: usize = 48;

impl History {
    pub(crate) fn hear(&mut self, said: Said<'_>, config: &Config) {
        let mut left = config.classify_context_chars.saturating_sub(FRAME_CHARS);
        // Escapes make a line longer than its text, and the newest message must fit whatever it holds.
        let line = loop {
            let line = match said {
                Said::Message(text) => json!({ "user": both_ends(text, left) }),
                Said::Answer { question, answer } => {
                    json!({ "agent_asked": both_ends(question, left / 2), "user": both_ends(answer, left / 2) })
                }
            }
            .to_string();
            if left == 0 || line.chars().count() <= config.classify_context_chars {
                break line;
            }
            left = left * 3 / 4;
        };
        self.heard = self.heard.saturating_add(1);
        self.intent.push(&line, room(config));
    }

    pub(crate) fn forget_intent(&mut self) {
        self.intent = Lines::default();
        self.heard = 0;
    }

    pub(crate) fn note(&mut self, tool: &str, args: &Value, status: &str, config: &Config) {
        let line = format!(r#"{{"tool":{},"status":"{status}","args":{args}}}"#, Value::from(tool));
        self.calls.push(&line, room(config));
    }

    /// What the user has said, for the cache's key.
    pub(crate) fn intent(&self) -> (u64, &Lines) {
        (self.heard, &self.intent)
    }

    /// The newest intent and calls that fit. A long run of calls cannot crowd out what the user said.
    pub(crate) fn window(&self, config: &Config) -> (Vec<&str>, Vec<&str>) {
        let Size { lines, chars } = room(config);
        let (intent, used) = self.intent.newest(Size { lines: lines - self.calls.count().min(lines / 2), chars });
        let (calls, _) = self.calls.newest(Size { lines: lines - used.lines, chars: chars - used.chars });
        (intent.lines().collect(), calls.lines().collect())
    }
}

fn room(config: &Config) -> Size {
    Size { lines: config.classifier.max_transcript_messages, chars: config.classify_context_chars }
}

/// `text`, redacted, without its middle if it is too long: people put the instruction before or after what they paste.
fn both_ends(text: &str, max_chars: usize) -> String {
    let text = redact(text);
    if text.chars().nth(max_chars).is_none() {
        return text.into_owned();
    }
    let end = text.char_indices().rev().take(max_chars / 2).last().and_then(|(start, _)| text.get(start..));
    excerpt(&text, max_chars / 2) + end.unwrap_or_default()
}
