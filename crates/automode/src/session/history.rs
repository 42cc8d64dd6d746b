use std::collections::VecDeque;

use guard_core::{excerpt, redact};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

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
    intent: VecDeque<String>,
    calls: VecDeque<String>,
    /// How often the user has spoken, so that even a repeated instruction is a new one.
    heard: u64,
}

/// Room for the JSON around a message.
const FRAME_CHARS: usize = 48;

impl History {
    pub(crate) fn hear(&mut self, said: Said<'_>, config: &Config) {
        let mut room = config.classify_context_chars.saturating_sub(FRAME_CHARS);
        // Escapes make a line longer than its text, and the newest message must fit whatever it holds.
        let line = loop {
            let line = match said {
                Said::Message(text) => json!({ "user": both_ends(text, room) }),
                Said::Answer { question, answer } => {
                    json!({ "agent_asked": both_ends(question, room / 2), "user": both_ends(answer, room / 2) })
                }
            }
            .to_string();
            if room == 0 || line.chars().count() <= config.classify_context_chars {
                break line;
            }
            room = room * 3 / 4;
        };
        self.heard = self.heard.saturating_add(1);
        push(&mut self.intent, line, config);
    }

    pub(crate) fn forget_intent(&mut self) {
        self.intent.clear();
        self.heard = 0;
    }

    pub(crate) fn note(&mut self, tool: &str, args: &Value, status: &str, config: &Config) {
        let line = format!(r#"{{"tool":{},"status":"{status}","args":{args}}}"#, Value::from(tool));
        push(&mut self.calls, line, config);
    }

    /// What the user has said, for the cache's key.
    pub(crate) fn intent(&self) -> (u64, &VecDeque<String>) {
        (self.heard, &self.intent)
    }

    /// The newest intent and calls that fit. A long run of calls cannot crowd out what the user said.
    pub(crate) fn window(&self, config: &Config) -> (Vec<&str>, Vec<&str>) {
        let (lines, chars) = (config.classifier.max_transcript_messages, config.classify_context_chars);
        let intent = newest(&self.intent, lines - self.calls.len().min(lines / 2), chars);
        let used: usize = intent.iter().map(|line| line.chars().count()).sum();
        let calls = newest(&self.calls, lines - intent.len(), chars - used);
        (intent, calls)
    }
}

fn push(lines: &mut VecDeque<String>, line: String, config: &Config) {
    lines.push_back(line);
    let kept = fitting(lines, config.classifier.max_transcript_messages, config.classify_context_chars);
    lines.drain(..lines.len() - kept);
}

/// How many of the newest `lines` fit.
fn fitting(lines: &VecDeque<String>, max_lines: usize, max_chars: usize) -> usize {
    let mut chars = 0;
    let fits = |line: &&String| {
        chars += line.chars().count();
        chars <= max_chars
    };
    lines.iter().rev().take(max_lines).take_while(fits).count()
}

fn newest(lines: &VecDeque<String>, max_lines: usize, max_chars: usize) -> Vec<&str> {
    lines.iter().skip(lines.len() - fitting(lines, max_lines, max_chars)).map(String::as_str).collect()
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
