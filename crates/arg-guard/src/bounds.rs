//! Keeps the validator within the stack, and within linear time and memory.
//!
//! It recurses along every chain of `$ref`s. And although it decides validity in linear time, it lists all the errors
//! of every branch of every union, each with its whole path. For a recursive union that multiplies with each level.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::{iter, panic, thread};

use guard_core::{Node, Step, contain, walk};
use jsonschema::{Keyword, ValidationError};
use serde_json::Value;

/// Up to this [`reference_depth`], any thread's stack will do.
const SHALLOW: usize = 200;
/// Past this one, references are not followed.
pub(crate) const MAX_REFERENCE_DEPTH: usize = 20_000;
const STACK_PER_LEVEL: usize = 32 << 10;

/// The keyword that counts steps. It is added to every subschema of the schema that errors are listed from.
pub(crate) const METER: &str = "x-dsh-guard-meter";
const MAX_STEPS: usize = 50_000;
/// What the paths of the listed errors may take together.
const MAX_PATH_BYTES: usize = 32 << 20;

thread_local!(static STEPS_LEFT: Cell<usize> = const { Cell::new(0) });

/// The most that a chain of references can nest: it passes through each of them once at most.
pub(crate) fn reference_depth(schema: &Value) -> usize {
    let mut total = 0;
    walk::<()>(schema, |node, path| {
        if matches!(node, Node::Key("$ref" | "$dynamicRef" | "$recursiveRef")) {
            total += path.len() + 1;
        }
        ControlFlow::Continue(())
    });
    total
}

/// Runs `work` on a stack that is deep enough for `reference_depth`. It gives `None` if `work` panics.
pub(crate) fn with_stack<T: Send>(reference_depth: usize, work: impl FnOnce() -> T + Send) -> Option<T> {
    if reference_depth <= SHALLOW {
        return contain(work);
    }
    let builder = thread::Builder::new().stack_size(reference_depth.min(MAX_REFERENCE_DEPTH) * STACK_PER_LEVEL);
    thread::scope(|scope| builder.spawn_scoped(scope, work).ok()?.join().ok())
}

/// Runs `work`, which lists errors of `args`, unless it takes too many steps.
pub(crate) fn metered<T>(args: &Value, work: impl FnOnce() -> T) -> Option<T> {
    STEPS_LEFT.set(MAX_STEPS.min(MAX_PATH_BYTES / longest_path(args).max(1)));
    contain(work)
}

fn longest_path(value: &Value) -> usize {
    let mut longest = 0;
    walk::<()>(value, |node, path| {
        if let Node::Key(key) = node {
            let above: usize = path.iter().map(|step| if let Step::Key(key) = step { key.len() } else { 1 }).sum();
            longest = longest.max(above + key.len());
        }
        ControlFlow::Continue(())
    });
    longest
}

/// Counts the subschemas whose errors are listed. Deciding validity and finding the first error are free.
pub(crate) struct Meter;

impl<'i> Keyword<'i> for Meter {
    fn iter_errors(&self, _: &'i Value) -> Box<dyn Iterator<Item = ValidationError<'i>> + 'i> {
        match STEPS_LEFT.get().checked_sub(1) {
            Some(left) => STEPS_LEFT.set(left),
            // The validator has no other way to be stopped. This runs no panic hook, and `metered` catches it.
            None if cfg!(panic = "unwind") => panic::resume_unwind(Box::new(())),
            None => {}
        }
        Box::new(iter::empty())
    }

    fn validate(&self, _: &'i Value) -> Result<(), ValidationError<'i>> {
        Ok(())
    }

    fn is_valid(&self, _: &'i Value) -> bool {
        true
    }
}
