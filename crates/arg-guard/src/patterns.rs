//! Reads a schema's regular expressions as their authors meant them, and keeps the slow ones from long strings.

use std::ops::ControlFlow;

use guard_core::{Node, walk};
use serde_json::{Map, Value, json};

use crate::repair::has_keyword;

/// A pattern that backtracks may read the whole string at each step, so a longer one is not judged by it.
pub(crate) const MAX_BACKTRACKED: usize = 1024;

/// `\w` as Python and pydantic read it, and a little wider, which is far quicker to compile than the letters alone.
const ANY_WORD: &str = "\\w\u{80}-\u{10ffff}";

/// Rewrites the `pattern` among `keywords`, with the conditions under which it is judged.
pub(crate) fn standardize(keywords: &mut Map<String, Value>) {
    let Some(Value::String(written)) = keywords.get("pattern") else { return };
    let (pattern, in_python) = (translate(written, r"\w"), translate(written, ANY_WORD));
    let is_plain = pattern == in_python && !backtracks(&pattern);
    let mut rule = json!({"pattern": pattern});
    if in_python != pattern {
        rule = json!({"anyOf": [rule, {"pattern": in_python}]});
    }
    if backtracks(&pattern) {
        rule = json!({"if": {"maxLength": MAX_BACKTRACKED}, "then": rule});
    }
    if is_plain {
        keywords.insert("pattern".into(), pattern.into());
    } else if let Value::Array(all) = keywords.entry("allOf").or_insert(json!([])) {
        all.push(rule);
        keywords.shift_remove("pattern");
    }
}

/// Whether `schema` matches keys with a pattern that backtracks. No keyword can keep it from a long key.
pub(crate) fn backtracks_on_keys(schema: &Value) -> bool {
    has_keyword(schema, "patternProperties", |map| {
        map.as_object().is_some_and(|map| map.keys().any(|key| backtracks(key)))
    })
}

pub(crate) fn has_long_key(args: &Value) -> bool {
    let found = walk(args, |node, _| match node {
        Node::Key(key) if key.len() > MAX_BACKTRACKED => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    found.is_some()
}

fn backtracks(pattern: &str) -> bool {
    ["(?=", "(?!", "(?<=", "(?<!", r"\k<", r"\1"].iter().any(|opening| pattern.contains(opening))
}

/// `pattern` in the validator's dialect, with the class `word` for `\w`.
///
/// In JavaScript `\<` is `<`, where the validator has the start of a word, and the dash in `[\w-.]` is only a dash.
fn translate(pattern: &str, word: &str) -> String {
    let mut read = String::with_capacity(pattern.len());
    let (mut characters, mut in_class) = (pattern.chars().peekable(), false);
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|_| character == '\\');
        match escaped {
            Some(bracket @ ('<' | '>')) => read.push(bracket),
            Some('w') if in_class || word == r"\w" => read.push_str(word),
            Some('w') => read.extend(["[", word, "]"]),
            Some(escaped) => read.extend([character, escaped]),
            None => {
                in_class = character == '[' || (in_class && character != ']');
                read.push(character);
            }
        }
        if in_class && escaped.is_some_and(|class| "wWdDsS".contains(class)) && characters.next_if_eq(&'-').is_some() {
            read.push_str(r"\-");
        }
    }
    read
}
