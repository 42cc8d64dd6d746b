//! Reads the value that follows a name or a flag, and stops short of anything that a shell would run.

use std::ops::Range;

use super::{is_shell_syntax, run, tail};

const NOT_SECRETS: &[&str] = &["true", "false", "null", "none", "nil", "undefined", "str", "string", "include"];

pub(super) fn is_one_of(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

pub(super) struct Scanner<'a> {
    pub(super) text: &'a [u8],
    /// How far the quotes have been counted.
    counted: usize,
    in_single: bool,
    in_double: bool,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { text, counted: 0, in_single: false, in_double: false }
    }

    /// Whether an odd number of `quote`s stands before `position` on its line. Positions must not go back.
    pub(super) fn is_inside(&mut self, quote: u8, position: usize) -> bool {
        for byte in self.text.get(self.counted..position).unwrap_or_default() {
            match byte {
                b'\n' => (self.in_single, self.in_double) = (false, false),
                b'\'' => self.in_single ^= true,
                b'"' => self.in_double ^= true,
                _ => {}
            }
        }
        self.counted = self.counted.max(position);
        if quote == b'"' { self.in_double } else { self.in_single }
    }

    pub(super) fn skip_blanks(&self, start: usize) -> usize {
        start + run(self.text, start, |byte| matches!(byte, b' ' | b'\t')).len()
    }

    pub(super) fn bytes(&self, range: &Range<usize>) -> &[u8] {
        self.text.get(range.clone()).unwrap_or_default()
    }

    pub(super) fn is_quote(&self, at: usize) -> bool {
        matches!(tail(self.text, at), [b'"' | b'\'', ..] | [b'\\', b'"', ..])
    }

    /// A literal value, quoted or not.
    pub(super) fn value(&mut self, start: usize) -> Option<Range<usize>> {
        let quote: &[u8] = match tail(self.text, start) {
            [b'"', ..] => b"\"",
            [b'\'', ..] => b"'",
            [b'\\', b'"', ..] => b"\\\"",
            _ => return self.word(start),
        };
        let inside = start + quote.len();
        let mut end = inside;
        while !tail(self.text, end).starts_with(quote) {
            end += match tail(self.text, end) {
                [] | [b'\n' | b'`', ..] | [b'$' | b'<' | b'>', b'(', ..] | [b'$', b'{', ..] => {
                    return self.word(inside);
                }
                [b'\\', b'"' | b'\\', ..] if quote == b"\"" => 2,
                _ => 1,
            };
        }
        // In `X="token="a rm "b"` the quote after the name closes a string, and what follows it runs.
        let closes = self.is_inside(*quote.last()?, start);
        let value = self.bytes(&(inside..end));
        if closes && value.iter().copied().any(is_shell_syntax) {
            return self.word(inside);
        }
        let is_variable = matches!(value, [b'$', next, ..] if quote != b"'" || next.is_ascii_uppercase());
        (!is_variable && could_be_secret(value)).then_some(inside..end)
    }

    /// A literal value up to the first byte that a shell would act on, or the first that is in another script.
    pub(super) fn word(&self, start: usize) -> Option<Range<usize>> {
        let ends = |byte: u8| is_shell_syntax(byte) || matches!(byte, b'"' | b'\'' | b'$' | b'\\' | 0xe0..);
        // Refusing on a short probe keeps `token=/token=/…` linear.
        let rest = tail(self.text, start);
        let probe = run(rest.get(..64).unwrap_or(rest), 0, |byte| !ends(byte));
        if !could_be_secret(probe) || matches!(probe, [b'[' | b'{', ..]) {
            return None;
        }
        let word = run(rest, 0, |byte| !ends(byte));
        if word.len() < 64 && rest.get(word.len()) == Some(&b'(') {
            return None;
        }
        let length = word.iter().rposition(|byte| !matches!(byte, b',' | b'}' | b']'))? + 1;
        could_be_secret(word.get(..length)?).then_some(start..start + length)
    }
}

/// Paths and keywords say what a command does, and are no secrets. Base64 may start with a slash too.
fn could_be_secret(value: &[u8]) -> bool {
    let is_base64 = || {
        value.len() >= 32
            && value.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'='))
            && value.iter().filter(|byte| byte.is_ascii_uppercase()).count() >= 6
    };
    match value {
        [] | [b'~', b'/', ..] | [b'.', b'/', ..] | [b'.', b'.', b'/', ..] => false,
        [b'/', ..] => is_base64(),
        _ => !is_one_of(value, NOT_SECRETS),
    }
}
