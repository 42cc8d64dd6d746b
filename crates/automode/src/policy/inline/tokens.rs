//! A tokenizer that is just exact enough, in five languages, to tell code from strings and comments.

use std::ops::Range;

use super::Language;

/// An expression is not searched further than this for its ends.
const MAX_SPAN: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'c> {
    Name(&'c str),
    /// A string as written, and whether it interpolates.
    Text(&'c str, bool),
    /// A command in backticks.
    Shell(&'c str),
    /// `::`, `->` and `?.` are given as a dot.
    Mark(char),
}

pub(super) struct Tokens<'c> {
    all: Vec<Token<'c>>,
    /// For each bracket, the position of its partner.
    partners: Vec<u32>,
}

/// Splits `text` after the `end` that closes it. One that must stay on its line ends there at the latest.
fn closed<'c>(text: &'c str, end: &str, is_one_line: bool) -> (&'c str, &'c str) {
    let (bytes, first, mut at) = (text.as_bytes(), end.bytes().next().unwrap_or(b'\n'), 0);
    while let Some(found) =
        bytes.get(at..).and_then(|rest| memchr::memchr3(first, b'\\', b'\n', rest)).map(|found| at + found)
    {
        let (inside, rest) = text.split_at_checked(found).unwrap_or((text, ""));
        match rest.strip_prefix(end) {
            Some(after) => return (inside, after),
            None if is_one_line && rest.starts_with('\n') => return (inside, rest),
            None => at = found + if rest.starts_with('\\') { 2 } else { 1 },
        }
    }
    (text, "")
}

/// Perl's `qx(…)` or `s/…/…/`, and Ruby's `%x(…)`, given what follows the `kind`.
fn quoted<'c>(kind: &str, rest: &'c str) -> Option<(Token<'c>, &'c str)> {
    let open = rest.chars().next().filter(|open| open.is_ascii_punctuation() && !"=,;)}".contains(*open))?;
    let close = [('(', ')'), ('{', '}'), ('[', ']'), ('<', '>')]
        .into_iter()
        .find(|pair| pair.0 == open)
        .map_or(open, |pair| pair.1)
        .to_string();
    let (inside, after) = closed(rest.get(1..)?, &close, false);
    Some(match kind {
        "qx" | "x" => (Token::Shell(inside), after),
        "s" | "tr" | "y" => (Token::Text("\0", false), closed(after, &close, false).1),
        _ => (Token::Text(inside, kind == "qq"), after),
    })
}

/// `node:fs/promises` as `fs`.
pub(super) fn module_name(module: &str) -> &str {
    module.trim_start_matches("node:").split(['/', '-']).next().unwrap_or(module)
}

/// The token that starts `code`, if it is not a blank or a comment, and the rest.
fn next<'c>(code: &'c str, first: char, last: Token<'_>, language: Language) -> (Option<Token<'c>>, &'c str) {
    use Language::{JavaScript, Perl, Php, Python, Ruby};
    let is_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    let rest = code.get(first.len_utf8()..).unwrap_or_default();
    let line_end = || code.find('\n').and_then(|end| code.get(end..)).unwrap_or_default();
    let follows_value = matches!(last, Token::Name(_) | Token::Text(..) | Token::Mark(')' | ']'));
    let (token, after) = match first {
        ' ' | '\t' | '\r' => return (None, rest.trim_start_matches(' ')),
        '\\' => return (None, rest.strip_prefix('\n').unwrap_or(rest)),
        '#' if language != JavaScript => return (None, line_end()),
        '/' if matches!(language, JavaScript | Php) && rest.starts_with('/') => return (None, line_end()),
        '/' if matches!(language, JavaScript | Php) && rest.starts_with('*') => {
            return (None, rest.split_once("*/").unwrap_or_default().1);
        }
        '/' if matches!(language, JavaScript | Perl | Ruby) && !follows_value => {
            (Token::Text("\0", false), closed(rest, "/", true).1)
        }
        '\'' | '"' | '`' => {
            let triple = code.get(..3).filter(|start| language == Python && start.chars().all(|quote| quote == first));
            let quote = triple.or(code.get(..1)).unwrap_or_default();
            let is_one_line = triple.is_none() && first != '`' && matches!(language, Python | JavaScript);
            let (inside, after) = closed(code.get(quote.len()..).unwrap_or_default(), quote, is_one_line);
            match (first, language) {
                ('`', Perl | Ruby | Php) => (Token::Shell(inside), after),
                _ => (
                    Token::Text(inside, first == '`' || first == '"' && !matches!(language, Python | JavaScript)),
                    after,
                ),
            }
        }
        '%' if language == Ruby => {
            rest.strip_prefix('x').and_then(|rest| quoted("x", rest)).unwrap_or((Token::Mark('%'), rest))
        }
        _ if [":", "-", "?"]
            .into_iter()
            .zip([':', '>', '.'])
            .any(|(one, two)| code.starts_with(one) && rest.starts_with(two)) =>
        {
            (Token::Mark('.'), rest.get(1..).unwrap_or_default())
        }
        _ if is_name(first) => {
            let (name, after) =
                code.split_at_checked(code.find(|letter| !is_name(letter)).unwrap_or(code.len())).unwrap_or((code, ""));
            let is_prefix =
                language == Python && name.len() < 3 && name.chars().all(|letter| "rbfuRBFU".contains(letter));
            match after.chars().next() {
                Some(quote @ ('\'' | '"')) if is_prefix => match next(after, quote, last, language) {
                    (Some(Token::Text(inside, _)), after) => (Token::Text(inside, name.contains(['f', 'F'])), after),
                    other => return other,
                },
                _ if language == Perl && matches!(name, "q" | "qq" | "qw" | "qx" | "qr" | "m" | "s" | "tr" | "y") => {
                    quoted(name, after).unwrap_or((Token::Name(name), after))
                }
                _ => (Token::Name(name), after),
            }
        }
        _ => (Token::Mark(first), rest),
    };
    (Some(token), after)
}

