//! A bounded window of lines.

use serde::{Deserialize, Serialize};

/// How much text fits, or how much there is. Newlines do not count as characters.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Size {
    pub(super) lines: usize,
    pub(super) chars: usize,
}

/// The newest lines of something, oldest first. One buffer holds them, so a long session does not fragment the heap.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) struct Lines {
    text: String,
    size: Size,
}

impl Lines {
    /// Adds `line`, which has no newline, and drops the oldest that are then out of `room`.
    pub(super) fn push(&mut self, line: &str, room: Size) {
        self.text.extend([if self.text.is_empty() { "" } else { "\n" }, line]);
        self.size.lines += 1;
        self.size.chars += line.chars().count();
        let (kept, size) = self.newest(room);
        self.text.drain(..self.text.len() - kept.len());
        self.size = size;
    }

    pub(super) fn count(&self) -> usize {
        self.size.lines
    }

    /// The text of the newest lines that fit in `room`, and its size.
    pub(super) fn newest(&self, room: Size) -> (&str, Size) {
        let (mut kept, mut size) = (self.text.as_str(), self.size);
        while size.lines > room.lines || size.chars > room.chars {
            let Some((oldest, rest)) = kept.split_once('\n') else { return Default::default() };
            (kept, size) = (rest, Size { lines: size.lines - 1, chars: size.chars - oldest.chars().count() });
        }
        (kept, size)
    }
}

impl From<String> for Lines {
    fn from(text: String) -> Self {
        let newlines = text.matches('\n').count();
        let size = Size { lines: newlines + usize::from(!text.is_empty()), chars: text.chars().count() - newlines };
        Self { text, size }
    }
}

impl From<Lines> for String {
    fn from(lines: Lines) -> Self {
        lines.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_stay_and_stored_lines_have_the_same_size() {
        let mut lines = Lines::default();
        for (line, expected) in
            [("日志", "日志"), ("ab", "日志\nab"), ("c", "ab\nc"), ("defgh", "defgh"), ("too long", ""), ("i", "i")]
        {
            lines.push(line, Size { lines: 2, chars: 5 });
            assert_eq!(lines, Lines::from(expected.to_owned()));
        }
    }
}
