//! How text from a call or a schema appears in a reason: short, on one line, and without credentials.

use guard_core::{REDACTED, Step, clip, dotted, excerpt, is_secret_name, printable};
use serde_json::Value;

const MAX_VALUE: usize = 60;
const MAX_NAME: usize = 120;
const MAX_PATH: usize = 240;

pub(crate) fn name(text: &str) -> String {
    printable(&excerpt(text, MAX_NAME)).into_owned()
}

pub(crate) fn path(steps: &[Step<'_>]) -> String {
    clip(&dotted(steps, name), MAX_PATH).into_owned()
}

pub(crate) fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// [`value`], unless the field that holds it is named as a secret.
pub(crate) fn field(path: &[Step<'_>], held: &Value) -> String {
    let is_secret = path.iter().any(|step| matches!(step, Step::Key(key) if is_secret_name(key)));
    if is_secret && !held.is_null() { REDACTED.into() } else { value(held) }
}

pub(crate) fn value(value: &Value) -> String {
    let mut shown = String::new();
    write(value, &mut shown);
    match value {
        Value::String(_) => shown,
        _ => clip(&shown, MAX_VALUE).into_owned(),
    }
}

/// Writes `value` as JSON until `shown` is long enough, which also bounds the recursion.
fn write(value: &Value, shown: &mut String) {
    let (brackets, members): (_, Box<dyn Iterator<Item = _>>) = match value {
        Value::String(text) => return shown.push_str(&quote(text)),
        Value::Array(items) => (['[', ']'], Box::new(items.iter().map(|item| (None, item)))),
        Value::Object(fields) => (['{', '}'], Box::new(fields.iter().map(|(key, field)| (Some(key), field)))),
        scalar => return shown.push_str(&scalar.to_string()),
    };
    shown.push(brackets[0]);
    for (position, (key, member)) in members.enumerate() {
        if shown.chars().count() > MAX_VALUE {
            break;
        }
        shown.extend((position > 0).then_some(','));
        shown.extend(key.map(|key| quote(key) + ":"));
        if key.is_some_and(|key| is_secret_name(key)) { shown.push_str(REDACTED) } else { write(member, shown) }
    }
    shown.push(brackets[1]);
}

fn quote(text: &str) -> String {
    printable(&Value::from(excerpt(text, MAX_VALUE)).to_string()).into_owned()
}
