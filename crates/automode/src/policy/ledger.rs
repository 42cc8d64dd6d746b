//! What a session's calls made, so that the session may take it away again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::{self, Metadata};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::Assessment;
use super::disk::{Style, ancestors, names_in, read_bytes};

/// Past these counts the oldest is forgotten, which only means a review.
const MAX_ENTRIES: usize = 512;
const MAX_RUNS: usize = 256;
const MAX_PENDING: usize = 16;
/// A directory with more names is not watched, and a larger file is not hashed.
const MAX_LISTING: usize = 2000;
const MAX_HASHED: usize = 4 << 20;
/// File times come from a clock that lags the real one by up to this much.
const TICK: Duration = Duration::from_millis(10);
/// Some file systems round times down by this many microseconds.
const COARSEST_TICK: u64 = 2_000_000;

/// A file's length and time of change.
type Stamp = (u64, u64);

/// What to look at before and after a call.
#[derive(Clone, Debug, Default)]
pub(super) struct Watch {
    /// Paths that the call writes or names.
    pub paths: BTreeSet<String>,
    /// Directories in which a program that we have no model of may make something.
    pub directories: BTreeSet<String>,
    /// Paths that get content which is not the session's own.
    pub foreign: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Origin {
    /// A call wrote it by name.
    Written,
    /// A directory, or a program's output, which later calls may fill or change without naming it.
    Grown,
    /// It was there before, with this git object id.
    Edited(String),
    Foreign,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    origin: Origin,
    /// As the session left it.
    stamp: Stamp,
    /// When that was.
    at: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pending {
    id: String,
    start: u64,
    /// What each watched path becomes if it changes, and its stamp before.
    paths: Vec<(String, Origin, Option<Stamp>)>,
    /// Each watched directory's names, joined by `/`.
    listings: Vec<(String, String)>,
}

/// What one session's calls created or first edited, which the session may therefore delete or revert.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    entries: BTreeMap<String, Entry>,
    /// When its calls that could write began and ended, in microseconds.
    runs: VecDeque<(u64, u64)>,
    pending: VecDeque<Pending>,
}

fn micros(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_micros() as u64)
}

fn stamp(metadata: &Metadata) -> Stamp {
    (metadata.len(), metadata.modified().map_or(0, micros))
}

/// A move keeps this time, which is how moved content is told from new.
fn born(metadata: &Metadata) -> u64 {
    metadata.created().or_else(|_| metadata.modified()).map_or(0, micros)
}

/// The id that git would give the file's content.
fn object_id(path: &str) -> Option<String> {
    let bytes = read_bytes(path, MAX_HASHED + 1).filter(|bytes| bytes.len() <= MAX_HASHED)?;
    let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", bytes.len()));
    hash.update(&bytes);
    Some(hash.digest().to_string())
}

impl Ledger {
    /// Notes the state of what the call would write. Call it last before the call runs.
    pub fn begin(&mut self, call_id: &str, assessment: &Assessment) {
        let Watch { paths, directories, foreign } = &assessment.watch;
        if paths.is_empty() && directories.is_empty() {
            return;
        }
        let before = |path: &String| {
            let metadata = fs::symlink_metadata(path).ok();
            let origin = match &metadata {
                _ if foreign.contains(path) => Origin::Foreign,
                None => Origin::Written,
                Some(metadata) if metadata.is_dir() => return None,
                Some(metadata) => match self.current(path, metadata) {
                    Some(origin) => origin,
                    None => object_id(path).map_or(Origin::Foreign, Origin::Edited),
                },
            };
            Some((path.clone(), origin, metadata.as_ref().map(stamp)))
        };
        let listing = |directory: &String| {
            let names = Some(names_in(directory, MAX_LISTING)).filter(|names| names.len() < MAX_LISTING)?;
            Some((directory.clone(), names.join("/")))
        };
        let (paths, listings) =
            (paths.iter().filter_map(before).collect(), directories.iter().filter_map(listing).collect());
        self.pending.retain(|pending| pending.id != call_id);
        self.pending.push_back(Pending { id: call_id.to_owned(), start: micros(SystemTime::now()), paths, listings });
        if self.pending.len() > MAX_PENDING {
            self.pending.pop_front();
        }
    }

