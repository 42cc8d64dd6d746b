//! Keeps the validator within the stack and within linear time when a schema has references.
//!
//! It recurses along every chain of `$ref`s. And although it decides validity in linear time, it lists the errors of
//! every branch of every union, which for a recursive union multiplies with each level of the value.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::{panic, thread};

use guard_core::{Node, contain, walk};
use jsonschema::{Keyword, ValidationError};
use serde_json::Value;

/// Up to this [`reference_depth`], any thread's stack will do.
const SHALLOW: usize = 200;
/// Past this one, references are not followed.
pub(crate) const MAX_REFERENCE_DEPTH: usize = 20_000;
const STACK_PER_LEVEL: usize = 32 << 10;

/// The keyword that counts steps. It is added to every subschema of the schema that errors are listed from.
pub(crate) const METER: &str = "x-dsh-guard-meter";
const BASE_STEPS: usize = 50_000;
const STEPS_PER_VALUE: usize = 16;

thread_local!(static STEPS_LEFT: Cell<usize> = const { Cell::new(0) });

/// The most that a chain of references can nest: it passes through each of them once at most.
pub(crate) fn reference_depth(schema: &Value) -> usize {
    sum(
        schema,
        |node, depth| if matches!(node, Node::Key("$ref" | "$dynamicRef" | "$recursiveRef")) { depth + 1 } else { 0 },
    )
}

/// Runs `work` on a stack that is deep enough for `reference_depth`. It gives `None` if `work` panics.
pub(crate) fn with_stack<T: Send>(reference_depth: usize, work: impl FnOnce() -> T + Send) -> Option<T> {
    if reference_depth <= SHALLOW {
        return contain(work);
    }
    let builder = thread::Builder::new().stack_size(reference_depth.min(MAX_REFERENCE_DEPTH) * STACK_PER_LEVEL);
    thread::scope(|scope| builder.spawn_scoped(scope, work).ok()?.join().ok())
}

/// Runs `work`, which lists the errors of `args`, unless it takes more steps than the size of `args` allows.
pub(crate) fn metered<T>(args: &Value, work: impl FnOnce() -> T) -> Option<T> {
    STEPS_LEFT.set(BASE_STEPS + sum(args, |_, _| STEPS_PER_VALUE));
    contain(work)
}

pub(crate) struct Meter;

impl<'i> Keyword<'i> for Meter {
    fn validate(&self, _: &'i Value) -> Result<(), ValidationError<'i>> {
        match STEPS_LEFT.get().checked_sub(1) {
            Some(left) => STEPS_LEFT.set(left),
            // The validator has no other way to be stopped. This runs no panic hook, and `metered` catches it.
            None if cfg!(panic = "unwind") => panic::resume_unwind(Box::new(())),
            None => {}
        }
        Ok(())
    }

    fn is_valid(&self, _: &'i Value) -> bool {
        true
    }
}

fn sum(value: &Value, weigh: impl Fn(Node<'_>, usize) -> usize) -> usize {
    let mut total = 0;
    walk::<()>(value, |node, path| {
        total += weigh(node, path.len());
        ControlFlow::Continue(())
    });
    total
}
