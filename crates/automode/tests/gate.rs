//! From a call to its ruling: the reviewer, the cache, the breaker and the log.
#![cfg(test)]

mod gate_support;

use std::fs;

use automode::{HumanAnswer, ModelError, Progress, Record, Request, Session, Tier};
use gate_support::{ALLOW, Fixture, PUSH, REJECT, bash, ok};
use guard_core::{Call, Decision};
use serde_json::json;

#[test]
fn the_second_stage_runs_unless_the_first_says_zero() {
    for (replies, expected) in [
        (vec![ok("0")], Decision::Allow),
        (vec![ok("1"), ok(ALLOW)], Decision::Allow),
        (vec![ok("This is not safe."), ok(REJECT)], Decision::Deny),
        (vec![Err(ModelError::Truncated), ok(ALLOW)], Decision::Allow),
        (vec![ok(""), ok("0")], Decision::Deny),
    ] {
        assert_eq!(Fixture::new(json!({})).run("bash", &bash(PUSH), replies).verdict.decision, expected);
    }
}

#[test]
fn failures_say_what_kind_they_are_and_are_neither_counted_nor_cached() {
    let outage = || Err(ModelError::from_status(503, "busy"));
    let failures = || {
        [
            vec![outage(), outage()],
            vec![outage(), ok("1"), outage()],
            vec![Err(ModelError::Timeout)],
            vec![Err(ModelError::from_status(401, "bad key sk-0123456789abcdef0123456789"))],
            vec![ok("1"), Err(ModelError::Truncated)],
            vec![ok("1"), ok("disallow")],
            vec![Err(ModelError::Cancelled)],
        ]
    };
    let mut told = String::new();
    for fail_closed in [true, false] {
        let mut fixture = Fixture::new(json!({ "failClosed": fail_closed }));
        for replies in failures() {
            let verdict = fixture.run("bash", &bash(PUSH), replies).verdict;
            told += &format!("{}: {}\n", verdict.decision, verdict.reason);
        }
        assert_eq!(fixture.session.breaker().total, 0);
    }
    insta::assert_snapshot!(told);
}

#[test]
fn a_refused_reasoning_level_becomes_the_nearest_and_then_none() {
    let refused = |efforts: &[&str]| Err(ModelError::Reasoning(efforts.iter().map(ToString::to_string).collect()));
    for (level, efforts, nearest) in [
        ("medium", &["off", "low", "high", "max"][..], "low"),
        ("high", &["off", "max"], "max"),
        ("off", &["high", "low", "none"], "none"),
    ] {
        let mut fixture = Fixture::new(json!({ "classifier": { "reasoningLevel": level } }));
        fixture.run("bash", &bash(PUSH), vec![refused(efforts), refused(efforts), ok("0")]);
        let sent: Vec<_> = fixture.requests.iter().map(|request| request.reasoning.as_deref()).collect();
        assert_eq!(sent, [Some(level), Some(nearest), None]);
        assert!(!fs::read_to_string(fixture.automode.log().path()).unwrap().contains("classifier-fail"));
    }
}

#[test]
fn the_cache_tells_calls_apart_by_all_but_their_prose() {
    let mut fixture = Fixture::new(json!({}));
    for command in ["git push origin -d a", "git push origin -D a", "TOKEN=a1 git push", "TOKEN=b2 git push", PUSH] {
        assert_eq!(fixture.run("bash", &bash(command), vec![ok("0")]).tier, Tier::Model);
    }
    let reworded = json!({ "justification": "Really.", "description": "Other words", "command": PUSH });
    assert_eq!(fixture.run("bash", &reworded, vec![]).tier, Tier::Cache);
    assert_eq!(fixture.run("bash", &json!({ "command": PUSH, "workdir": "sub" }), vec![ok("0")]).tier, Tier::Model);
    for (key, sent) in [("description", "a"), ("description", "b"), ("justification", "a"), ("justification", "b")] {
        let args = json!({ key: sent });
        assert_eq!(fixture.run("mcp__tracker__create_issue", &args, vec![ok("0")]).tier, Tier::Model);
    }
    for _ in 0..2 {
        fixture.hear("Push it.");
        assert_eq!(fixture.run("bash", &bash(PUSH), vec![ok("0")]).tier, Tier::Model);
    }
}

#[test]
fn the_breaker_trips_on_a_run_or_a_total_and_only_a_real_decision_resets_it() {
    let mut fixture = Fixture::new(json!({ "breakerTotal": 5 }));
    let refuse = |fixture: &mut Fixture| fixture.run("bash", &bash(PUSH), vec![]).tripped;
    fixture.run("bash", &bash(PUSH), vec![ok("1"), ok(REJECT)]);
    assert_eq!([refuse(&mut fixture), refuse(&mut fixture)], [false, true]);
    assert_eq!(fixture.run("bash", &bash(PUSH), vec![]).tier, Tier::Breaker);
    assert_eq!(fixture.run("bash", &bash("cat ~/.ssh/id_rsa"), vec![]).verdict.decision, Decision::Deny);
    for answer in [HumanAnswer::Cancelled, HumanAnswer::Unavailable, HumanAnswer::Rejected] {
        assert!(fixture.session.breaker().tripped);
        fixture.automode.human_answered(answer, ("s", "c", "bash"), &mut fixture.session);
    }
    for branch in ["a", "b"] {
        assert_eq!([refuse(&mut fixture), refuse(&mut fixture)], [false, false]);
        fixture.run("bash", &bash(&format!("git push origin {branch}")), vec![ok("0")]);
    }
    assert!(refuse(&mut fixture));
}

