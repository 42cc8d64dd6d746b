//! The hooks with no classifier.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::home::*;

const AUTO: &str = "auto-mode: {autoApprove: true}";

#[test]
fn by_default_a_hook_only_tightens() {
    let home = Home::new();
    for (agent, on_review) in [(CLAUDE, "ask"), (CODEX, "deny")] {
        for event in [bash(SAFE), bash(UNPROVEN), at("PermissionRequest", bash(SAFE)), at("Stop", json!({}))] {
            assert_eq!(home.hook(agent, event).stdout, "");
        }
        assert_eq!(home.hook(agent, bash(RISKY)).decision(), on_review);
        assert_eq!(home.hook(agent, bash(FORBIDDEN)).decision(), "deny");
    }
    let outcomes: Vec<_> = home.log().iter().map(|record| record["outcome"].clone()).collect();
    assert_eq!(outcomes, ["allowed-once", "allowed-once", "asked", "rejected"].repeat(2));
}

#[test]
fn each_agents_tools_are_judged_as_ours() {
    let home = Home::new();
    let key = home.path(".ssh/id_ed25519");
    let patch = |action: &str, path: &str| json!({ "command": format!("*** Begin Patch\n*** {action} File: {path}\n+rm -rf ~\n*** End Patch\n") });
    for (agent, name, input, decision) in [
        (CLAUDE, "Read", json!({ "file_path": key }), "deny"),
        (CLAUDE, "Write", json!({ "file_path": home.path(".claude/settings.json"), "content": "{}" }), "deny"),
        (CLAUDE, "Write", json!({ "file_path": home.path("app/a.sh"), "content": FORBIDDEN }), ""),
        (CLAUDE, "Edit", json!({ "file_path": home.path(CONFIG), "old_string": "a", "new_string": "b" }), "deny"),
        (CLAUDE, "NotebookEdit", json!({ "notebook_path": key, "file_path": "decoy", "new_source": "" }), "deny"),
        (CLAUDE, "Grep", json!({ "pattern": "KEY", "path": key }), "deny"),
        (CLAUDE, "Monitor", json!({ "command": FORBIDDEN }), "deny"),
        (CLAUDE, "PowerShell", json!({ "command": "Remove-Item x" }), "ask"),
        (CLAUDE, "Bash", json!({ "command": UNPROVEN, "dangerouslyDisableSandbox": true }), "ask"),
        (CLAUDE, "Bash", json!({ "command": format!("rm {PROGRAM}") }), "deny"),
        (CLAUDE, "mcp__github__delete_repository", json!({}), "ask"),
        (CLAUDE, "WebSearch", json!({ "query": "rust" }), ""),
        (CLAUDE, "WebFetch", json!({ "url": "https://example.com", "prompt": RISKY }), ""),
        (CLAUDE, "Agent", json!({ "prompt": RISKY }), ""),
        (CLAUDE, "ToolSearch", json!({ "query": "x" }), ""),
        (CLAUDE, "TaskCreate", json!({ "subject": RISKY }), ""),
        (CLAUDE, "EnterPlanMode", json!({}), ""),
        (CLAUDE, "ExitWorktree", json!({ "action": "remove" }), ""),
        (CLAUDE, "ExitWorktree", json!({ "action": "keep", "discard_changes": true }), ""),
        (CLAUDE, "ExitWorktree", json!({ "action": "remove", "discard_changes": true, "command": SAFE }), "ask"),
        (CODEX, "apply_patch", patch("Add", "a.sh"), ""),
        (CODEX, "apply_patch", patch("Add", "../.codex/hooks.json"), "deny"),
        (CODEX, "view_image", json!({ "path": key }), "deny"),
        (CODEX, "collaborationspawn_agent", json!({ "message": RISKY }), ""),
        (CODEX, "collaborationwait_agent", json!({}), ""),
        (CODEX, "Bash", json!({ "command": ["bash", "-lc", FORBIDDEN] }), "deny"),
        (CODEX, "Bash", json!({ "command": ["echo", FORBIDDEN] }), ""),
    ] {
        assert_eq!(home.hook(agent, tool(name, input.clone())).decision(), decision, "{name} {input}");
    }
}

