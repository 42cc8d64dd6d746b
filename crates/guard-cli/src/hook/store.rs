//! One private, locked file for each session: its canary on the first line, and its [`State`] on the second.
//!
//! The file is overwritten in place, since replacing it by a rename makes ext4 flush it. The first line's bytes never
//! change, so a write that is cut short cannot lose the canary.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use automode::Machine;
use canary::Canary;
use guard_core::{lock_within, open_private};

use super::state::State;
use crate::agent::Agent;
use crate::config::is_absent;
use crate::digest::sha256;

const LOCK_PATIENCE: Duration = Duration::from_secs(20);
const LIFETIME: Duration = Duration::from_hours(30 * 24);

/// What was wrong with a session's file.
pub enum Damage {
    /// The second line was unreadable, and has been reset.
    State,
    /// The canary is lost, and has been replaced.
    Canary,
    /// The file is there, but cannot be read.
    Unreadable(io::Error),
}

/// A session's file, locked until this is dropped.
pub struct Store {
    pub canary: Canary,
    pub state: State,
    pub damage: Option<Damage>,
    file: io::Result<File>,
    saved: Vec<u8>,
}

pub fn directory(machine: &Machine) -> PathBuf {
    machine.state_dir().join("sessions")
}

pub fn path(machine: &Machine, agent: Agent, session_id: &str) -> PathBuf {
    let is_plain = |byte: u8| matches!(byte, b'0'..=b'9' | b'a'..=b'z' | b'-');
    let is_file_name = session_id.len() <= 48 && session_id.bytes().all(is_plain);
    let name = if is_file_name { session_id.to_owned() } else { sha256(&session_id) };
    directory(machine).join(format!("{agent}-{name}.state"))
}

/// The files of all sessions.
pub fn all(machine: &Machine) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(directory(machine)).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|extension| extension == "state"))
}

/// Marks `current` as in use, and deletes the files of the sessions that have long been idle.
pub fn expire(machine: &Machine, current: &Path) {
    let _ = OpenOptions::new().write(true).open(current).and_then(|file| file.set_modified(SystemTime::now()));
    let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
    for path in all(machine).filter(|path| path != current && age(path).is_some_and(|age| age > LIFETIME)) {
        // One that stays is tried again when the next session starts.
        let _ = fs::remove_file(path);
    }
}

impl Store {
    /// Locks and reads `path`. What cannot be written is still read, and [`Store::save`] reports the cause.
    pub fn open(path: &Path) -> Self {
        let file = open_private(path, OpenOptions::new().read(true).write(true));
        let file = file.and_then(|file| lock_within(&file, LOCK_PATIENCE).map(|()| file));
        let read = match &file {
            Ok(file) => read(file),
            Err(_) => File::open(path).and_then(|file| read(&file)),
        };
        let (saved, unreadable) = match read {
            Ok(saved) => (saved, None),
            Err(error) => (Vec::new(), Some(error).filter(|error| !is_absent(error))),
        };
        let (first, rest) = saved.split_at(saved.iter().position(|&byte| byte == b'\n').unwrap_or(saved.len()));
        let canary = str::from_utf8(first).ok().and_then(|line| line.parse::<Canary>().ok());
        // A killed writer may have left the end of a longer state after this one.
        let state = serde_json::Deserializer::from_slice(rest).into_iter::<State>().next().and_then(Result::ok);
        let damage = match (&canary, &state) {
            _ if saved.is_empty() => unreadable.map(Damage::Unreadable),
            (None, _) => Some(Damage::Canary),
            (_, None) => Some(Damage::State),
            _ => None,
        };
        let mut state = state.unwrap_or_default();
        state.planted &= canary.is_some();
        Self { canary: canary.unwrap_or_else(Canary::generate), state, damage, file, saved }
    }

    pub fn is_writable(&self) -> bool {
        self.file.is_ok()
    }

    /// Lets other processes in. Nothing can be saved after this.
    pub fn unlock(&mut self) {
        if self.file.is_ok() {
            self.file = Err(io::Error::other("it is no longer locked"));
        }
    }

    /// Writes the state if it has changed.
    pub fn save(&mut self) -> io::Result<()> {
        let file = self.file.as_mut().map_err(|error| io::Error::new(error.kind(), error.to_string()))?;
        let mut bytes = Vec::with_capacity(self.saved.len() + 512);
        writeln!(bytes, "{}", self.canary.expose())?;
        serde_json::to_writer(&mut bytes, &self.state)?;
        bytes.push(b'\n');
        if bytes == self.saved {
            return Ok(());
        }
        if let Err(error) = overwrite(file, &bytes, self.saved.len()) {
            // On a full disk the old state still fits where it was.
            let _ = overwrite(file, &self.saved, bytes.len());
            return Err(error);
        }
        self.saved = bytes;
        Ok(())
    }
}

fn read(file: &File) -> io::Result<Vec<u8>> {
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(usize::try_from(metadata.len()).map_err(io::Error::other)?)?;
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn overwrite(file: &mut File, bytes: &[u8], old_length: usize) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    if bytes.len() < old_length { file.set_len(bytes.len() as u64) } else { Ok(()) }
}
