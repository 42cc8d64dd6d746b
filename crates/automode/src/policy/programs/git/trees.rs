//! The subcommands that make or remove a work tree.

use guard_shell::Text;

use super::{Use, change_repository, config, history};
use crate::policy::analysis::{Analysis, Content};
use crate::policy::disk::{Style, file_name};
use crate::policy::rules::PROGRAM;

pub(super) fn worktree(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    match (given.word(0), given.from(1)) {
        ("list", _) => {}
        ("add", [path, ..]) => check_out(analysis, given, path, false),
        ("move", [_, path]) => analysis.fill_directory(path),
        // Unforced, git keeps a work tree that has changes. Its `.git` is only a pointer.
        ("remove", [path, ..]) if given.has("f force") => analysis.delete(path, true),
        _ => change_repository(analysis),
    }
    given.values("B").for_each(|branch| history::drop_branches(analysis, &[branch]));
}

pub(super) fn clone(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    if given.command.name == "init" {
        let directory = given.operands.first().map_or_else(|| ".".into(), |directory| (*directory).clone());
        analysis.make_directory(&directory);
        analysis.write(&directory, Content::Keep);
        return add_tree(analysis, &directory, true);
    }
    config::overrides(analysis, given);
    given.values("u upload-pack").for_each(|code| analysis.nested(Some(given.command), code));
    if given.word(0).starts_with("ext::") {
        analysis.object(&PROGRAM);
    }
    analysis.effect("fetches", given.word(0));
    let name =
        Text::from(file_name(given.word(0)).trim_end_matches(".git").replace(Text::HOLE, &Text::NAME.to_string()));
    check_out(analysis, given, given.operands.get(1).copied().unwrap_or(&name), true);
}

fn check_out(analysis: &mut Analysis<'_>, given: &Use<'_>, directory: &Text, is_separate: bool) {
    // When it fails unnoticed, so does the `cd` after it, and what follows runs in the wrong place.
    if given.command.scope.checked {
        analysis.make_directory(directory);
    }
    analysis.fill_directory(directory);
    add_tree(analysis, directory, is_separate);
}

/// The current command makes a work tree in `directory`.
fn add_tree(analysis: &mut Analysis<'_>, directory: &Text, is_separate: bool) {
    let new =
        analysis.location(directory).filter(|place| place.kind.is_none() && analysis.git_plan.new_trees.len() < 64);
    analysis.git_plan.new_trees.extend(new.map(|place| (place.path, is_separate)));
}

/// The new work tree that the current command runs in, and whether it has branches of its own.
pub(super) fn new_tree(analysis: &mut Analysis<'_>) -> Option<(String, bool)> {
    let cwd = analysis.location(&".".into()).filter(|_| !analysis.git_plan.is_elsewhere)?;
    analysis.git_plan.new_trees.iter().rev().find(|(top, _)| Style::NATIVE.is_within(&cwd.path, top)).cloned()
}
