//! Takes the unreadable parts out of a schema, so that the rest still holds.
//!
//! A repair may only accept more. Some keywords turn that around (a looser `not` refuses more, and a looser `oneOf`
//! branch makes two match), so those are loosened too when anything under them was.

use std::ops::ControlFlow;
use std::ptr;

use guard_core::{Node, Step, walk};
use jsonschema::Draft;
use serde_json::{Map, Value, json};

use crate::echo;
use crate::schema::build;
use crate::subschemas::{Holds, holds};

/// How many of the parts that were left out are named.
const MAX_LISTED: usize = 10;

/// The references that a repair keeps, provided that they seem to lead somewhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refs {
    Local,
    Pointers,
    None,
}

/// A schema that accepts all that `source` was meant to, and pointers to what it leaves out.
pub(crate) fn repair(source: &Value, draft: Draft, refs: Refs) -> (Value, Vec<String>) {
    let run = |refs_are_loose| {
        let mut repair = Repair { root: source, draft, refs, refs_are_loose, ignored: Vec::new() };
        (repair.schema(source, source, "#").0, repair.ignored)
    };
    match run(false) {
        (repaired, ignored) if ignored.is_empty() => (repaired, ignored),
        _ => run(true),
    }
}

pub(crate) fn has_keyword(schema: &Value, keyword: &str, test: impl Fn(&Value) -> bool) -> bool {
    let is_data = |step: &Step<'_>| matches!(step, Step::Key("const" | "default" | "enum" | "examples"));
    let found = walk(schema, |node, path| match node {
        Node::Value(value) if path.last() == Some(&Step::Key(keyword)) && test(value) && !path.iter().any(is_data) => {
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    });
    found.is_some()
}

struct Repair<'a> {
    root: &'a Value,
    draft: Draft,
    refs: Refs,
    /// Whether something was left out elsewhere, so that any reference may lead to it.
    refs_are_loose: bool,
    ignored: Vec<String>,
}

impl Repair<'_> {
    /// The repaired `schema`, and whether it is looser than before. Pointers in it start from `resource`.
    fn schema(&mut self, schema: &Value, resource: &Value, at: &str) -> (Value, bool) {
        let keywords = match schema {
            Value::Object(keywords) => keywords,
            Value::Bool(_) => return (schema.clone(), false),
            _ => return (json!({}), self.ignore(at)),
        };
        let has_id = keywords.get("$id").and_then(Value::as_str).is_some_and(|id| !id.starts_with('#'));
        let resource = if has_id { schema } else { resource };
        let (mut kept, mut loose) = (Map::new(), Vec::new());
        for (keyword, value) in keywords.iter().filter(|(keyword, _)| *keyword != "$schema") {
            let at = child(at, keyword);
            let (value, is_loose) = match self.keyword(keyword, value, resource, &at) {
                Some((value, is_loose)) => (Some(value), is_loose),
                None => (None, self.ignore(&at)),
            };
            kept.extend(value.map(|value| (keyword.clone(), value)));
            loose.extend(is_loose.then_some(keyword.as_str()));
        }
        loosen_dependents(keywords, &mut kept, &loose);
        (Value::Object(kept), !loose.is_empty())
    }

    fn keyword(&mut self, keyword: &str, value: &Value, resource: &Value, at: &str) -> Option<(Value, bool)> {
        match holds(keyword, value) {
            Holds::One => (value.is_object() || value.is_boolean()).then(|| self.schema(value, resource, at)),
            Holds::List => {
                let items = value.as_array().filter(|items| !items.is_empty())?.iter().enumerate();
                let (items, loose): (Vec<_>, Vec<_>) =
                    items.map(|(index, item)| self.schema(item, resource, &format!("{at}/{index}"))).unzip();
                Some((items.into(), loose.contains(&true)))
            }
            Holds::Map => {
                let (mut kept, mut loose) = (Map::new(), false);
                for (name, member) in value.as_object()? {
                    let at = child(at, name);
                    let is_list = keyword == "dependencies" && member.is_array();
                    if is_list && self.compiles("required", member) {
                        kept.insert(name.clone(), member.clone());
                    } else if keyword == "patternProperties" && !self.compiles("pattern", &name.as_str().into()) {
                        loose |= self.ignore(&at);
                    } else {
                        let (member, is_loose) = self.schema(member, resource, &at);
                        kept.insert(name.clone(), member);
                        loose |= is_loose;
                    }
                }
                Some((kept.into(), loose))
            }
            Holds::Nothing if matches!(keyword, "$ref" | "$dynamicRef" | "$recursiveRef") => {
                self.resolves(value.as_str()?, resource).then(|| (value.clone(), self.refs_are_loose))
            }
            Holds::Nothing => self.compiles(keyword, value).then(|| (value.clone(), false)),
        }
    }

    fn compiles(&self, keyword: &str, value: &Value) -> bool {
        build(&json!({keyword: value}), self.draft).is_some()
    }

    fn resolves(&self, reference: &str, resource: &Value) -> bool {
        let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let is_pointer = document.is_empty() && (fragment.is_empty() || fragment.starts_with('/'));
        let named = |keyword| has_keyword(self.root, keyword, |name| name == fragment || name == reference);
        match self.refs {
            Refs::None => false,
            Refs::Pointers => is_pointer && ptr::eq(resource, self.root) && points_to_schema(resource, fragment),
            Refs::Local if is_pointer => points_to_schema(resource, fragment),
            Refs::Local if document.is_empty() => ["$anchor", "$dynamicAnchor", "$id"].into_iter().any(named),
            Refs::Local => has_keyword(self.root, "$id", |id| id.as_str().is_some_and(|id| id.ends_with(document))),
        }
    }

    fn ignore(&mut self, at: &str) -> bool {
        if self.ignored.len() < MAX_LISTED {
            self.ignored.push(echo::name(at));
        }
        true
    }
}

/// Loosens the keywords of `kept` that would refuse more, now that the `loose` ones accept more or are gone.
fn loosen_dependents(original: &Map<String, Value>, kept: &mut Map<String, Value>, loose: &[&str]) {
    let is_loose = |keyword: &str| loose.contains(&keyword);
    let size = |schema: &Map<String, Value>, keyword| schema.get(keyword).map(|value| value.as_object().map(Map::len));
    let shrank = |keyword| size(original, keyword) != size(kept, keyword);
    let applicators = ["$ref", "$dynamicRef", "$recursiveRef", "allOf", "anyOf", "oneOf", "if", "then", "else"];
    let applies_less = applicators.into_iter().any(is_loose) || is_loose("dependentSchemas");
    let names_less = shrank("properties") || shrank("patternProperties");
    let dependents = [
        ("not", is_loose("not")),
        ("if", is_loose("if")),
        ("maxContains", is_loose("contains")),
        ("items", shrank("prefixItems")),
        ("additionalProperties", names_less),
        ("unevaluatedProperties", applies_less || names_less || shrank("additionalProperties")),
        ("unevaluatedItems", applies_less || ["items", "prefixItems", "contains"].into_iter().any(shrank)),
    ];
    for (keyword, _) in dependents.into_iter().filter(|(_, affected)| *affected) {
        kept.shift_remove(keyword);
    }
    if is_loose("oneOf")
        && let Some(branches) = kept.shift_remove("oneOf")
    {
        kept.entry("anyOf").or_insert(branches);
    }
}

fn points_to_schema(resource: &Value, fragment: &str) -> bool {
    let pointer = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
    resource.pointer(&pointer).is_some_and(|target| target.is_object() || target.is_boolean())
}

fn child(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}
