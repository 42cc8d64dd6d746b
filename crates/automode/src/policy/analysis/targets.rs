//! From a word to the files that it names.

use guard_shell::{Search, Source, Text, absolute, glob_matches};

use super::Analysis;
use crate::policy::disk::{Kind, Location, Style, ancestors, names_in, parent};

/// The most paths that one call has the ledger watch.
const MAX_WATCHED: usize = 64;

pub(crate) enum Target<'t> {
    At(Location),
    /// Any of the paths that a search gives.
    Found(&'t Search),
    /// Standard input or output, a pipe, or `/dev/null`.
    Stream,
    Unknown,
}

/// Whether bash opens a network connection for `path`.
pub(super) fn is_socket(path: &str) -> bool {
    path.starts_with("/dev/tcp/") || path.starts_with("/dev/udp/")
}

fn is_stream(path: &str) -> bool {
    let name = path.strip_prefix("/dev/").or_else(|| path.strip_prefix("/proc/self/"));
    name.is_some_and(|name| {
        let is_descriptor =
            name.strip_prefix("fd/").is_some_and(|number| number.bytes().all(|digit| digit.is_ascii_digit()));
        is_descriptor
            || matches!(name, "null" | "stdin" | "stdout" | "stderr" | "tty" | "zero" | "random" | "urandom" | "full")
    })
}

impl Analysis<'_> {
    /// What `word` names. A link at its end is followed if `follows`.
    pub fn locate<'t>(&mut self, word: &'t Text, follows: bool) -> Target<'t> {
        if let Some(search) = word.found() {
            return Target::Found(search);
        }
        if word.value.is_empty()
            || is_stream(&word.value)
            || Style::NATIVE == Style::Windows && word.value.eq_ignore_ascii_case("nul")
        {
            return Target::Stream;
        }
        match absolute(self.now.cwd.as_deref(), &word.value).filter(|_| !word.has_hole() && self.budget.spend(512)) {
            Some(path) => match self.disk.resolve(&path, follows) {
                location if is_stream(&location.path) => Target::Stream,
                location => Target::At(location),
            },
            None => Target::Unknown,
        }
    }

    /// Where `word` is, if it names one path.
    pub fn location(&mut self, word: &Text) -> Option<Location> {
        match self.locate(word, true) {
            Target::At(location) => Some(location),
            _ => None,
        }
    }

    /// The same, where a link is itself what is meant.
    pub fn location_of_link(&mut self, word: &Text) -> Option<Location> {
        match self.locate(word, false) {
            Target::At(location) => Some(location),
            _ => None,
        }
    }

    pub fn is_link(&mut self, word: &Text) -> bool {
        self.location_of_link(word).is_some_and(|location| location.kind == Some(Kind::Link))
    }

    /// The existing paths that `location` could be, given that an unknown number or name is part of it.
    pub(super) fn candidates(&mut self, location: &Location) -> Vec<Location> {
        let Some((before, after)) = location.path.split_once(Text::NAME) else { return Vec::new() };
        let ((directory, start), (end, rest)) =
            (before.rsplit_once('/').unwrap_or_default(), after.split_once('/').unwrap_or((after, "")));
        let pattern = format!("{start}*{end}").replace(Text::NAME, "*");
        let names = names_in(&format!("{directory}/"), 10_000);
        self.budget.spend(64 * names.len());
        let rest = rest
            .split_once(Text::NAME)
            .map_or(rest, |(known, _)| known.rsplit_once('/').map_or("", |(known, _)| known));
        let matching = names.iter().filter(|name| glob_matches(&pattern, name));
        matching
            .map(|name| self.disk.resolve(format!("{directory}/{name}/{rest}").trim_end_matches('/'), false))
            .collect()
    }

    /// The roots of `search`, each as written and as resolved. `None` if one is not known.
    pub(super) fn roots<'s>(&mut self, search: &'s Search) -> Option<Vec<(&'s Text, Location)>> {
        let cwd = std::mem::replace(&mut self.now.cwd, search.cwd.as_deref().map(String::from));
        let locate = |root: &'s Text| match self.locate(root, search.follows_links) {
            Target::At(location) => Some((root, location)),
            _ => None,
        };
        let roots = search.roots.iter().map(locate).collect();
        self.now.cwd = cwd;
        roots
    }

    /// Some file in the directory that `word` names before its first unknown part, as in `~/.ssh/$key`.
    pub(super) fn somewhere_in(&mut self, word: &Text) -> Option<Location> {
        let (directory, _) = word.value.split_once(Text::HOLE)?.0.rsplit_once('/')?;
        self.location(&format!("{directory}/…").into())
    }

    /// The vital directory whose whole content `word` is one part of, as each match of `~/*` is.
    pub(super) fn swept<'l>(&self, word: &Text, location: &'l Location) -> Option<&'l str> {
        let is_sweep = |pattern: &str| {
            matches!(crate::policy::disk::file_name(pattern), "*" | "**" | ".*" | ".[!.]*" | ".[^.]*" | ".??*")
        };
        let sweeps = location.path.ends_with("/*")
            || matches!(word.source.as_deref(), Some(Source::Glob(pattern)) if is_sweep(pattern));
        parent(&location.path).filter(|all| sweeps && self.policy.zones.is_vital(all))
    }

    pub(super) fn is_in_workspace(&self, path: &str) -> bool {
        Style::NATIVE.is_within(path, &self.workspace)
    }

    pub fn is_trusted(&self, path: &str) -> bool {
        self.is_in_workspace(path) || self.is_allowed_path(path) || self.policy.zones.is_temporary(path)
    }

    pub(super) fn is_allowed_path(&self, path: &str) -> bool {
        let allowed =
            self.policy.settings.allow_paths.iter().filter_map(|allowed| absolute(Some(&self.workspace), allowed));
        allowed
            .map(|allowed| self.disk.resolve(&allowed, true))
            .any(|allowed| Style::NATIVE.is_within(path, &allowed.path))
    }

    /// Has the ledger watch `location`, and the outermost directory above it that does not exist yet.
    pub(super) fn watch(&mut self, location: &Location) {
        if self.watch.paths.len() >= MAX_WATCHED || location.path.contains(Text::NAME) {
            return;
        }
        let above = ancestors(&location.path).skip(1);
        let is_missing = |path: &&str| *path != self.workspace && !std::path::Path::new(path).exists();
        let missing = above.take_while(|path| location.kind.is_none() && is_missing(path)).last();
        self.watch.paths.extend(missing.map(String::from));
        self.watch.paths.insert(location.path.clone());
    }

    /// Has the ledger look for new names in `location`, if it is a directory.
    pub(super) fn watch_inside(&mut self, location: &Location) {
        if location.kind == Some(Kind::Directory) && self.watch.directories.len() < 4 && self.is_trusted(&location.path)
        {
            self.watch.directories.insert(location.path.clone());
        }
    }
}
