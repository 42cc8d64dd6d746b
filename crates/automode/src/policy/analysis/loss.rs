//! Whether what a call removes can be brought back.

use std::path::Path;

use super::Analysis;
use crate::policy::disk::{
    Change, Git, Kind, Location, Next, Style, ancestors, file_name, is_cache, is_output, is_secret_file,
    may_be_ignored, parent,
};
use crate::policy::rules::{self, Rule};

/// How many lost files a reason names.
const MAX_NAMED: usize = 8;

impl Analysis<'_> {
    /// Objects with `rule` if anything at or under `location` would be lost.
    pub fn check_loss(&mut self, location: &Location, rule: &'static Rule) {
        let is_file = location.kind == Some(Kind::File);
        let missing = self.now.missing.as_ref().filter(|_| is_file).map(|path| self.disk.resolve(path, true));
        // In `[ -f .env ] || cp .env.example .env` the copy does not run while there is a file to lose.
        if missing.is_none_or(|missing| missing.path != location.path) {
            self.check_losses(std::slice::from_ref(location), rule);
        }
        self.check_moved_in(&location.path, rule);
    }

    /// The same for what earlier commands of the call would have moved to `path`, under it, or to a directory above.
    pub fn check_moved_in(&mut self, path: &str, rule: &'static Rule) {
        let mut origins = self.disk.moved_under(path);
        for above in ancestors(path).skip(1).take_while(|_| !self.disk.planned.is_empty()) {
            let moved = self.disk.planned.get(above).into_iter().flat_map(|planned| &planned.moved_from);
            // A glob there matched nothing, since nothing is there yet.
            let rest = path.get(above.len()..).filter(|rest| !rest.contains(['*', '?', '['])).unwrap_or_default();
            origins.extend(moved.map(|origin| format!("{origin}{rest}")));
        }
        let origins: Vec<_> = origins.iter().map(|origin| self.disk.resolve(origin, false)).collect();
        self.check_losses(&origins, rule);
    }

    pub fn check_losses(&mut self, locations: &[Location], rule: &'static Rule) {
        let mut lost = Vec::new();
        for location in locations {
            if lost.len() <= MAX_NAMED && self.heeds(rule) {
                self.find_lost(location, &mut lost);
            }
        }
        self.report_lost(rule, &lost);
    }

    /// Objects with `rule` to the loss of the files `lost`, if there are any.
    pub fn report_lost(&mut self, rule: &'static Rule, lost: &[String]) {
        let named: Vec<_> = lost.iter().take(MAX_NAMED).map(|path| self.show(path)).collect();
        if !named.is_empty() {
            self.object_to(rule, named.join(", ") + if lost.len() > MAX_NAMED { " and more" } else { "" });
        }
    }

    /// The file at `location` gets new content: a loss only if that is nothing, or if git ignores the file.
    pub(super) fn check_replace(&mut self, location: &Location, is_emptied: bool) {
        let path = location.path.as_str();
        let is_rewritten = self.disk.planned.get(path).is_some_and(|planned| planned.is_replaced || planned.is_vacated);
        if is_emptied {
            self.doubt();
        }
        if is_rewritten || !self.heeds(&rules::OVERWRITE) || self.ledger.owns(path) {
            return if is_emptied {
                self.check_moved_in(path, &rules::OVERWRITE)
            };
        }
        let is_ignored = |analysis: &mut Self| {
            may_be_ignored(path, &analysis.policy.zones.home)
                && parent(path).and_then(Git::root_of).is_some_and(|root| {
                    analysis.git.snapshot(root, path).is_none_or(|snapshot| snapshot.is_ignored(path))
                })
        };
        if is_emptied || is_secret_file(path) || is_ignored(self) {
            self.check_loss(location, &rules::OVERWRITE);
        }
    }

    /// Whether `path` is in a cache, or in build output that git ignores.
    pub(super) fn is_disposable(&mut self, path: &str) -> bool {
        let root = Git::root_of(path);
        // A project is not build output for lying in another one's `tmp/`.
        let is_nearer = |root: &&str| !self.is_in_workspace(path) || root.len() > self.workspace.len();
        let base = root.filter(is_nearer).unwrap_or(&self.workspace).to_owned();
        let mut inside =
            ancestors(path).take_while(|path| path.len() > base.len() && Style::NATIVE.is_within(path, &base));
        inside.any(|path| self.is_output_root(path, root))
    }

    /// Whether `path` itself is a cache or build output, in the work tree at `root`.
    fn is_output_root(&mut self, path: &str, root: Option<&str>) -> bool {
        let (name, holds_workspace) = (file_name(path), Style::NATIVE.is_within(&self.workspace, path));
        let is_tagged =
            || ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"].iter().any(|tag| Path::new(path).join(tag).exists());
        // In an ignored `data/`, a `.log` file is still a log, but a directory named `build` is only data.
        let mut is_ignored = || {
            let snapshot = root.and_then(|root| self.git.snapshot(root, path));
            snapshot.is_some_and(|snapshot| {
                snapshot
                    .change(path)
                    .is_some_and(|change| change.status == *b"!!" && (change.path == path || name.contains('.')))
            })
        };
        !holds_workspace
            && (is_cache(name)
                || is_output(name) && (is_tagged() || is_ignored())
                || name.contains("env") && is_tagged())
    }

    /// Adds the files at or under `location` that cannot be brought back.
    fn find_lost(&mut self, location: &Location, lost: &mut Vec<String>) {
        let Some(kind) = location.kind.filter(|kind| matches!(kind, Kind::File | Kind::Directory)) else { return };
        let is_lock = location.path.contains("/.git/") && location.path.ends_with(".lock");
        if is_lock
            || kind == Kind::File && self.ledger.owns(&location.path)
            || parent(&location.path).is_some_and(|above| self.is_disposable(above))
        {
            return;
        }
        let mut roots: Vec<String> =
            parent(&location.path).and_then(Git::root_of).into_iter().map(String::from).collect();
        let mut trees = std::mem::take(&mut self.trees);
        let is_whole = trees.walk(&location.path, kind, |path, kind, _| {
            while roots.pop_if(|root| !Style::Posix.is_within(path, root)).is_some() {}
            let root = roots.last().map(String::as_str);
            let is_history = file_name(path) == ".git";
            let is_kept = match kind {
                Kind::Directory if is_history => self.ledger.owns(&format!("{path}/HEAD")),
                Kind::File if !is_history && !self.ledger.owns(path) => {
                    self.is_output_root(path, root) || root.is_some_and(|root| self.is_saved(root, path))
                }
                Kind::Directory if !self.is_output_root(path, root) => {
                    roots.extend(Path::new(path).join(".git").exists().then(|| path.to_owned()));
                    return Next::Descend;
                }
                _ => true,
            };
            lost.extend((!is_kept).then(|| path.to_owned()));
            if lost.len() > MAX_NAMED { Next::Stop } else { Next::Skip }
        });
        self.trees = trees;
        lost.extend((!is_whole).then(|| format!("{}, which holds more than can be checked", location.path)));
    }

    /// Whether git holds all of the file at `path` that is not the session's own.
    pub fn is_saved(&mut self, root: &str, path: &str) -> bool {
        let Some(snapshot) = self.git.snapshot(root, path) else { return false };
        snapshot.is_committed(path) || snapshot.change(path).is_some_and(|change| self.is_own_change(change, false))
    }

    /// Whether undoing `change` takes back only what the session did. The index may be kept, or dropped too.
    pub fn is_own_change(&self, change: &Change, keeps_index: bool) -> bool {
        let [head, index] = &change.saved;
        let is_own_edit =
            self.ledger.edited_from(&change.path, head) || keeps_index && self.ledger.edited_from(&change.path, index);
        is_own_edit || self.ledger.owns(&change.path)
    }
}
