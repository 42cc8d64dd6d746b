//! Which schemas are understood, and how much of a broken one still holds.

use arg_guard::{ArgGuard, Config};
use guard_core::Call;
use serde_json::{Value, json};

/// Asserts that `schema` takes `good` and refuses `bad`, and returns the parts of it that are ignored.
#[track_caller]
fn holds(schema: Value, good: Value, bad: Value) -> Vec<String> {
    let guard = ArgGuard::new(Config::default());
    let check = |args| guard.check(&Call { parameters: Some(&schema), ..Call::new("tool", args) });
    assert_eq!(check(&good), None);
    assert!(check(&bad).is_some());
    guard.status().partly_checked.into_iter().flat_map(|tool| tool.ignored).collect()
}

#[test]
fn every_draft_is_read_in_full() {
    let draft7 = "http://json-schema.org/draft-07/schema#";
    let draft2019 = "https://json-schema.org/draft/2019-09/schema";
    let draft2020 = "https://json-schema.org/draft/2020-12/schema";
    let int = json!({"type": "integer"});
    for (schema, good, bad) in [
        (json!({"required": ["a"]}), json!({"a": 1}), json!({})),
        (json!({"$schema": draft7, "dependencies": {"a": ["b"]}}), json!({"b": 1}), json!({"a": 1})),
        (json!({"$schema": draft7, "$ref": "#/definitions/n", "definitions": {"n": int}}), json!(1.0), json!("1")),
        (
            json!({"$schema": draft2019, "allOf": [{"properties": {"a": int}}], "unevaluatedProperties": false}),
            json!({"a": 1}),
            json!({"b": 1}),
        ),
        (json!({"$schema": draft2020, "prefixItems": [int], "items": false}), json!([1]), json!([1, 2])),
        (json!({"$schema": draft2020, "items": [int], "additionalItems": false}), json!([1]), json!([1, 2])),
        (json!({"$schema": "https://example.com/own", "type": "integer"}), json!(1), json!("1")),
        (json!({"items": [int]}), json!([1, "x"]), json!(["x"])),
        (
            json!({"type": "object", "properties": {"next": {"$ref": "#"}}}),
            json!({"next": {}}),
            json!({"next": {"next": 1}}),
        ),
        (json!({"if": {"required": ["a"]}, "then": {"required": ["b"]}}), json!({}), json!({"a": 1})),
        (json!({"pattern": "^(?!-)\\w+$"}), json!("a"), json!("-a")),
        (
            json!({"$schema": draft7, "type": "string", "format": "email", "contentEncoding": "base32"}),
            json!("?"),
            json!(1),
        ),
    ] {
        assert_eq!(holds(schema.clone(), good, bad), [""; 0], "{schema}");
    }
}

#[test]
fn the_idioms_of_real_servers_are_read_as_they_are_meant() {
    let pets = json!({"schemas": {"Pet": {"type": "object"}, "Name": {"type": "string", "nullable": true}}});
    let pet = json!({"$ref": "#/components/schemas/Pet"});
    let int = json!({"type": "integer"});
    for (part, good, bad) in [
        (json!({"type": "string", "enum": ["a"], "nullable": true}), json!(null), json!("b")),
        (json!({"allOf": [pet], "nullable": true}), json!(null), json!(1)),
        (json!({"$ref": "#/components/schemas/Pet", "nullable": true}), json!(null), json!(1)),
        (json!({"$ref": "#/components/schemas/Name"}), json!(null), json!(1)),
        (json!({"$ref": "#/$defs/Page[用户 A]"}), json!(1), json!("1")),
        (json!({"const": {"nullable": true, "type": "a"}}), json!({"nullable": true, "type": "a"}), json!(null)),
        (json!({"type": ["object", "object"], "required": ["a", "a"]}), json!({"a": 1}), json!({})),
        (json!({"prefixItems": [{"items": [int]}], "items": false}), json!([[1, "x"]]), json!([["x"]])),
        (json!({"pattern": r"^[\w-.]+$"}), json!("a-b.c"), json!("a b")),
        (json!({"pattern": r"^[\w-]{1,64}$"}), json!("用户-1"), json!("用户 1")),
        (json!({"pattern": r"^\w+$"}), json!("用户"), json!("用户!")),
        (json!({"pattern": r"^[^\w]$"}), json!("用"), json!("a")),
        (json!({"pattern": r"^\<\d-\\>$"}), json!(r"<1-\>"), json!("1-")),
    ] {
        let schema = json!({"properties": {"default": part}, "components": pets, "$defs": {"Page[用户 A]": int}});
        assert_eq!(holds(schema, json!({"default": good}), json!({"default": bad})), [""; 0], "{part}");
    }
}

