//! The validator's errors, as the model needs them: one for each thing to fix.

use guard_core::Step;
use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;

use crate::bounds::METER;
use crate::schema::Schema;
use crate::{branches, echo};

/// Enough to choose the closest branch and fill a reason. The rest are not worked out.
const MAX_ERRORS: usize = 64;

#[derive(Debug, PartialEq)]
pub(crate) struct Violation<'a> {
    /// The path of `value`. For a missing or unexpected property, it is the object.
    pub(crate) path: Vec<Step<'a>>,
    pub(crate) value: &'a Value,
    pub(crate) problem: Problem<'a>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Problem<'a> {
    /// The value must be one of `values`, or have one of `types`.
    Mismatch {
        values: Vec<Value>,
        types: Vec<String>,
    },
    Missing {
        name: String,
        declared: Vec<&'a str>,
    },
    Unexpected {
        name: String,
        declared: Vec<&'a str>,
    },
    /// The value must be what this phrase says.
    Expected(String),
}

/// What is wrong with `args`, with missing properties first and unexpected ones last.
pub(crate) fn violations<'a>(schema: &'a Schema, args: &'a Value) -> Vec<Violation<'a>> {
    let Some(errors) = schema.errors(args, MAX_ERRORS) else {
        let problem = Problem::Expected("a value that fits the schema at every depth".into());
        return vec![Violation { path: Vec::new(), value: args, problem }];
    };
    let mut found = translate_all(&errors, schema, args);
    found.sort_by_key(|violation| match violation.problem {
        Problem::Mismatch { ref values, .. } if violation.path.is_empty() && values.is_empty() => 0,
        Problem::Missing { .. } => 1,
        Problem::Mismatch { ref values, .. } if values.is_empty() => 2,
        Problem::Mismatch { .. } | Problem::Expected(_) => 3,
        Problem::Unexpected { .. } => 4,
    });
    found
}

fn translate_all<'a>(errors: &[ValidationError<'_>], schema: &'a Schema, args: &'a Value) -> Vec<Violation<'a>> {
    let mut found = Vec::new();
    for violation in errors.iter().take(MAX_ERRORS).flat_map(|error| translate(error, schema, args)) {
        let same = |other: &Violation<'_>| other.path == violation.path && other.problem == violation.problem;
        if found.len() < MAX_ERRORS && !found.iter().any(same) {
            found.push(violation);
        }
    }
    found
}

fn translate<'a>(error: &ValidationError<'_>, schema: &'a Schema, args: &'a Value) -> Vec<Violation<'a>> {
    let (path, value) = locate(args, error.instance_path().as_str());
    let keyword = error.schema_path().as_str();
    let declared = || schema.properties_beside(keyword);
    let unexpected = |name: &String| Problem::Unexpected { name: name.clone(), declared: declared() };
    let mismatch = |values, types| vec![Problem::Mismatch { values, types }];
    let problems = match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            let branches = context.iter().map(|errors| translate_all(errors, schema, args)).collect();
            return branches::closest(branches, path.len());
        }
        // The guard's own limits are no fault of the call.
        Kind::BacktrackLimitExceeded { .. } | Kind::Referencing(_) => Vec::new(),
        Kind::Type { kind: TypeKind::Single(name) } => mismatch(Vec::new(), vec![name.to_string()]),
        Kind::Type { kind: TypeKind::Multiple(names) } => {
            mismatch(Vec::new(), names.iter().map(|name| name.to_string()).collect())
        }
        Kind::Enum { options } => mismatch(options.as_array().cloned().unwrap_or_default(), Vec::new()),
        Kind::Constant { expected_value } => mismatch(vec![Value::clone(expected_value)], Vec::new()),
        Kind::Required { property } => {
            vec![Problem::Missing { name: property.as_str().unwrap_or_default().into(), declared: declared() }]
        }
        Kind::AdditionalProperties { unexpected: names } | Kind::UnevaluatedProperties { unexpected: names } => {
            names.iter().take(MAX_ERRORS).map(unexpected).collect()
        }
        Kind::FalseSchema if keyword.ends_with("/additionalProperties") && value.is_object() => {
            value.as_object().into_iter().flat_map(|object| object.keys()).take(MAX_ERRORS).map(unexpected).collect()
        }
        // As a branch of a union, these are never the closest. zod writes an optional value with `{"not": {}}`.
        Kind::FalseSchema => mismatch(Vec::new(), Vec::new()),
        Kind::Not { schema } if schema.as_object().is_some_and(|not| not.keys().all(|keyword| keyword == METER)) => {
            mismatch(Vec::new(), Vec::new())
        }
        other => vec![Problem::Expected(expectation(other))],
    };
    problems.into_iter().map(|problem| Violation { path: path.clone(), value, problem }).collect()
}

