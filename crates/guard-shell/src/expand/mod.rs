//! Turns words into arguments: braces, tildes, parameters, substitutions, splitting and globs, in bash's order.

mod brace;
mod glob;
mod parameter;

pub use glob::matches;

use crate::state::State;
use crate::syntax::{Part, Word};
use crate::walk::Walker;
use crate::{Source, Text, Unseen};

/// One argument being built.
#[derive(Default)]
struct Field {
    text: Text,
    /// Byte ranges of the text that were quoted, in which glob characters are plain.
    quoted: Vec<std::ops::Range<usize>>,
    is_glob: bool,
}

impl Field {
    fn pattern(&self) -> String {
        let mut pattern = String::new();
        let mut quoted = self.quoted.iter().peekable();
        for (at, letter) in self.text.value.char_indices() {
            while quoted.next_if(|range| range.end <= at).is_some() {}
            if "*?[]\\()".contains(letter) && quoted.peek().is_some_and(|range| range.contains(&at)) {
                pattern.push('\\');
            }
            pattern.push(letter);
        }
        pattern
    }
}

#[derive(Default)]
struct Fields {
    done: Vec<Field>,
    current: Option<Field>,
    /// The characters that split unquoted expansions. Empty where the shell does not split.
    separators: &'static str,
    /// `IFS` was changed, so how an expansion splits is not followed.
    odd_separators: Option<Text>,
}

impl Fields {
    fn push(&mut self, text: &Text, is_quoted: bool) {
        let field = self.current.get_or_insert_default();
        let start = field.text.value.len();
        field.text.push(text);
        field.note(start, is_quoted);
    }

    fn push_str(&mut self, text: &str, is_quoted: bool) {
        let field = self.current.get_or_insert_default();
        let start = field.text.value.len();
        field.text.value.push_str(text);
        field.note(start, is_quoted);
    }

    /// Adds the result of an expansion, which is split unless it is quoted.
    fn push_expanded(&mut self, text: &Text, is_quoted: bool) {
        if is_quoted || self.separators.is_empty() {
            return self.push(text, is_quoted);
        }
        let odd = self.odd_separators.clone();
        let separators = match odd.as_ref().map(Text::known) {
            Some(None) => return self.push(&Text::unknown().marked(text.marks), false),
            Some(Some(custom)) => custom,
            None => self.separators,
        };
        for (index, piece) in text.value.split(|letter| separators.contains(letter)).enumerate() {
            if index > 0 {
                self.end();
            }
            if !piece.is_empty() {
                self.push(&text.with_value(piece), false);
            }
        }
    }

    fn end(&mut self) {
        self.done.extend(self.current.take());
    }
}

impl Field {
    fn note(&mut self, start: usize, is_quoted: bool) {
        if is_quoted {
            self.quoted.push(start..self.text.value.len());
        } else {
            self.is_glob |= self.text.value.get(start..).is_some_and(|added| added.contains(['*', '?', '[', '(']));
        }
    }
}

