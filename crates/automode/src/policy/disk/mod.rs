//! What is on the disk, and what the call's earlier commands would have made of it. Nothing here writes.

mod git;
mod ignore;
mod names;
mod style;
mod tree;
mod workspace;
mod zones;

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::Read;

pub(super) use git::{Change, Git};
use guard_shell::Marks;
pub(super) use ignore::may_be_ignored;
pub(super) use names::{is_cache, is_env_file, is_output, is_secret_file, runs_later};
pub(super) use style::{Style, ancestors, file_name, parent};
pub(super) use tree::{Next, Trees};
pub(super) use workspace::Workspaces;
pub(super) use zones::{Zone, Zones};

const MAX_LINKS: usize = 40;
/// No file system takes a longer path.
const MAX_PATH: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    File,
    Directory,
    Link,
    /// A device, a pipe or a socket.
    Special,
}

impl From<fs::FileType> for Kind {
    fn from(kind: fs::FileType) -> Self {
        match (kind.is_file(), kind.is_dir(), kind.is_symlink()) {
            (true, ..) => Self::File,
            (_, true, _) => Self::Directory,
            (.., true) => Self::Link,
            _ => Self::Special,
        }
    }
}

/// A resolved path.
#[derive(Clone, Debug)]
pub(super) struct Location {
    /// Absolute, with no `..` and no links.
    pub path: String,
    /// The paths that led there through links. `~/.ssh/key` is a key even if `~/.ssh` is a link.
    pub aliases: Vec<String>,
    /// What is there now.
    pub kind: Option<Kind>,
}

impl Location {
    pub fn at(path: String, kind: Option<Kind>) -> Self {
        Self { path, aliases: Vec::new(), kind }
    }

    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.path).chain(&self.aliases).map(String::as_str)
    }
}

/// What the call would have done to one path so far.
#[derive(Debug, Default)]
pub(super) struct Planned {
    /// The texts that may have been written there.
    pub contents: Vec<String>,
    /// Whether what is on disk now would surely be gone.
    pub is_replaced: bool,
    pub marks: Marks,
    pub is_directory: bool,
    pub link: Option<String>,
    /// Where the files that were moved here are now.
    pub moved_from: Vec<String>,
    /// Where the file that was copied here is now.
    pub copied_from: Option<String>,
    pub is_removed: bool,
    /// Whether a part of it would have changed in a way that is not known.
    pub is_edited: bool,
    /// Whether what is on disk now would have been moved away.
    pub is_vacated: bool,
}

#[derive(Debug, Default)]
pub(super) struct Disk {
    pub planned: BTreeMap<String, Planned>,
    base: Option<String>,
}

impl Disk {
    pub fn plan(&mut self, path: &str) -> &mut Planned {
        self.planned.entry(path.to_owned()).or_default()
    }

