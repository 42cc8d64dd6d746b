//! The human's way to approve a call in Codex.

use serde_json::json;

use crate::home::*;

#[test]
fn a_code_lets_that_one_call_run_once() {
    let home = Home::new();
    let code = home.hook(CODEX, bash(RISKY)).approval_code();
    assert_has(&home.run(&["allow-once", "--dry-run", &code]).stdout, RISKY);
    assert_eq!(home.hook(CODEX, bash(RISKY)).approval_code(), code);

    assert_has(&home.run(&["allow-once", &code]).stdout, "Approved");
    for other in [
        bash("git push --force origin other"),
        with(bash(RISKY), json!({ "cwd": home.path("app/src") })),
        with(bash(RISKY), json!({ "session_id": "other" })),
    ] {
        assert_eq!(home.hook(CODEX, other).decision(), "deny");
    }
    assert_eq!(home.hook(CODEX, bash(RISKY)).stdout, "");
    assert_eq!(home.log().last().unwrap()["tier"], "human");

    assert_ne!(home.hook(CODEX, bash(RISKY)).approval_code(), code);
    assert_eq!(home.run(&["allow-once", &code]).code, 2);
}

#[test]
fn an_approval_lapses_when_the_call_would_do_more_than_was_shown() {
    let home = Home::new();
    home.run(&["allow-once", &home.hook(CODEX, bash("rm -r src")).approval_code()]);
    home.write("app/src/more.md", "also never committed\n");
    assert_eq!(home.hook(CODEX, bash("rm -r src")).decision(), "deny");
}

#[test]
fn a_code_expires() {
    let home = Home::new();
    let code = home.hook(CODEX, bash(RISKY)).approval_code();
    home.write(&state_file(CODEX), home.read(&state_file(CODEX)).replace(r#""since":"#, r#""since":1,"was":"#));
    assert_has(&home.run(&["allow-once", &code]).stderr, "60 minutes");
}

#[test]
fn the_agent_cannot_approve_its_own_call() {
    let home = Home::new();
    let code = home.hook(CODEX, bash(RISKY)).approval_code();
    for command in [format!("dsh-guard allow-once {code}"), format!("sh -c '{PROGRAM} --json allow-once {code}'")] {
        let run = home.hook(CODEX, bash(&command));
        assert_eq!(run.decision(), "deny");
        assert!(!run.reason().contains("own terminal, then"), "the floor offers no code: {run:?}");
    }
    assert_eq!(feed(home.guard(&["allow-once", &code]).env("CODEX_THREAD_ID", "t"), "").code, 2);
    assert_eq!(home.hook(CODEX, bash(RISKY)).decision(), "deny");
}