impl Walker<'_> {
    /// The arguments that `words` give.
    pub(crate) fn expand_words(&mut self, words: &[Word], state: &mut State) -> Vec<Text> {
        let mut arguments = Vec::with_capacity(words.len());
        for word in words {
            self.expand_word(word, state, &mut arguments);
        }
        arguments
    }

    pub(crate) fn expand_word(&mut self, word: &Word, state: &mut State, arguments: &mut Vec<Text>) {
        if let [Part::Bare(text)] = word.as_slice()
            && !text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'(' | b'{' | b'~' | 0))
        {
            self.host.budget().spend(text.len() + 32);
            return arguments.push(text.as_str().into());
        }
        let odd_separators = state.get("IFS").and_then(|variable| variable.values.first()).cloned();
        let mut fields = Fields { separators: " \t\n", odd_separators, ..Fields::default() };
        match brace::expand(word) {
            brace::Expanded::Unchanged => self.parts(word.iter(), state, &mut fields),
            brace::Expanded::TooMany => {
                let marks = self.expand_text(word, state).marks;
                fields.push(&Text::unknown().marked(marks), true);
            }
            brace::Expanded::Words(words) => {
                for pieces in &words {
                    self.parts(pieces.iter().map(brace::Piece::part), state, &mut fields);
                    fields.end();
                }
            }
        }
        fields.end();
        for field in fields.done {
            if !self.host.budget().spend(field.text.value.len() + 64) {
                return;
            }
            if !(field.is_glob && self.expand_glob(&field.pattern(), &field.text, state, arguments)) {
                arguments.push(field.text);
            }
        }
    }

    /// `word` as one string, as an assignment or a heredoc takes it.
    pub(crate) fn expand_text(&mut self, word: &[Part], state: &mut State) -> Text {
        self.unsplit(word, state).text
    }

    /// `word` as a glob pattern, if all of it is known.
    pub(crate) fn expand_pattern(&mut self, word: &[Part], state: &mut State) -> Option<String> {
        let field = self.unsplit(word, state);
        field.text.known().map(|_| field.pattern())
    }

    fn unsplit(&mut self, word: &[Part], state: &mut State) -> Field {
        let mut fields = Fields::default();
        self.parts(word.iter(), state, &mut fields);
        fields.current.unwrap_or_default()
    }

    fn parts<'p>(&mut self, parts: impl Iterator<Item = &'p Part>, state: &mut State, fields: &mut Fields) {
        let mut parts = parts.peekable();
        if let Some(Part::Bare(first)) = parts.next_if(|part| matches!(part, Part::Bare(text) if text.contains('~'))) {
            self.tilde(first, parts.peek().is_none(), state, fields);
        }
        for part in parts {
            self.part(part, false, state, fields);
        }
    }

    /// Expands a tilde that starts a word, or the value of a word that looks like an assignment.
    fn tilde(&mut self, text: &str, ends_word: bool, state: &mut State, fields: &mut Fields) {
        let name = crate::syntax::name_length(text);
        let start = if name > 0 && text.as_bytes().get(name) == Some(&b'=') { name + 1 } else { 0 };
        let (before, value) = text.split_at_checked(start).unwrap_or(("", text));
        let (user, rest) = value.split_at_checked(value.find('/').unwrap_or(value.len())).unwrap_or_default();
        let variable = match user.strip_prefix('~').filter(|_| ends_word || !rest.is_empty()) {
            Some("") => "HOME".to_owned(),
            Some("+") => "PWD".to_owned(),
            Some("-") => "OLDPWD".to_owned(),
            // The host answers for `~user` as for a variable of that name.
            Some(name) if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte)) => {
                user.to_owned()
            }
            _ => return fields.push_str(text, false),
        };
        let home = self.values(&variable, state).into_iter().next().unwrap_or_else(Text::unknown);
        fields.push_str(before, false);
        fields.push(&home, true);
        fields.push_str(rest, false);
    }

    fn part(&mut self, part: &Part, is_quoted: bool, state: &mut State, fields: &mut Fields) {
        match part {
            Part::Bare(text) | Part::Quoted(text) => {
                let is_quoted = is_quoted || matches!(part, Part::Quoted(_));
                self.host.budget().spend(text.len());
                match self.frame.spliced.as_ref().filter(|_| text.contains(Text::HOLE)) {
                    Some(origin) => fields.push(&origin.with_value(text), is_quoted),
                    None => fields.push_str(text, is_quoted),
                }
            }
            Part::Double(inner) => {
                if inner.is_empty() {
                    fields.push_str("", true);
                }
                inner.iter().for_each(|part| self.part(part, true, state, fields));
            }
            Part::Heredoc(inner, range) => {
                inner.iter().for_each(|part| self.part(part, true, state, fields));
                if let (Some(field), [Part::Quoted(_)], true) =
                    (&mut fields.current, inner.as_slice(), self.is_outermost())
                {
                    field.text.source = Some(Source::Heredoc(range.clone()).into());
                }
            }
            Part::Parameter(parameter) => self.parameter(parameter, is_quoted, state, fields),
            Part::Command(script) => {
                let mut output = self.substitute(script, state);
                output.value.truncate(output.value.trim_end_matches('\n').len());
                self.host.budget().spend(output.value.len());
                fields.push_expanded(&output, is_quoted);
            }
            Part::Process { script, is_input: true } => {
                let output = self.substitute(script, state);
                fields.push(&Text::from("/dev/fd/63").marked(output.marks).with_source(Source::Pipe(output)), true);
            }
            Part::Process { script, is_input: false } => {
                let outer = self.frame.stdin.clone();
                let input = Text::unknown().marked(outer.as_ref().map_or(0, |text| text.marks));
                self.frame.stdin = Some(input.into());
                self.substitute(script, state);
                self.frame.stdin = outer;
                fields.push_str("/dev/fd/63", true);
            }
            Part::Arithmetic(expression) => {
                let expression = self.expand_text(expression, state);
                self.arithmetic(&expression, state);
                fields.push(&Text::name(), true);
            }
            Part::Array(items) => {
                let items = self.expand_words(items, state);
                fields.push(&crate::state::blur(&items), true);
            }
        }
    }

    /// Notes what evaluating `expression` may do: assign its variables, and run a `$(…)` in a subscript.
    pub(crate) fn arithmetic(&mut self, expression: &Text, state: &mut State) {
        self.check_subscript(expression);
        let text = expression.value.as_str();
        let assigns =
            text.contains("++") || text.contains("--") || text.replace("==", "").replace("<=", "").contains('=');
        let mut is_plain = !expression.has_hole();
        // In `i = 0; i < 3; i++` the value that `i` had before is never read.
        if let Some((name, start)) = text.split(';').next().and_then(|first| first.split_once('='))
            && crate::syntax::name_length(name.trim()) == name.trim().len().max(1)
            && start.trim().parse::<u64>().is_ok()
        {
            state.set(name.trim(), Text::name());
        }
        for name in text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_') {
            if crate::syntax::name_length(name) == 0 || !self.host.budget().spend(64 + state.weight()) {
                continue;
            }
            for value in self.values(name, state) {
                self.check_subscript(&value);
                is_plain &= value.value.chars().all(|digit| digit.is_ascii_digit() || digit == Text::NAME);
            }
            if assigns {
                state.set(name, Text::name());
            }
        }
        if !is_plain {
            self.host.unseen(Unseen::Doubt);
        }
    }

    /// Bash runs the substitution in `a[$(cmd)]` wherever it reads such text as a name or a number, quoted or not.
    pub(crate) fn check_subscript(&mut self, text: &Text) {
        if text.value.split_once('[').is_some_and(|(_, inside)| inside.contains("$(") || inside.contains('`')) {
            self.host.unseen(Unseen::Code(text.marks));
        }
    }
}
