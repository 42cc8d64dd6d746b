//! Effects that delete: a path, a tree, or what a search selects.

use guard_shell::{Search, Text};

use super::{Analysis, Target};
use crate::policy::disk::{Kind, Location, Style};
use crate::policy::rules;

impl Analysis<'_> {
    /// `word` is deleted, with all under it if `is_recursive`.
    pub fn delete(&mut self, word: &Text, is_recursive: bool) {
        self.doubt();
        match self.locate(word, false) {
            Target::Stream => {}
            Target::Unknown => {
                self.unknown_target(word);
                word.fallback().iter().for_each(|default| self.delete(default, is_recursive));
            }
            Target::Found(search) => self.delete_found(search, is_recursive),
            Target::At(location) => {
                if let Some(all) = self.swept(word, &location).filter(|_| is_recursive) {
                    self.check_tree(all);
                }
                self.candidates(&location).iter().for_each(|candidate| self.delete_at(candidate, is_recursive));
                self.delete_at(&location, is_recursive);
            }
        }
    }

    pub fn delete_at(&mut self, location: &Location, is_recursive: bool) {
        self.effect("deletes", &location.path);
        if is_recursive && location.kind != Some(Kind::File) {
            self.check_tree(&location.path);
        }
        if self.check_place(location) && (is_recursive || location.kind != Some(Kind::Directory)) {
            self.check_loss(location, &rules::DELETE);
        }
        if self.disk.planned.len() < 10_000 {
            let planned = self.disk.plan(&location.path);
            (planned.is_removed, planned.is_directory) = (true, false);
        }
    }

    pub(super) fn delete_found(&mut self, search: &Search, is_recursive: bool) {
        let Some(roots) = self.roots(search) else { return self.unknown_target(&Text::unknown()) };
        for (written, root) in roots {
            self.effect("deletes files under", &root.path);
            if !search.is_narrow() && root.kind != Some(Kind::File) && self.policy.zones.is_vital(&root.path) {
                self.check_tree(&root.path);
            }
            if !self.is_trusted(&root.path) || self.zone(&root, true).is_some() {
                self.check_place(&root);
                continue;
            }
            self.check_moved_in(&root.path, &rules::DELETE);
            match root.kind.map(|kind| self.trees.select(search, &written.value, (&root.path, kind), usize::MAX)) {
                None => {}
                Some(None) => self
                    .object_to(&rules::DELETE, format_args!("{} holds too many files to check", self.show(&root.path))),
                Some(Some(selected)) => self.delete_selected(selected, is_recursive, search.follows_links),
            }
        }
    }

    fn delete_selected(&mut self, selected: Vec<(String, Kind)>, is_recursive: bool, follows_links: bool) {
        let mut locations: Vec<Location> = Vec::new();
        for (path, kind) in selected {
            let is_covered =
                is_recursive && locations.last().is_some_and(|last| Style::Posix.is_within(&path, &last.path));
            if kind == Kind::Link && follows_links {
                self.object_to(&rules::TARGET, format_args!("it follows the link {}", self.show(&path)));
            } else if !is_covered && (is_recursive || kind != Kind::Directory) {
                locations.push(Location::at(path, Some(kind)));
            }
        }
        self.check_losses(&locations, &rules::DELETE);
        for location in &locations {
            self.effect("deletes", &location.path);
            self.check_place(location);
        }
    }
}
