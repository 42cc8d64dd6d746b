use jsonschema::{Draft, PatternOptions, Validator};
use serde_json::Value;

use crate::repair::{self, Refs};

/// Steps that one pattern may backtrack on one string. Past them, that pattern is not judged.
const BACKTRACK_LIMIT: usize = 10_000;

/// A tool's schema, compiled as far as it can be read.
#[derive(Debug)]
pub(crate) struct Schema {
    source: Value,
    /// What was compiled, if it is not `source`.
    repaired: Option<Value>,
    validator: Option<Validator>,
    ignored: Vec<String>,
}

impl Schema {
    pub(crate) fn compile(source: &Value) -> Self {
        let unread = Self { source: source.clone(), repaired: None, validator: None, ignored: vec!["#".into()] };
        if !source.is_object() {
            return unread;
        }
        let draft = draft_of(source);
        if !repair::has_openapi_nullable(source)
            && let Some(validator) = build(source, draft)
        {
            return Self { validator: Some(validator), ignored: Vec::new(), ..unread };
        }
        for refs in [Refs::Local, Refs::Pointers, Refs::None] {
            let (repaired, ignored) = repair::repair(source, draft, refs);
            if let Some(validator) = build(&repaired, draft) {
                return Self { repaired: Some(repaired), validator: Some(validator), ignored, ..unread };
            }
        }
        unread
    }

    pub(crate) fn source(&self) -> &Value {
        &self.source
    }

    pub(crate) fn validator(&self) -> Option<&Validator> {
        self.validator.as_ref()
    }

    pub(crate) fn ignored(&self) -> &[String] {
        &self.ignored
    }

    /// The property names declared beside the keyword at `pointer`.
    pub(crate) fn properties_beside(&self, pointer: &str) -> Vec<&str> {
        let root = self.repaired.as_ref().unwrap_or(&self.source);
        let owner = pointer.rsplit_once('/').and_then(|(owner, _)| root.pointer(owner));
        let properties = owner.and_then(|owner| owner.get("properties")?.as_object());
        properties.into_iter().flat_map(|properties| properties.keys()).map(String::as_str).collect()
    }
}

/// The declared draft. Without one it is the latest, unless `items` is a tuple, which that draft no longer has.
fn draft_of(schema: &Value) -> Draft {
    let declared = schema.get("$schema").and_then(Value::as_str).unwrap_or_default();
    let drafts = [
        ("draft-04", Draft::Draft4),
        ("draft-06", Draft::Draft6),
        ("draft-07", Draft::Draft7),
        ("2019-09", Draft::Draft201909),
        ("2020-12", Draft::Draft202012),
    ];
    match drafts.into_iter().find(|(name, _)| declared.contains(name)) {
        Some((_, draft)) => draft,
        None if repair::has_tuple_items(schema) => Draft::Draft201909,
        None => Draft::Draft202012,
    }
}

pub(crate) fn build(schema: &Value, draft: Draft) -> Option<Validator> {
    jsonschema::options()
        .with_draft(draft)
        .offline()
        .should_validate_formats(false)
        .without_content_encoding_support("base64")
        .without_content_media_type_support("application/json")
        .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT))
        .build(schema)
        .ok()
}