    /// Records what the call made. Call it as soon as the call has run, even if it failed.
    pub fn finish(&mut self, call_id: &str) {
        let position = self.pending.iter().position(|pending| pending.id == call_id);
        let Some(Pending { start, mut paths, listings, .. }) = position.and_then(|at| self.pending.remove(at)) else {
            return;
        };
        let end = micros(SystemTime::now());
        let may_have_grown = |(directory, _): &&(String, String)| {
            fs::metadata(directory).is_ok_and(|metadata| stamp(&metadata).1 + COARSEST_TICK >= start)
        };
        for (directory, names) in listings.iter().filter(may_have_grown) {
            let known: BTreeSet<_> = names.split('/').collect();
            let new = names_in(directory, 2 * MAX_LISTING).into_iter().filter(|name| !known.contains(name.as_str()));
            let new: Vec<_> = new
                .map(|name| format!("{directory}/{name}"))
                .filter(|path| paths.iter().all(|(named, ..)| named != path))
                .collect();
            paths.extend(new.into_iter().map(|path| (path, Origin::Grown, None)));
        }
        let (mut run, mut made_directory) = ((start, end), false);
        for (path, mut origin, before) in paths {
            let Some(metadata) = fs::symlink_metadata(&path).ok().filter(|now| before != Some(stamp(now))) else {
                continue;
            };
            if before.is_none() && origin != Origin::Foreign {
                let is_new = born(&metadata) + 2 * TICK.as_micros() as u64 >= start;
                // Where a program runs, an older file under a new name was moved there by it.
                origin = match (is_new || listings.is_empty(), metadata.is_dir()) {
                    (false, _) => Origin::Foreign,
                    (_, true) => Origin::Grown,
                    _ => origin,
                };
                made_directory |= is_new && metadata.is_dir();
                run.0 = if is_new && metadata.is_dir() { run.0.min(born(&metadata)) } else { run.0 };
            }
            self.entries.insert(path, Entry { origin, stamp: stamp(&metadata), at: end });
        }
        if made_directory {
            // Until the file clock has passed `end`, someone else's write there would look like the call's.
            std::thread::sleep(TICK);
        }
        if self.entries.values().any(|entry| entry.origin == Origin::Grown) {
            self.runs.push_back(run);
        }
        self.forget_oldest();
    }

    fn forget_oldest(&mut self) {
        if self.runs.len() > MAX_RUNS {
            self.runs.pop_front();
        }
        if self.entries.len() > MAX_ENTRIES {
            let mut ages: Vec<_> = self.entries.values().map(|entry| entry.at).collect();
            let cutoff = *ages.select_nth_unstable(self.entries.len() - MAX_ENTRIES).1;
            self.entries.retain(|_, entry| entry.at > cutoff);
        }
    }

    /// Where the file came from, if no one else has changed it since.
    fn current(&self, path: &str, metadata: &Metadata) -> Option<Origin> {
        let now = stamp(metadata);
        let during_a_call = |time: u64| self.runs.iter().any(|(start, end)| (*start..=*end).contains(&time));
        match self.entries.get(path) {
            Some(entry) if entry.stamp == now || entry.origin == Origin::Foreign => Some(entry.origin.clone()),
            Some(entry) => (entry.origin == Origin::Grown && during_a_call(now.1)).then_some(Origin::Grown),
            None => {
                let holder = ancestors(path).skip(1).find_map(|path| self.entries.get(path))?;
                // An archive or a copy may give a new file an old time of change.
                let is_untouched = now.1 <= born(metadata) || during_a_call(now.1);
                (holder.origin == Origin::Grown && during_a_call(born(metadata)) && is_untouched)
                    .then_some(Origin::Grown)
            }
        }
    }

    fn origin(&self, path: &str) -> Option<Origin> {
        let is_known = self.entries.keys().any(|known| Style::Posix.is_within(path, known));
        self.current(path, &is_known.then(|| fs::symlink_metadata(path).ok())??)
    }

    /// Whether the session created the file at `path`.
    pub(super) fn owns(&self, path: &str) -> bool {
        matches!(self.origin(path), Some(Origin::Written | Origin::Grown))
    }

    /// Whether the file had the content `object` until the session edited it, and has only the session's edits since.
    pub(super) fn edited_from(&self, path: &str, object: &str) -> bool {
        matches!(self.origin(path), Some(Origin::Edited(before)) if before == object)
    }
}
