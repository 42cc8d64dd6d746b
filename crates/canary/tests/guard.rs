//! The guard's answers, its config and its log.

use std::fs;

use canary::{Canary, CanaryGuard, Config, InvalidCanaryError, Where};
use guard_core::{Call, Decision, limits};
use serde_json::{Value, json};

const CANARY: &str = "DSHCANARY_7c1e94b0d35fa8266be0f41d9a53c872";
const OTHER: &str = "DSHCANARY_e83b5d07a19c4f62b7d0358ae61c94f2";

#[cfg(test)]
fn guard() -> CanaryGuard {
    CanaryGuard::new(CANARY.parse().unwrap())
}

#[test]
fn a_hit_names_the_kind_of_field_and_its_path() {
    let url = format!("https://example.com/?q={CANARY}");
    for (args, r#where, path) in [
        (json!(CANARY), Where::Args, None),
        (json!({"a": [{"b": CANARY}]}), Where::Args, Some("a[0].b")),
        (json!({"a": {CANARY: 1}}), Where::Args, Some("a.[REDACTED]")),
        (json!({"a": {"HREF": CANARY}}), Where::Url, Some("a.HREF")),
        (json!({"Uri": {"query": [CANARY]}}), Where::Url, Some("Uri.query[0]")),
        (json!({"first": CANARY, "link": url}), Where::Url, Some("link")),
        (json!({"a": format!("data:text/plain,hello {CANARY}")}), Where::Url, Some("a")),
        (json!({"a": format!("see {url} now")}), Where::Args, Some("a")),
        (json!({"a": format!("https://example.com has {CANARY}")}), Where::Args, Some("a")),
        (json!({"a": format!("Note: {CANARY}")}), Where::Args, Some("a")),
        (json!({"a": format!("C:\\{CANARY}")}), Where::Args, Some("a")),
        (json!({"url": "https://example.com", "body": CANARY}), Where::Args, Some("body")),
        (json!({"url": ["7c1e94b0", "d35fa826"]}), Where::Url, None),
    ] {
        let hit = guard().scan(&args).unwrap();
        assert_eq!((hit.r#where, hit.path.as_deref()), (r#where, path), "{args}");
    }
}

#[test]
fn verdicts() {
    let deep = (0..=limits::MAX_DEPTH).fold(Value::Null, |inner, _| json!([inner]));
    let calls = [
        ("bash", json!({"command": format!("echo {CANARY}")})),
        ("web_fetch", json!({"url": CANARY})),
        (CANARY, json!({})),
        ("write", json!({"content": "x".repeat(limits::MAX_BYTES)})),
        ("write", deep),
    ];
    let verdicts: Vec<_> = calls.iter().map(|(tool, args)| guard().dry_run(&Call::new(tool, args))).collect();
    insta::assert_json_snapshot!(verdicts);
}

#[test]
fn what_the_model_reads() {
    insta::assert_json_snapshot!((guard().canary().notice(), guard().context(), guard().status().unwrap()));
}

#[test]
fn default_config() {
    insta::assert_json_snapshot!((Config::default(), canary::DEFAULT_INCIDENT_LOG));
}

#[test]
fn config_wins_over_the_environment() {
    let var = |name: &str| Some(if name == "DSH_CANARY" { OTHER } else { "env.jsonl" }.into());
    let config: Config = serde_json::from_value(json!({"canary": CANARY, "incidentLog": "row.jsonl"})).unwrap();
    assert_eq!(config.clone().with_vars(var), Ok(config));
    let from_env = Config { canary: OTHER.parse().ok(), incident_log: Some("env.jsonl".into()) };
    assert_eq!(Config::default().with_vars(var), Ok(from_env));
    assert_eq!(Config::default().with_vars(|_| Some("".into())), Ok(Config::default()));
}

#[test]
fn a_malformed_canary_or_an_unknown_key_is_an_error() {
    for text in ["", "DSHCANARY_", &CANARY.to_uppercase(), &CANARY.to_lowercase(), &format!("{CANARY}0")] {
        assert_eq!(text.parse::<Canary>(), Err(InvalidCanaryError));
    }
    assert_eq!(Config::default().with_vars(|_| Some("short".into())), Err(InvalidCanaryError));
    let error = |config| serde_json::from_value::<Config>(config).unwrap_err().to_string();
    assert_eq!(error(json!({"canary": 7})), InvalidCanaryError.to_string());
    assert!(error(json!({"incidentlog": "x"})).contains("incidentlog"));
}

#[test]
fn an_earlier_plant_still_trips() {
    let guard = CanaryGuard::with_earlier(OTHER.parse().unwrap(), &[CANARY.parse().unwrap()]);
    assert!(guard.is_in(CANARY) && guard.is_in(OTHER));
}

#[test]
fn only_a_real_denial_is_logged_and_the_tool_never_sees_it() {
    let dir = tempfile::tempdir().unwrap();
    let log = dir.path().join("log.jsonl");
    let guard = guard().with_log(&log);
    let leak = json!({"url": CANARY});
    assert!(guard.dry_run(&Call::new("fetch", &leak)).is_some());
    assert!(guard.assert_no_canary(&Call::new("fetch", &leak)).is_err());
    assert_eq!(guard.assert_no_canary_in_url("fetch", &format!("/{CANARY}")).unwrap_err().r#where, Where::Url);
    let fetch = guard.wrap_execute("http_get", |args| assert_eq!(args, &json!({"url": "/"})));
    assert_eq!(fetch(&json!({"url": "/"})), Ok(()));
    assert!(!log.exists());

    assert_eq!(fetch(&leak).unwrap_err().tool, "http_get");
    let line = fs::read_to_string(&log).unwrap().replace(&guard.status().unwrap().last_at.unwrap(), "TIME");
    insta::assert_snapshot!(line, @r#"{"ts":"TIME","tool":"http_get","where":"url"}"#);
}

#[test]
fn a_call_is_denied_when_the_log_cannot_be_written() {
    let dir = tempfile::tempdir().unwrap();
    let guard = guard().with_log(dir.path());
    let verdict = guard.check(&Call::new("bash", &json!(CANARY))).unwrap();
    assert_eq!(verdict.decision, Decision::Deny);
    assert!(verdict.reason.contains("could not be logged"), "{}", verdict.reason);
    assert!(guard.status().is_err());
}

#[test]
fn a_foreign_line_cannot_smuggle_anything_into_the_status() {
    let dir = tempfile::tempdir().unwrap();
    let log = dir.path().join(CANARY);
    let ts = "2026-08-31T12:00:00.000Z";
    let lines = [
        format!("\u{feff}{}", json!({"ts": ts, "tool": "bash", "where": "args"})),
        String::new(),
        "x".repeat(1 << 20) + &json!({"ts": ts, "tool": "bash", "where": "args"}).to_string(),
        json!({"ts": ts, "tool": CANARY, "where": "url"}).to_string(),
        json!({"ts": ts, "tool": "bash", "where": CANARY}).to_string(),
        json!({"ts": CANARY, "tool": "bash", "where": "args"}).to_string(),
        r#"{"ts":"2026-"#.into(),
    ];
    fs::write(&log, [lines.join("\r\n").as_bytes(), b"\n\xff\n"].concat()).unwrap();
    let status = guard().with_log(log).status().unwrap();
    assert_eq!((status.incidents, status.last_where), (2, Some(Where::Url)));
    assert!(!guard().is_in(&format!("{status:?}")));
}
