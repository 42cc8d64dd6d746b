//! Reads `$name` and `${…}`.

use super::word::{is_quoting, push_bare};
use super::{Parameter, Reader, Word, name_length};

const OPERATORS: [&str; 20] =
    [":-", ":=", ":+", ":?", "##", "%%", "//", "^^", ",,", "-", "=", "+", "?", "#", "%", "/", "^", ",", ":", "@"];

impl Reader<'_> {
    /// Reads the parameter after a `$`, if one stands there.
    pub(super) fn parameter(&mut self) -> Option<Parameter> {
        if self.eat("{") {
            return Some(self.nested(Self::braced));
        }
        let mut name = self.name(false).to_owned();
        while name_length(&name) > 0 && self.eat("\\\n") {
            name.push_str(self.take_until(|byte| !byte.is_ascii_alphanumeric() && byte != b'_'));
        }
        // Braces expand first, so `$a{b,c}` reads the variables `ab` and `ac`: as unknown as `${!a}`.
        let prefix = (self.peek() == Some(b'{')).then_some(b'!');
        (!name.is_empty()).then(|| Parameter { prefix, name, ..Parameter::default() })
    }

    fn name(&mut self, is_braced: bool) -> &str {
        match self.peek() {
            Some(b'0'..=b'9') if is_braced => self.take_until(|byte| !byte.is_ascii_digit()),
            Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'!') => self.take(1),
            Some(b'$') if !is_braced || self.rest().starts_with("$}") => self.take(1),
            _ => self.take(name_length(self.rest())),
        }
    }

    fn braced(&mut self) -> Parameter {
        let mut parameter = Parameter::default();
        if let [prefix @ (b'#' | b'!'), next, ..] = self.rest().as_bytes()
            && !matches!(next, b'}' | b':')
        {
            parameter.prefix = Some(*prefix);
            self.at += 1;
        }
        parameter.name = self.name(true).to_owned();
        if self.eat("[") {
            parameter.index = Some(self.operand(b']', false));
            self.close("]", "a subscript is not closed");
        }
        parameter.operator = OPERATORS.into_iter().find(|operator| self.eat(operator)).unwrap_or_default();
        parameter.operand = self.operand(b'}', parameter.operator.starts_with(['#', '%', '/']));
        let is_prefix_listing = parameter.prefix == Some(b'!');
        if parameter.name.is_empty()
            || parameter.operator.is_empty() && !parameter.operand.is_empty() && !is_prefix_listing
        {
            self.fail("a `${…}` is not one that bash knows");
        }
        self.close("}", "`${` is not closed");
        parameter
    }

    fn operand(&mut self, end: u8, is_pattern: bool) -> Word {
        let mut word = Word::new();
        while let Some(byte) = self.peek().filter(|byte| *byte != end) {
            if is_quoting(byte) {
                let start = self.at;
                self.quoting(&mut word);
                // In `"${x:-'$(cmd)'}"` the single quotes are only text, and the command runs.
                let raw = self.text.get(start..self.at).unwrap_or_default();
                let is_single = raw.starts_with('\'') || raw.starts_with("$'");
                if is_single && !is_pattern && (raw.contains("$(") || raw.contains('`')) {
                    self.fail("single quotes hold a substitution inside `${…}`");
                }
            } else if self.at_process() {
                self.process(&mut word);
            } else {
                push_bare(&mut word, self.take_char());
            }
        }
        word
    }
}
