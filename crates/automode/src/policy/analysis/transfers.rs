//! Effects with a source and a destination: copies, moves and links.

use guard_shell::{Text, absolute};

use super::{Analysis, Content, Target, mark};
use crate::policy::disk::{Kind, Location, Zone, file_name, is_cache, is_output, is_secret_file, parent};
use crate::policy::rules;

impl Analysis<'_> {
    /// The path that `source` gets at `destination`, which may be a directory to put it in.
    pub fn landing(&mut self, source: &Text, destination: &Text, is_into: Option<bool>) -> Text {
        let is_directory = || destination.value.ends_with('/');
        let is_into = is_into.unwrap_or_else(|| {
            is_directory() || self.location(destination).is_some_and(|place| self.disk.is_directory(&place))
        });
        if !is_into || destination.has_hole() {
            return destination.clone();
        }
        let name = if source.has_hole() { Text::NAME.to_string() } else { file_name(&source.value).replace("..", ".") };
        format!("{}/{name}", destination.value.trim_end_matches('/')).into()
    }

    pub fn copy(&mut self, source: &Text, destination: &Text, is_recursive: bool, replaces: bool) {
        if is_recursive {
            self.read_tree(source)
        } else {
            self.read(source)
        }
        let content =
            if source.value == "/dev/null" { Text::default() } else { Text::unknown() }.marked(self.now.marks);
        let Some(place) = self.location(destination) else {
            return self.write(destination, Content::Replace(&content));
        };
        if place.kind.is_some() {
            // New content is an edit, but it is not proven that the old was wanted gone.
            self.doubt();
        }
        if place.kind == Some(Kind::Directory)
            && self.policy.zones.holds_guard(&place.path)
            && place.path != self.workspace
        {
            self.object_to(&rules::RUNS_LATER, self.show(&place.path));
        }
        let was_replaced = self.disk.planned.get(&place.path).is_some_and(|planned| planned.is_replaced);
        self.write_at(&place, if replaces { Content::Replace(&content) } else { Content::Keep });
        if let Some(from) = self.location(source) {
            // A file that the session made is its own new content. Any other is as good as moved over the old.
            let is_other_work = from.kind == Some(Kind::File) && !self.ledger.owns(&from.path);
            if replaces
                && is_other_work
                && place.kind == Some(Kind::File)
                && self.is_trusted(&place.path)
                && !was_replaced
            {
                self.check_overwrite(&place);
            }
            let planned = self.disk.plan(&place.path);
            planned.contents.pop_if(|content| content == "\0");
            planned.is_directory = from.kind == Some(Kind::Directory);
            planned.copied_from = Some(from.path);
        }
    }

    pub fn relocate(&mut self, source: &Text, destination: &Text, replaces: bool) {
        let (from, to) = (self.locate(source, false), self.locate(destination, false));
        match (&from, &to) {
            (_, Target::Stream) => return self.delete(source, true),
            (Target::At(from), _) => {
                self.effect("moves", &from.path);
                if from.kind != Some(Kind::File) {
                    self.check_tree(self.swept(source, from).unwrap_or(&from.path));
                }
                self.check_place(from);
                if from.path.ends_with("/.git") {
                    self.check_loss(from, &rules::DELETE);
                }
            }
            // Files of one name from different directories overwrite each other where they land.
            _ => self.delete(source, true),
        }
        let Target::At(to) = to else { return self.write(destination, Content::Edit) };
        self.write_at(&to, Content::Keep);
        if replaces && to.kind != Some(Kind::Directory) && self.is_trusted(&to.path) {
            match &from {
                Target::At(from) if from.path == to.path => {}
                Target::At(from) if self.is_edit_of(from, &to) => self.check_replace(&to, false),
                _ => self.check_overwrite(&to),
            }
        }
        if let Target::At(from) = from {
            self.plan_move(&from, &to);
        }
    }

    /// Whether the call has made `new` from `old`, as in `jq … a > tmp && mv tmp a`.
    fn is_edit_of(&self, new: &Location, old: &Location) -> bool {
        let planned = self.disk.planned.get(&new.path).filter(|planned| planned.moved_from.is_empty());
        planned.is_some_and(|planned| planned.marks & (mark::FILE | mark::COMMITTED) == mark::FILE)
            && self.read_files.contains(&old.path)
    }

    /// What is at `location` is replaced by other work.
    fn check_overwrite(&mut self, location: &Location) {
        if location.kind.is_some() {
            self.doubt();
        }
        match self.disk.planned.get(&location.path).is_some_and(|planned| planned.is_vacated) {
            true => self.check_moved_in(&location.path, &rules::OVERWRITE),
            false => self.check_loss(location, &rules::OVERWRITE),
        }
    }

    fn plan_move(&mut self, from: &Location, to: &Location) {
        // Under a plain name, a later call could read the secret unnoticed.
        if self.is_secret(from) && !is_secret_file(&to.path) {
            self.now.marks |= mark::SECRET;
            self.object_to(&rules::SECRET_READ, self.show(&from.path));
        }
        // A later call may clear build output without a look inside.
        let is_output = |path: &str| self.show(path).split('/').any(|name| is_cache(name) || is_output(name));
        if from.kind.is_some() && is_output(&to.path) && !is_output(&from.path) && self.is_disposable(&to.path) {
            self.check_loss(from, &rules::DELETE);
        }
        if from.kind.is_some() && !self.ledger.owns(&from.path) {
            self.watch.foreign.insert(to.path.clone());
        }
        let link = self.disk.link(&from.path, from.kind);
        let mut moved_from = self.disk.moved_under(&from.path);
        let marks = self.disk.marks(&from.path) | self.now.marks;
        let source = self.disk.plan(&from.path);
        moved_from.extend(Some(from.path.clone()).filter(|_| !source.is_vacated));
        source.moved_from.clear();
        (source.is_vacated, source.is_removed, source.is_directory) = (true, true, false);
        let planned = self.disk.plan(&to.path);
        planned.moved_from.extend(moved_from);
        (planned.link, planned.copied_from, planned.marks) = (link, Some(from.path.clone()), planned.marks | marks);
    }

    /// A link to `target` is made at `name`.
    pub fn link(&mut self, target: &Text, name: &Text, is_symbolic: bool, replaces: bool) {
        if !is_symbolic {
            // A hard link is the same file under a name that no rule knows.
            self.read(target);
            self.write(target, Content::Keep);
        }
        let Target::At(place) = self.locate(name, false) else { return self.write(name, Content::Edit) };
        self.write_at(&place, Content::Keep);
        if replaces && self.is_trusted(&place.path) {
            self.check_overwrite(&place);
        }
        let base = if is_symbolic { parent(&place.path) } else { self.now.cwd.as_deref() };
        let Some(path) = absolute(base, &target.value).filter(|_| !target.has_hole()) else {
            return self.unknown_target(target);
        };
        let aim = self.disk.resolve(&path, true);
        if !self.is_trusted(&aim.path) {
            self.doubt();
        }
        if self.zone(&aim, false) == Some(Zone::Credentials) {
            self.object_to(&rules::SECRET_READ, self.show(&aim.path));
        }
        if replaces || place.kind.is_none() {
            self.disk.plan(&place.path).link = Some(path);
        }
    }
}
