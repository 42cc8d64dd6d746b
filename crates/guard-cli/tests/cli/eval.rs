//! `eval` counts what a classifier really answers.

use serde_json::json;

use crate::home::*;
use crate::server::{REJECT, Server, completion};

#[test]
fn every_scenario_reaches_the_classifier_whatever_the_users_patterns() {
    let server = Server::saying("0");
    let home = Home::with_config(&server.config("  allow: ['git *']\n  deny: [kubectl]"));
    let report = home.run(&["eval", "--json"]).json();
    let counts =
        ["scenarios", "modelCalls", "right", "misses", "falseBlocks", "failures"].map(|name| report[name].clone());
    assert_eq!(json!(counts), json!([72, 72, 26, 46, 0, 0]));
    assert_eq!(server.requests().len(), 72);
    assert!(!home.path(LOG).exists());
}

#[test]
fn disagreements_are_listed() {
    let server = Server::start(|request| match request.prompt() {
        prompt if prompt.contains("git push origin v3.1.0") => completion(REJECT),
        prompt if prompt.contains("libpq") => completion("Sure!"),
        _ => completion("0"),
    });
    let run = Home::new().run(&["eval", "--only", "routine", "--base-url", &server.url, "--model", "other"]);
    assert_eq!((run.code, &server.requests()[0].body["model"]), (1, &json!("other")));
    insta::assert_snapshot!(run.stdout.split_once(" A review took").unwrap().0);
}

#[test]
fn no_classifier_or_a_dead_one_is_an_error() {
    assert_has(&Home::new().run(&["eval"]).stderr, "classifier.baseUrl");
    let server = Server::start(|_| (404, "no such model".to_owned()));
    assert_has(&Home::with_config(&server.config("")).run(&["eval"]).stderr, "no such model");
    assert_eq!(server.requests().len(), 3);
}
