//! What the hook processes of one session tell each other.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use guard_core::{Call, excerpt};
use host_adapter::Session;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::digest::sha256;

/// How long a code works, and then how long its approval waits for the call.
pub const CODE_MINUTES: i64 = 60;

const MAX_RECENT: usize = 16;
const MAX_HELD: usize = 16;
const MAX_SCHEDULED: usize = 256;

/// How much of a scheduled prompt is kept to know it by.
const SCHEDULED_CHARS: usize = 80;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// Whether the model has been shown the canary.
    pub planted: bool,
    /// The project. The current directory is no guide to it, since the agent picks that.
    pub workspace: Option<PathBuf>,
    /// Intent, cache, breaker and created files.
    pub automode: Session,
    recent: VecDeque<Recent>,
    held: VecDeque<Held>,
    scheduled: VecDeque<String>,
}

/// A call on its way to run. A permission request has no id, so it finds its call by the key.
#[derive(Serialize, Deserialize)]
pub struct Recent {
    pub id: String,
    pub key: String,
    pub tool: String,
    pub human: Human,
}

/// The human's part in a call.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Human {
    Uninvolved,
    /// If the call now runs, they approved it.
    Asked,
    /// Through `allow-once`.
    Approved,
}

/// A call that waits for `allow-once`.
#[derive(Serialize, Deserialize)]
pub struct Held {
    pub code: String,
    /// The call, redacted, for the human to read.
    pub call: String,
    pub cwd: String,
    /// What the rules found. An approval does not cover the same call once it would do something else.
    pub reason: String,
    key: String,
    approved: bool,
    since: i64,
}

/// Identifies a call in a directory, whatever the agent says about it.
pub fn key(call: &Call<'_>, cwd: &Path) -> String {
    let is_prose = |name: &str| name == "description" && matches!(call.tool, "bash" | "apply_patch");
    let args: Option<Vec<(&String, &Value)>> =
        call.args.as_object().map(|args| args.iter().filter(|(name, _)| !is_prose(name)).collect());
    sha256(&(call.tool, cwd.to_string_lossy(), args.ok_or(call.args)))
}

fn push<T>(newest_first: &mut VecDeque<T>, item: T, most: usize) {
    newest_first.truncate(most - 1);
    newest_first.push_front(item);
}

impl Held {
    fn is_live(&self) -> bool {
        Timestamp::now().as_second().saturating_sub(self.since) <= CODE_MINUTES * 60
    }

    /// Lets the call run once.
    pub fn approve(&mut self) {
        (self.approved, self.since) = (true, Timestamp::now().as_second());
    }
}

impl State {
    pub fn remember(&mut self, call: Recent) {
        push(&mut self.recent, call, MAX_RECENT);
    }

    /// The newest call that `wanted` picks.
    pub fn recent(&mut self, wanted: impl Fn(&Recent) -> bool) -> Option<&mut Recent> {
        self.recent.iter_mut().find(|call| wanted(call))
    }

    /// Forgets a call that has run.
    pub fn retire(&mut self, id: &str) -> Option<Recent> {
        self.recent.remove(self.recent.iter().position(|call| call.id == id)?)
    }

    /// Holds a call, and returns its code. The code is random, so that no second call can be made to share it.
    pub fn hold(&mut self, key: String, call: String, cwd: &Path, reason: &str) -> String {
        self.held.retain(|held| held.is_live() && (held.key != key || held.reason == reason));
        if let Some(held) = self.held.iter().find(|held| held.key == key) {
            return held.code.clone();
        }
        let (code, since) = (format!("{:08x}", rand::random::<u32>()), Timestamp::now().as_second());
        let (cwd, reason) = (cwd.display().to_string(), reason.to_owned());
        push(&mut self.held, Held { code: code.clone(), call, cwd, reason, key, approved: false, since }, MAX_HELD);
        code
    }

    pub fn held(&mut self, code: &str) -> Option<&mut Held> {
        self.held.iter_mut().find(|held| held.is_live() && held.code.eq_ignore_ascii_case(code))
    }

    /// Uses up the approval of the call with `key`, if the rules still find what the human was shown.
    pub fn take_approval(&mut self, key: &str, reason: &str) -> bool {
        let covers = |held: &Held| held.approved && held.is_live() && held.key == key && held.reason == reason;
        self.held.iter().position(covers).and_then(|index| self.held.remove(index)).is_some()
    }

    pub fn schedule(&mut self, prompt: &str) {
        let start = excerpt(prompt.trim(), SCHEDULED_CHARS).trim_end_matches('…').to_owned();
        if !start.is_empty() && !self.scheduled.contains(&start) {
            push(&mut self.scheduled, start, MAX_SCHEDULED);
        }
    }

    /// Whether `prompt` is one that the agent wrote for itself.
    pub fn was_scheduled(&self, prompt: &str) -> bool {
        !self.scheduled.is_empty() && {
            let prompt = guard_core::redact(prompt);
            self.scheduled.iter().any(|start| prompt.contains(start))
        }
    }
}
