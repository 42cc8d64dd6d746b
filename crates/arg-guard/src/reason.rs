//! The text that the model reads. Each violation is a line `<tool>.<path>: <what is wrong>`.

use guard_core::{Call, Step};
use serde_json::Value;

use crate::echo;
use crate::hints::hint;
use crate::schema::Schema;
use crate::violation::{Problem, Violation, violations};

/// The first violation and five more.
const MAX_SHOWN: usize = 6;
const MAX_LISTED: usize = 30;

/// Why `call` breaks `schema`, if it does.
pub(crate) fn of(call: &Call<'_>, schema: &Schema) -> Option<String> {
    let (mut lines, mut hints) = (Vec::new(), Vec::new());
    for violation in violations(schema, call.args).iter().take(MAX_SHOWN) {
        lines.push(line(call.tool, violation));
        let hint = hint(violation, schema, call.args).map(|hint| format!("hint: {hint}"));
        hints.extend(hint.filter(|hint| !hints.contains(hint)));
    }
    lines.append(&mut hints);
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn line(tool: &str, Violation { path, value, problem }: &Violation<'_>) -> String {
    let expected = |what: &str| format!("expected {what}, got {} ({})", echo::type_of(value), echo::field(path, value));
    let (property, complaint) = match problem {
        Problem::Mismatch { values, types } => (None, expected(&alternatives(values, types))),
        Problem::Expected(what) => (None, expected(what)),
        Problem::Missing { name, .. } => (Some(name), "required but missing".into()),
        Problem::Unexpected { name, declared } if declared.is_empty() => (Some(name), "unexpected property".into()),
        Problem::Unexpected { name, declared } => {
            (Some(name), format!("unexpected property (allowed: {})", list(declared, |name| echo::name(name))))
        }
    };
    let steps = [Step::Key(tool)].into_iter().chain(path.iter().copied()).chain(property.map(|name| Step::Key(name)));
    format!("{}: {complaint}", echo::path(&steps.collect::<Vec<_>>()))
}

fn alternatives(values: &[Value], types: &[String]) -> String {
    let values = match values {
        [] if types.is_empty() => Some("nothing here".into()),
        [] => None,
        [only] => Some(echo::value(only)),
        _ => Some(format!("one of {}", list(values, echo::value))),
    };
    let (null, others): (Vec<_>, Vec<_>) = types.iter().cloned().partition(|name| name == "null");
    values.into_iter().chain(others).chain(null).collect::<Vec<_>>().join(" or ")
}

fn list<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    let shown = items.iter().take(MAX_LISTED).map(show).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(MAX_LISTED) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
