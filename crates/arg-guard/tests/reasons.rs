//! What the model is told.

use arg_guard::{ArgGuard, Config};
use guard_core::Call;
use serde_json::{Value, json};

/// One `arguments => reason` entry for each of `calls`.
fn transcript(tool: &str, schema: &Value, calls: &[Value]) -> String {
    let guard = ArgGuard::new(Config::default());
    let entry = |args: &Value| {
        let verdict = guard.check(&Call { parameters: Some(schema), ..Call::new(tool, args) });
        format!("{:.150}\n=> {}\n", args.to_string(), verdict.map_or("allow".into(), |verdict| verdict.reason))
    };
    calls.iter().map(entry).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_originals_examples() {
    let schema = json!({
        "type": "object",
        "properties": {"dir": {"type": "string"}, "mode": {"type": "string", "enum": ["check", "fix"]}},
        "required": ["dir"],
        "additionalProperties": false,
    });
    let calls = [
        json!({"dir": 123}),
        json!({"mode": "fix"}),
        json!({"dir": "E:/p", "mode": "slow"}),
        json!({"dir": "E:/p", "extra": 1}),
        json!({"dir": "E:/p", "mode": "fix"}),
    ];
    insta::assert_snapshot!(transcript("publish_gate", &schema, &calls), @r#"
    {"dir":123}
    => publish_gate.dir: expected string, got number (123)

    {"mode":"fix"}
    => publish_gate.dir: required but missing

    {"dir":"E:/p","mode":"slow"}
    => publish_gate.mode: expected one of "check", "fix", got string ("slow")

    {"dir":"E:/p","extra":1}
    => publish_gate.extra: unexpected property (allowed: dir, mode)

    {"dir":"E:/p","mode":"fix"}
    => allow
    "#);
}

#[test]
fn hints() {
    let schema = json!({
        "type": "object",
        "properties": {
            "file_path": {"type": "string"},
            "limit": {"type": "integer", "minimum": 1},
            "dry": {"type": "boolean"},
            "mode": {"enum": ["check", "fix"]},
            "edits": {"type": "array", "items": {"$ref": "#/$defs/Edit"}},
        },
        "required": ["file_path"],
        "$defs": {"Edit": {"type": "object", "properties": {"oldText": {"type": "string"}}, "additionalProperties": false}},
    });
    let calls = [
        json!({"filePath": "a"}),
        json!({"path": "a"}),
        json!({"file_path": "a", "edits": [{"old_txet": "x"}]}),
        json!({"file_path": "a", "limit": "7", "dry": "true"}),
        json!({"file_path": "a", "limit": "seven"}),
        json!({"file_path": "a", "limit": 0, "mode": "Check"}),
        json!({"file_path": "a", "edits": "[{\"oldText\": \"x\"}]"}),
        json!({"file_path": "a", "edits": "[{'oldText': 'x'}]"}),
        json!({"file_path": null, "limit": null}),
        json!("{\"file_path\": \"a\""),
        json!("{\"file_path\": \"a\"}"),
        json!(null),
        json!({"file_path": "a", "edits": [1, 2, 3, 4, 5, 6, 7, 8]}),
    ];
    insta::assert_snapshot!(transcript("edit", &schema, &calls));
}

#[test]
fn the_closest_branch() {
    let pet = |kind: &str, field: &str| json!({"type": "object", "properties": {"kind": {"const": kind}, field: {"type": "integer"}}, "required": ["kind", field]});
    let schema = json!({
        "properties": {
            "name": {"anyOf": [{"type": "string", "minLength": 2}, {"type": "null"}]},
            "size": {"anyOf": [{"type": "string", "enum": ["s", "m"]}, {"type": "null"}]},
            "tags": {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]},
            "pet": {"oneOf": [{"$ref": "#/$defs/Cat"}, {"$ref": "#/$defs/Dog"}]},
            "note": {"anyOf": [{"not": {}}, {"type": "string"}]},
            "count": {"oneOf": [{"type": "integer"}, {"minimum": 0}]},
        },
        "$defs": {"Cat": pet("cat", "lives"), "Dog": pet("dog", "tricks")},
    });
    let calls = [
        json!({"name": 1}),
        json!({"name": "a"}),
        json!({"size": "xl"}),
        json!({"tags": ["a", 2]}),
        json!({"pet": {"kind": "dog", "tricks": "3"}}),
        json!({"pet": {"kind": "dog", "lives": 9}}),
        json!({"pet": {"kind": "fish", "lives": 1}}),
        json!({"pet": "cat"}),
        json!({"note": 1}),
        json!({"count": 1}),
    ];
    insta::assert_snapshot!(transcript("adopt", &schema, &calls));
}

#[test]
fn echoes_are_short_redacted_and_on_one_line() {
    let schema = json!({"additionalProperties": {"type": "boolean"}, "propertyNames": {"maxLength": 20}});
    let calls = [
        json!({"text": "word ".repeat(1000)}),
        json!({"text": "a\n\u{1b}[2J\u{202e}"}),
        json!({"a\nb": 1}),
        json!({"text": format!("use ghp_{}", "Zq7".repeat(12))}),
        json!({"text": "DSHCANARY_7c1e94b0d35fa8266be0f41d9a53c872"}),
        json!({"password": 12_345_678}),
        json!({"login": {"user": "me", "api_key": "hunter2"}}),
        json!({"list": vec![1; 1000]}),
        json!({"k".repeat(30): true}),
    ];
    insta::assert_snapshot!(transcript("tool", &schema, &calls));
}

#[test]
fn a_closed_object_without_properties_names_each_extra_one() {
    let schema = json!({"type": "object", "additionalProperties": false});
    assert!(
        transcript("t", &schema, &[json!({"a": 1, "b": 2})])
            .ends_with("t.a: unexpected property\nt.b: unexpected property\n")
    );
}

#[test]
fn a_value_with_too_many_faults_to_list_gets_the_first() {
    let schema = json!({"additionalProperties": {"items": {"type": "string"}}});
    let reason = |args| transcript("t", &schema, &[args]).lines().skip(1).collect::<String>();
    assert_eq!(reason(json!({"a": vec![0; 100_000]})), "=> t.a[0]: expected string, got number (0)");
    assert!(reason(json!({"k".repeat(1 << 20): vec![0; 10_000]})).ends_with("k…[0]: expected string, got number (0)"));
}
