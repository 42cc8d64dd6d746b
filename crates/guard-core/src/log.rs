use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::Serialize;

use crate::{lock_within, open_private};

/// How long a writer waits for the lock before it appends without it.
const LOCK_PATIENCE: Duration = Duration::from_millis(500);

/// The present moment as logs write it: `2026-08-31T12:00:00.000Z`.
pub fn timestamp() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

/// An append-only JSON Lines file that only its owner can read. Several processes may write to it at once.
#[derive(Debug)]
pub struct JsonlLog {
    path: PathBuf,
    max_bytes: u64,
    keep: Option<usize>,
    kept: Mutex<Option<Handle>>,
}

/// The file, kept open from line to line: opening it costs more than writing to it.
#[derive(Debug)]
struct Handle {
    file: File,
    opened: Metadata,
    /// Its length after the last line that was written through this handle.
    end: u64,
}

impl JsonlLog {
    /// A log at `path`. The first append creates the file and its directories.
    ///
    /// A relative path lies in a project, which anyone may have written. So it must not be a link or a pipe.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), max_bytes: u64::MAX, keep: None, kept: Mutex::default() }
    }

    /// Renames the file to `NAME.1`, then `NAME.2` and so on, each time it reaches `max_bytes`.
    ///
    /// With `keep`, only that many of the newest renamed files stay. Without it, nothing is ever deleted.
    #[must_use]
    pub fn rotating(self, max_bytes: u64, keep: Option<usize>) -> Self {
        Self { max_bytes, keep, ..self }
    }

    /// Where the log is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The log's files that exist, oldest first.
    pub fn files(&self) -> io::Result<Vec<PathBuf>> {
        let rotated = self.generations()?.into_iter().map(|generation| self.rotated(generation));
        Ok(rotated.chain(self.path.exists().then(|| self.path.clone())).collect())
    }

    /// Appends `record` as one whole line.
    pub fn append(&self, record: &impl Serialize) -> io::Result<()> {
        let mut line = Vec::with_capacity(512);
        serde_json::to_writer(&mut line, record)?;
        line.push(b'\n');
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        // The line is one appending write, which stays whole without the lock; only rotation needs it.
        let lock = |file: &File| lock_within(file, LOCK_PATIENCE).is_ok();
        let (mut handle, is_locked, length) = match kept.take().and_then(|handle| self.resume(handle, lock)) {
            Some(resumed) => resumed,
            None => {
                let file = self.open()?;
                let is_locked = lock(&file);
                let opened = file.metadata()?;
                let length = opened.len();
                (Handle { file, opened, end: 0 }, is_locked, length)
            }
        };
        // A writer that was killed left a torn line, which must not swallow this one.
        if length > 0 && length != handle.end && !ends_with_newline(&mut handle.file)? {
            line.insert(0, b'\n');
        }
        handle.file.write_all(&line)?;
        handle.end = length + line.len() as u64;
        if is_locked && handle.end >= self.max_bytes && self.is_current(&handle.file)? {
            return self.rotate();
        }
        // Only on Unix can a later append tell that the path still names this file.
        *kept = (cfg!(unix) && handle.file.unlock().is_ok()).then_some(handle);
        Ok(())
    }

    fn open(&self) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options.read(true).append(true);
        if self.path.is_absolute() {
            return open_private(&self.path, &mut options);
        }
        // Through a link to `~/.bashrc`, a line that quotes `$(…)` would run outside the sandbox.
        if self.path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("a log at a relative path must be a regular file, and not a link"));
        }
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
        open_private(&self.path, &mut options)
    }

    /// `handle`, whether `lock` got it, and its length; unless the file was rotated or removed since the last line.
    fn resume(&self, handle: Handle, lock: impl Fn(&File) -> bool) -> Option<(Handle, bool, u64)> {
        let is_locked = lock(&handle.file);
        let current = fs::metadata(&self.path).ok()?;
        is_same_file(&handle.opened, &current).then_some((handle, is_locked, current.len()))
    }

    /// Whether `file` is still at the log's path: a writer that waited for the lock may hold one that was rotated.
    fn is_current(&self, file: &File) -> io::Result<bool> {
        match fs::metadata(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            current => Ok(is_same_file(&file.metadata()?, &current?)),
        }
    }

    fn rotate(&self) -> io::Result<()> {
        let mut generations = self.generations()?;
        let next = generations.last().map_or(1, |last| last.saturating_add(1));
        fs::rename(&self.path, self.rotated(next))?;
        generations.push(next);
        for &generation in generations.iter().rev().skip(self.keep.unwrap_or(usize::MAX)) {
            match fs::remove_file(self.rotated(generation)) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    fn rotated(&self, generation: u64) -> PathBuf {
        self.path.with_added_extension(generation.to_string())
    }

    /// The numbers of the rotated files, in order.
    fn generations(&self) -> io::Result<Vec<u64>> {
        let directory = self.path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let entries = match fs::read_dir(directory) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut generations = Vec::new();
        for entry in entries {
            let name = PathBuf::from(entry?.file_name());
            if name.file_stem() == self.path.file_name() {
                generations.extend(name.extension().and_then(|number| number.to_str()?.parse::<u64>().ok()));
            }
        }
        generations.sort_unstable();
        Ok(generations)
    }
}

fn ends_with_newline(file: &mut File) -> io::Result<bool> {
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last == *b"\n")
}

#[cfg(unix)]
fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

#[cfg(not(unix))]
fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    (one.len(), one.modified().ok()) == (other.len(), other.modified().ok())
}
