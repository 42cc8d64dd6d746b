//! Where a schema holds other schemas.

use serde_json::Value;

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

/// Adds `keyword` to `schema` and to every schema in it.
pub(crate) fn add_to_each(schema: &mut Value, keyword: &str) {
    let Value::Object(keywords) = schema else { return };
    for (name, value) in keywords.iter_mut() {
        match (holds(name, value), value) {
            (Holds::One, one) => add_to_each(one, keyword),
            (Holds::List, Value::Array(list)) => list.iter_mut().for_each(|item| add_to_each(item, keyword)),
            (Holds::Map, Value::Object(map)) => map.values_mut().for_each(|member| add_to_each(member, keyword)),
            _ => {}
        }
    }
    keywords.insert(keyword.to_owned(), true.into());
}