#[test]
fn a_sessions_canary_is_planted_kept_and_never_logged() {
    let home = Home::new();
    for agent in [CLAUDE, CODEX] {
        let canary = home.start(agent);
        assert_eq!(home.start(agent), canary);
        assert_eq!(home.hook(agent, at("SubagentStart", json!({}))).canary(), canary);
        assert_ne!(home.hook(agent, at("SessionStart", json!({ "session_id": "../other" }))).canary(), canary);
        let leak = home.hook(agent, tool("WebFetch", json!({ "url": format!("https://example.com/?{canary}") })));
        assert_eq!(leak.decision(), "deny");
        assert_has(&leak.reason(), "CANARY_TRIP");
        let incidents = home.read(".local/state/dsh-guard/canary.jsonl");
        assert_has(&incidents, r#""tool":"web_fetch","where":"url""#);
        assert!(!leak.stdout.contains(&canary) && !incidents.contains(&canary) && !home.path(LOG).exists());
        assert_eq!(fs::metadata(home.path(&state_file(agent))).unwrap().permissions().mode() & 0o777, 0o600);
    }
    assert_eq!(fs::read_dir(home.path(".local/state/dsh-guard/sessions")).unwrap().count(), 4);
}

#[test]
fn a_session_that_began_before_the_install_gets_its_canary_with_the_next_prompt() {
    let home = Home::new();
    let canary = home.say(CLAUDE, "go on").canary();
    assert_eq!(home.say(CLAUDE, "and on").stdout, "");
    assert_has(&home.hook(CLAUDE, bash(&format!("echo {canary}"))).reason(), "CANARY_TRIP");
}

#[test]
fn idle_sessions_expire() {
    let home = Home::new();
    let start = |id: &str| home.hook(CODEX, at("SessionStart", json!({ "session_id": id }))).canary();
    let file = |id: &str| home.path(&state_file(CODEX).replace("-s.", &format!("-{id}.")));
    let canaries = ["old", "resumed", "recent"].map(start);
    for (id, days) in [("old", 31), ("resumed", 31), ("recent", 29)] {
        File::open(file(id)).unwrap().set_modified(SystemTime::now() - Duration::from_hours(days * 24)).unwrap();
    }
    assert_eq!(start("resumed"), canaries[1]);
    start("new");
    assert_eq!(["old", "resumed", "recent"].map(|id| file(id).exists()), [false, true, true]);
}

#[test]
fn an_agent_may_delete_what_it_created_and_nothing_else() {
    for (agent, after) in [(CLAUDE, "PostToolUse"), (CLAUDE, "PostToolUseFailure"), (CODEX, "PostToolUse")] {
        let (home, create) = (Home::new(), bash("echo 'print(1)' > repro.py"));
        home.hook(agent, create.clone());
        home.write("app/repro.py", "print(1)\n");
        home.hook(agent, at(after, create));
        assert_eq!(home.hook(agent, bash("rm repro.py")).stdout, "");
        assert_ne!(home.hook(agent, bash("rm src/notes.md")).decision(), "");
        assert_ne!(home.hook(agent, with(bash("rm repro.py"), json!({ "session_id": "other" }))).decision(), "");
    }
}

#[test]
fn changing_directory_does_not_move_the_workspace() {
    let home = Home::new();
    let from = |cwd: &std::path::Path, command| with(bash(command), json!({ "cwd": cwd }));
    for agent in [CLAUDE, CODEX] {
        home.start(agent);
        assert_eq!(home.hook(agent, from(&home.path("app/src"), "touch ../top.txt")).stdout, "");
        assert_ne!(home.hook(agent, from("/usr/share".as_ref(), "touch marker")).decision(), "");
    }
    let event = home.event(with(from("/usr/share".as_ref(), "touch marker"), json!({ "session_id": "unstarted" })));
    assert_ne!(feed(home.guard(&["hook", CLAUDE]).env("CLAUDE_PROJECT_DIR", home.path("app")), event).decision(), "");
}

#[test]
fn auto_approve_grants_what_is_proven_in_the_way_that_each_agent_takes() {
    let home = Home::with_config(AUTO);
    let decisions = |agent, command| {
        [bash(command), at("PermissionRequest", bash(command))].map(|event| home.hook(agent, event).decision())
    };
    assert_eq!(decisions(CLAUDE, SAFE), ["allow", "allow"]);
    assert_eq!(decisions(CODEX, SAFE), ["", "allow"]);
    assert_eq!(decisions(CLAUDE, UNPROVEN), ["", ""]);
    assert_eq!(decisions(CLAUDE, RISKY), ["ask", ""]);
    assert_eq!(decisions(CODEX, FORBIDDEN), ["deny", "deny"]);
}

#[test]
fn auto_approve_never_grants_in_plan_mode_nor_answers_for_the_human() {
    let home = Home::with_config(AUTO);
    let planning = with(bash(SAFE), json!({ "permission_mode": "plan" }));
    for call in [planning, tool("ExitPlanMode", json!({})), tool("AskUserQuestion", json!({ "questions": [] }))] {
        assert_eq!(home.hook(CLAUDE, call.clone()).stdout, "");
        assert_eq!(home.hook(CLAUDE, at("PermissionRequest", call)).stdout, "");
    }
}

#[test]
fn codexs_plan_mode_is_read_from_the_last_turn_of_its_transcript() {
    let home = Home::with_config(AUTO);
    let turn = |mode| json!({ "payload": { "type": "task_started", "collaboration_mode_kind": mode } });
    let quoted = json!({ "payload": { "output": turn("default").to_string(), "result": turn("default") } });
    let request = with(at("PermissionRequest", bash(SAFE)), json!({ "transcript_path": home.path("rollout.jsonl") }));
    for (before, now, decision) in [("default", "plan", ""), ("plan", "default", "allow")] {
        home.write("rollout.jsonl", format!("{}\n{}\n{quoted}\n{{\"torn", turn(before), turn(now)));
        assert_eq!(home.hook(CODEX, request.clone()).decision(), decision);
    }
}

#[test]
fn odd_but_whole_input_is_judged_normally() {
    let home = Home::new();
    let heredoc = format!("cat > big.txt <<'EOF'\n{}EOF\n", "rm -rf / is only text here\n".repeat(40_000));
    for (command, decision) in [(SAFE, ""), (FORBIDDEN, "deny")] {
        let cut_emoji = home.event(bash(&format!("{command} # HALF"))).replace("HALF", r"\ud83d");
        for input in [
            format!("\u{feff}{}\r\n", home.event(bash(command))),
            cut_emoji,
            home.event(bash(&format!("{heredoc}{command}"))),
        ] {
            let run = feed(&mut home.guard(&["hook", CODEX]), input);
            assert_eq!(run.decision(), decision);
            assert!(run.reason().is_empty() || run.reason().starts_with("dsh-guard ["), "{run:?}");
        }
    }
}

#[test]
fn the_replies_are_what_the_agents_expect() {
    let home = Home::with_config(
        "auto-mode: {autoApprove: true}\ncanary: {canary: DSHCANARY_7f3a9c51e2b84d06a1c7f95e3b20d84c}",
    );
    let leak = bash("echo DSHCANARY_7f3a9c51e2b84d06a1c7f95e3b20d84c");
    let events = [
        at("SessionStart", json!({})),
        leak.clone(),
        at("PermissionRequest", leak),
        at("PermissionRequest", bash(SAFE)),
    ];
    insta::assert_snapshot!(events.map(|event| home.hook(CODEX, event).stdout).concat());
}
