//! What a reviewer and the log may see of a call's arguments.

use std::borrow::Cow;
use std::ops::Range;

use guard_core::{Call, KnownSecrets, REDACTED, excerpt, is_secret_name, redact, redaction_may_hide_code};
use serde_json::{Map, Value};

use crate::Assessment;

/// Tools whose `description` is the agent's note on the call. To any other tool it is an argument like the rest.
const DESCRIBED_TOOLS: &[&str] =
    &["bash", "pwsh", "run_code", "workflow", "subagent", "subagent_fork", "write", "edit", "read", "apply_patch"];

/// Arguments that hold what a file tool writes.
const FILE_CONTENTS: &[&str] = &["content", "old_string", "new_string", "file_text", "old_str", "new_str", "patch"];

const FILE_TOOLS: &[&str] = &["write", "edit", "str_replace_editor", "apply_patch"];

/// Further arguments that hold a document or the agent's words, in built-in tools and in common MCP servers.
#[rustfmt::skip]
const DOCUMENTS: &[&str] = &[
    "contents", "edits", "oldText", "newText", "new_source", "body", "text", "description", "justification", "prompt",
    "message", "objective", "blocked_reason", "todos", "plan", "questions", "output", "reason", "purpose",
];

/// How much of each elided document the reviewer still sees.
const SAMPLE_CHARS: usize = 200;

pub(crate) fn is_file_tool(tool: &str) -> bool {
    FILE_TOOLS.contains(&tool)
}

/// Whether the top-level argument `key` is the agent's commentary, which must sway neither a review nor the cache.
pub(crate) fn is_prose(tool: &str, key: &str) -> bool {
    match key {
        // What an MCP tool is given goes to its server, whatever it is called.
        "justification" => !tool.starts_with("mcp__"),
        "description" => DESCRIBED_TOOLS.contains(&tool),
        _ => false,
    }
}

/// The credentials in a call's code, which the analysis may have expanded to where nothing marks them as such.
pub(crate) fn secrets_in(call: &Call<'_>, assessment: &Assessment) -> KnownSecrets {
    let mut secrets = KnownSecrets::default();
    let code = ["command", "code", "script"].into_iter().filter_map(|key| call.text(key));
    code.chain(assessment.scripts.iter().map(|script| script.body.as_str())).for_each(|text| secrets.learn(text));
    secrets
}

/// How much of the data in a call is kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Data {
    Whole,
    /// The start of each file's content.
    Sampled,
    /// No file's content, and no document.
    Dropped,
}

/// Redacted arguments, and how faithful they are.
pub(crate) struct View {
    pub(crate) args: Value,
    /// How much of the budget they took.
    pub(crate) chars: usize,
    /// Whether the budget cut anything other than elided data.
    pub(crate) is_clipped: bool,
    /// Whether redaction hid text that could be run.
    pub(crate) may_hide_code: bool,
}

/// `call`'s arguments without prose or secrets, in about `max_chars`. `heredocs` marks the data in a shell command.
pub(crate) fn view(call: &Call<'_>, heredocs: &[Range<usize>], data: Data, max_chars: usize) -> View {
    let mut viewer =
        Viewer { tool: call.tool, heredocs, data, left: max_chars, is_clipped: false, may_hide_code: false };
    let args = viewer.value(call.args, 0);
    View { args, chars: max_chars - viewer.left, is_clipped: viewer.is_clipped, may_hide_code: viewer.may_hide_code }
}

struct Viewer<'a> {
    tool: &'a str,
    heredocs: &'a [Range<usize>],
    data: Data,
    left: usize,
    is_clipped: bool,
    may_hide_code: bool,
}

