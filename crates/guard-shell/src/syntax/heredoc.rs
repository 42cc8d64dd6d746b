//! Finds the bodies of heredocs.

use super::{Part, Reader, Word};

/// A heredoc whose body starts on the next line.
pub(super) struct Pending {
    /// The placeholder that the body fills.
    pub slot: usize,
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
}

impl Reader<'_> {
    /// Reads what follows `<<`.
    pub(super) fn heredoc_start(&mut self, slot: usize) -> Pending {
        let strips_tabs = self.eat("-");
        self.skip_blanks();
        let word = self.word();
        let mut delimiter = String::new();
        let parts = word.iter().flat_map(|part| match part {
            Part::Double(inner) => inner.as_slice(),
            other => std::slice::from_ref(other),
        });
        for part in parts {
            match part {
                Part::Bare(text) | Part::Quoted(text) => delimiter.push_str(text),
                _ => self.fail("a heredoc's delimiter looks like an expansion"),
            }
        }
        if word.is_empty() {
            self.fail("a heredoc has no delimiter");
        }
        Pending { slot, delimiter, is_quoted: word.iter().any(|part| !matches!(part, Part::Bare(_))), strips_tabs }
    }

    pub(super) fn heredoc_body(&mut self, pending: &Pending, in_parens: bool) -> Word {
        let start = self.at;
        let mut end = start;
        let mut body = String::new();
        while self.peek().is_some() {
            let line_start = body.len();
            if pending.strips_tabs {
                self.take_until(|byte| byte != b'\t');
            }
            // Inside `$( )`, bash also ends the body at a line that goes on to close the substitution.
            let after =
                self.rest().strip_prefix(&pending.delimiter).filter(|_| in_parens && !pending.delimiter.is_empty());
            if after.is_some_and(|after| after.lines().next().is_some_and(|line| line.contains(')'))) {
                self.at += pending.delimiter.len();
                break;
            }
            self.logical_line(&mut body, !pending.is_quoted);
            if body.get(line_start..) == Some(&pending.delimiter) {
                body.truncate(line_start);
                break;
            }
            body.push('\n');
            end = self.at;
        }
        let parts = if pending.is_quoted {
            vec![Part::Quoted(body)]
        } else {
            self.within(&body, |inner| inner.expanding(None))
        };
        vec![Part::Heredoc(parts, start..end)]
    }

    fn logical_line(&mut self, body: &mut String, joins: bool) {
        loop {
            let line = self.take(memchr::memchr(b'\n', self.rest().as_bytes()).unwrap_or(usize::MAX));
            body.push_str(line);
            let is_continued = joins && line.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
            if !(self.eat("\n") && is_continued) {
                return;
            }
            body.pop();
        }
    }
}
