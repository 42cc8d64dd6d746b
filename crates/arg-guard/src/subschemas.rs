//! Where a schema holds other schemas.

use serde_json::{Map, Value};

/// How a keyword's value holds subschemas.
pub(crate) enum Holds {
    One,
    List,
    Map,
    Nothing,
}

pub(crate) fn holds(keyword: &str, value: &Value) -> Holds {
    match keyword {
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => Holds::List,
        "items" if value.is_array() => Holds::List,
        "$defs" | "definitions" | "dependencies" | "dependentSchemas" | "patternProperties" | "properties" => {
            Holds::Map
        }
        "additionalItems" | "additionalProperties" | "contains" | "else" | "if" | "items" | "not" => Holds::One,
        "propertyNames" | "then" | "unevaluatedItems" | "unevaluatedProperties" => Holds::One,
        _ => Holds::Nothing,
    }
}

/// Calls `visit` on the keywords of `schema` and of every schema in it, innermost first.
pub(crate) fn for_each(schema: &mut Value, visit: &impl Fn(&mut Map<String, Value>)) {
    let Value::Object(keywords) = schema else { return };
    for (name, value) in keywords.iter_mut() {
        match (holds(name, value), value) {
            (Holds::One, one) => for_each(one, visit),
            (Holds::List, Value::Array(list)) => list.iter_mut().for_each(|item| for_each(item, visit)),
            (Holds::Map, Value::Object(map)) => map.values_mut().for_each(|member| for_each(member, visit)),
            _ if matches!(name.as_str(), "const" | "default" | "dependentRequired" | "$vocabulary") => {}
            // A reference may lead under a keyword that no draft has, as in `#/components/schemas/Pet`.
            (_, unknown) => for_each(unknown, visit),
        }
    }
    visit(keywords);
}
