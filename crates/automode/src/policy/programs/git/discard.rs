//! The subcommands that throw away uncommitted work.

use guard_shell::{Text, glob_matches};

use super::{Use, change_repository, history, new_tree, work_tree};
use crate::policy::analysis::{Analysis, mark};
use crate::policy::disk::{Change, Location, Style, file_name, read_text};
use crate::policy::rules::{DISCARD, HISTORY};

/// What files are reset to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum To {
    Index,
    Commit,
}

/// The paths that a command is limited to.
struct Paths(Option<Vec<String>>);

impl Paths {
    /// With no words, or with one that only git can resolve, it is the whole work tree.
    fn new(analysis: &mut Analysis<'_>, words: &[&Text]) -> Self {
        let resolve =
            |word: &&Text| Some(analysis.location_of_link(word).filter(|_| !word.value.starts_with(':'))?.path);
        Self(words.iter().map(resolve).collect::<Option<Vec<_>>>().filter(|paths| !paths.is_empty()))
    }

    /// The parts of `changed`, a file or a directory, that are among them.
    fn within<'p>(&'p self, changed: &'p str) -> Vec<&'p str> {
        let Some(paths) = &self.0 else { return vec![changed] };
        let is_glob = |path: &str| path.contains(['*', '?', '[']);
        let covers =
            |path: &String| Style::NATIVE.is_within(changed, path) || is_glob(path) && glob_matches(path, changed);
        if paths.iter().any(covers) {
            vec![changed]
        } else {
            paths.iter().map(String::as_str).filter(|path| Style::NATIVE.is_within(path, changed)).collect()
        }
    }

    fn may_exist(&self) -> bool {
        self.0.as_ref().is_none_or(|paths| {
            paths.iter().any(|path| path.contains(['*', '?', '[']) || std::fs::symlink_metadata(path).is_ok())
        })
    }
}

/// Calls `judge` with the work tree's changes, or objects if git cannot show them.
fn with_changes(analysis: &mut Analysis<'_>, judge: impl FnOnce(&mut Analysis<'_>, &[Change])) {
    change_repository(analysis);
    if !analysis.heeds(&DISCARD) {
        return;
    }
    if let Some((top, _)) = new_tree(analysis) {
        return analysis.check_moved_in(&top, &DISCARD);
    }
    match work_tree(analysis).and_then(|root| analysis.git.snapshot(&root, &root)) {
        Some(snapshot) => {
            analysis.effect("discards changes in", &snapshot.root);
            judge(analysis, &snapshot.changes);
        }
        None => analysis.object_to(&DISCARD, "git cannot show what would be lost"),
    }
}

/// Tracked files among `words` are reset.
pub(super) fn revert(analysis: &mut Analysis<'_>, words: &[&Text], to: To) {
    let paths = Paths::new(analysis, words);
    if !paths.may_exist() {
        return change_repository(analysis);
    }
    with_changes(analysis, |analysis, changes| {
        let plan = &analysis.git_plan;
        let is_lost = |change: &&Change| match change.status {
            [b'?', _] => plan.has_added && to == To::Commit && !plan.has_saved_untracked,
            _ if plan.has_saved_changes => false,
            [_, b'M' | b'T' | b'A'] | [b'U', _] => true,
            [staged, _] => to == To::Commit && matches!(staged, b'M' | b'A' | b'T'),
        };
        let lost = changes.iter().filter(is_lost).filter(|change| !paths.within(&change.path).is_empty());
        let lost: Vec<_> = lost
            .filter(|change| !analysis.is_own_change(change, to == To::Index))
            .map(|change| change.path.clone())
            .collect();
        analysis.report_lost(&DISCARD, &lost);
    });
}

/// `git diff | git apply -R`, which is a reset by another name.
pub(in crate::policy::programs) fn reverse_patch(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    if given.has("R reverse") && given.command.marks() & mark::UNCOMMITTED != 0 {
        revert(analysis, &[], To::Index);
    }
}

/// `git archive HEAD | tar x`, which in the work tree is one too.
pub(in crate::policy::programs) fn unpack_commit(analysis: &mut Analysis<'_>, directory: &Text) {
    let top = (analysis.now.marks & mark::COMMITTED != 0).then(|| work_tree(analysis)).flatten();
    if top.is_some() && top == analysis.location(directory).map(|place| place.path) {
        revert(analysis, &[], To::Index);
    }
}

pub(super) fn reset(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    if given.has("hard merge")
        || given.operands.iter().any(|word| word.has_hole()) && given.unknown && given.operands.len() > 1
    {
        revert(analysis, &[], To::Commit);
    }
    change_repository(analysis);
    match given.operands.first() {
        Some(target) if given.has("hard keep merge") && target.value != "HEAD" => history::rewind(analysis, target),
        // What a commit earlier in the call saved may be loose again.
        _ => analysis.git_plan.has_saved_changes = false,
    }
}

