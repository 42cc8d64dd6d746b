//! How large a call may be. Below the limits, time and memory grow linearly; past them, the answer is quick.

use std::ops::ControlFlow;

use serde_json::Value;

use crate::{Call, Node, walk};

/// The most that arguments may hold: the bytes of their keys and strings, and one more for each value.
pub const MAX_BYTES: usize = 16 << 20;

/// How many arrays and objects may lie inside one another.
pub const MAX_DEPTH: usize = 128;

/// A limit that a call has passed. The message names it and tells the agent what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Exceeded {
    /// More than [`MAX_BYTES`].
    #[error("The arguments are larger than the limit of {} MB. Split the work over several calls.", MAX_BYTES >> 20)]
    Size,
    /// Deeper than [`MAX_DEPTH`].
    #[error("The arguments are nested deeper than the limit of {MAX_DEPTH} levels. Flatten them.")]
    Depth,
}

/// Whether `call` is within the limits.
pub fn check(call: &Call<'_>) -> Result<(), Exceeded> {
    if call.tool.len() > MAX_BYTES { Err(Exceeded::Size) } else { check_value(call.args) }
}

/// Whether `value` is within the limits.
pub fn check_value(value: &Value) -> Result<(), Exceeded> {
    let mut bytes = 0;
    let exceeded = walk(value, |node, path| {
        bytes += match node {
            Node::Value(Value::Array(_) | Value::Object(_)) if path.len() >= MAX_DEPTH => {
                return ControlFlow::Break(Exceeded::Depth);
            }
            Node::Key(key) => key.len(),
            Node::Value(Value::String(text)) => text.len() + 1,
            Node::Value(_) => 1,
        };
        if bytes > MAX_BYTES { ControlFlow::Break(Exceeded::Size) } else { ControlFlow::Continue(()) }
    });
    exceeded.map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn nested(depth: usize) -> Value {
        (0..depth).fold(json!("x"), |inner, _| Value::Array(vec![inner]))
    }

    #[test]
    fn depth_is_counted_in_containers() {
        assert_eq!(check_value(&nested(MAX_DEPTH)), Ok(()));
        assert_eq!(check_value(&nested(MAX_DEPTH + 1)), Err(Exceeded::Depth));
    }

    #[test]
    fn size_adds_up_over_keys_and_values() {
        let half = "x".repeat(MAX_BYTES / 2);
        assert_eq!(check_value(&json!({"content": half})), Ok(()));
        assert_eq!(check_value(&json!({half.clone(): half})), Err(Exceeded::Size));
    }
}
