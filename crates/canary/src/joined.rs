//! Puts the fields of a call end to end, so that one search covers them all and a canary that is split over them.

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::ControlFlow;

use guard_core::{Node, Step, walk};
use serde_json::Value;

/// A string up to this long may hold a piece of a split canary anywhere; a longer one, within `EDGE` of an end.
const SHORT: usize = 2048;
const EDGE: usize = 128;

pub(crate) struct Joined<'a> {
    /// The values and then the keys, one on each line. Only the ends of a long one are here.
    pub(crate) fields: Vec<u8>,
    /// For each key of the objects in arrays, its values: `[{n: 1, part: "a"}, {n: 2, part: "b"}]` spells "ab".
    pub(crate) columns: BTreeMap<&'a str, Vec<u8>>,
    /// The strings that are not whole in `fields`.
    pub(crate) long: Vec<&'a str>,
}

impl<'a> Joined<'a> {
    /// Joins the tool's name and the keys and values that `select` takes.
    pub(crate) fn new(tool: &'a str, args: &'a Value, select: impl Fn(&str, &[Step<'_>]) -> bool) -> Self {
        let (mut fields, mut keys) = (Vec::with_capacity(256), Vec::with_capacity(64));
        let (mut columns, mut long) = (BTreeMap::<_, Vec<u8>>::new(), Vec::new());
        append(&mut fields, &mut long, tool);
        walk::<()>(args, |node, path| {
            let start = fields.len();
            match node {
                Node::Key(key) if select(key, path) => append(&mut keys, &mut long, key),
                Node::Value(Value::String(text)) if select(text, path) => append(&mut fields, &mut long, text),
                Node::Value(Value::Number(number)) if select("", path) => drop(writeln!(fields, "{number}")),
                _ => {}
            }
            if let [.., Step::Index(_), Step::Key(column)] = path
                && let Some(field @ [_, ..]) = fields.get(start..)
            {
                columns.entry(*column).or_default().extend_from_slice(field);
            }
            ControlFlow::Continue(())
        });
        fields.append(&mut keys);
        Self { fields, columns, long }
    }
}

fn append<'a>(lines: &mut Vec<u8>, long: &mut Vec<&'a str>, text: &'a str) {
    match (text.as_bytes().first_chunk::<EDGE>(), text.as_bytes().last_chunk::<EDGE>()) {
        (Some(head), Some(tail)) if text.len() > SHORT => {
            lines.extend(head.iter().chain(b"\n").chain(tail));
            long.push(text);
        }
        _ => lines.extend_from_slice(text.as_bytes()),
    }
    lines.push(b'\n');
}
