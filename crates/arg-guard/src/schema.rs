use std::sync::OnceLock;

use guard_core::limits;
use jsonschema::{Draft, PatternOptions, ValidationError, Validator};
use serde_json::Value;

use crate::bounds::{self, MAX_REFERENCE_DEPTH, METER, Meter};
use crate::repair::{self, Refs, has_keyword};
use crate::{dialects, patterns, subschemas};

/// Steps that one pattern may backtrack on one string. Past them, that pattern is not judged.
const BACKTRACK_LIMIT: usize = 10_000;

/// A tool's schema, compiled as far as it can be read.
#[derive(Debug, Default)]
pub(crate) struct Schema {
    source: Value,
    /// `source` in standard keywords, less what cannot be read.
    compiled: Value,
    validator: Option<Validator>,
    /// The same validator with a step count, built for the first call that fails.
    metered: OnceLock<Option<Validator>>,
    reference_depth: usize,
    backtracks_on_keys: bool,
    ignored: Vec<String>,
}

impl Schema {
    pub(crate) fn compile(source: &Value) -> Self {
        let unread = Self { ignored: vec!["#".into()], ..Self::default() };
        if limits::check_value(source).is_err() {
            return unread;
        }
        let reference_depth = bounds::reference_depth(source);
        let read = bounds::with_stack(reference_depth, || Self::read(source, reference_depth)).flatten();
        let backtracks_on_keys = patterns::backtracks_on_keys(source);
        Self { source: source.clone(), reference_depth, backtracks_on_keys, ..read.unwrap_or(unread) }
    }

    fn read(source: &Value, reference_depth: usize) -> Option<Self> {
        source.as_object()?;
        let draft = draft_of(source);
        let follows = reference_depth <= MAX_REFERENCE_DEPTH;
        let standard = dialects::standardize(source, draft);
        if follows && let validator @ Some(_) = build(&standard, draft) {
            return Some(Self { compiled: standard, validator, ..Self::default() });
        }
        let attempts: &[Refs] = if follows { &[Refs::Local, Refs::Pointers, Refs::None] } else { &[Refs::None] };
        attempts.iter().find_map(|&refs| {
            let (compiled, ignored) = repair::repair(&standard, draft, refs);
            let validator = Some(build(&compiled, draft)?);
            Some(Self { compiled, validator, ignored, ..Self::default() })
        })
    }

    pub(crate) fn source(&self) -> &Value {
        &self.source
    }

    pub(crate) fn ignored(&self) -> &[String] {
        &self.ignored
    }

    pub(crate) fn reference_depth(&self) -> usize {
        self.reference_depth
    }

    /// Whether the patterns for keys would take too long over `args`.
    pub(crate) fn is_too_slow_for(&self, args: &Value) -> bool {
        self.backtracks_on_keys && patterns::has_long_key(args)
    }

    /// The first `limit` errors in `args`, or the first alone if listing them would take too long. `None` is some error.
    pub(crate) fn errors<'a>(&'a self, args: &'a Value, limit: usize) -> Option<Vec<ValidationError<'a>>> {
        let Some(validator) = self.validator.as_ref().filter(|validator| !validator.is_valid(args)) else {
            return Some(Vec::new());
        };
        let metered = self.metered.get_or_init(|| {
            let mut schema = self.compiled.clone();
            subschemas::for_each(&mut schema, &|keywords| drop(keywords.insert(METER.into(), true.into())));
            build(&schema, validator.draft())
        });
        let metered = metered.as_ref()?;
        bounds::metered(args, || metered.iter_errors(args).take(limit).collect())
            .or_else(|| bounds::metered(args, || metered.validate(args).err().into_iter().collect()))
    }

    /// The property names declared beside the keyword at `pointer`.
    pub(crate) fn properties_beside(&self, pointer: &str) -> Vec<&str> {
        let owner = pointer.rsplit_once('/').and_then(|(owner, _)| self.compiled.pointer(owner));
        let properties = owner.and_then(|owner| owner.get("properties")?.as_object());
        properties.into_iter().flat_map(|properties| properties.keys()).map(String::as_str).collect()
    }
}

/// The declared draft. Without one it is the latest, unless its tuples are written as that draft no longer has them.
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
        None if has_keyword(schema, "items", Value::is_array)
            && !has_keyword(schema, "prefixItems", Value::is_array) =>
        {
            Draft::Draft201909
        }
        None => Draft::Draft202012,
    }
}

pub(crate) fn build(schema: &Value, draft: Draft) -> Option<Validator> {
    let options = jsonschema::options()
        .with_draft(draft)
        .offline()
        .should_validate_formats(false)
        .without_content_media_type_support("application/json")
        .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT))
        .with_keyword(METER, |_, _, _| Ok(Box::new(Meter)));
    let encodings = ["base16", "base32", "base32hex", "base64", "base64url"];
    encodings
        .into_iter()
        .fold(options, |options, name| options.without_content_encoding_support(name))
        .build(schema)
        .ok()
}
