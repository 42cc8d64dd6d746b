//! Rewrites the idioms that real servers write, and whose meaning is plain, in the keywords of a schema's draft.
//!
//! Read to the letter, each of them would refuse valid calls, leave a part unchecked or take too long.

use std::collections::HashSet;
use std::mem;

use jsonschema::Draft;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value, json};

use crate::{patterns, subschemas};

/// What a definition's name may hold and a URI's fragment may not, beside all that is not ASCII.
const NOT_IN_FRAGMENT: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'[').add(b']').add(b'^').add(b'{').add(b'|').add(b'}');

pub(crate) fn standardize(schema: &Value, draft: Draft) -> Value {
    let mut standard = schema.clone();
    subschemas::for_each(&mut standard, &|keywords| {
        if let Some(Value::String(reference)) = keywords.get_mut("$ref") {
            *reference = utf8_percent_encode(reference, NOT_IN_FRAGMENT).to_string();
        }
        patterns::standardize(keywords);
        for keyword in ["required", "type"] {
            if let Some(Value::Array(names)) = keywords.get_mut(keyword) {
                let mut seen = HashSet::new();
                names.retain(|name| seen.insert(name.clone()));
            }
        }
        if draft == Draft::Draft202012 && keywords.get("items").is_some_and(Value::is_array) {
            for (old, new) in [("items", "prefixItems"), ("additionalItems", "items")] {
                if let Some(value) = keywords.shift_remove(old) {
                    keywords.insert(new.into(), value);
                }
            }
        }
        if keywords.get("nullable").is_some_and(|nullable| nullable == true) {
            allow_null(keywords);
        }
    });
    standard
}

/// Servers made from OpenAPI 3.0 write `nullable: true`, beside a type or beside a reference to one.
fn allow_null(keywords: &mut Map<String, Value>) {
    for (keyword, null) in [("type", json!("null")), ("enum", Value::Null)] {
        let Some(value) = keywords.get_mut(keyword) else { continue };
        let mut options = match mem::take(value) {
            Value::Array(options) => options,
            one => vec![one],
        };
        options.retain(|option| *option != null);
        options.push(null);
        *value = options.into();
    }
    let others = ["$ref", "allOf", "anyOf", "oneOf", "const"].into_iter();
    let others: Map<_, _> = others.filter_map(|keyword| keywords.shift_remove_entry(keyword)).collect();
    if !others.is_empty() {
        keywords.insert("anyOf".into(), json!([others, {"type": "null"}]));
    }
}
