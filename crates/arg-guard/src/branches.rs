//! Chooses what to report when a value matches no branch of an `anyOf` or `oneOf`.

use std::cmp::Reverse;

use crate::violation::{Problem, Violation};

/// The violations of the branch that the value was most likely meant for. `depth` is the length of the value's path.
pub(crate) fn closest(branches: Vec<Vec<Violation<'_>>>, depth: usize) -> Vec<Violation<'_>> {
    // A branch that could not be judged may be the one that matches.
    if branches.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let (wrong_kind, right_kind): (Vec<_>, Vec<_>) =
        branches.into_iter().partition(|branch| branch.iter().any(|violation| is_mismatch(violation, depth)));
    if right_kind.is_empty() {
        return merge(&wrong_kind, |violation| is_mismatch(violation, depth)).into_iter().collect();
    }
    let is_tag = |violation: &Violation<'_>| is_mismatch(violation, depth + 1) && names_values(violation);
    let tag_for_all = right_kind.iter().flatten().filter(|violation| is_tag(violation)).find_map(|tag| {
        let same_tag = |violation: &Violation<'_>| is_tag(violation) && violation.path == tag.path;
        right_kind.iter().all(|branch| branch.iter().any(same_tag)).then(|| merge(&right_kind, same_tag))?
    });
    let distance = |branch: &Vec<Violation<'_>>| {
        let here = |violation: &&Violation<'_>| violation.path.len() == depth;
        let deepest = branch.iter().map(|violation| violation.path.len()).max();
        (
            branch.iter().filter(|v| is_tag(v)).count(),
            branch.iter().filter(here).count(),
            branch.len(),
            Reverse(deepest),
        )
    };
    let mut closest = right_kind.into_iter().min_by_key(distance).unwrap_or_default();
    // A tag that no branch knows: name every tag, not only the closest branch's.
    if let Some(tag) = tag_for_all {
        closest.retain(|violation| !(is_tag(violation) && violation.path == tag.path));
        closest.insert(0, tag);
    }
    closest
}

fn is_mismatch(violation: &Violation<'_>, depth: usize) -> bool {
    violation.path.len() == depth && matches!(violation.problem, Problem::Mismatch { .. })
}

fn names_values(violation: &Violation<'_>) -> bool {
    matches!(&violation.problem, Problem::Mismatch { values, .. } if !values.is_empty())
}

/// One mismatch that lists what each branch would have taken.
fn merge<'a>(branches: &[Vec<Violation<'a>>], select: impl Fn(&Violation<'a>) -> bool) -> Option<Violation<'a>> {
    // Where a branch has both a type and an enum, the enum says more.
    let narrowest =
        branches.iter().filter_map(|branch| branch.iter().filter(|v| select(v)).max_by_key(|v| names_values(v)));
    let (mut all_values, mut all_types, mut last) = (Vec::new(), Vec::new(), None);
    for violation in narrowest {
        if let Problem::Mismatch { values, types } = &violation.problem {
            add_new(&mut all_values, values);
            add_new(&mut all_types, types);
        }
        last = Some(violation);
    }
    let problem = Problem::Mismatch { values: all_values, types: all_types };
    last.map(|last| Violation { path: last.path.clone(), value: last.value, problem })
}

fn add_new<T: Clone + PartialEq>(all: &mut Vec<T>, more: &[T]) {
    let new: Vec<T> = more.iter().filter(|item| !all.contains(item)).cloned().collect();
    all.extend(new);
}
