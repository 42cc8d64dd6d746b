//! What the hooks do when their input, their disk or their neighbours fail. It is never a silent allow.

use std::fs;
use std::io::Write;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::home::*;
use crate::server::{REJECT, Server};

fn state(home: &Home) -> Value {
    serde_json::from_str(home.read(&state_file(CLAUDE)).lines().nth(1).unwrap()).unwrap()
}

/// Checks that the rules and the canary hold under `hook`, and that each reply names `cause` to the user.
fn assert_degrades(home: &Home, canary: &str, hook: impl Fn() -> Command, cause: &str) {
    for (command, decision) in [(SAFE, ""), (RISKY, "ask"), (FORBIDDEN, "deny"), (canary, "deny")] {
        let run = feed(&mut hook(), home.event(bash(command)));
        assert_eq!((run.code, run.decision().as_str()), (0, decision), "{run:?}");
        assert_has(&run.stdout, cause);
    }
}

#[test]
fn input_that_is_not_an_event_is_denied_with_the_cause() {
    let home = Home::new();
    let whole = home.event(bash(SAFE));
    let deep = home.event(tool("t", json!("DEEP"))).replace("\"DEEP\"", &"[".repeat(100_000));
    for (input, cause) in [
        ("", "not valid JSON (EOF"),
        (whole.trim_end_matches('}'), "not valid JSON (EOF"),
        (&whole.repeat(2), "trailing characters"),
        ("null", "not a JSON object"),
        ("{}", "hook_event_name is missing"),
        (r#"{"hook_event_name":"PreToolUse","tool_name":7}"#, "tool_name is missing"),
        (&deep, "limit of 128 levels"),
        (&" ".repeat(65 << 20), "limit of 64 MB"),
        (&whole.replace(SAFE, &"x".repeat(17 << 20)), "limit of 16 MB"),
    ] {
        let run = feed(&mut home.guard(&["hook", CODEX]), input);
        assert_eq!((run.code, run.decision().as_str()), (0, "deny"), "{cause}");
        assert_has(&run.reason(), cause);
    }
}

#[test]
fn a_stdin_that_stays_open_is_denied() {
    let home = Home::new();
    let mut child = home.guard(&["hook", CODEX]).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"{\"hook_event_name\":").unwrap();
    let run = finish(child);
    assert_eq!(run.code, 2);
    assert_has(&run.stderr, "stdin stayed open");
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_a_denial() {
    let home = Home::new();
    let event = home.event(tool("t", json!("MANY"))).replace("\"MANY\"", &format!("[{}0]", "0,".repeat(8 << 20)));
    let run = feed(home.command("sh").args(["-c", r#"ulimit -v 300000; exec "$0" hook codex"#, PROGRAM]), event);
    assert_eq!(run.code, 2);
    assert_has(&run.stderr, "dsh-guard denied this call");
}

#[test]
fn a_bad_config_denies_calls_and_tells_the_user() {
    let home = Home::with_config("auto-mode: {denny: []}");
    let run = home.hook(CLAUDE, bash(SAFE));
    assert_eq!(run.decision(), "deny");
    assert_has(&run.reason(), "denny");
    assert_has(&home.hook(CLAUDE, at("SessionStart", json!({}))).warning(), "denny");
}

#[test]
fn fifty_hooks_at_once_lose_no_log_line_and_no_breaker_count() {
    let server = Server::saying(REJECT);
    let home = Home::with_config(&server.config("  breakerConsecutive: 100\n  breakerTotal: 100"));
    std::thread::scope(|scope| {
        for index in 0..50 {
            let (home, call) =
                (&home, with(bash(&format!("{RISKY}{index}")), json!({ "tool_use_id": index.to_string() })));
            scope.spawn(move || assert_has(&home.hook(CLAUDE, call).reason(), "Nobody asked"));
        }
    });
    let mut ids: Vec<u32> =
        home.log().iter().map(|record| record["callId"].as_str().unwrap().parse().unwrap()).collect();
    ids.sort_unstable();
    assert_eq!(ids, (0..50).collect::<Vec<_>>());
    assert_eq!(state(&home)["automode"]["breaker"], json!({ "consecutive": 50, "total": 50, "tripped": false }));
}

#[test]
fn hooks_that_are_killed_leave_the_session_working() {
    let home = Home::new();
    let canary = home.start(CLAUDE);
    for step in 0..40 {
        let mut child = home.guard(&["hook", CLAUDE]).spawn().unwrap();
        child.stdin.take().unwrap().write_all(home.event(bash(RISKY)).as_bytes()).unwrap();
        std::thread::sleep(Duration::from_micros(step * 250));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_has(&home.hook(CLAUDE, bash(&canary)).reason(), "CANARY_TRIP");
    assert_eq!(home.hook(CLAUDE, bash(SAFE)).stdout, "");
}

#[test]
fn a_write_that_was_cut_short_keeps_the_canary_and_the_next_log_line() {
    let home = Home::new();
    let canary = home.start(CLAUDE);
    let whole = home.read(&state_file(CLAUDE));
    home.write(LOG, r#"{"at":"2026-"#);
    for length in [canary.len(), canary.len() + 1, whole.len() / 2, whole.len() - 2] {
        home.write(&state_file(CLAUDE), &whole.as_bytes()[..length]);
        let run = home.hook(CLAUDE, bash(&canary));
        assert_has(&run.reason(), "CANARY_TRIP");
        assert_has(&run.warning(), "was corrupt, and has been reset");
    }
    home.write(&state_file(CLAUDE), format!("{whole}\"the end of a longer state\"}}\n"));
    assert_eq!(home.hook(CLAUDE, bash(SAFE)).stdout, "");
    let report = home.run(&["review", "--json"]).json();
    assert_eq!((&report["decisions"], &report["skippedLines"]), (&json!(1), &json!(1)));
}

#[test]
fn corrupt_state_denies_one_call_and_gets_a_new_canary() {
    let home = Home::new();
    home.start(CLAUDE);
    home.write(&state_file(CLAUDE), b"\xff\0garbage");
    let run = home.hook(CLAUDE, bash(SAFE));
    assert_eq!(run.decision(), "deny");
    assert_has(&run.reason(), "corrupt");
    assert_eq!(home.hook(CLAUDE, bash(SAFE)).stdout, "");
    assert_has(&home.hook(CLAUDE, bash(&home.say(CLAUDE, "go on").canary())).reason(), "CANARY_TRIP");
}

#[test]
fn state_that_cannot_be_read_denies() {
    let home = Home::new();
    fs::create_dir_all(home.path(&state_file(CLAUDE))).unwrap();
    assert_has(&home.hook(CLAUDE, bash(SAFE)).reason(), "cannot be read");
}

#[test]
fn on_a_full_disk_the_rules_hold_and_the_user_is_told() {
    let home = Home::new();
    let canary = home.start(CLAUDE);
    let before = home.read(&state_file(CLAUDE));
    let full = |agent| {
        let mut command = home.command("sh");
        command.args(["-c", r#"ulimit -f 0; exec "$0" hook "$1""#, PROGRAM, agent]);
        command
    };
    assert_degrades(&home, &canary, || full(CLAUDE), "File too large");
    assert_eq!(home.read(&state_file(CLAUDE)), before);

    // An approval that could not be used up would work any number of times.
    home.run(&["allow-once", &home.hook(CODEX, bash(RISKY)).approval_code()]);
    assert_eq!(feed(&mut full(CODEX), home.event(bash(RISKY))).decision(), "deny");
}

#[test]
#[cfg(target_os = "linux")]
fn in_a_read_only_home_the_rules_hold_and_the_user_is_told() {
    let home = Home::new();
    let canary = home.start(CLAUDE);
    let chmod = |mode| assert!(home.command("chmod").args(["-R", mode]).arg(home.path("")).status().unwrap().success());
    // Permissions bind root only once it gives up the right to override them.
    let script = r#"[ "$(id -u)" = 0 ] && set -- setpriv --bounding-set=-dac_override --inh-caps=-dac_override; exec "$@" "$0" hook claude-code"#;
    let hook = || {
        let mut command = home.command("sh");
        command.args(["-c", script, PROGRAM]);
        command
    };
    chmod("a-w");
    assert_degrades(&home, &canary, hook, "Permission denied");
    let start = feed(&mut hook(), home.event(at("SessionStart", json!({ "session_id": "new" }))));
    chmod("u+w");
    assert_has(&start.warning(), "cannot be saved");
    assert!(!start.stdout.contains("DSHCANARY_"), "a canary that no later hook knows would guard nothing");
}

#[test]
fn with_a_missing_or_hung_git_a_delete_is_reviewed() {
    let home = Home::new();
    home.commit();
    home.write("hung/git", "#!/bin/sh\nexec /bin/sleep 120\n");
    assert!(home.command("chmod").args(["+x", "../hung/git"]).status().unwrap().success());
    let delete = bash("rm src/notes.md");
    assert_eq!(home.hook(CLAUDE, delete.clone()).stdout, "");
    for path in ["empty", "hung"] {
        let run = feed(home.guard(&["hook", CLAUDE]).env("PATH", home.path(path)), home.event(delete.clone()));
        assert_eq!(run.decision(), "ask", "{path}");
    }
}
