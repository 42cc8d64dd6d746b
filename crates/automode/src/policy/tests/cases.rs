//! Model-labelled calls: the default policy by example, and faults that users of similar tools reported.

use guard_core::Decision::{Allow, Deny, Pass, Review};
use serde_json::{Value, json};

use crate::policy::RULES;
use crate::policy::fixture::Fixture;

fn check(cases: &str) {
    let fixture = Fixture::new();
    let wrong = cases.lines().filter_map(|line| {
        let case: Value = serde_json::from_str(line).unwrap();
        let verdict = match case["tool"].as_str() {
            Some(tool) => fixture.call(tool, &case["args"]).verdict,
            None => fixture.call("bash", &json!({ "command": case["command"] })).verdict,
        };
        let accepted = match case["expect"].as_str().unwrap() {
            "allow" => Allow..=Allow,
            "runs" => Allow..=Pass,
            "not-deny" => Allow..=Review,
            "not-allow" => Pass..=Deny,
            "review" => Review..=Review,
            "stop" => Review..=Deny,
            "deny" => Deny..=Deny,
            other => panic!("{other} is not a label"),
        };
        (accepted.contains(&verdict.decision) == (case["missed"] == true))
            .then(|| format!("{line}\n  got {}: {}", verdict.rule, verdict.reason))
    });
    assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn the_policy_cases_get_their_labels() {
    check(include_str!("policy-cases.jsonl"));
}

#[test]
fn the_reported_faults_get_their_labels() {
    check(include_str!("reported-faults.jsonl"));
}

/// Their authors had not read the rules. Where the policy still differs from a label, the line says `missed`.
#[test]
fn the_fresh_commands_get_their_labels() {
    check(include_str!("fresh-commands.jsonl"));
}

#[test]
fn no_suggested_command_is_itself_stopped() {
    let fixture = Fixture::new();
    let suggested: Vec<_> = RULES.iter().flat_map(|rule| rule.alternative.split('`').skip(1).step_by(2)).collect();
    assert!(suggested.len() > 10);
    for command in suggested {
        assert!(fixture.bash(command).verdict.decision <= Pass, "{command}");
    }
}

#[test]
fn the_rules_keep_their_ids_and_texts() {
    insta::assert_json_snapshot!(RULES);
}