pub(super) fn checkout(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    given.values("B C force-create").for_each(|branch| history::drop_branches(analysis, &[branch]));
    let creates = given.has("b B c C create force-create orphan");
    let is_path = |analysis: &mut Analysis<'_>, word| {
        Paths::new(analysis, &[word]).may_exist() && !word.value.starts_with(Text::HOLE)
    };
    // Without `--`, a first word that names no file is a commit.
    let commits = match (given.separator, given.operands.first()) {
        _ if creates || given.command.name == "switch" => given.operands.len(),
        (Some(before), _) => before,
        (None, Some(first)) => usize::from(first.found().is_none() && !is_path(analysis, first)),
        (None, None) => 0,
    };
    match given.from(commits) {
        _ if given.has("pathspec-from-file") => revert(analysis, &[], To::Commit),
        [] if given.has("f force discard-changes p patch") => revert(analysis, &[], To::Commit),
        [] => change_repository(analysis),
        // These choose a side of a conflict, and both sides are in commits.
        _ if given.has("ours theirs") && given.operands.iter().all(|path| path.value != ".") => {
            change_repository(analysis)
        }
        paths => revert(analysis, paths, if commits > 0 { To::Commit } else { To::Index }),
    }
}

pub(super) fn restore(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    match (given.has("S staged"), given.has("W worktree")) {
        (true, false) => change_repository(analysis),
        (true, true) => revert(analysis, &given.operands, To::Commit),
        (false, _) => revert(analysis, &given.operands, To::Index),
    }
}

pub(super) fn clean(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let here = Text::from(".");
    let paths = Paths::new(analysis, &Use::or_here(&given.operands, &here).collect::<Vec<_>>());
    let takes_directories = given.has("d") || !given.operands.is_empty();
    let is_kept = |path: &str| {
        !given.has("X")
            && given.values("e exclude").any(|glob| glob_matches(glob.value.trim_matches('/'), file_name(path)))
    };
    with_changes(analysis, |analysis, changes| {
        let is_taken = |change: &&Change| match &change.status {
            b"??" => !given.has("X") && !analysis.git_plan.has_saved_untracked,
            b"!!" => given.has("x X"),
            _ => false,
        };
        let taken =
            changes.iter().filter(is_taken).flat_map(|change| paths.within(&change.path)).filter(|path| !is_kept(path));
        let taken = taken.map(|path| analysis.disk.resolve(path, false));
        let taken: Vec<Location> =
            taken.filter(|place| takes_directories || !analysis.disk.is_directory(place)).collect();
        analysis.check_losses(&taken, &DISCARD);
    });
}

/// Aborting takes back what git merged, and with it the conflicts that were resolved and the edits made since.
pub(super) fn abort(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    given.values("x exec").for_each(|code| analysis.nested(Some(given.command), code));
    if !given.has("abort skip") {
        return change_repository(analysis);
    }
    with_changes(analysis, |analysis, changes| {
        let root = work_tree(analysis).unwrap_or_default();
        let resolved = analysis.git.ask(&root, &["ls-files", "-z", "--resolve-undo"]).unwrap_or_default();
        let is_resolved = |path: &str| {
            resolved
                .split('\0')
                .filter_map(|line| line.split_once('\t'))
                .any(|(_, name)| Style::Posix.below(path, &root) == Some(name))
        };
        let is_lost = |change: &&Change| match change.status {
            [b'U', _] => read_text(&change.path).is_some_and(|text| !text.contains("<<<<<<<")),
            [_, edited] => edited == b'M' || is_resolved(&change.path),
        };
        let lost: Vec<_> = changes
            .iter()
            .filter(is_lost)
            .filter(|change| !analysis.is_own_change(change, true))
            .map(|change| change.path.clone())
            .collect();
        analysis.report_lost(&DISCARD, &lost);
    });
}

pub(super) fn stash(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    if given.is("list|show") {
        return;
    }
    change_repository(analysis);
    let is_whole = (given.operands.is_empty() || given.is("save") || given.is("push") && given.operands.len() == 1)
        && !given.has("p patch k keep-index S staged");
    let saves = is_whole && analysis.now.is_certain;
    analysis.git_plan.has_saved_changes = saves;
    analysis.git_plan.has_saved_untracked = saves && given.has("u include-untracked a all");
    if given.is("drop|clear") {
        analysis.object(&HISTORY);
    }
}

pub(super) fn add(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    change_repository(analysis);
    analysis.git_plan.has_added |= !given.has("u update");
    // A secret that is forced past `.gitignore` leaves with the next push.
    given.operands.iter().filter(|_| given.has("f force")).for_each(|path| analysis.mention(path, false));
}