#[test]
fn a_broken_part_is_ignored_and_the_rest_holds() {
    let dangling = json!({"$ref": "#/$defs/gone"});
    for (part, value, ignored) in [
        (json!({"type": "text"}), json!(1), "/type"),
        (json!({"type": "string", "required": true}), json!("x"), "/required"),
        (json!({"minimum": "3"}), json!(1), "/minimum"),
        (json!({"pattern": "("}), json!("x"), "/pattern"),
        (json!({"items": "string"}), json!([1]), "/items"),
        (json!("string"), json!(1), ""),
        (dangling.clone(), json!(1), "/$ref"),
        (json!({"$ref": "#gone"}), json!(1), "/$ref"),
        (json!({"$ref": "https://schemas.invalid/a.json"}), json!(1), "/$ref"),
        (json!({"$ref": "file:///etc/schema.json"}), json!(1), "/$ref"),
        // Left as they are, these would refuse what the broken part was there to allow.
        (json!({"oneOf": [dangling, {"type": "string"}]}), json!("x"), "/oneOf/0/$ref"),
        (json!({"not": dangling}), json!(1), "/not/$ref"),
        (json!({"if": dangling, "then": false}), json!(1), "/if/$ref"),
        (json!({"allOf": [dangling], "unevaluatedProperties": false}), json!({"a": 1}), "/allOf/0/$ref"),
        (
            json!({"patternProperties": {"(": {}}, "additionalProperties": false}),
            json!({"a": 1}),
            "/patternProperties/(",
        ),
        (json!({"properties": [], "additionalProperties": false}), json!({"a": 1}), "/properties"),
    ] {
        let schema =
            json!({"properties": {"part": part, "n": {"$ref": "#/$defs/n"}}, "$defs": {"n": {"type": "integer"}}});
        let parts = holds(schema, json!({"part": value, "n": 1}), json!({"n": "x"}));
        assert_eq!(parts, [format!("#/properties/part{ignored}")]);
    }
}

#[test]
fn a_pattern_that_backtracks_without_end_is_not_judged() {
    let schema = json!({"properties": {"a": {"pattern": "^(a+)+\\1(?=b)$"}, "n": {"type": "integer"}}});
    holds(schema, json!({"a": "a".repeat(200)}), json!({"n": "x"}));
}

#[test]
fn a_pattern_that_looks_ahead_is_not_judged_on_a_long_string() {
    holds(json!({"pattern": "(?=.*x)a"}), json!("a".repeat(1 << 20)), json!("a".repeat(1024)));
}

#[test]
fn a_pattern_that_looks_ahead_is_not_judged_on_a_long_key() {
    let schema = json!({"patternProperties": {"(?=.*x)a": {"type": "string"}}, "additionalProperties": false});
    holds(schema, json!({"a".repeat(1 << 20): 1}), json!({"ax": 1}));
}

#[test]
fn references_that_loop_chain_or_double_neither_hang_nor_overflow() {
    let defs = |count: usize, link: fn(Value) -> Value| -> Value {
        let next = |index: usize| json!({"$ref": format!("#/$defs/d{}", index + 1)});
        (0..count)
            .map(|index| (format!("d{index}"), link(next(index))))
            .chain([(format!("d{count}"), json!({"type": "integer"}))])
            .collect()
    };
    for defs in [
        json!({"d0": {"$ref": "#/$defs/d1"}, "d1": {"$ref": "#/$defs/d0"}}),
        json!({"d0": {"anyOf": [{"$ref": "#/$defs/d0"}, {"not": {"$ref": "#/$defs/d0"}}]}}),
        defs(60, |next| next),
        defs(5000, |next| next),
        defs(3000, |next| json!({"items": next})),
        defs(5000, |next| json!({"properties": {"next": next}})),
        defs(60, |next| json!({"allOf": [next, next]})),
        defs(60, |next| json!({"anyOf": [next, next]})),
    ] {
        let schema = json!({"properties": {"a": {"$ref": "#/$defs/d0"}, "n": {"type": "integer"}}, "$defs": defs});
        holds(schema, json!({"n": 1}), json!({"a": "x", "n": "x"}));
    }
}

#[test]
fn a_deep_value_under_a_recursive_union_is_judged_quickly() {
    let node = json!({"$ref": "#/components/schemas/Node"});
    let branch = |kind: &str| json!({"type": "object", "properties": {"child": node, "kind": {"const": kind}}});
    let union = json!({"anyOf": [branch("a"), branch("b"), branch("c")]});
    let nest = |leaf| (0..120).fold(leaf, |child, _| json!({"child": child, "kind": "c"}));
    holds(json!({"allOf": [node], "components": {"schemas": {"Node": union}}}), nest(json!({})), nest(json!(1)));
}