    /// What is planned at `path` and under it.
    pub fn planned_under<'a>(&'a self, path: &str) -> impl Iterator<Item = (&'a String, &'a Planned)> + use<'a> {
        self.planned.get_key_value(path).into_iter().chain(self.planned.range(format!("{path}/")..format!("{path}0")))
    }

    /// Where the files are now that the call would have moved to `path`, or under it.
    pub fn moved_under(&self, path: &str) -> Vec<String> {
        self.planned_under(path).flat_map(|(_, planned)| planned.moved_from.clone()).take(1000).collect()
    }

    /// The marks of what the call would have written to `path`, or to a directory that holds it.
    pub fn marks(&self, path: &str) -> Marks {
        if self.planned.is_empty() {
            return 0;
        }
        let around = ancestors(path).skip(1).filter_map(|path| self.planned.get(path));
        self.planned_under(path)
            .take(1000)
            .map(|(_, planned)| planned)
            .chain(around)
            .fold(0, |marks, planned| marks | planned.marks)
    }

    /// A disk on which the path of the directory `base` is known to hold no links.
    pub fn with_base(base: &str) -> Self {
        Self { base: Some(base.to_owned()), ..Self::default() }
    }

    /// Resolves the absolute `path`. The last name is followed only if `follows`, or a slash ends it.
    pub fn resolve(&self, path: &str, follows: bool) -> Location {
        let mut pending = Style::NATIVE.spell(path);
        let mut aliases = Vec::new();
        'restart: loop {
            let base =
                self.base.as_ref().filter(|base| Style::Posix.is_within(&pending, base) && !self.is_relinked(base));
            let root = base.map_or(style::root_length(&pending), String::len);
            let (root, names) = pending.split_at_checked(root).unwrap_or(("/", ""));
            let (mut path, mut kind) = (root.to_owned(), Some(Kind::Directory));
            let mut names = names.split('/');
            while let Some(name) = names.next() {
                match name {
                    "" | "." => continue,
                    ".." => {
                        path.truncate(parent(&path).map_or(path.len(), str::len));
                        kind = fs::symlink_metadata(&path).ok().map(|metadata| metadata.file_type().into());
                        continue;
                    }
                    _ => path.extend([if path.ends_with('/') { "" } else { "/" }, name]),
                }
                // Links under these lead to this process's files, not to the command's.
                let is_virtual =
                    path.starts_with("/dev/std") || path.starts_with("/dev/fd") || path.starts_with("/proc/");
                let may_exist = kind == Some(Kind::Directory) && path.len() < MAX_PATH && !is_virtual;
                kind = may_exist
                    .then(|| fs::symlink_metadata(&path).ok())
                    .flatten()
                    .map(|metadata| metadata.file_type().into());
                let link = self
                    .link(&path, kind)
                    .filter(|_| aliases.len() < MAX_LINKS && (follows || names.clone().next().is_some()));
                if let Some(target) = link {
                    let rest: String = names.flat_map(|name| ["/", name]).collect();
                    aliases.push(format!("{path}{rest}"));
                    pending = format!("{target}{rest}");
                    continue 'restart;
                }
            }
            aliases.retain(|alias| !alias.contains("/.."));
            return Location { path, aliases, kind };
        }
    }

    /// Whether the call would have put a link at `path`, or above it.
    fn is_relinked(&self, path: &str) -> bool {
        let mut around = ancestors(path);
        !self.planned.is_empty()
            && around.any(|path| self.planned.get(path).is_some_and(|planned| planned.link.is_some()))
    }

    /// Where the link at `path` leads, if it is one.
    pub fn link(&self, path: &str, kind: Option<Kind>) -> Option<String> {
        if let Some(target) = self.planned.get(path).and_then(|planned| planned.link.clone()) {
            return Some(target);
        }
        // `/proc/PID/root` is the root again.
        if path.starts_with("/proc/") && path.ends_with("/root") {
            return Some("/".into());
        }
        let target = kind.filter(|kind| *kind == Kind::Link).and_then(|_| fs::read_link(path).ok())?;
        guard_shell::absolute(parent(path), &target.to_string_lossy()).map(|target| Style::NATIVE.spell(&target))
    }

    /// Whether `location` would be a directory by now.
    pub fn is_directory(&self, location: &Location) -> bool {
        let mut around = ancestors(&location.path);
        match self.planned.get(&location.path) {
            Some(planned) if planned.is_directory => true,
            _ => {
                location.kind == Some(Kind::Directory)
                    && !around.any(|path| self.planned.get(path).is_some_and(|planned| planned.is_removed))
            }
        }
    }
}

/// The first `most` names in a directory, or none if it cannot be read.
pub(super) fn names_in(directory: &str, most: usize) -> Vec<String> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.take(most).map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

/// At most `most` bytes of the regular file at `path`. A pipe or a device is never opened, since that could hang.
pub(super) fn read_bytes(path: &str, most: usize) -> Option<Vec<u8>> {
    let length = fs::metadata(path).ok().filter(Metadata::is_file)?.len();
    let mut bytes = Vec::with_capacity(most.min(length as usize) + 1);
    File::open(path).ok()?.take(most as u64).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// The most that is read of a script, a manifest or an ignore file.
pub(super) const MAX_TEXT: usize = 1 << 20;

/// The text file at `path` without a BOM or CRs, unless it is over [`MAX_TEXT`].
pub(super) fn read_text(path: &str) -> Option<String> {
    let bytes = read_bytes(path, MAX_TEXT + 1).filter(|bytes| bytes.len() <= MAX_TEXT)?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}
