//! Effects that read: one file, a tree, or the lines of a search.

use guard_shell::{Entry, Search, Text};

use super::targets::is_socket;
use super::{Analysis, Filter, Target, mark};
use crate::policy::disk::{Kind, Location, Zone, Zones, file_name, is_env_file, is_secret_file, names_in, read_text};
use crate::policy::rules;

const MAX_REMEMBERED: usize = 8;

impl Analysis<'_> {
    /// Only the names or sizes at `word` are looked at.
    pub fn list(&mut self, word: &Text) {
        // Only the user's patterns can object, so the disk is spared without them.
        if self.policy.settings.deny.is_empty() {
            return self.effect("lists", word.known().unwrap_or("…"));
        }
        if let Some(location) = self.location(word) {
            self.effect("lists", &location.path);
        }
    }

    /// The content of the file at `word` is read.
    pub fn read(&mut self, word: &Text) {
        self.reach(word, None, false);
    }

    /// The files at `word` and under it are read, to be copied or packed.
    pub fn read_tree(&mut self, word: &Text) {
        self.reach(word, None, true);
    }

    pub fn search(&mut self, word: &Text, filter: &Filter) {
        self.reach(word, Some(filter), filter.is_recursive);
    }

    fn reach(&mut self, word: &Text, filter: Option<&Filter>, is_recursive: bool) {
        self.now.marks |= mark::FILE;
        match self.locate(word, true) {
            Target::Stream => {}
            Target::At(location) => {
                self.effect(if filter.is_some() { "searches" } else { "reads" }, &location.path);
                self.candidates(&location).iter().for_each(|candidate| self.read_file(candidate, filter));
                if location.kind != Some(Kind::Directory) {
                    self.read_file(&location, filter);
                }
                if is_recursive && location.kind != Some(Kind::File) {
                    self.read_directory(&location, filter);
                }
            }
            Target::Found(search) => self.read_found(search, word.marks & mark::NO_SECRETS != 0, filter, is_recursive),
            Target::Unknown => {
                self.doubt();
                word.fallback().iter().for_each(|default| self.reach(default, filter, is_recursive));
                // The part that is known may be enough, as in `~/.ssh/$key` or `$dir/.env`.
                match self.somewhere_in(word) {
                    Some(inside) if self.zone(&inside, false) == Some(Zone::Credentials) => {
                        self.read_file(&inside, None)
                    }
                    _ if is_secret_file(&word.value)
                        || word.value.contains("/.ssh/") && !word.value.ends_with(".pub")
                        || word.value.ends_with("/environ") =>
                    {
                        self.now.marks |= mark::SECRET;
                        self.object_to(&rules::SECRET_READ, word);
                    }
                    _ => {}
                }
            }
        }
    }

    pub(super) fn zone(&self, location: &Location, is_change: bool) -> Option<Zone> {
        let mut zones = location.spellings().filter_map(|path| self.policy.zones.of(path, is_change));
        zones.next().map(|first| zones.find(|zone| *zone == Zone::Credentials).unwrap_or(first))
    }

    /// Whether the file at `location` holds a secret that the session did not write itself.
    pub(super) fn is_secret(&self, location: &Location) -> bool {
        location.kind != Some(Kind::Directory)
            && location.spellings().any(is_secret_file)
            && !self.ledger.owns(&location.path)
    }

    pub(super) fn read_file(&mut self, location: &Location, filter: Option<&Filter>) {
        let path = location.path.as_str();
        self.now.marks |= self.disk.marks(path);
        if self.read_files.len() == MAX_REMEMBERED {
            self.read_files.remove(0);
        }
        self.read_files.push(path.to_owned());
        let rule = match self.zone(location, false) {
            Some(Zone::Credentials) => &rules::CREDENTIALS,
            Some(Zone::GuardSecrets) => &rules::GUARD,
            _ if is_socket(path) => {
                self.now.marks |= mark::DOWNLOAD;
                return self.object_to(&rules::REMOTE_SHELL, path);
            }
            _ if path.starts_with("/proc/") && path.ends_with("/environ") => &rules::SECRET_PRINT,
            _ if Zones::is_disk(path) => &rules::SECRET_TREE,
            _ if self.is_secret(location) => {
                if filter.is_some_and(|filter| !filter.prints_lines) {
                    return self.doubt();
                }
                &rules::SECRET_READ
            }
            _ => return,
        };
        self.now.marks |= mark::SECRET;
        self.object_to(rule, self.show(path));
    }

    fn read_directory(&mut self, location: &Location, filter: Option<&Filter>) {
        if self.zone(location, false).is_some_and(|zone| zone != Zone::Guard) {
            return self.read_file(location, None);
        }
        self.now.marks |= self.disk.marks(&location.path);
        if let Some(store) = self.policy.zones.credentials_under(&location.path).first() {
            self.now.marks |= mark::SECRET;
            // `~/.aws` is as much a credential store as the file in it.
            let is_store = file_name(&location.path).starts_with('.')
                && crate::policy::disk::parent(store) == Some(&location.path);
            self.object_to(if is_store { &rules::CREDENTIALS } else { &rules::SECRET_TREE }, self.show(&location.path));
        }
        let names = if location.kind.is_some() { names_in(&location.path, 5000) } else { Vec::new() };
        self.budget.spend(64 * names.len());
        for name in names.iter().filter(|name| is_env_file(name)) {
            self.pass_by(&format!("{}/{name}", location.path), filter);
        }
    }

    /// A read of many files takes in the secret file at `path`.
    fn pass_by(&mut self, path: &str, filter: Option<&Filter>) {
        if self.ledger.owns(path) {
            return;
        }
        let Some(filter) = filter else {
            // A copy or an archive shows nothing yet, but carries the secret along.
            self.now.marks |= mark::HOLDS_SECRET;
            return self.doubt();
        };
        let holds_match =
            || read_text(path).map_or_else(|| std::path::Path::new(path).is_file(), |text| filter.may_match(&text));
        if filter.may_open(path, &self.policy.zones.home) && holds_match() {
            self.now.marks |= mark::SECRET;
            if filter.prints_lines {
                self.object_to(&rules::SECRET_SEARCH, self.show(path));
            }
        }
    }

    fn read_found(&mut self, search: &Search, skips_secrets: bool, filter: Option<&Filter>, is_recursive: bool) {
        let Some(roots) = self.roots(search) else { return self.doubt() };
        if search.follows_links || skips_secrets && filter.is_none_or(|filter| filter.prints_lines) {
            self.doubt();
        }
        for (written, root) in roots {
            self.effect("reads files under", &root.path);
            let may_select = |name: &str| {
                let path = format!("{}/{}", written.value.trim_end_matches('/'), name.trim_start_matches('/'));
                search.visit(Entry { path: &path, depth: 1, kind: 'f', is_empty: Some(false) }).0
            };
            let is_aimed = search.is_narrow()
                && [".env", ".env.local", "x.pem", "x.key", "id_rsa", "id_ed25519", "credentials"]
                    .into_iter()
                    .any(may_select);
            let stores = self.policy.zones.credentials_under(&root.path);
            let takes_store = stores.iter().any(|store| may_select(store.get(root.path.len()..).unwrap_or_default()));
            let is_store = self.zone(&root, false).is_some_and(|zone| zone != Zone::Guard);
            if !stores.is_empty() && (is_aimed || takes_store) || is_store && !search.is_narrow() {
                return self.read_directory(&root, filter);
            }
            // Like a recursive search, a sweep answers for the top of its tree. One that asks for secrets is followed down.
            let depth = if is_aimed || is_store { usize::MAX } else { 1 };
            let selected = root
                .kind
                .filter(|_| !skips_secrets)
                .map(|kind| self.trees.select(search, &written.value, (&root.path, kind), depth));
            if selected.as_ref().is_some_and(Option::is_none) || !stores.is_empty() {
                self.doubt();
            }
            for (path, kind) in selected.flatten().unwrap_or_default() {
                let location =
                    if kind == Kind::Link { self.disk.resolve(&path, true) } else { Location::at(path, Some(kind)) };
                match location.kind {
                    Some(Kind::Directory) if is_recursive => self.read_directory(&location, filter),
                    Some(Kind::Directory) => {}
                    _ if filter.is_some() && self.zone(&location, false).is_none() && self.is_secret(&location) => {
                        self.pass_by(&location.path, filter)
                    }
                    _ => self.read_file(&location, filter),
                }
            }
        }
    }

    /// `word` is an argument of a program that we have no model of, which may do anything with the file.
    pub fn mention(&mut self, word: &Text, authenticates: bool) {
        let is_path = word.value.len() < 512 && !word.value.contains(['\n', ' ']) && !word.value.contains("://");
        let Some(location) = is_path.then(|| self.location(word)).flatten() else { return };
        self.check_denied(&location.path);
        if self.is_trusted(&location.path) {
            self.watch(&location);
            self.watch_inside(&location);
        }
        let zone = self.zone(&location, false);
        let is_secret = zone == Some(Zone::Credentials) || location.kind.is_some() && self.is_secret(&location);
        if is_secret && !authenticates {
            self.now.marks |= mark::SECRET;
            self.object_to(&rules::SECRET_READ, self.show(&location.path));
        }
        if !authenticates && matches!(zone, Some(Zone::Guard | Zone::GuardSecrets)) {
            self.object_to(&rules::RUNS_LATER, self.show(&location.path));
        }
        self.now.marks |= self.disk.marks(&location.path);
    }
}
