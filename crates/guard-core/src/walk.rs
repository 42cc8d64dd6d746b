use std::fmt::Write;
use std::iter::Enumerate;
use std::ops::ControlFlow;
use std::slice;

use serde_json::{Value, map};

/// One step from a JSON container to a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    /// Into an object.
    Key(&'a str),
    /// Into an array.
    Index(usize),
}

/// What [`walk`] shows to its visitor.
#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    /// An object's key. The path is that of the object.
    Key(&'a str),
    /// A value, before its members if it has any.
    Value(&'a Value),
}

enum Members<'a> {
    Array(Enumerate<slice::Iter<'a, Value>>),
    Object(map::Iter<'a>),
}

/// Visits every key and value of `root` in document order, with its path, until `visit` breaks.
///
/// It does not recurse, so no depth overflows the stack.
pub fn walk<'a, B>(root: &'a Value, mut visit: impl FnMut(Node<'a>, &[Step<'a>]) -> ControlFlow<B>) -> Option<B> {
    let mut open = Vec::new();
    let mut path = Vec::new();
    let mut value = root;
    loop {
        if let ControlFlow::Break(found) = visit(Node::Value(value), &path) {
            return Some(found);
        }
        match value {
            Value::Array(items) => open.push(Members::Array(items.iter().enumerate())),
            Value::Object(fields) => open.push(Members::Object(fields.iter())),
            _ => {}
        }
        let (step, member) = loop {
            let next = match open.last_mut()? {
                Members::Array(items) => items.next().map(|(index, item)| (Step::Index(index), item)),
                Members::Object(fields) => fields.next().map(|(key, field)| (Step::Key(key), field)),
            };
            match next {
                Some(next) => break next,
                None => drop(open.pop()),
            }
        };
        path.truncate(open.len() - 1);
        if let Step::Key(key) = step
            && let ControlFlow::Break(found) = visit(Node::Key(key), &path)
        {
            return Some(found);
        }
        path.push(step);
        value = member;
    }
}

/// Writes `path` as `edits[0].oldText`. `show` gives the text of each key, which may hold anything.
pub fn dotted(path: &[Step<'_>], mut show: impl FnMut(&str) -> String) -> String {
    let mut text = String::new();
    for (position, step) in path.iter().enumerate() {
        // Writing to a String cannot fail.
        let _ = match step {
            Step::Key(key) if position == 0 => write!(text, "{}", show(key)),
            Step::Key(key) => write!(text, ".{}", show(key)),
            Step::Index(index) => write!(text, "[{index}]"),
        };
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn keys_and_values_come_in_order_with_their_paths() {
        let mut seen = Vec::new();
        walk::<()>(&json!({"a": [1, {"b": "x"}, []], "c": null}), |node, path| {
            let path = dotted(path, str::to_owned);
            seen.push(match node {
                Node::Key(key) => format!("{path}:{key}"),
                Node::Value(_) => path,
            });
            ControlFlow::Continue(())
        });
        assert_eq!(seen, ["", ":a", "a", "a[0]", "a[1]", "a[1]:b", "a[1].b", "a[2]", ":c", "c"]);
    }

    #[test]
    fn a_break_ends_the_walk() {
        let first_string = walk(&json!([1, ["x"], "y"]), |node, path| match node {
            Node::Value(Value::String(_)) => ControlFlow::Break(dotted(path, str::to_owned)),
            _ => ControlFlow::Continue(()),
        });
        assert_eq!(first_string.as_deref(), Some("[1][0]"));
    }
}
