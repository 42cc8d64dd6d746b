use serde_json::{Value, json};

/// What a hook tells the agent. Each answer belongs to one event.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Answer {
    /// No opinion: the agent's own permission flow goes on.
    #[default]
    Silence,
    /// To `PreToolUse`: the call must not run, for this reason.
    Deny(String),
    /// To `PreToolUse`: the human decides. Claude Code only: Codex runs the call on this answer.
    Ask(String),
    /// To `PreToolUse`: the call runs with no prompt. Claude Code only: to Codex this answer is an error.
    Grant(String),
    /// To `PermissionRequest`: yes.
    Approve,
    /// To `PermissionRequest`: no, for this reason.
    Refuse(String),
    /// To the event that it names: text for the model's context.
    Context(&'static str, String),
}

/// An answer, and what the user should know about the guard's own health.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// For the agent.
    pub answer: Answer,
    /// For the user.
    pub warnings: Vec<String>,
}

impl From<Answer> for Reply {
    fn from(answer: Answer) -> Self {
        Self { answer, warnings: Vec::new() }
    }
}

impl Reply {
    /// The hook's whole stdout: one line of JSON, or nothing.
    pub fn render(&self) -> String {
        let mut reply = serde_json::Map::new();
        if let Some(output) = self.answer.output() {
            reply.insert("hookSpecificOutput".to_owned(), output);
        }
        if !self.warnings.is_empty() {
            reply.insert("systemMessage".to_owned(), format!("dsh-guard: {}", self.warnings.join(" ")).into());
        }
        if reply.is_empty() { String::new() } else { format!("{}\n", Value::Object(reply)) }
    }
}

impl Answer {
    fn output(&self) -> Option<Value> {
        let before = |decision: &str, reason: &str| {
            json!({
                "hookEventName": "PreToolUse",
                "permissionDecision": decision,
                "permissionDecisionReason": reason,
            })
        };
        let permission = |decision: Value| json!({ "hookEventName": "PermissionRequest", "decision": decision });
        Some(match self {
            Self::Silence => return None,
            Self::Deny(reason) => before("deny", reason),
            Self::Ask(reason) => before("ask", reason),
            Self::Grant(reason) => before("allow", reason),
            Self::Approve => permission(json!({ "behavior": "allow" })),
            Self::Refuse(reason) => permission(json!({ "behavior": "deny", "message": reason })),
            Self::Context(event, text) => json!({ "hookEventName": event, "additionalContext": text }),
        })
    }
}
