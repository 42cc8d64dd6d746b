//! Advice on the usual slips.

use guard_core::Step;
use serde_json::Value;

use crate::echo;
use crate::schema::Schema;
use crate::violation::{Problem, Violation, violations};

/// Longer text is not a misspelt name.
const MAX_NAME: usize = 64;

pub(crate) fn hint(violation: &Violation<'_>, schema: &Schema, args: &Value) -> Option<String> {
    let has = |name: &str| violation.value.get(name).is_some();
    match (&violation.problem, violation.value) {
        (Problem::Missing { name, declared }, Value::Object(fields)) => {
            let strangers = fields.keys().map(String::as_str).filter(|key| !declared.contains(key));
            nearest(name, strangers).map(|typo| rename(typo, name))
        }
        (Problem::Unexpected { name, declared }, _) => {
            nearest(name, declared.iter().copied().filter(|name| !has(name))).map(|meant| rename(name, meant))
        }
        (_, Value::Null) if is_optional(&violation.path, schema, args) => {
            Some(format!("{} is optional, so omit it rather than send null", echo::path(&violation.path)))
        }
        (Problem::Mismatch { values, types }, Value::String(text)) => for_string(violation, text, values, types),
        _ => None,
    }
}

fn rename(typo: &str, meant: &str) -> String {
    format!("did you mean \"{}\" rather than \"{}\"?", echo::name(meant), echo::name(typo))
}

fn for_string(violation: &Violation<'_>, text: &str, values: &[Value], types: &[String]) -> Option<String> {
    let takes = |name: &str| types.iter().any(|wanted| wanted == name);
    let fits = |value: &Value| {
        let is_integer = value.as_f64().is_some_and(|number| number.fract() == 0.0);
        values.contains(value) || takes(echo::type_of(value)) || (is_integer && takes("integer"))
    };
    let is_root = violation.path.is_empty();
    let subject = if is_root { "the arguments".into() } else { echo::path(&violation.path) };
    let meant_as_json = match text.trim_start().chars().next() {
        Some('{') if takes("object") => true,
        Some('[') if takes("array") => true,
        _ => is_root && takes("object"),
    };
    match serde_json::from_str::<Value>(text) {
        Ok(value) if fits(&value) => {
            Some(format!("drop the quotes, and send {subject} as a JSON {}", echo::type_of(&value)))
        }
        Err(error) if meant_as_json => Some(format!("{subject} could not be parsed as JSON: {error}")),
        _ => nearest(text, values.iter().filter_map(Value::as_str))
            .map(|meant| format!("did you mean \"{}\"?", echo::name(meant))),
    }
}

/// Whether the property at `path` can be left out. Trying it is the one way that holds through every applicator.
fn is_optional(path: &[Step<'_>], schema: &Schema, args: &Value) -> bool {
    let Some((Step::Key(key), parents)) = path.split_last() else { return false };
    let mut without = args.clone();
    let parent = parents.iter().try_fold(&mut without, |value, step| match *step {
        Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    });
    if let Some(Value::Object(fields)) = parent {
        fields.shift_remove(*key);
    }
    let is_missed = |violation: &Violation<'_>| {
        violation.path == parents && matches!(&violation.problem, Problem::Missing { name, .. } if name == key)
    };
    !violations(schema, &without).iter().any(is_missed)
}

/// The candidate that `word` is a slip for: it differs in case, punctuation, a few letters or a qualifier.
fn nearest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let simplify = |name: &str| -> Option<String> {
        (name.len() <= MAX_NAME).then(|| name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect())
    };
    let word = simplify(word)?;
    let distances = candidates.filter_map(|candidate| {
        let other = simplify(candidate)?;
        let (short, long) = if word.len() <= other.len() { (&word, &other) } else { (&other, &word) };
        let distance = strsim::osa_distance(short, long);
        let qualified = short.len() >= 3 && (long.starts_with(short.as_str()) || long.ends_with(short.as_str()));
        (distance <= long.chars().count() / 3 || qualified).then_some((distance, candidate))
    });
    distances.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}
