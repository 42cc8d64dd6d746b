//! Rewrites the idioms that real servers write, and whose meaning is plain, in the keywords of a schema's draft.
//!
//! Read to the letter, each of them would refuse valid calls, leave a part unchecked or take too long.

use std::collections::HashSet;
use std::mem;

use jsonschema::Draft;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value, json};

use crate::subschemas;

/// What a definition's name may hold and a URI's fragment may not, beside all that is not ASCII.
const NOT_IN_FRAGMENT: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'[').add(b']').add(b'^').add(b'{').add(b'|').add(b'}');

/// A pattern that backtracks may read the whole string at each step, so a longer one is not judged by it.
const MAX_BACKTRACKED: usize = 1024;

pub(crate) fn standardize(schema: &Value, draft: Draft) -> Value {
    let mut standard = schema.clone();
    subschemas::for_each(&mut standard, &|keywords| {
        if let Some(Value::String(reference)) = keywords.get_mut("$ref") {
            *reference = utf8_percent_encode(reference, NOT_IN_FRAGMENT).to_string();
        }
        if let Some(Value::String(pattern)) = keywords.get_mut("pattern") {
            *pattern = as_javascript_reads(pattern);
            if backtracks(pattern) {
                keep_pattern_to_short_strings(keywords);
            }
        }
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

fn backtracks(pattern: &str) -> bool {
    ["(?=", "(?!", "(?<=", "(?<!", r"\k<", r"\1"].iter().any(|opening| pattern.contains(opening))
}

fn keep_pattern_to_short_strings(keywords: &mut Map<String, Value>) {
    let pattern = keywords.shift_remove("pattern");
    if let Value::Array(all) = keywords.entry("allOf").or_insert(json!([])) {
        all.push(json!({"if": {"maxLength": MAX_BACKTRACKED}, "then": {"pattern": pattern}}));
    }
}

/// In JavaScript `\<` is `<`, where the validator has the start of a word, and the dash in `[\w-.]` is only a dash.
fn as_javascript_reads(pattern: &str) -> String {
    let mut read = String::with_capacity(pattern.len());
    let (mut characters, mut in_class) = (pattern.chars().peekable(), false);
    while let Some(character) = characters.next() {
        match (character, characters.next_if(|_| character == '\\')) {
            (_, Some(bracket @ ('<' | '>'))) => read.push(bracket),
            (_, Some(class @ ('w' | 'W' | 'd' | 'D' | 's' | 'S')))
                if in_class && characters.next_if_eq(&'-').is_some() =>
            {
                read.extend(['\\', class, '\\', '-']);
            }
            (_, Some(escaped)) => read.extend([character, escaped]),
            (_, None) => {
                in_class = character == '[' || (in_class && character != ']');
                read.push(character);
            }
        }
    }
    read
}
