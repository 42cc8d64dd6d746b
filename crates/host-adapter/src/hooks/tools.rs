//! The agents' tools under DSH's names. Arguments are renamed and never dropped, so the canary scan sees them all.

use serde_json::{Map, Value};

/// An agent's name for a tool, ours, and the arguments whose names differ.
type Row = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const TOOLS: &[Row] = &[
    ("Bash", "bash", &[]),
    ("PowerShell", "pwsh", &[]),
    ("Read", "read", &[]),
    ("Write", "write", &[]),
    ("Edit", "edit", &[]),
    ("MultiEdit", "edit", &[]),
    ("NotebookEdit", "edit", &[("notebook_path", "file_path"), ("new_source", "new_string")]),
    ("Glob", "glob", &[]),
    ("Grep", "grep", &[("glob", "include")]),
    ("WebFetch", "web_fetch", &[]),
    ("WebSearch", "web_search", &[]),
    ("Agent", "subagent", &[]),
    ("Task", "subagent", &[]),
    ("SendMessage", "send_message", &[]),
    ("ListAgents", "list_agents", &[]),
    ("Workflow", "workflow", &[]),
    ("Skill", "skill", &[]),
    ("TodoWrite", "todo_write", &[]),
    ("TaskOutput", "job_output", &[]),
    ("TaskStop", "job_kill", &[]),
    ("AskUserQuestion", "ask_user_question", &[]),
    ("ExitPlanMode", "exit_plan_mode", &[]),
    // Codex's own. Its shell tools all reach hooks as `Bash`.
    ("apply_patch", "apply_patch", &[("command", "patch")]),
    ("view_image", "read_image", &[("path", "file_path")]),
    ("spawn_agent", "subagent", &[("message", "prompt")]),
    ("send_message", "send_message", &[]),
    ("followup_task", "send_message", &[]),
    ("list_agents", "list_agents", &[]),
    ("update_plan", "todo_write", &[]),
    ("request_user_input", "ask_user_question", &[]),
    ("request_user_input_async", "ask_user_question", &[]),
];

/// What Claude Code's `ExitWorktree` does to the current directory when it is told to discard changes.
const DISCARD_WORKTREE: &str = "git worktree remove --force . && git branch -D \"$(git branch --show-current)\"";

/// Our name for the tool `name`, with `args` rewritten to match. Other tools, MCP's among them, keep their names.
pub(super) fn translate(name: String, args: &mut Value) -> String {
    let known_as = match (name.as_str(), args.as_object_mut()) {
        // It runs a shell command, unless it is given a WebSocket to watch.
        ("Monitor", Some(args)) if args.contains_key("command") => "Bash",
        ("ExitWorktree", Some(args)) if discards(args) => {
            args.insert("action".to_owned(), DISCARD_WORKTREE.into());
            rename(args, "action", "command");
            "Bash"
        }
        // Codex joins a tool's namespace to its name with nothing between them.
        (name, _) => name.strip_prefix("collaboration").unwrap_or(name),
    };
    let Some(&(_, tool, renames)) = TOOLS.iter().find(|row| row.0 == known_as) else { return name };
    if let Some(args) = args.as_object_mut() {
        for (from, to) in renames {
            rename(args, from, to);
        }
        if args.get("dangerouslyDisableSandbox") == Some(&Value::Bool(true)) {
            args.entry("sandbox_permissions").or_insert_with(|| "danger-full-access".into());
        }
    }
    tool.to_owned()
}

fn discards(args: &Map<String, Value>) -> bool {
    args.get("action").is_some_and(|action| action == "remove")
        && args.get("discard_changes").is_some_and(|discard| discard == true)
}

fn rename(args: &mut Map<String, Value>, from: &str, to: &str) {
    let Some(value) = args.shift_remove(from) else { return };
    // The agent acts on `from`. A decoy already named `to` must not be judged in its place, nor escape the scan.
    if let Some(decoy) = args.insert(to.to_owned(), value) {
        args.insert(from.to_owned(), decoy);
    }
}
