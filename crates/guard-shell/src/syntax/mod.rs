//! Shell text to a small syntax tree.
//!
//! `shuck-parser` reads the grammar, but from a skeleton in which each word is a numbered placeholder. Its own reading
//! of words drops substitutions (nested backticks, some `${x:-…}` operands, a body with a syntax error), recurses
//! without bound on `$(`, and is quadratic on runs of `{`. So `tokens` and `word` read the words, once, to a set depth.

mod grammar;
mod heredoc;
mod parameter;
mod tokens;
mod word;

use std::ops::Range;
use std::rc::Rc;

use crate::Limit;

pub(crate) type Word = Vec<Part>;
pub(crate) type Script = Vec<Node>;

#[derive(Debug)]
pub(crate) enum Part {
    /// Unquoted text, in which braces, tildes and globs are active.
    Bare(String),
    Quoted(String),
    /// What stands between double quotes.
    Double(Word),
    Heredoc(Word, Range<usize>),
    Parameter(Box<Parameter>),
    Command(Script),
    Process {
        script: Script,
        is_input: bool,
    },
    Arithmetic(Word),
    /// The `(a b)` of an array assignment.
    Array(Vec<Word>),
}

/// `${name[index]operator operand}`.
#[derive(Debug, Default)]
pub(crate) struct Parameter {
    /// `#` or `!` before the name.
    pub prefix: Option<u8>,
    pub name: String,
    pub index: Option<Word>,
    pub operator: &'static str,
    pub operand: Word,
}

#[derive(Debug)]
pub(crate) enum Node {
    Simple(Vec<Word>),
    Redirected(Box<Node>, Vec<Redirect>),
    /// Each command runs if the last status was success (`true`) or failure (`false`).
    Chain(Box<Node>, Vec<(bool, Node)>),
    Pipeline(Vec<Node>),
    Not(Box<Node>),
    Group(Script),
    Subshell(Script),
    If(Vec<(Script, Script)>, Script),
    For {
        variable: String,
        words: Option<Vec<Word>>,
        body: Script,
    },
    While {
        condition: Script,
        until: bool,
        body: Script,
    },
    Case(Word, Vec<Arm>),
    Function(String, Rc<Node>),
    /// Words that are expanded and nothing more, as in `(( … ))`.
    Evaluate(Word),
    /// Keeps the last status. It joins the pieces of a chain too long for the grammar.
    LastStatus,
}

#[derive(Debug)]
pub(crate) struct Arm {
    pub patterns: Vec<Word>,
    pub body: Script,
    pub falls_through: bool,
}

#[derive(Debug)]
pub(crate) struct Redirect {
    pub fd: Option<i32>,
    pub kind: RedirectKind,
    pub target: Word,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RedirectKind {
    Read,
    Replace,
    Append,
    /// A heredoc or a here-string.
    Text,
    DuplicateInput,
    DuplicateOutput,
}

/// As much of a text as could be read, and what stopped the rest.
pub(crate) struct Parsed {
    pub script: Script,
    pub error: Option<&'static str>,
    pub limit: Option<Limit>,
}

/// Parses `text`, which stands `depth` levels down.
pub(crate) fn parse(text: &str, depth: usize) -> Parsed {
    let mut reader = Reader { text, at: 0, depth, tokens: 0, error: None, limit: None };
    let script = reader.script(false);
    Parsed { script, error: reader.error, limit: reader.limit }
}

/// The text of a word that is one piece of unquoted text.
pub(crate) fn bare(word: &[Part]) -> Option<&str> {
    match word {
        [Part::Bare(text)] => Some(text),
        _ => None,
    }
}

/// The length of the variable name that `text` starts with.
pub(crate) fn name_length(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    tokens: usize,
    error: Option<&'static str>,
    limit: Option<Limit>,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = self.rest().get(..length).unwrap_or(self.rest());
        self.at += taken.len();
        taken
    }

    fn take_char(&mut self) -> &'a str {
        self.take(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    fn take_until(&mut self, stops: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest().bytes().position(stops).unwrap_or(usize::MAX))
    }

    fn close(&mut self, closer: &str, cause: &'static str) {
        if !self.eat(closer) {
            self.fail(cause);
        }
    }

    fn fail(&mut self, cause: &'static str) {
        self.error.get_or_insert(cause);
    }

    fn stop(&mut self, limit: Limit) {
        self.limit.get_or_insert(limit);
        self.at = self.text.len();
    }

    fn count_token(&mut self) {
        self.tokens += 1;
        if self.tokens > crate::budget::MAX_WORDS {
            self.stop(Limit::Words);
        }
    }

    fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= crate::budget::MAX_DEPTH {
            self.stop(Limit::Depth);
            return T::default();
        }
        self.depth += 1;
        let result = crate::budget::with_stack(self.depth > 4, || read(self));
        self.depth -= 1;
        result
    }

    /// Reads other text, such as what stands between backticks, as a part of this one.
    fn within<T>(&mut self, text: &str, read: impl FnOnce(&mut Reader<'_>) -> T) -> T {
        let mut inner = Reader { text, at: 0, ..*self };
        let result = read(&mut inner);
        (self.tokens, self.error) = (inner.tokens, inner.error);
        if let Some(limit) = inner.limit {
            self.stop(limit);
        }
        result
    }
}
