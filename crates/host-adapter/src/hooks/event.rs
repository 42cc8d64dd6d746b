use std::path::PathBuf;

use guard_core::Call;
use serde_json::{Map, Value};

use super::tools;
use crate::json::{JsonError, read_json};

/// Claude Code submits these as prompts too, though another model or a program wrote them.
const RELAYED: &[&str] = &[
    "<task-notification",
    "<agent-message",
    "<teammate-message",
    "<cross-session-message",
    "<non-user-message",
    "<channel ",
];

/// Input that is not a hook event.
#[derive(Debug, thiserror::Error)]
pub enum EventError {
    /// It is not JSON that we can read.
    #[error(transparent)]
    Json(#[from] JsonError),
    /// It is JSON of another shape.
    #[error("it is not a JSON object")]
    NotAnObject,
    /// A field is missing or has the wrong type.
    #[error("its {0} is missing or is not a string")]
    Field(&'static str),
}

/// One hook event.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The session, which its subagents share. It is empty if the agent sent none.
    pub session_id: String,
    /// The current directory. It follows `cd` in Claude Code and `workdir` in Codex, so it is not the workspace.
    pub cwd: Option<PathBuf>,
    /// Whether the agent says that it is in plan mode. For Codex, see [`starts_planning`](super::starts_planning).
    pub planning: bool,
    /// The agent's record of the session, if it keeps one.
    pub transcript: Option<PathBuf>,
    /// What happened.
    pub kind: Kind,
}

/// What a hook is told about.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// `SessionStart`.
    SessionStart {
        /// Whether the session was already running, and only its context was compacted.
        compacted: bool,
    },
    /// `SubagentStart`.
    SubagentStart,
    /// `UserPromptSubmit`, unless the text plainly comes from another agent.
    Prompt(String),
    /// `PreToolUse`.
    BeforeTool(ToolUse),
    /// `PermissionRequest`: the agent is about to prompt the human.
    Permission(ToolUse),
    /// `PostToolUse` or `PostToolUseFailure`.
    AfterTool {
        /// The id that the call had before it ran.
        id: String,
        /// The questions that the call put to the human, with the answers.
        answers: Vec<(String, String)>,
    },
    /// An event that the guards have no use for.
    Other,
}

/// A tool call, under DSH's names.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolUse {
    /// The call's id. A permission request has none.
    pub id: String,
    /// The shell call that this one is part of: Codex reports an `apply_patch` heredoc as both.
    pub parent_id: Option<String>,
    tool: String,
    args: Value,
}

impl ToolUse {
    /// The call as the guards take it. Hooks carry no schema.
    pub fn call(&self) -> Call<'_> {
        Call::new(&self.tool, &self.args)
    }

    /// Whether the call's prompt is a question for the human, which no one else may answer.
    pub fn addresses_human(&self) -> bool {
        matches!(self.tool.as_str(), "ask_user_question" | "exit_plan_mode")
    }

    /// Text that the agent is scheduling for itself. It will come back looking like a prompt from the user.
    pub fn scheduled_prompt(&self) -> Option<&str> {
        matches!(self.tool.as_str(), "ScheduleWakeup" | "CronCreate").then(|| self.call().text("prompt"))?
    }

    fn take(fields: &mut Map<String, Value>) -> Result<Self, EventError> {
        let name = take_text(fields, "tool_name").ok_or(EventError::Field("tool_name"))?;
        let mut args = fields.swap_remove("tool_input").unwrap_or_else(|| Map::new().into());
        let tool = tools::translate(name, &mut args);
        let id = take_text(fields, "tool_use_id").unwrap_or_default();
        Ok(Self { id, parent_id: take_text(fields, "parent_tool_use_id"), tool, args })
    }
}

impl Event {
    /// Reads a hook's stdin. Both agents write the same fields.
    pub fn parse(input: &[u8]) -> Result<Self, EventError> {
        let Value::Object(mut fields) = read_json(input)? else { return Err(EventError::NotAnObject) };
        let fields = &mut fields;
        let name = take_text(fields, "hook_event_name").ok_or(EventError::Field("hook_event_name"))?;
        let kind = match name.as_str() {
            "SessionStart" => Kind::SessionStart { compacted: is(fields, "source", "compact") },
            "SubagentStart" => Kind::SubagentStart,
            "UserPromptSubmit" => prompt(fields),
            "PreToolUse" => Kind::BeforeTool(ToolUse::take(fields)?),
            "PermissionRequest" => Kind::Permission(ToolUse::take(fields)?),
            "PostToolUse" | "PostToolUseFailure" => Kind::AfterTool {
                id: take_text(fields, "tool_use_id").unwrap_or_default(),
                answers: answers(fields).unwrap_or_default(),
            },
            _ => Kind::Other,
        };
        Ok(Self {
            session_id: take_text(fields, "session_id").unwrap_or_default(),
            cwd: take_text(fields, "cwd").filter(|cwd| !cwd.is_empty()).map(PathBuf::from),
            planning: is(fields, "permission_mode", "plan"),
            transcript: take_text(fields, "transcript_path").map(PathBuf::from),
            kind,
        })
    }
}

fn prompt(fields: &mut Map<String, Value>) -> Kind {
    let to_subagent = take_text(fields, "agent_id").is_some();
    let is_human = |text: &String| !to_subagent && !RELAYED.iter().any(|tag| text.contains(tag));
    take_text(fields, "prompt").filter(is_human).map_or(Kind::Other, Kind::Prompt)
}

fn answers(fields: &Map<String, Value>) -> Option<Vec<(String, String)>> {
    let response = fields.get("tool_response").filter(|_| is(fields, "tool_name", "AskUserQuestion"))?;
    // With this field the question timed out, and nobody answered it.
    let answers = response.get("answers").filter(|_| response.get("afkTimeoutMs").is_none())?.as_object()?;
    Some(
        answers.iter().filter_map(|(question, answer)| Some((question.clone(), answer.as_str()?.to_owned()))).collect(),
    )
}

fn is(fields: &Map<String, Value>, name: &str, value: &str) -> bool {
    fields.get(name).is_some_and(|field| field == value)
}

fn take_text(fields: &mut Map<String, Value>, name: &str) -> Option<String> {
    match fields.swap_remove(name)? {
        Value::String(text) => Some(text),
        _ => None,
    }
}