impl<'c> Tokens<'c> {
    pub fn new(mut code: &'c str, language: Language) -> Self {
        let mut tokens = Self { all: Vec::with_capacity(code.len() / 4), partners: Vec::with_capacity(code.len() / 4) };
        let mut open: Vec<usize> = Vec::new();
        while let Some(first) = code.chars().next() {
            let (token, rest) = next(code, first, tokens.all.last().copied().unwrap_or(Token::Mark(';')), language);
            code = rest;
            let (Some(token), at) = (token, tokens.all.len()) else { continue };
            let mut partner = at;
            match token {
                // A line break inside brackets ends nothing.
                Token::Mark('\n') if open.last().is_some_and(|open| tokens.get(*open) != Token::Mark('{')) => continue,
                Token::Mark('(' | '[' | '{') => open.push(at),
                Token::Mark(')' | ']' | '}') => partner = open.pop().unwrap_or(at),
                _ => {}
            }
            tokens.partners.get_mut(partner).into_iter().for_each(|slot| *slot = at as u32);
            tokens.partners.push(partner as u32);
            tokens.all.push(token);
        }
        tokens
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// The token at `at`. Past either end there are semicolons.
    pub fn get(&self, at: usize) -> Token<'c> {
        self.all.get(at).copied().unwrap_or(Token::Mark(';'))
    }

    pub fn name(&self, at: usize) -> &'c str {
        if let Token::Name(name) = self.get(at) { name } else { "" }
    }

    pub fn text(&self, at: usize) -> Option<&'c str> {
        if let Token::Text(text, _) = self.get(at) { Some(text) } else { None }
    }

    /// The other bracket of the pair at `at`, or else `at`.
    pub fn partner(&self, at: usize) -> usize {
        self.partners.get(at).map_or(at, |partner| *partner as usize)
    }

    /// The positions in `range` that are in no brackets, the opening brackets included.
    pub fn outer(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |at| Some(self.partner(*at).max(*at) + 1))
            .take_while(move |at| *at < range.end)
            .take(MAX_SPAN)
    }

    pub fn end_of_expression(&self, start: usize) -> usize {
        let ends = |at: &usize| matches!(self.get(*at), Token::Mark(';' | '\n' | ',' | ':' | ')' | ']' | '}'));
        self.outer(start..usize::MAX).find(ends).unwrap_or(start)
    }

    /// The parts of `range` between `separators`.
    pub fn split(&self, range: Range<usize>, separators: &[char]) -> Vec<Range<usize>> {
        let cuts = self
            .outer(range.clone())
            .filter(|at| matches!(self.get(*at), Token::Mark(mark) if separators.contains(&mark)));
        let parts =
            cuts.chain([range.end]).scan(range.start, |start, cut| Some(std::mem::replace(start, cut + 1)..cut));
        parts.filter(|part| !part.is_empty()).collect()
    }

    /// Where the chain of names, dots and calls that ends before `end` begins.
    pub fn receiver(&self, end: usize) -> usize {
        let mut start = end;
        for _ in 0..MAX_SPAN {
            let before = start.wrapping_sub(1);
            let is_joined = start == end || matches!(self.get(start), Token::Mark(_));
            start = match self.get(before) {
                Token::Mark(')' | ']') if is_joined => self.partner(before).min(before),
                Token::Name(_) | Token::Text(..) if is_joined => before,
                Token::Mark('.') => before,
                _ => break,
            };
        }
        start
    }

    /// The module that a `require('…')` or `__import__('…')` ending at `end` loads.
    pub fn module_at(&self, end: usize) -> Option<&'c str> {
        let loads = guard_shell::listed("require import __import__ import_module", self.name(end.checked_sub(3)?));
        self.text(end - 1).filter(|_| loads).map(module_name)
    }

    /// Whether the `name =` at `at` is an argument, as in `run(x, cwd=y)`. In `fd, path = …` it is not.
    pub fn is_keyword_argument(&self, at: usize) -> bool {
        let ends = |at: &usize| matches!(self.get(*at), Token::Mark(';' | '\n' | ')'));
        matches!(self.get(at.wrapping_sub(1)), Token::Mark('(' | ','))
            && self.outer(at..usize::MAX).find(ends).is_some_and(|end| self.get(end) == Token::Mark(')'))
    }
}
