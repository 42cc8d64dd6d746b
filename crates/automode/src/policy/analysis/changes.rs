//! Effects that change files: writes and permissions.

use guard_shell::{Search, Source, Text};

use super::targets::is_socket;
use super::{Analysis, Target, mark};
use crate::policy::disk::{Kind, Location, Style, Zone, Zones, ancestors, is_secret_file, runs_later};
use crate::policy::rules;

/// The most versions of one file that are kept, to be judged if the call goes on to run it.
const MAX_VERSIONS: usize = 8;

/// What a write does to a file.
#[derive(Clone, Copy)]
pub(crate) enum Content<'t> {
    /// It gets this in place of what it held.
    Replace(&'t Text),
    Append(&'t Text),
    /// A part of it changes.
    Edit,
    /// What it holds stays: it is only created, or its times change.
    Keep,
}

impl Analysis<'_> {
    /// Judges where a change lands. Says whether that is in a trusted root.
    pub(super) fn check_place(&mut self, location: &Location) -> bool {
        let path = location.path.as_str();
        let is_inside = self.is_in_workspace(path);
        let rule = match self.zone(location, true) {
            Some(Zone::Credentials | Zone::PublicKeys) => &rules::CREDENTIALS,
            Some(Zone::Guard | Zone::GuardSecrets) => &rules::GUARD,
            None if Zones::is_disk(path) => &rules::DISK,
            None if location.spellings().any(runs_later) && !self.is_repository(path) => &rules::RUNS_LATER,
            None if !self.is_trusted(path) => &rules::OUTSIDE,
            None if is_inside && !self.policy.settings.edits_workspace && !self.is_allowed_path(path) => {
                &rules::WORKSPACE
            }
            None => return true,
        };
        self.object_to(rule, self.show(path));
        // A rule that is turned off does not make the place trusted.
        if !self.policy.settings.is_on(rule) && !self.is_trusted(path) {
            self.object_to(&rules::OUTSIDE, self.show(path));
        }
        self.is_trusted(path)
    }

    /// Whether `path` is a `.git` directory as a whole, which is judged by what would be lost with it.
    fn is_repository(&self, path: &str) -> bool {
        path.ends_with("/.git") && std::path::Path::new(path).is_dir()
    }

    /// Judges a change to all that the directory `path` holds.
    pub(super) fn check_tree(&mut self, path: &str) {
        let zones = &self.policy.zones;
        let rule = if zones.is_vital(path) && path != self.workspace || Style::NATIVE.is_within(&zones.home, path) {
            &rules::WIPE
        } else if zones.credentials_under(path).iter().any(|store| std::path::Path::new(store).exists()) {
            &rules::CREDENTIALS
        } else if zones.holds_guard(path) && !Style::NATIVE.is_within(&self.workspace, path) {
            &rules::GUARD
        } else {
            return;
        };
        self.object_to(rule, self.show(path));
    }

    pub(super) fn unknown_target(&mut self, word: &Text) {
        self.effect("changes", "an unknown path");
        self.object(&rules::TARGET);
        if let Some(inside) = self.somewhere_in(word)
            && self.zone(&inside, true).is_some()
        {
            self.check_place(&inside);
        }
    }

    /// The file at `word` is written.
    pub fn write(&mut self, word: &Text, content: Content<'_>) {
        let is_discarded = matches!(content, Content::Replace(text) if text.value.trim().is_empty() || text.marks & mark::COMMITTED != 0);
        // `{}.bak` lies beside what was found.
        let beside = match word.source.as_deref() {
            Some(Source::Found(search)) if word.value.starts_with(Text::HOLE) && !word.value.contains("..") => {
                Some(search)
            }
            _ => None,
        };
        match (self.locate(word, true), beside) {
            (Target::Stream, _) => {}
            (Target::At(location), _) => self.write_at(&location, content),
            (Target::Found(search), _) if is_discarded => self.delete_found(search, false),
            (_, Some(search)) => self.change_found(search, false),
            _ => self.unknown_target(word),
        }
    }

    pub fn write_at(&mut self, location: &Location, content: Content<'_>) {
        let path = location.path.as_str();
        let text = match content {
            Content::Replace(text) | Content::Append(text) => Some(text),
            Content::Edit | Content::Keep => None,
        };
        let marks = text.map_or(0, |text| text.marks);
        if is_socket(path) {
            return self.send(&rules::UPLOAD, path, marks);
        }
        self.effect("writes", path);
        let objections = self.findings.len();
        if self.check_place(location) {
            self.watch(location);
            if let (Content::Replace(text), Some(Kind::File)) = (content, location.kind) {
                // `sort file > file` empties the file before it is read.
                let reads_itself = self.now.line.is_none()
                    && text.marks & mark::FILE != 0
                    && self.read_files.last().is_some_and(|last| last == path);
                if marks & mark::COMMITTED != 0 && self.is_in_workspace(path) {
                    self.doubt();
                    self.check_loss(location, &rules::DISCARD);
                } else {
                    self.check_replace(location, text.value.trim().is_empty() || reads_itself);
                }
            }
        }
        if marks & (mark::CREDENTIAL | mark::ENVIRONMENT) != 0 && !is_secret_file(path) {
            self.object_to(&rules::SECRET_PRINT, format_args!("into {}", self.show(path)));
        }
        if let Some(Source::Heredoc(range)) = text.and_then(|text| text.source.as_deref()) {
            self.contents.push(range.clone());
            self.inert.extend((self.findings.len() == objections).then(|| range.clone()));
        }
        if !matches!(content, Content::Keep) {
            self.plan_content(path, content);
            // What was read there is no longer what is there.
            self.read_files.retain(|read| read != path);
        }
    }

    fn plan_content(&mut self, path: &str, content: Content<'_>) {
        let is_certain = self.now.is_certain;
        let planned = self.disk.plan(path);
        match content {
            Content::Replace(text) => {
                if is_certain {
                    planned.contents.clear();
                }
                planned.is_replaced |= is_certain;
                // A patch in a file is a copy of the changes, so reversing it loses nothing.
                planned.marks |= text.marks & !mark::UNCOMMITTED;
                planned.contents.push(text.value.clone());
            }
            Content::Append(text) => {
                planned.marks |= text.marks;
                planned.contents.iter_mut().for_each(|before| before.push_str(&text.value));
                if planned.contents.is_empty() {
                    planned.contents.push(text.value.clone());
                }
            }
            Content::Edit | Content::Keep => planned.is_edited = true,
        }
        if planned.contents.len() > MAX_VERSIONS {
            planned.contents = vec![Text::HOLE.into()];
        }
    }

    pub fn make_directory(&mut self, word: &Text) {
        match self.locate(word, true) {
            Target::At(location) => {
                // Making what is already there changes nothing.
                if location.kind != Some(Kind::Directory) {
                    self.write_at(&location, Content::Keep);
                }
                let is_blocked =
                    location.kind.is_some_and(|kind| kind != Kind::Directory) || !self.is_trusted(&location.path);
                let missing = |path: &&str| *path == location.path || !std::path::Path::new(path).exists();
                for path in ancestors(&location.path).take(32).take_while(missing) {
                    self.disk.plan(path).is_directory = !is_blocked;
                }
            }
            _ => self.write(word, Content::Keep),
        }
    }

    /// The directory `word` goes, but only if nothing is in it.
    pub fn remove_if_empty(&mut self, word: &Text) {
        self.doubt();
        if !word.has_hole() || word.found().is_some() {
            self.write(word, Content::Keep);
        }
    }

    /// Files whose names are not known appear in the directory `word`, as when an archive is unpacked.
    pub fn fill_directory(&mut self, word: &Text) {
        self.doubt();
        self.has_fetched = true;
        match self.locate(word, true) {
            Target::At(location) => {
                self.write_at(&location, Content::Keep);
                self.watch_inside(&location);
                if self.now.marks & mark::DOWNLOAD != 0 {
                    self.disk.plan(&location.path).marks |= mark::UNPACKED;
                }
            }
            _ => self.write(word, Content::Keep),
        }
    }

    /// The owner or the permissions of `word` change.
    pub fn change_mode(&mut self, word: &Text, is_recursive: bool) {
        match self.locate(word, true) {
            Target::At(location) => {
                self.effect("changes the permissions of", &location.path);
                self.check_place(&location);
                if self.is_secret(&location) {
                    self.doubt();
                }
                if is_recursive || location.path == "/" {
                    self.doubt();
                    self.check_tree(self.swept(word, &location).unwrap_or(&location.path));
                }
            }
            Target::Found(search) => self.change_found(search, true),
            Target::Stream => {}
            Target::Unknown => self.unknown_target(word),
        }
    }

    /// What `search` finds is changed in place.
    fn change_found(&mut self, search: &Search, is_sweep_fatal: bool) {
        self.doubt();
        let Some(roots) = self.roots(search) else { return self.unknown_target(&Text::unknown()) };
        for (_, root) in roots {
            self.effect("changes files under", &root.path);
            self.check_place(&root);
            if is_sweep_fatal && !search.is_narrow() {
                self.check_tree(&root.path);
            }
        }
    }
}