impl Viewer<'_> {
    /// The recursion is bounded, since calls past the depth limit are refused before they get here.
    fn value(&mut self, value: &Value, depth: usize) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => self.array(items, depth).into(),
            Value::Object(members) => self.object(members, depth).into(),
            scalar => scalar.clone(),
        }
    }

    fn array(&mut self, items: &[Value], depth: usize) -> Vec<Value> {
        let mut shown = Vec::new();
        let mut follows_secret_flag = false;
        for item in items {
            if !self.has_room() {
                break;
            }
            let flag = item.as_str().filter(|text| text.starts_with('-'));
            let is_secret = follows_secret_flag && flag.is_none();
            self.may_hide_code |= is_secret && item.as_str().is_none_or(|text| text.contains(char::is_whitespace));
            shown.push(if is_secret { REDACTED.into() } else { self.value(item, depth + 1) });
            follows_secret_flag = flag.is_some_and(|flag| is_secret_name(flag) && !flag.starts_with("--no-"));
        }
        shown
    }

    fn object(&mut self, members: &Map<String, Value>, depth: usize) -> Map<String, Value> {
        let mut shown = Map::new();
        for (key, value) in members {
            if depth == 0 && is_prose(self.tool, key) {
                continue;
            }
            if !self.has_room() {
                break;
            }
            let name = self.text(key);
            let value = self.member(key, value, depth);
            // Two keys may be redacted to the same name, and the second would hide the first's value.
            self.is_clipped |= shown.insert(name, value).is_some();
        }
        shown
    }

    fn member(&mut self, key: &str, value: &Value, depth: usize) -> Value {
        let is_content = FILE_CONTENTS.contains(&key) && (self.data == Data::Dropped || is_file_tool(self.tool));
        match (value, self.data) {
            (Value::String(_) | Value::Number(_), _) if is_secret_name(key) => REDACTED.into(),
            (_, Data::Whole) => self.value(value, depth + 1),
            (Value::String(patch), _) if key == "patch" && self.tool == "apply_patch" => {
                let headers: Vec<_> = patch.lines().filter(|line| line.trim_start().starts_with("*** ")).collect();
                self.text(&headers.join("\n")).into()
            }
            (Value::String(text), _) if is_content => self.elided(text).into(),
            (_, Data::Dropped) if is_content || DOCUMENTS.contains(&key) => {
                value.as_str().map_or_else(|| "[omitted]".to_owned(), |text| self.elided(text)).into()
            }
            (Value::String(command), _) if depth == 0 && key == "command" => {
                let command = self.without_heredocs(command);
                self.text(&command).into()
            }
            _ => self.value(value, depth + 1),
        }
    }

    fn elided(&self, data: &str) -> String {
        match self.data {
            _ if data.is_empty() => String::new(),
            Data::Sampled if data.len() <= SAMPLE_CHARS => redact(data).into_owned(),
            Data::Sampled => format!("{} [{} bytes in all]", excerpt(data, SAMPLE_CHARS), data.len()),
            _ => format!("[{} bytes]", data.len()),
        }
    }

    fn without_heredocs<'t>(&self, command: &'t str) -> Cow<'t, str> {
        if self.heredocs.is_empty() {
            return Cow::Borrowed(command);
        }
        let mut ranges = self.heredocs.to_vec();
        ranges.sort_by_key(|range| range.start);
        let mut shown = String::new();
        let mut kept_from = 0;
        for range in ranges {
            let (Some(code), Some(data)) = (command.get(kept_from..range.start), command.get(range.clone())) else {
                continue;
            };
            // The last newline stays, so that a heredoc's delimiter is still on a line of its own.
            let data = data.strip_suffix('\n').unwrap_or(data);
            shown.push_str(code);
            shown.push_str(&self.elided(data));
            kept_from = range.start + data.len();
        }
        shown.push_str(command.get(kept_from..).unwrap_or_default());
        Cow::Owned(shown)
    }

    fn text(&mut self, text: &str) -> String {
        let is_cut = text.len() > self.left && text.chars().nth(self.left).is_some();
        let shown = if is_cut { excerpt(text, self.left) } else { redact(text).into_owned() };
        self.is_clipped |= is_cut;
        self.may_hide_code |= !is_cut && shown != text && redaction_may_hide_code(text);
        self.left = self.left.saturating_sub(shown.chars().count());
        shown
    }

    /// Charges for one more element, so that a million empty ones do not fit.
    fn has_room(&mut self) -> bool {
        self.is_clipped |= self.left == 0;
        let has_room = self.left > 0;
        self.left = self.left.saturating_sub(4);
        has_room
    }
}