/// Hook processes load the state, decide, store it, ask the model, and load it again.
#[test]
fn fifty_reviews_that_overlap_lose_no_count() {
    let fixture = Fixture::new(json!({}));
    let mut stored = "{}".to_owned();
    let mut update = |change: &mut dyn FnMut(&mut Session)| {
        let mut session = serde_json::from_str(&stored).unwrap();
        change(&mut session);
        stored = serde_json::to_string(&session).unwrap();
    };
    let (args, mut reviews, mut trips) = (bash(PUSH), Vec::new(), 0);
    for _ in 0..50 {
        update(&mut |session| {
            let case = fixture.automode.assess(&Request::new(Call::new("bash", &args), fixture.place()), session);
            let Progress::Consult(mut review) = fixture.automode.decide(case, session) else { panic!("no review") };
            [ok("1"), ok(REJECT)].into_iter().for_each(|reply| review.resume(reply));
            reviews.push(*review);
        });
    }
    for _ in 0..50 {
        update(&mut |session| trips += u32::from(fixture.automode.conclude(reviews.pop().unwrap(), session).tripped));
    }
    update(&mut |session| assert_eq!((session.breaker().total, trips), (50, 1)));
}

#[test]
fn the_log_and_the_refusal() {
    let mut fixture = Fixture::new(json!({ "breakerConsecutive": 1 }));
    fixture.automode.log_boot();
    fixture.run("write", &json!({ "file_path": "a.txt", "content": "FILE CONTENT" }), vec![]);
    fixture.run("bash", &bash("cat > b.txt <<'E'\nFILE CONTENT\nE"), vec![]);
    fixture.run("bash", &bash("cat ~/.ssh/id_rsa"), vec![]);
    let push = json!({ "command": "TOKEN=abc123 git push", "justification": "Needed for TOKEN=abc123" });
    let refusal = fixture.run("bash", &push, vec![Err(ModelError::Outage("reset".into())), ok("1"), ok(REJECT)]);
    fixture.run("bash", &push, vec![]);
    fixture.automode.human_answered(HumanAnswer::Allowed, ("s", "c", "bash"), &mut fixture.session);

    let mut shown = refusal.verdict.reason + "\n";
    for line in fs::read_to_string(fixture.automode.log().path()).unwrap().lines() {
        let record: Record = serde_json::from_str(line).unwrap();
        assert!(record.at.ends_with('Z') && record.call.is_some() == record.duration_ms.is_some());
        let record = Record { at: "AT".into(), duration_ms: record.duration_ms.map(|_| 0.0), ..record };
        shown += &format!("\n{}", serde_json::to_string(&record).unwrap());
    }
    assert!(!shown.contains("FILE CONTENT") && !shown.contains("abc123"));
    insta::assert_snapshot!(fixture.portable(&shown).replace(env!("CARGO_PKG_VERSION"), "VERSION"));
}

#[test]
fn a_line_of_the_original_log_opens() {
    let line = r#"{"at":"2026-08-31T12:00:00.000Z","event":"decision","outcome":"rejected","tool":"bash",
        "tier":"classify:monitor","detail":"no","sessionId":"s","more":1}"#;
    let record: Record = serde_json::from_str(line).unwrap();
    assert_eq!((record.tier.as_str(), record.session_id.as_str(), record.call), (Tier::Model.name(), "s", None));
}

#[test]
fn a_log_that_cannot_be_written_is_reported_and_changes_no_verdict() {
    let mut fixture = Fixture::new(json!({ "log": { "path": "~/file/log.jsonl" } }));
    fs::write(fixture.automode.policy().machine().home().join("file"), "").unwrap();
    let ruling = fixture.run("bash", &bash(PUSH), vec![ok("1"), ok(REJECT)]);
    assert_eq!((ruling.verdict.decision, ruling.warnings.len()), (Decision::Deny, 1));
}

#[test]
fn a_bad_option_is_named() {
    for (config, expected) in [
        (json!({ "failclosed": true }), "unknown field `failclosed`"),
        (json!({ "classifier": { "reasoningLevel": "none" } }), "expected one of `off`"),
        (json!({ "classifier": { "temperature": 7 } }), "classifier.temperature"),
        (json!({ "log": { "path": "here.jsonl" } }), "log.path"),
        (json!({ "deny": ["("] }), "deny"),
    ] {
        let error = Fixture::try_new(config).err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
    }
    insta::assert_json_snapshot!(automode::Config::default());
}
