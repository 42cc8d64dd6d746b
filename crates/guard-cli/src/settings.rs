//! An agent's hook settings: our entries in them, and everything else left as it is.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value, json};

use crate::agent::Agent;
use crate::hook::AGENT_TIMEOUT_SECONDS;
use crate::input::read_text;

/// One of our hooks in the settings.
pub struct Entry<'a> {
    pub event: &'static str,
    /// The index of its group in the event's list, and its own index in that group.
    pub position: (usize, usize),
    /// The tools that its group is limited to.
    pub matcher: Option<&'a str>,
    pub handler: &'a Value,
}

/// The JSON file that lists an agent's hooks.
pub struct Settings {
    agent: Agent,
    path: PathBuf,
    original: String,
    root: Map<String, Value>,
}

impl Settings {
    /// Reads `path`. A missing or blank file is empty settings.
    pub fn read(agent: Agent, path: PathBuf) -> Result<Self> {
        let original = match read_text(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let root = match original.trim() {
            "" => Map::new(),
            _ => serde_json::from_str(&original).with_context(|| format!("{} is not a JSON object", path.display()))?,
        };
        Ok(Self { agent, path, original, root })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn root(&self) -> &Map<String, Value> {
        &self.root
    }

    /// Our first hook for `event`.
    pub fn entry(&self, event: &'static str) -> Option<Entry<'_>> {
        let groups = self.root.get("hooks")?.get(event)?.as_array()?;
        groups.iter().enumerate().find_map(|(group_index, group)| {
            let mut handlers = group.get("hooks")?.as_array()?.iter().enumerate();
            let (index, handler) = handlers.find(|(_, handler)| is_ours(self.agent, handler))?;
            Some(Entry {
                event,
                position: (group_index, index),
                matcher: group.get("matcher").and_then(Value::as_str),
                handler,
            })
        })
    }

    /// Makes every event run `program`. An entry that is already there keeps its place, on which Codex's trust rests.
    pub fn add(&mut self, program: &Path) -> Result<()> {
        let (agent, path) = (self.agent, self.path.display());
        let program = program.to_str().context("the path of this program is not UTF-8")?;
        let Value::Object(events) = self.root.entry("hooks").or_insert_with(|| json!({})) else {
            bail!("\"hooks\" in {path} is not an object");
        };
        for event in agent.events() {
            let Value::Array(groups) = events.entry(event).or_insert_with(|| json!([])) else {
                bail!("\"hooks.{event}\" in {path} is not a list");
            };
            let existing = groups.iter_mut().filter_map(handlers).flatten().find(|handler| is_ours(agent, handler));
            let options = existing.as_deref().and_then(|handler| hook_options(agent, handler));
            let command = format!("{} hook {agent}{}", quote(program), options.unwrap_or_default());
            let mut wanted = Map::new();
            wanted.insert("type".to_owned(), "command".into());
            wanted.insert("command".to_owned(), command.into());
            wanted.insert("timeout".to_owned(), AGENT_TIMEOUT_SECONDS.into());
            if event == "PreToolUse" {
                // Without this, a program that has been moved or deleted lets every call through in silence.
                wanted.insert("onFailure".to_owned(), "block".into());
            }
            match existing.and_then(Value::as_object_mut) {
                Some(handler) => handler.extend(wanted),
                None => groups.push(json!({ "hooks": [wanted] })),
            }
        }
        Ok(())
    }

    /// Removes our hooks, and the lists that held nothing else.
    pub fn remove(&mut self) {
        let agent = self.agent;
        let Some(events) = self.root.get_mut("hooks").and_then(Value::as_object_mut) else { return };
        let had_events = !events.is_empty();
        events.retain(|_, groups| {
            let without_ours = |group: &mut Value| keep(handlers(group), |handler| !is_ours(agent, handler));
            keep(groups.as_array_mut(), without_ours)
        });
        if had_events && events.is_empty() {
            self.root.shift_remove("hooks");
        }
    }

    /// The file's new text, with the indentation and line ends that it had.
    pub fn render(&self) -> Result<String> {
        let second_line = self.original.trim_start().lines().nth(1).unwrap_or_default();
        let indent: String = second_line.chars().take_while(|c| matches!(c, ' ' | '\t')).collect();
        let formatter = PrettyFormatter::with_indent(if indent.is_empty() { b"  " } else { indent.as_bytes() });
        let mut bytes = Vec::new();
        self.root.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))?;
        let text = String::from_utf8(bytes)? + "\n";
        Ok(if self.original.contains("\r\n") { text.replace('\n', "\r\n") } else { text })
    }

    /// Replaces the file in one step. A symbolic link stays one, and the file keeps its permissions.
    pub fn write(&self) -> Result<()> {
        let mut target = self.path.clone();
        // Reading has already refused a loop of links.
        while let Ok(link) = fs::read_link(&target) {
            target = target.with_file_name("").join(link);
        }
        let directory = target.parent().context("it has no directory")?;
        fs::create_dir_all(directory)?;
        let mut draft = tempfile::NamedTempFile::new_in(directory)?;
        draft.write_all(self.render()?.as_bytes())?;
        if let Ok(metadata) = fs::metadata(&target) {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        Ok(())
    }
}

/// Filters `list`, and says whether to keep the list itself: not if this emptied it.
fn keep(list: Option<&mut Vec<Value>>, wanted: impl FnMut(&mut Value) -> bool) -> bool {
    let Some(list) = list.filter(|list| !list.is_empty()) else { return true };
    list.retain_mut(wanted);
    !list.is_empty()
}

fn handlers(group: &mut Value) -> Option<&mut Vec<Value>> {
    group.get_mut("hooks")?.as_array_mut()
}

fn is_ours(agent: Agent, handler: &Value) -> bool {
    hook_options(agent, handler).is_some()
}

/// The trailing options of a handler that runs `dsh-guard hook AGENT`.
fn hook_options(agent: Agent, handler: &Value) -> Option<&str> {
    let (program, options) = handler.get("command")?.as_str()?.rsplit_once(&format!(" hook {agent}"))?;
    let name = program.rsplit(['/', '\\']).next()?;
    name.trim_start_matches(['"', '\'']).starts_with("dsh-guard").then_some(options)
}

/// `path` as one word of a shell command.
fn quote(path: &str) -> String {
    // Git Bash, cmd and PowerShell all take forward slashes, and only the first treats a backslash as an escape.
    let path = if cfg!(windows) { path.replace('\\', "/") } else { path.to_owned() };
    if path.chars().all(|c| c.is_alphanumeric() || "/._-+:@".contains(c)) {
        path
    } else if cfg!(windows) {
        format!("\"{path}\"")
    } else {
        format!("'{}'", path.replace('\'', r"'\''"))
    }
}
