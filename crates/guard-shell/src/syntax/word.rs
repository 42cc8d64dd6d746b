//! Reads one word: its quotes, escapes and substitutions.

use super::{Part, Reader, Word, bare, name_length};
use crate::escape;

/// How far to look for the `))` that tells arithmetic from nested subshells.
const ARITHMETIC_REACH: usize = 4096;

fn push_quoted(word: &mut Word, text: &str) {
    match word.last_mut() {
        Some(Part::Quoted(last)) => last.push_str(text),
        _ => word.push(Part::Quoted(text.into())),
    }
}

pub(super) fn push_bare(word: &mut Word, text: &str) {
    match word.last_mut() {
        Some(Part::Bare(last)) => last.push_str(text),
        _ => word.push(Part::Bare(text.into())),
    }
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')')
}

pub(super) fn is_quoting(byte: u8) -> bool {
    matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`')
}

impl Reader<'_> {
    pub(super) fn at_process(&self) -> bool {
        self.rest().starts_with("<(") || self.rest().starts_with(">(")
    }

    pub(super) fn word(&mut self) -> Word {
        let mut word = Word::with_capacity(1);
        // Open groups of an extended glob such as `@(a|b)`, inside which operators are text.
        let mut groups = 0_usize;
        while let Some(byte) = self.peek() {
            let follows = |ends: &[char]| matches!(word.last(), Some(Part::Bare(text)) if text.ends_with(ends));
            if is_quoting(byte) {
                self.quoting(&mut word);
            } else if !ends_word(byte) {
                push_bare(&mut word, self.take_until(|byte| ends_word(byte) || is_quoting(byte)));
            } else if self.at_process() {
                self.process(&mut word);
            } else if byte == b'(' && follows(&['=']) && bare(&word).is_some_and(|text| name_length(text) > 0) {
                self.at += 1;
                word.push(Part::Array(self.nested(Self::array)));
            } else if byte == b'('
                && (groups > 0 || follows(&['?', '*', '+', '@', '!']) && !self.rest().starts_with("()"))
            {
                groups += 1;
                push_bare(&mut word, self.take_char());
            } else if groups > 0 {
                groups -= usize::from(byte == b')');
                push_bare(&mut word, self.take_char());
            } else {
                break;
            }
        }
        if groups > 0 {
            self.fail("a bracket is not closed");
        }
        word
    }

    pub(super) fn process(&mut self, word: &mut Word) {
        let is_input = self.take(2) == "<(";
        word.push(Part::Process { script: self.nested(|reader| reader.script(true)), is_input });
    }

    /// Reads one escape, quoted string or expansion outside double quotes.
    pub(super) fn quoting(&mut self, word: &mut Word) {
        self.count_token();
        if self.eat("\\") {
            match self.take_char() {
                "\n" => {}
                "" => push_quoted(word, "\\"),
                escaped => push_quoted(word, escaped),
            }
        } else if self.eat("'") {
            push_quoted(word, self.take(memchr::memchr(b'\'', self.rest().as_bytes()).unwrap_or(usize::MAX)));
            self.close("'", "a single quote is not closed");
        } else if self.eat("$'") {
            let text = escape::decode(self.escaped_until(b'\''), false);
            push_quoted(word, &text);
            self.close("'", "a single quote is not closed");
        } else if self.eat("\"") || self.eat("$\"") {
            word.push(Part::Double(self.expanding(Some(b'"'))));
            self.close("\"", "a double quote is not closed");
        } else if !self.expansion(word, false) {
            push_bare(word, self.take_char());
        }
    }

    /// Reads text in which only `$`, backticks and backslashes are special, up to `end` or the end of the text.
    pub(super) fn expanding(&mut self, end: Option<u8>) -> Word {
        let mut word = Word::new();
        while let Some(byte) = self.peek().filter(|byte| Some(*byte) != end) {
            match byte {
                b'\\' => {
                    self.at += 1;
                    match self.peek() {
                        Some(b'\n') => self.at += 1,
                        Some(next) if matches!(next, b'$' | b'`' | b'\\') || Some(next) == end => {
                            push_quoted(&mut word, self.take_char());
                        }
                        _ => push_quoted(&mut word, "\\"),
                    }
                }
                b'$' | b'`' => {
                    self.count_token();
                    if !self.expansion(&mut word, end == Some(b'"')) {
                        push_quoted(&mut word, self.take_char());
                    }
                }
                _ => push_quoted(
                    &mut word,
                    self.take_until(|byte| matches!(byte, b'\\' | b'$' | b'`') || Some(byte) == end),
                ),
            }
        }
        word
    }

    /// Reads the expansion that starts here, if one does.
    pub(super) fn expansion(&mut self, word: &mut Word, in_double: bool) -> bool {
        let start = self.at;
        if self.eat("`") {
            let text = unescape_backticks(self.escaped_until(b'`'), in_double);
            self.close("`", "a backtick is not closed");
            word.push(Part::Command(self.nested(|reader| reader.within(&text, |inner| inner.script(false)))));
            return true;
        }
        self.eat("$");
        while self.eat("\\\n") {}
        if let Some(expression) = self.arithmetic() {
            word.push(Part::Arithmetic(expression));
        } else if self.eat("(") {
            word.push(Part::Command(self.nested(|reader| reader.script(true))));
        } else if self.eat("[") {
            word.push(Part::Arithmetic(self.nested(|reader| reader.expanding(Some(b']')))));
            self.close("]", "a bracket is not closed");
        } else if let Some(parameter) = self.parameter() {
            word.push(Part::Parameter(Box::new(parameter)));
        } else {
            self.at = start;
            return false;
        }
        true
    }

    /// Reads `(( … ))`, unless the brackets turn out to be two subshells.
    pub(super) fn arithmetic(&mut self) -> Option<Word> {
        let inside = self.rest().strip_prefix("((")?;
        let mut open = 1;
        let Some(length) = inside.bytes().take(ARITHMETIC_REACH).position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        }) else {
            self.fail("`((` is not closed");
            return None;
        };
        let (expression, after) = inside.split_at_checked(length)?;
        if !after.starts_with("))") {
            return None;
        }
        self.at += length + 4;
        Some(self.nested(|reader| reader.within(expression, |inner| inner.expanding(None))))
    }

    fn array(&mut self) -> Vec<Word> {
        let mut items = Vec::new();
        loop {
            self.skip_blanks();
            self.count_token();
            match self.peek() {
                Some(b'\n') => self.at += 1,
                Some(b'#') => drop(self.take_until(|byte| byte == b'\n')),
                Some(byte) if !ends_word(byte) || self.at_process() => items.push(self.word()),
                _ => break,
            }
        }
        self.close(")", "an array is not closed");
        items
    }

    /// The raw text up to the first `end` that no backslash escapes.
    fn escaped_until(&mut self, end: u8) -> &str {
        let mut escaped = false;
        let length = self.rest().bytes().position(|byte| {
            let found = byte == end && !escaped;
            escaped = byte == b'\\' && !escaped;
            found
        });
        self.take(length.unwrap_or(usize::MAX))
    }
}

fn unescape_backticks(raw: &str, in_double: bool) -> String {
    let mut text = String::with_capacity(raw.len());
    let mut chars = raw.chars().peekable();
    while let Some(next) = chars.next() {
        let escaped =
            chars.next_if(|after| next == '\\' && (matches!(after, '$' | '`' | '\\') || in_double && *after == '"'));
        text.push(escaped.unwrap_or(next));
    }
    text
}