fn expectation(kind: &Kind) -> String {
    let count = |limit: u64, one: &str, many: &str| format!("{limit} {}", if limit == 1 { one } else { many });
    match kind {
        Kind::Minimum { limit } => format!("a number >= {limit}"),
        Kind::Maximum { limit } => format!("a number <= {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("a number > {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("a number < {limit}"),
        Kind::MultipleOf { multiple_of } => format!("a multiple of {multiple_of}"),
        Kind::MinLength { limit } => format!("at least {}", count(*limit, "character", "characters")),
        Kind::MaxLength { limit } => format!("at most {}", count(*limit, "character", "characters")),
        Kind::Pattern { pattern } => format!("a string matching {}", echo::name(pattern)),
        Kind::MinItems { limit } => format!("at least {}", count(*limit, "item", "items")),
        Kind::MaxItems { limit } => format!("at most {}", count(*limit, "item", "items")),
        Kind::AdditionalItems { limit } => format!("at most {}", count(*limit as u64, "item", "items")),
        Kind::UnevaluatedItems { .. } => "no items beyond those that the schema lists".into(),
        Kind::UniqueItems => "items that all differ".into(),
        Kind::Contains => "an item that matches `contains`".into(),
        Kind::MinContains { limit } => format!("at least {} matching `contains`", count(*limit, "item", "items")),
        Kind::MaxContains { limit } => format!("at most {} matching `contains`", count(*limit, "item", "items")),
        Kind::MinProperties { limit } => format!("at least {}", count(*limit, "property", "properties")),
        Kind::MaxProperties { limit } => format!("at most {}", count(*limit, "property", "properties")),
        Kind::PropertyNames { error } => {
            format!("another key than {} (a key needs {})", echo::value(error.instance()), expectation(error.kind()))
        }
        Kind::Enum { options } => format!("one of {}", echo::value(options)),
        Kind::Constant { expected_value } => format!("the value {}", echo::value(expected_value)),
        Kind::Not { .. } => "a value that the schema's `not` does not rule out".into(),
        Kind::OneOfMultipleValid { .. } => "a value that matches only one of the alternatives".into(),
        Kind::FalseSchema => "nothing here".into(),
        other => format!("a value that satisfies `{}`", other.keyword()),
    }
}

/// The path and the value that a JSON Pointer leads to. Only `args` can tell the index 0 from the key "0".
fn locate<'a>(args: &'a Value, pointer: &str) -> (Vec<Step<'a>>, &'a Value) {
    let (mut path, mut value) = (Vec::new(), args);
    for token in pointer.split('/').skip(1) {
        let member = match value {
            Value::Object(fields) => fields
                .get_key_value(&token.replace("~1", "/").replace("~0", "~"))
                .map(|(key, field)| (Step::Key(key), field)),
            _ => token.parse().ok().and_then(|index: usize| Some((Step::Index(index), value.get(index)?))),
        };
        let Some((step, member)) = member else { break };
        path.push(step);
        value = member;
    }
    (path, value)
}
