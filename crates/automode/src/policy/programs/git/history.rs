//! The subcommands that drop commits, or change a remote's.

use guard_shell::Text;

use super::{Use, change_repository, new_tree, work_tree};
use crate::policy::analysis::Analysis;
use crate::policy::rules::{FORCE_PUSH, HISTORY, PUSH};

/// Objects if `tips` hold a commit that neither `kept` nor any tag, remote or branch but `dropped` does.
fn check_orphans(analysis: &mut Analysis<'_>, tips: &[String], kept: &[&str], dropped: &[&str]) {
    if !analysis.heeds(&HISTORY) || new_tree(analysis).is_some_and(|(_, is_separate)| is_separate) {
        return;
    }
    let excluded: Vec<_> = dropped.iter().map(|branch| format!("--exclude={branch}")).collect();
    let mut args = vec!["rev-list", "--ignore-missing", "--max-count=3", "--no-commit-header", "--format=%h %s"];
    args.extend(tips.iter().map(String::as_str).chain(["--not"]).chain(kept.iter().copied()));
    args.extend(excluded.iter().map(String::as_str).chain(["--branches", "--remotes", "--tags", "--"]));
    let is_known = args.iter().all(|arg| !arg.contains([Text::HOLE, Text::NAME]))
        && kept.iter().all(|commit| !commit.starts_with('-'));
    match work_tree(analysis).filter(|_| is_known).and_then(|root| analysis.git.ask(&root, &args)) {
        Some(commits) if commits.is_empty() => {}
        Some(commits) => analysis
            .object_to(&HISTORY, format_args!("no other branch holds {}", commits.trim_end().replace('\n', "; "))),
        None => analysis.object_to(&HISTORY, "git cannot show that the commits are kept elsewhere"),
    }
}

pub(super) fn drop_branches(analysis: &mut Analysis<'_>, branches: &[&Text]) {
    let names: Vec<_> = branches.iter().map(|branch| branch.value.as_str()).collect();
    check_orphans(analysis, &names.iter().map(|name| format!("refs/heads/{name}")).collect::<Vec<_>>(), &[], &names);
}

/// The current branch is moved to `target`.
pub(super) fn rewind(analysis: &mut Analysis<'_>, target: &Text) {
    let current =
        work_tree(analysis).and_then(|root| analysis.git.ask(&root, &["branch", "--show-current"])).unwrap_or_default();
    check_orphans(analysis, &["HEAD".into()], &[&target.value], &[current.trim_end()]);
}

pub(super) fn branch(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let deletes = given.has("d D delete");
    let changes = deletes || given.has("m M c C move copy f force u set-upstream-to unset-upstream");
    if !changes && (given.operands.is_empty() || given.has("l list contains no-contains merged no-merged points-at")) {
        return;
    }
    change_repository(analysis);
    let replaced = match given.operands.as_slice() {
        _ if !given.has("D M C f force") || given.has("r remotes") => &[],
        all if deletes => all,
        [.., last] if given.has("m M c C move copy") => std::slice::from_ref(last),
        all => all.get(..1).unwrap_or_default(),
    };
    if !replaced.is_empty() {
        drop_branches(analysis, replaced);
    }
}

/// A forced refspec, such as `+main:topic`, replaces a local branch.
pub(super) fn fetch(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    change_repository(analysis);
    given.values("upload-pack").for_each(|code| analysis.nested(Some(given.command), code));
    for refspec in given.from(1).iter().filter(|refspec| refspec.value.starts_with('+') || given.has("f force")) {
        let branch = refspec.value.split_once(':').map(|(_, local)| local.trim_start_matches("refs/heads/"));
        branch
            .filter(|name| !name.starts_with("refs/"))
            .iter()
            .for_each(|name| drop_branches(analysis, &[&(*name).into()]));
    }
}

pub(super) fn tag(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    if given.has("d delete f force") {
        analysis.object(&HISTORY);
    } else if !given.operands.is_empty() && !given.has("l list n contains merged no-merged points-at") {
        change_repository(analysis);
    }
}

pub(super) fn push(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let rewrites = given.has("f force force-with-lease d delete mirror prune")
        || given.operands.iter().any(|refspec| refspec.value.starts_with(['+', ':']));
    analysis.effect("pushes to", Some(given.word(0)).filter(|remote| !remote.is_empty()).unwrap_or("its upstream"));
    analysis.object(if rewrites { &FORCE_PUSH } else { &PUSH });
}
