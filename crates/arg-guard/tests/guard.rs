//! Options, counters and the cache.

use arg_guard::{ArgGuard, Config, Counters, Outcome};
use guard_core::{Call, limits};
use serde_json::{Value, json};

#[cfg(test)]
fn guard(config: Value) -> ArgGuard {
    ArgGuard::new(serde_json::from_value(config).unwrap())
}

fn denies(guard: &ArgGuard, tool: &str, schema: &Value, args: Value) -> bool {
    guard.check(&Call { parameters: Some(schema), ..Call::new(tool, &args) }).is_some()
}

#[test]
fn default_config() {
    insta::assert_json_snapshot!(Config::default());
}

#[test]
fn an_unknown_key_or_mode_is_an_error_that_names_it() {
    for (config, named) in [(json!({"skipp": []}), "skipp"), (json!({"mode": "block"}), "block")] {
        assert!(serde_json::from_value::<Config>(config).unwrap_err().to_string().contains(named));
    }
}

#[test]
fn status() {
    let guard = guard(json!({"skip": ["bash"]}));
    let schema = json!({"type": "integer"});
    assert!(!denies(&guard, "count", &schema, json!(1)));
    assert!(denies(&guard, "count", &schema, json!(true)));
    assert!(!denies(&guard, "bash", &schema, json!(true)));
    assert!(!denies(&guard, "unreadable", &json!([]), json!(true)));
    assert!(!denies(&guard, "count", &schema, json!("x".repeat(limits::MAX_BYTES))));
    assert_eq!(guard.check(&Call::new("unknown", &json!(true))), None);
    let mut status = guard.status();
    status.violations[0].at = "TIME".into();
    insta::assert_json_snapshot!(status);
}

#[test]
fn warn_mode_lets_calls_run_and_keeps_the_last_ten() {
    let guard = guard(json!({"mode": "warn"}));
    for number in 0..12 {
        assert!(!denies(&guard, "tool", &json!({"type": "string"}), json!(number)));
    }
    let status = guard.status();
    assert_eq!(status.counters, Counters { checked: 12, warned: 12, ..Counters::default() });
    assert_eq!(status.violations.len(), 10);
    assert!(status.violations[9].reason.ends_with("(11)"));
}

#[test]
fn a_disabled_guard_and_a_dry_run_count_nothing() {
    let (schema, args) = (json!({"type": "string"}), json!(1));
    let call = Call { parameters: Some(&schema), ..Call::new("tool", &args) };
    let (off, on) = (guard(json!({"enabled": false})), guard(json!({})));
    assert_eq!((off.check(&call), off.inspect(&call)), (None, Outcome::Disabled));
    let dry = on.dry_run(&call);
    assert_eq!([off.status().counters, on.status().counters], [Counters::default(); 2]);
    assert!(dry.is_some() && dry == on.check(&call));
}

#[test]
fn the_cache_follows_a_tool_that_changes() {
    let guard = guard(json!({}));
    assert!(denies(&guard, "tool", &json!({"type": "string", "minLength": "x"}), json!(1)));
    assert!(!denies(&guard, "tool", &json!({"type": "integer"}), json!(1)));
    assert_eq!(guard.status().partly_checked, []);
}
