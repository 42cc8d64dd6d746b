//! `review`, on our logs and on the original plugin's.

use serde_json::{Value, json};

use crate::home::*;

const DECISIONS: &str = include_str!("decisions.jsonl");

fn rows(page: &str) -> Vec<Value> {
    let data = page.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str::<Value>(data).unwrap()["rows"].as_array().unwrap().clone()
}

#[test]
fn a_log_of_both_plugins_with_a_torn_line_is_summarised() {
    let home = Home::new();
    let (older, newer) = DECISIONS.split_once("deci\n").unwrap();
    home.write(&format!("{LOG}.1"), older);
    home.write(LOG, newer);
    let text = home.run(&["review"]).stdout;
    insta::assert_snapshot!(text);
    insta::assert_snapshot!("json", home.run(&["review", "--json"]).stdout);
    assert_eq!(
        feed(&mut home.guard(&["review", "-"]), format!("\u{feff}{}\r\n", DECISIONS.replace('\n', "\r\n"))).stdout,
        text
    );
}

#[test]
fn the_suggested_yaml_saves_those_reviews_as_a_replay_shows() {
    let (home, push) = (Home::new(), "git push origin topic");
    for event in [bash(push), at("PostToolUse", bash(push)), bash(push), bash(RISKY), bash(SAFE)] {
        home.hook(CLAUDE, event);
    }
    home.write("app/new.yaml", home.run(&["review"]).stdout.split_once("most reviews\n").unwrap().1);
    let replay = &home.run(&["review", "--replay", "new.yaml", "--json"]).json()["replay"];
    assert_eq!((&replay["replayed"], &replay["changed"]), (&json!(4), &json!(2)));
    let change = &replay["changes"][0];
    assert_eq!(
        json!([change["call"], change["from"], change["count"], change["alsoUnderPresentConfig"]]),
        json!([push, "review", 2, false])
    );
    assert_has(&home.run(&["review", "--replay", "new.yaml"]).stdout, "2 of 4 decisions would change");
    assert_eq!(home.log().len(), 5);
}

#[test]
fn logged_text_stays_text_in_the_page_and_the_terminal() {
    let home = Home::new();
    let (markup, token) = ("</script><!--<img src=x onerror=alert(1)>", format!("ghp_{}", "Zq7".repeat(12)));
    let record = json!({ "event": "pre-execute-deny", "tier": "\x1b[2J", "detail": token, "call": { "args": { "command": markup } } });
    home.write(LOG, format!("{record}\n"));
    assert!(
        !feed(home.guard(&["review", "--html", "r.html"]).env("CLICOLOR_FORCE", "1"), "").stdout.contains("\x1b[2J")
    );
    let page = home.read("app/r.html");
    assert!(!page.contains("<img") && !page.contains(&token) && !page.contains("http:") && !page.contains("https:"));
    assert_eq!(rows(&page)[0]["call"], markup);
}

#[test]
fn allowed_calls_do_not_push_a_stopped_one_off_the_page() {
    let home = Home::new();
    let line = |event, command| format!("{}\n", json!({ "event": event, "call": { "args": { "command": command } } }));
    home.write(LOG, line("pre-execute-deny", "two\nlines") + &line("pre-execute-allow", SAFE).repeat(6000));
    home.run(&["review", "--html", "r.html"]);
    let rows = rows(&home.read("app/r.html"));
    assert_eq!((rows.len(), &rows[5000]["call"]), (5001, &json!("two\nlines")));
}

#[test]
fn a_log_is_never_overwritten_by_the_page_and_a_missing_one_is_named() {
    let home = Home::new();
    assert_has(&home.run(&["review"]).stderr, "decisions.jsonl");
    home.write(LOG, DECISIONS);
    assert_eq!(home.run(&["review", "--html", home.path(LOG).to_str().unwrap()]).code, 2);
    assert_eq!(home.read(LOG), DECISIONS);
}
