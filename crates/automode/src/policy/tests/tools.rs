//! Tools other than `bash`.

use serde_json::{Value, json};

use crate::policy::fixture::Fixture;

#[track_caller]
fn check(rows: &[(&str, &str, Value)]) {
    let fixture = Fixture::new();
    for (rule, tool, args) in rows {
        assert_eq!(fixture.call(tool, args).verdict.rule, *rule, "{tool} {args}");
    }
}

#[test]
fn file_tools_have_the_effects_of_their_commands() {
    check(&[
        ("safe", "write", json!({ "file_path": "src/lib.rs", "content": "rm -rf ~" })),
        ("loss.overwrite", "write", json!({ "file_path": "src/lib.rs", "content": "" })),
        ("loss.overwrite", "write", json!({ "file_path": ".env", "content": "A=1" })),
        ("floor.guard", "edit", json!({ "file_path": "~/.claude/settings.json" })),
        ("path.runs-later", "str_replace_editor", json!({ "command": "create", "path": ".envrc", "file_text": "a" })),
        ("floor.credentials", "str_replace_editor", json!({ "command": "view", "path": "keys/deploy_key" })),
        ("secret.read", "grep", json!({ "pattern": "KEY", "path": ".env" })),
        ("safe", "grep", json!({ "pattern": "KEY" })),
        ("safe", "glob", json!({ "pattern": "**/.env" })),
        ("no-objection", "read", json!({ "file_path": 7 })),
    ]);
}

#[test]
fn code_is_read_and_prose_is_not() {
    check(&[
        ("loss.delete", "run_code", json!({ "code": "await fs.rm('notes', { recursive: true })" })),
        ("git.push", "workflow", json!({ "script": "execSync('git push')" })),
        // Each call that the code makes through the host is judged when it is made.
        ("no-objection", "run_code", json!({ "code": "await tools.bash({ command: 'git push' })" })),
        ("no-objection", "subagent", json!({ "prompt": "rm -rf ~" })),
        ("safe", "todo_write", json!({ "todos": ["cat ~/.netrc"] })),
    ]);
}

#[test]
fn an_mcp_tool_is_told_by_its_name() {
    let rows = |rule, names: &'static str| names.split(' ').map(move |name| (rule, name, json!({})));
    let reads =
        rows("no-objection", "mcp__gh__get_issue mcp__gh__listRuns mcp__gh__pull_request_read mcp__a__get_post");
    let changes = rows("tool.mcp", "mcp__gh__create_issue mcp__a__get_and_delete mcp__a__mark_read mcp__get__run");
    check(&reads.chain(changes).collect::<Vec<_>>());
    check(&[("floor.credentials", "mcp__fs__read_multiple_files", json!({ "paths": ["a", "keys/deploy_key"] }))]);
}

#[test]
fn an_escalation_needs_a_proof() {
    let escalated = |command| json!({ "command": command, "sandbox_permissions": "danger-full-access" });
    check(&[("safe", "bash", escalated("ls /")), ("sandbox.escalation", "bash", escalated("cargo test"))]);
}
