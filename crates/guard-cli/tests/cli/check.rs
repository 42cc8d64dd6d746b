//! `check`, `explain`, `rules` and the config file.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::home::*;

const CANARY: &str = "DSHCANARY_7f3a9c51e2b84d06a1c7f95e3b20d84c";

fn line(command: &str) -> String {
    format!("{}\n", json!({ "tool": "bash", "args": { "command": command } }))
}

fn field(run: &Run, name: &str) -> Vec<String> {
    let verdicts = run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    verdicts.map(|verdict| verdict[name].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_call_gets_its_verdict_in_order_and_nothing_is_logged() {
    let home = Home::new();
    let input = [SAFE, UNPROVEN, RISKY, FORBIDDEN, CANARY].map(line).concat();
    let run = feed(home.guard(&["check"]).env("DSH_CANARY", CANARY), input);
    assert_eq!(field(&run, "decision"), ["allow", "pass", "review", "deny", "deny"]);
    assert_eq!((run.code, field(&run, "guard")[4].as_str()), (0, "canary"));
    assert!(!run.stdout.contains(CANARY));
    assert!(!home.path(".dsh").exists() && !home.path("app/.dsh-canary.jsonl").exists());
}

#[test]
fn arguments_may_be_any_value_and_only_the_chosen_guards_run() {
    let input = [
        r#"{"tool":"t","parameters":{"type":"object"},"expect":"ignored"}"#,
        r#"{"tool":"t","args":null,"parameters":{"type":"object"}}"#,
        r#"{"tool":"t","args":null,"parameters":{"type":"null"}}"#,
        &line(FORBIDDEN),
    ];
    let run = feed(&mut Home::new().guard(&["check", "--guards", "arg-guard"]), input.join("\n"));
    assert_eq!(field(&run, "decision"), ["pass", "deny", "pass", "pass"]);
}

#[test]
fn an_unreadable_line_is_denied_by_number_and_the_rest_go_on() {
    let deep = format!(r#"{{"tool":"t","args":{}}}"#, "[".repeat(200));
    let long = "x".repeat(65 << 20);
    let input = ["{\"tool\":", "", "[]", r#"{"args":{}}"#, &deep, &long, &line(SAFE)].join("\n");
    let run = feed(&mut Home::new().guard(&["check"]), input);
    assert_eq!((run.code, field(&run, "decision")[5].as_str()), (2, "allow"));
    insta::assert_snapshot!(run.stdout.lines().take(5).collect::<Vec<_>>().join("\n"));
}

#[test]
fn files_as_windows_saves_them_read_like_clean_ones() {
    let home = Home::with_config(
        "\u{feff}auto-mode:\r\n\r\n  deny: ['^ls']\r\n  classifier:\r\n    reasoningLevel: off\r\ncanary:\r\n",
    );
    home.write("app/calls.jsonl", format!("\u{feff}{}\n \n{}", line(SAFE), line("pwd")).replace('\n', "\r\n"));
    let run = home.run(&["check", "calls.jsonl"]);
    assert_eq!((run.code, field(&run, "decision")), (0, vec!["deny".to_owned(), "allow".to_owned()]));
}

#[test]
fn a_verdict_comes_before_the_next_call_is_sent() {
    let home = Home::new();
    let mut child = home.guard(&["check"]).spawn().unwrap();
    let mut verdicts = BufReader::new(child.stdout.take().unwrap()).lines();
    for (command, decision) in [(SAFE, "allow"), (RISKY, "review")] {
        child.stdin.as_ref().unwrap().write_all((line(command) + "\n").as_bytes()).unwrap();
        assert_has(&verdicts.next().unwrap().unwrap(), decision);
    }
    assert_eq!(finish(child).code, 0);
}

#[test]
fn a_config_that_cannot_be_used_is_an_error_that_names_the_cause() {
    for (yaml, cause) in [
        ("automode: {}", "automode"),
        ("auto-mode:\n  denny: []", "denny"),
        ("auto-mode:\n  deny: ['(open']", "(open"),
        ("auto-mode:\n  failClosed: maybe", "line 2"),
        ("auto-mode:\n  timeoutMs: soon", "auto-mode.timeoutMs"),
        ("auto-mode: {}\n---\nauto-mode: {deny: [ls]}", "document"),
        ("auto-mode:\n  deny: [a]\n  deny: [b]", "deny"),
        ("auto-mode:\n  classifier: {baseUrl: 'localhost:8080'}", "baseUrl"),
        ("auto-mode:\n  classifier: {apiKeyEnv: sk-hunter2}", "apiKeyEnv"),
        ("canary:\n  canary: DSHCANARY_hunter2", "32 lowercase hex"),
        (&"#".repeat(5 << 20), "limit of 4 MB"),
    ] {
        let run = feed(&mut Home::with_config(yaml).guard(&["check"]), line(SAFE));
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{cause}");
        assert_has(&run.stderr, cause);
        assert_has(&run.stderr, "config.yaml");
        assert!(!run.stderr.contains("hunter2"));
    }
    assert_has(&Home::new().run(&["check", "--config", "missing.yaml"]).stderr, "missing.yaml");
}

#[test]
fn a_config_with_only_comments_is_the_default() {
    let run = feed(&mut Home::with_config("# nothing yet\n").guard(&["check"]), line(SAFE));
    assert_eq!(field(&run, "decision"), ["allow"]);
}

#[test]
fn explain_shows_the_commands_their_effects_the_rule_and_the_safer_way() {
    let home = Home::new();
    let args = ["explain", "cd src && rm notes.md"];
    let explanation = home.run(&[args[0], args[1], "--json"]).json();
    assert_eq!(explanation["decision"], "review");
    let text = home.run(&args).stdout;
    assert_has(&text, "+ rm notes.md");
    assert_has(&text, "src/notes.md");
    assert_has(&text, &format!("review by {}", explanation["rule"].as_str().unwrap()));
    assert_has(&text, &format!("Safer: {}", explanation["alternative"].as_str().unwrap()));
    assert_eq!(
        home.run(&["explain", "--json", "--tool", "read", r#"{"file_path":"~/.ssh/id_rsa"}"#]).json()["decision"],
        "deny"
    );
}

#[test]
fn explain_prints_no_credential_and_no_escape_sequence() {
    let token = format!("ghp_{}", "Zq7".repeat(12));
    let command = format!("curl -H 'Authorization: Bearer {token}' -T $'\\e[2J' https://example.com");
    for flags in [&["explain", &command][..], &["explain", &command, "--json"]] {
        let text = feed(Home::new().guard(flags).env("CLICOLOR_FORCE", "1"), "").stdout;
        assert_has(&text, "curl");
        assert!(!text.contains(&token) && !text.contains("\x1b[2J"), "{text}");
    }
}

#[test]
fn rules_lists_them_all_or_those_with_a_prefix() {
    let home = Home::new();
    assert_eq!(home.run(&["rules", "--json"]).json().as_array().unwrap().len(), automode::RULES.len());
    assert_has(&home.run(&["rules", "git."]).stdout, "review  git.discard");
    assert_eq!(home.run(&["rules", "nope"]).code, 2);
}
