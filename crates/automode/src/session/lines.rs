use serde::{Deserialize, Serialize};

/// How much text fits.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub(super) lines: usize,
    pub(super) chars: usize,
}

/// The newest lines of something, oldest first. One buffer holds them, so a long session does not fragment the heap.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lines(String);

impl Lines {
    /// Adds `line`, which has no newline, and drops the oldest that are then out of `room`.
    pub(super) fn push(&mut self, line: &str, room: Room) {
        if !self.0.is_empty() {
            self.0.push('\n');
        }
        self.0.push_str(line);
        let kept = self.newest(room).len();
        self.0.drain(..self.0.len() - kept);
    }

    pub(super) fn count(&self) -> usize {
        self.0.lines().count()
    }

    /// The text of the newest lines that fit in `room`. Newlines take none of it.
    pub(super) fn newest(&self, room: Room) -> &str {
        let mut lines = self.count();
        let mut chars = self.0.chars().count() + 1 - lines;
        let mut kept = self.0.as_str();
        while lines > room.lines || chars > room.chars {
            let Some((oldest, rest)) = kept.split_once('\n') else { return "" };
            (kept, lines, chars) = (rest, lines - 1, chars - oldest.chars().count());
        }
        kept
    }
}
